"""The `review` command, which picks the checklist or the numbered list and reports the result."""

import os
import sys

from ecc_git.cli import options
from ecc_git.cli.lessons.decide import show_applied
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.cli.review import numbered
from ecc_git.cli.review.selection import Selection
from ecc_git.core.errors import EccError
from ecc_git.detect import unread
from ecc_git.proposals import decide, inbox
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def show_review(result: Result) -> None:
    if result["applied"] or result["skipped"]:
        show_applied(result)
    if commits := [applied["commit"][:7] for applied in result["applied"] if applied["commit"]]:
        what = "it" if len(commits) == 1 else "the last one, and the others can be undone in the same way"
        say((f"`ecc-git revert {commits[-1]}` undoes {what}.", "dim"))
    if result["rejected"]:
        say(f"Rejected {counted(len(result['rejected']), 'proposal')}.")
    say(f"{result['left']} left to review." if result["left"] else "Nothing awaits review.")
    warn(*(inbox.Unreadable(**item).notice for item in result["unreadable"]))
    if result["unread_sessions"]:
        say(unread.offer(result["unread_sessions"]))


@command(show_review)
def review(workspace: Workspace) -> Result:
    """Tick the proposals to keep, and reword or reject the others.

    With --yes, apply the proposals of level HIGH without asking.
    """
    waiting = inbox.waiting(workspace.store)
    if options.said_yes():
        high = [proposal.id for proposal in waiting if proposal.level == "HIGH"]
        return review_result(workspace, decide.apply_each(workspace.store, high, decide.IF_CLEAR))
    if waiting and (not options.can_ask() or options.wants_json()):
        hint = "Use `ecc-git proposals`, then `ecc-git apply ID` or `ecc-git reject ID`."
        raise EccError("needs-terminal", "Review asks questions, and there is no terminal to ask on.", hint)
    if not waiting and options.can_ask() and not options.wants_json():
        from ecc_git.cli.lessons.propose import offer_to_read  # slow to load, and seldom needed

        offer_to_read(workspace)
    return review_in_terminal(workspace)


def review_in_terminal(workspace: Workspace) -> Result:
    """Let the user review the proposals, carry out the choices, and return a result for `show_review`."""
    selection = Selection(workspace)
    is_confirmed = bool(selection.items) and _ask(selection)
    return review_result(workspace, selection.carry_out() if is_confirmed else {})


def _ask(selection: Selection) -> bool:
    if not sys.stdout.isatty() or os.environ.get("TERM", "").lower() in ("dumb", "unknown"):
        return numbered.ask(selection)
    from ecc_git.cli.review import terminal  # loads prompt_toolkit

    return terminal.ask(selection)


def review_result(workspace: Workspace, done: Result) -> Result:
    waiting, unreadable = inbox.contents(workspace.store)
    return {
        "applied": [],
        "skipped": [],
        "rejected": [],
        **done,
        "left": len(waiting),
        "unreadable": [item._asdict() for item in unreadable],
        "unread_sessions": unread.unread_sessions(workspace.store),
    }
