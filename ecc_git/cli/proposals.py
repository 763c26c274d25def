from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.proposals import inbox
from ecc_git.proposals.guarding import described
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_LEVELS = {"HIGH": "HIGH (recommended)", "MEDIUM": "MEDIUM (look closely)"}
_NEXT = "Next: `ecc-git review`, or `ecc-git apply ID` and `ecc-git reject ID`."


def show_proposals(result: Result, closing: str = _NEXT) -> None:
    if not result["proposals"]:
        say("Nothing awaits review.")
        return
    say(counted(len(result["proposals"]), "proposal") + ".")
    for level, title in _LEVELS.items():
        if own := [proposal for proposal in result["proposals"] if proposal["level"] == level]:
            say()
            say((title, "title"))
        for proposal in own:
            unverified = ", unverified" if proposal["origin"] == "agent" else ""
            say("  ", (proposal["id"], "name"), "  ", proposal["summary"])
            say((f"{'':12}score {proposal['score']}, for {proposal['target']}{unverified}", "dim"))
            if proposal["guard"] and proposal["kind"] != "guard":
                say((f"{'':12}with a guard: {described(proposal['guard'])}", "dim"))
            if proposal["overlaps"]:
                say((f"{'':12}It touches the same lines as {', '.join(proposal['overlaps'])}.", "dim"))
            if proposal["question"]:
                say((f"{'':12}{proposal['question']}", "warn"))
    if closing:
        say()
        say(closing)


@command(show_proposals)
def proposals(workspace: Workspace) -> Result:
    """List what awaits review, in all projects.

    Example: ecc-git proposals
    """
    return {"proposals": [proposal.summary() for proposal in inbox.waiting(workspace.store)]}
