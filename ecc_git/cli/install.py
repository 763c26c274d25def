import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.hosts import installing
from ecc_git.hosts.places import HOSTS
from ecc_git.hosts.plan import Plan
from ecc_git.store.workspace import Workspace

_host = click.argument("host", type=click.Choice(list(HOSTS)))
_project = click.option("--project", is_flag=True, help="For this project alone, not for the user.")


def _result(workspace: Workspace, host: str, plan: Plan, dry_run: bool) -> Result:
    return {
        "host": host,
        "store": str(workspace.store.root),
        "dry_run": dry_run,
        "changes": [{"path": str(change.path), "action": change.action} for change in plan.changes],
        "notes": plan.notes,
    }


def _show(result: Result, done: str) -> None:
    table([[(change["action"], "dim"), change["path"]] for change in result["changes"]], "  ")
    if not result["changes"]:
        say("Nothing to change.")
    else:
        say("Dry run: nothing was written." if result["dry_run"] else (done, "good"))
    for note in result["notes"]:
        say((note, "warn"))


@command(
    lambda result: _show(result, f"Installed. It starts with your next {HOSTS[result['host']]} session.")
)
@_host
@_project
@options.dry_run
def install(workspace: Workspace, host: str, project: bool, dry_run: bool) -> Result:
    """Set up Claude Code or Codex: hooks, commands, skills and MCP server.

    Every other setting is kept, and it is safe to repeat.

    Example: ecc-git install claude
    """
    return _result(workspace, host, installing.install(workspace, host, project, dry_run), dry_run)


@command(lambda result: _show(result, f"Uninstalled. What was learned stays in {result['store']}."))
@_host
@_project
@options.dry_run
def uninstall(workspace: Workspace, host: str, project: bool, dry_run: bool) -> Result:
    """Remove what install added to a host. The store stays.

    Example: ecc-git uninstall claude
    """
    return _result(workspace, host, installing.uninstall(workspace, host, project, dry_run), dry_run)
