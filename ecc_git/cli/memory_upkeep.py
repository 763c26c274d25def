from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import bar, say, table
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def _show_stats(result: Result) -> None:
    budget = max(1, result["budget"])
    say((f"A session starts with {result['used']} of {budget} bytes.", "title"))
    table(
        [
            [name, bar(layer["size"] / budget), f"{layer['size']} bytes", f"{layer['shown']} shown"]
            for name, layer in result["layers"].items()
        ],
        "  ",
    )
    say("Stored: ", ", ".join(f"{kind} {number}" for kind, number in result["stored"].items()))
    if result["left_out"]:
        say(f"Key facts of {result['left_out']} more bytes found no room.")
    if result["crowded"]:
        say((f"It needs {result['share']:.0%} of the budget. Run `ecc-git memory tidy`.", "warn"))


@command(_show_stats)
def stats(workspace: Workspace) -> Result:
    """Show how much of the context's budget each layer uses.

    Example: ecc-git memory stats
    """
    from ecc_git.learning import tidy

    return tidy.stats(workspace)


def _show_tidy(result: Result) -> None:
    found = result["proposals"]
    table([[(proposal["id"], "name"), proposal["summary"]] for proposal in found])
    if not found:
        say(f"Nothing to tidy among the facts. The context needs {result['share']:.0%} of its budget.")
    elif result["dry_run"]:
        say("This was a dry run: nothing was written.")
    else:
        say(f"{counted(len(found), 'proposal')} for `ecc-git review`.")


@command(_show_tidy)
@options.dry_run
def tidy(workspace: Workspace, dry_run: bool) -> Result:
    """Propose merges and, above 70% of the budget, removals and shorter pointers.

    Example: ecc-git memory tidy
    """
    from ecc_git.learning import tidy as tidying
    from ecc_git.learning.propose import intake

    with intake(workspace.store, dry_run) as batch:
        for proposal in tidying.proposals(workspace):
            batch.offer(proposal)
    offered = [proposal.summary() for proposal in batch.offered]
    return {"proposals": offered, "share": tidying.stats(workspace)["share"], "dry_run": dry_run}


COMMANDS = [stats, tidy]
