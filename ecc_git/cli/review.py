import click

from ecc_git.cli import options, output
from ecc_git.cli.decide import show_applied
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.cli.proposals import show_proposals
from ecc_git.errors import EccError
from ecc_git.learning import decide, inbox
from ecc_git.learning.proposal import Proposal
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_CHOICES = {"a": "apply", "e": "edit", "s": "skip", "r": "reject", "q": "quit"}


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
    result: Result = {"applied": [], "skipped": [], "rejected": []}
    if options.said_yes():
        result |= decide.apply_each(store, high, named=False)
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
            answer = _ask("\nApply the HIGH ones?", {"y": "yes", "n": "no", "s": "selective"})
        if answer == "yes":
            result |= decide.apply_each(store, high, named=False)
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
            answer = _ask("", _CHOICES | ({"k": "keep both"} if proposal.needs_answer else {}))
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


def _describe(store: Store, proposal: Proposal) -> None:
    quotes = [
        f'"{signal.quote}"'
        + (" (unverified: not found among your typed words)" if signal.origin == "agent" else "")
        for signal in proposal.counted[:5]
        if signal.quote
    ]
    rows = [
        ("Target", proposal.target),
        ("Confidence", proposal.level),
        ("Score", proposal.sum),
        *(("Signal", quote) for quote in quotes),
        ("Rationale", proposal.reason),
    ]
    table([[(label, "dim"), text] for label, text in rows])
    try:
        for path, (old, new) in decide.preview(store, proposal).items():
            output.diff(path, old, new)
    except EccError as error:
        output.fail(error, as_json=False)
    if proposal.question:
        say((proposal.question, "warn"))


def _act(store: Store, proposal: Proposal, answer: str) -> None:
    if answer == "edit":
        scope = click.Choice(["project", "global"])
        amendment = decide.Amendment(
            click.prompt("Action", proposal.rule),
            click.prompt("Trigger", proposal.trigger),
            click.prompt("Domain", proposal.domain),
            click.prompt("Scope", proposal.scope, type=scope),
        )
        decide.amend(store, proposal.id, amendment)
    elif answer == "reject":
        decide.reject(store, [proposal.id])
        say("Rejected.")
    elif applied := decide.apply(store, proposal.id, keep_both=answer == "keep both"):
        show_applied({"applied": [applied._asdict()], "skipped": []})


def _ask(question: str, choices: dict[str, str]) -> str:
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in choices.values())
    while True:
        answer = click.prompt(f"{question} {menu}".lstrip(" ")).strip().lower()
        if answer in choices or answer in choices.values():
            return choices[answer[0]]
