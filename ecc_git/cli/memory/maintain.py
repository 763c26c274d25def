from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.hook.gates import closed_gate
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted
from ecc_git.upkeep import background
from ecc_git.upkeep.daily import day_state
from ecc_git.upkeep.rounds import known_projects


def _show(result: Result) -> None:
    for notice in result["notices"]:
        warn(notice)
    say(f"Upkeep is committed ({result['commit'][:7]})." if result["commit"] else "Nothing to commit.")
    if result["proposals"]:
        say(f"{counted(len(result['proposals']), 'new proposal')} to review with `ecc-git review`.")


@command(_show)
def maintain(workspace: Workspace) -> Result:
    """Catch up on daily notes, expiry, idle tasks and the duplicate check, in all projects.

    Example: ecc-git maintain
    """
    store = workspace.store
    store.create()
    before, known = store.head, {*known_projects(store), workspace.project.id}
    day_state.from_transcripts(
        store, lambda project: project.id in known and not closed_gate(store.root, project, {})
    )
    outcome = background.run(store, also=[workspace.project])
    assert outcome  # only a detached pass gives way to another
    return outcome._asdict() | {"commit": store.head if store.head != before else None}
