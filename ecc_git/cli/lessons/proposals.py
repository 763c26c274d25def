from ecc_git.cli.options import Result, command
from ecc_git.cli.output import more, say, warn
from ecc_git.proposals import inbox
from ecc_git.proposals.guards import described
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_LEVELS = {"HIGH": "HIGH (recommended)", "MEDIUM": "MEDIUM (look closely)"}
_NEXT = "Next: `ecc-git review`, or `ecc-git apply ID` and `ecc-git reject ID`."
_INDENT = " " * 12


def show_proposals(result: Result, closing: str = _NEXT, most: int | None = None) -> None:
    proposals = result["proposals"]
    if not proposals:
        say("Nothing awaits review.")
        return
    say(counted(len(proposals), "proposal") + ".")
    for level, title in _LEVELS.items():
        if own := [proposal for proposal in proposals[:most] if proposal["level"] == level]:
            say()
            say((title, "title"))
        for proposal in own:
            _show_proposal(proposal)
    more(len(proposals) - len(proposals[:most]), "`ecc-git proposals`")
    if closing:
        say()
        say(closing)


def _show_proposal(proposal: Result) -> None:
    condition = f" ({proposal['trigger']})" if proposal["trigger"] and proposal["kind"] == "instinct" else ""
    say("  ", (proposal["id"], "name"), "  ", proposal["summary"], (condition, "dim"))
    said = f"said in {counted(proposal['sessions'], 'session')}, " if proposal["sessions"] else ""
    if proposal["origin"] == "agent":
        said = "unverified, "
    say((f"{_INDENT}{said}score {proposal['score']}, for {proposal['target']}", "dim"))
    if proposal["guard"] and proposal["kind"] != "guard":
        say((f"{_INDENT}with a guard: {described(proposal['guard'])}", "dim"))
    if proposal["overlaps"]:
        say((f"{_INDENT}It touches the same lines as {', '.join(proposal['overlaps'])}.", "dim"))
    for remark in filter(None, (proposal["note"], proposal["question"])):
        say((f"{_INDENT}{remark}", "warn"))


def _show(result: Result) -> None:
    show_proposals(result)
    for item in result["unreadable"]:
        warn(inbox.Unreadable(**item).notice)


@command(_show)
def proposals(workspace: Workspace) -> Result:
    """List what awaits review in all projects, best first.

    Example: ecc-git proposals
    """
    return inbox.listing(workspace.store)
