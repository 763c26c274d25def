from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.store.setup import wire
from ecc_git.store.workspace import Workspace


def _show(result: Result) -> None:
    say("Made a store at " if result["created"] else "The store is ready at ", result["store"])
    if result["created"]:
        say("Next: `ecc-git install claude` (or codex), or `ecc-git propose` for your latest session.")


@command(_show)
def init(workspace: Workspace) -> Result:
    """Make the store, or repair its git hooks.

    Example: ecc-git init
    """
    created = workspace.store.create()
    if not created:
        wire(workspace.store.root)
    return {"store": str(workspace.store.root), "created": created}
