from contextlib import suppress
from typing import Any

import click

from ecc_git.cli import options, output
from ecc_git.cli.decide import show_applied
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.cli.proposals import show_proposals
from ecc_git.errors import EccError
from ecc_git.proposals import decide, guarding, inbox
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_NOTHING = "nothing"


def _show(result: Result) -> None:
    if result["applied"] or result["skipped"]:
        show_applied(result)
    say(f"{result['left']} left to review." if result["left"] else "Nothing awaits review.")


@command(_show)
def review(workspace: Workspace) -> Result:
    """Walk through the proposals: apply, edit, skip or reject each.

    With --yes it applies the HIGH ones and asks nothing.

    Example: ecc-git review
    """
    store, waiting = workspace.store, inbox.waiting(workspace.store)
    high = [proposal.id for proposal in waiting if proposal.level == "HIGH"]
    result: Result = {"applied": [], "skipped": []}
    if options.said_yes():
        result |= decide.apply_each(store, high, decide.IF_CLEAR)
    elif waiting:
        if not options.can_ask() or options.wants_json():
            hint = "Use `ecc-git proposals`, then `ecc-git apply ID` or `ecc-git reject ID`."
            raise EccError(
                "needs-terminal", "Review asks questions, and there is no terminal to ask on.", hint
            )
        answer = "selective"
        if len(waiting) > 1:
            show_proposals({"proposals": [proposal.summary() for proposal in waiting]}, closing="")
        if len(waiting) > 1 and high:
            answer = options.choose("\nApply the HIGH ones?", ["yes", "no", "selective"])
        if answer == "yes":
            result |= decide.apply_each(store, high, decide.IF_CLEAR)
        elif answer == "selective":
            _walk(store, [proposal.id for proposal in waiting])
    return result | {"left": len(inbox.waiting(store))}


def _walk(store: Store, names: list[str]) -> None:
    for number, name in enumerate(names, 1):
        # Read anew each time: an earlier answer may have settled it, or raised a question.
        while (proposal := inbox.load(store).get(name)) and not proposal.held:
            say()
            say((f"[{number}/{len(names)}] {proposal.rule}", "title"))
            _describe(store, proposal)
            answer = options.choose("", _choices(proposal))
            if answer in ("quit", "skip"):
                break
            try:
                _act(store, proposal, answer)
            except EccError as error:
                output.fail(error, as_json=False)
        else:
            continue
        if answer == "quit":
            return


def _choices(proposal: Proposal) -> list[str]:
    changes = [] if "files" in proposal.change else ["edit", "move"]
    return ["apply", *changes, "skip", "reject", "quit"] + ["keep both"] * proposal.needs_answer


def _describe(store: Store, proposal: Proposal) -> None:
    quotes = [
        f'"{signal.quote}"'
        + (" (unverified: not found among your typed words)" if signal.origin == "agent" else "")
        for signal in proposal.counted[:5]
        if signal.quote
    ]
    try:
        preview = decide.preview(store, proposal)
    except EccError as error:
        output.fail(error, as_json=False)
        preview = decide.Preview({})
    edit = proposal.edit_summary()
    rows = [
        ("File" if edit else "Target", proposal.target + (", as an overlay" if edit.get("overlay") else "")),
        ("Repository", edit.get("repository")),
        ("Section", edit and f"{edit['section']} ({'new' if edit['new_section'] else 'existing'})"),
        ("Confidence", proposal.level),
        ("Score", proposal.sum),
        *(("Signal", quote) for quote in quotes),
        ("Current text", edit and (preview.current or "(none)")),
        ("Proposed text", edit and preview.proposed),
        ("Rationale", proposal.reason),
        *_guard_rows(store, proposal),
        ("Same lines as", ", ".join(proposal.change.get("overlaps", ()))),
    ]
    table([[(label, "dim"), text] for label, text in rows if text])
    for path, (old, new) in preview.texts.items():
        output.diff(path, old, new)
    if proposal.question:
        say((proposal.question, "warn"))


def _guard_rows(store: Store, proposal: Proposal) -> list[tuple[str, str]]:
    if not proposal.guard:
        return []
    caught = guarding.would_have_caught(
        store, None if proposal.scope == "global" else proposal.home, proposal.guard
    )
    calls = [("Would have caught", f"{call} ({count}x)") for call, count in caught.most_common(5)]
    return [
        ("Guard", guarding.described(proposal.guard)),
        *(calls or [("Would have caught", "no recorded call")]),
    ]


def _act(store: Store, proposal: Proposal, answer: str) -> None:
    if answer == "edit":
        decide.amend(store, proposal.id, _ask_for_changes(proposal))
    elif answer == "move":
        where = click.prompt("To instinct, fact, project-file, a skill's name, or new-skill:NAME")
        decide.amend(store, proposal.id, decide.Amendment(to=where))
    elif answer == "reject":
        decide.reject(store, [proposal.id])
        say("Rejected.")
    elif applied := decide.apply(store, proposal.id, decide.Approval(keep_both=answer == "keep both")):
        show_applied({"applied": [applied._asdict()], "skipped": []})


def _ask_for_changes(proposal: Proposal) -> decide.Amendment:
    say(("Enter keeps a value, and the up arrow brings it back to edit.", "dim"))
    changes: dict[str, Any] = {"rule": _ask("Fact" if proposal.kind == "fact" else "Action", proposal.rule)}
    if edit := proposal.change.get("edit"):
        section, replaces = _ask("Section", edit["section"]), _ask("Replaces", edit["replaces"] or _NOTHING)
        changes |= {"section": section, "replaces": "" if replaces == _NOTHING else replaces}
    elif proposal.kind != "fact":
        changes |= {"trigger": _ask("Trigger", proposal.trigger), "domain": _ask("Domain", proposal.domain)}
    if not edit:
        changes["scope"] = _ask("Scope", proposal.scope, "project", "global")
    if proposal.guard:
        changes["guard"] = _ask("Guard", proposal.guard["mode"], "warn", "ask", "deny", "none")
    return decide.Amendment(**changes)


def _ask(label: str, current: str, *choices: str) -> str:
    with suppress(ImportError):  # Windows has no readline, and its console edits lines itself
        import readline

        readline.add_history(current)
    return str(click.prompt(label, current, type=click.Choice(choices) if choices else None))
