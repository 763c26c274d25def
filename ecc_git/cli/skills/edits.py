"""The `skill` commands that deal with learned edits."""

import click

from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.kinds.skills import reapply as reapplying
from ecc_git.kinds.skills.edit import Edit
from ecc_git.store.workspace import Workspace

_DONE = {
    "restored": "Restored {}.",
    "dropped": "Dropped {}, which is no longer needed.",
    "removed": "Took out {}, which was reverted.",
}


def _show_reapplied(result: Result) -> None:
    lines = [text.format(name) for key, text in _DONE.items() for name in result[key]]
    for line in lines:
        say("(dry run) " if result["dry_run"] else "", line)
    for conflict in result["conflicts"]:
        warn(f"{conflict['id']} conflicts with {conflict['target']}. {conflict['reason']}")
    if result["conflicts"]:
        say("Choose in a terminal, keep yours with --force, or drop one with `ecc-git revert ID`.")
    for note in result["notes"]:
        warn(note)
    if not lines and not result["conflicts"]:
        say("Every learned edit is in place.")


@command(_show_reapplied)
@click.argument("name", required=False)
@click.option("--force", is_flag=True, help="On a conflict, add the learned text anyway.")
@options.no_commit
@options.dry_run
def reapply(workspace: Workspace, name: str | None, force: bool, no_commit: bool, dry_run: bool) -> Result:
    """Put learned edits back after an update, or on another machine.

    Example: ecc-git skill reapply
    """

    def ask(edit: Edit, conflict: str) -> str:
        if force or options.said_yes() or options.wants_json() or not options.can_ask():
            return reapplying.KEEP if force else reapplying.SKIP
        say(f'{edit.target.name} was taught: "{edit.rule}" {conflict}')
        return options.choose("Your edit:", [reapplying.KEEP, reapplying.DROP, reapplying.SKIP])

    return reapplying.reapply(workspace, name, ask, not no_commit, dry_run)._asdict() | {"dry_run": dry_run}


def _show_diff(result: Result) -> None:
    for file in result["diffs"]:
        output.diff(file["path"], file["before"], file["after"])
    for overlay in result["overlays"]:
        say((f"{overlay['skill']}, as an overlay: ", "dim"), (overlay["rule"], "good"))
    if not result["diffs"] and not result["overlays"]:
        say("No learned edit is in place.")


@command(_show_diff)
@click.argument("name", required=False)
def diff(workspace: Workspace, name: str | None) -> Result:
    """Show a skill or an instruction file as learned, against its original.

    Example: ecc-git skill diff
    """
    edits = reapplying.edits_in(workspace, name)
    texts = reapplying.learned_against_original(workspace, edits)
    overlays = [edit for edit in edits if not edit.patch]
    return {
        "diffs": [
            {"path": path, "before": old, "after": new} for path, (old, new) in texts.items() if old != new
        ],
        "overlays": [{"id": edit.id, "skill": edit.target.skill, "rule": edit.rule} for edit in overlays],
    }
