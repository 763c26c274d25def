"""The `why` and `impact` commands, which show what became of a lesson."""

import time

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, more, say, table
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.insights.effectiveness import impact as measuring
from ecc_git.insights.effectiveness import story
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line

_MOST_SHOWN = 30


def _local(stamp: str) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.parse(stamp)))


def _show_story(result: Result) -> None:
    title = one_line(result["text"] or "", 300) if result["kind"] else "is no longer in the store."
    say((result["id"], "name"), "  ", (title, "title"))
    if result["team"]:
        say(f"It is inherited from the team {result['team']}.")
    if result["target"]:
        say(f"It is written in {result['target']}.")
    if result["paths"]:
        say(f"It is given when the agent reads or edits {', '.join(result['paths'])}.")
    if result["given_at_error"]:
        say(f'It is given when a command prints "{result["given_at_error"]}".')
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


@command(_show_story)
@click.argument("lesson_id", metavar="ID")
def why(workspace: Workspace, lesson_id: str) -> Result:
    """Tell a lesson's story: who said what, and what happened since.

    Example: ecc-git why use-uv
    """
    options.warn_of_missing_history(workspace)
    return story.tell(workspace, lesson_id)


def _side(side: Result, enough: bool) -> str:
    rate = f" ({side['per_session']:.2f})" if enough else ""
    return f"{side['corrections']} in {side['sessions']}{rate}"


def _row(lesson: Result) -> list[Part]:
    cost = f"{lesson['cost_bytes']} bytes {'a session' if lesson['in_every_session'] else 'when called for'}"
    sides = (_side(lesson[key], lesson["enough_data"]) for key in ("before", "after"))
    note = "" if lesson["enough_data"] else "too few sessions"
    return [(lesson["id"], "name"), *sides, str(lesson["relapses"]), cost, (note, "dim")]


def _show_impact(result: Result) -> None:
    lessons = result["lessons"]
    if not lessons:
        return say("No lesson applies here yet.")
    say("Corrections on each lesson's subject, in the sessions that the hook saw (and per session):")
    header: list[Part] = [(title, "title") for title in ("lesson", "before", "after", "relapses", "cost", "")]
    table([header, *map(_row, lessons[:_MOST_SHOWN])])
    more(len(lessons) - _MOST_SHOWN, indent="")
    say((result["note"], "dim"))
    if result["proposals"]:
        retiring = counted(len(result["proposals"]), "lesson")
        next_step = "" if result["dry_run"] else " `ecc-git review` asks."
        say(f"{retiring} never came up, and could be retired.{next_step}")


@command(_show_impact)
@click.argument("lesson_id", metavar="[ID]", required=False)
@options.dry_run
def impact(workspace: Workspace, lesson_id: str | None, dry_run: bool) -> Result:
    """Compare corrections before and after each lesson, and show its cost."""
    path = workspace.find(lesson_id).path if lesson_id else None
    lessons = [lesson for lesson in measuring.measure(workspace) if path in (None, lesson["path"])]
    if lesson_id and not lessons:
        hint = "It measures the instincts and edits that apply here. `ecc-git status` lists them."
        raise EccError("not-found", f"{lesson_id} is no lesson of this project.", hint)
    note = (
        f"A rate needs {measuring.LEAST_SESSIONS} sessions on each side. It shows no cause:"
        " the work changes too, and a lesson is learned just when corrections run high."
    )
    proposals = [proposal.summary() for proposal in measuring.propose_retiring(workspace, lessons, dry_run)]
    return {"lessons": lessons, "note": note, "proposals": proposals, "dry_run": dry_run}
