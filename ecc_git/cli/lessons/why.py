import time

import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.core import clock
from ecc_git.insights.effectiveness import story
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line


def _local(stamp: str) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.parse(stamp)))


def _show(result: Result) -> None:
    title = one_line(result["text"] or "", 300) if result["kind"] else "is no longer in the store."
    say((result["id"], "name"), "  ", (title, "title"))
    if result["team"]:
        say(f"It is inherited from the team {result['team']}.")
    if result["target"]:
        say(f"It is written in {result['target']}.")
    for line in result["said"]:
        say("  ", line)
    say()
    table([[(_local(event["time"]), "dim"), event["text"]] for event in result["events"]])
    say()
    value = result["effective_confidence"]
    confidence = "" if value is None else f"Confidence {value:g} now. "
    counts = [f"shown in {counted(result['shown'], 'session')}", counted(result["relapses"], "relapse")]
    if result["kind"] == "edit":
        del counts[0]  # the host loads the file, which the hook does not see
    say(f"{confidence}On this machine: {', '.join(counts)}, {counted(result['guard_hits'], 'guard hit')}.")
    say("To undo it: " if result["kind"] else "To bring it back: ", (result["undo"], "name"))


@command(_show)
@click.argument("lesson_id", metavar="ID")
def why(workspace: Workspace, lesson_id: str) -> Result:
    """Tell a lesson's story: who said what, and what happened since.

    Example: ecc-git why use-uv
    """
    return story.tell(workspace, lesson_id)
