"""The commands for ecc-git's work beside an agent: recording, the background pass and the MCP server."""

import click

from ecc_git.cli.options import Result, all_projects, command
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.core.locks import is_held
from ecc_git.core.processes import sync_in_background
from ecc_git.sessions import health, pausing
from ecc_git.sessions.project import Project, identify
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


@click.group()
def observer() -> None:
    """Run the background pass, which learns from recorded sessions, or show its last result."""


def _show_pass(result: Result) -> None:
    applied = f", {len(result['applied'])} applied without review" if result["applied"] else ""
    new = counted(len(result["proposals"]), "new proposal")
    say(f"Read {counted(result['sessions'], 'session')}: {new}{applied}.")
    warn(*result["notices"])


@command(_show_pass, "run", observer)
@click.option("--background", is_flag=True, hidden=True)
def run_pass(workspace: Workspace, background: bool) -> Result:
    """Run the background pass now on the sessions that the hook has recorded."""
    from ecc_git.upkeep.background import Outcome, run

    outcome = run(workspace.store, detached=background)
    if outcome and workspace.store.settings["sync.automatic"]:
        sync_in_background(str(workspace.store.root))
    return (outcome or Outcome(0, [], [], []))._asdict()


def _show_status(result: Result) -> None:
    state = "running now" if result["running"] else "on" if result["enabled"] else "off"
    say(f"The background pass is {state}.")
    if result["paused"]:
        warn("Recording is paused here. `ecc-git doctor` says how to resume it.")
    if not (last := result["last_pass"]):
        say("It has not run yet.")
    elif last["ok"]:
        say(f"It last ran at {last['time']}.")
        _show_pass(last)
    else:
        warn(f"It failed at {last['time']}: {last['message']} Nothing is lost; the next pass reads it again.")


@command(_show_status, "status", observer)
def observer_status(workspace: Workspace) -> Result:
    """Show whether the background pass is on, and its last result."""
    store, last = workspace.store, health.last(workspace.store.root, health.PASS)
    return {
        "enabled": store.settings["observer.enabled"],
        "paused": pausing.is_paused(store.root, workspace.project),
        "running": is_held(store.local("observer", "pass.lock")),
        "last_pass": last | {"time": clock.stamp(last["time"])} if last else None,
    }


@command(lambda result: say("The index is up to date."), "refresh", observer)
def refresh(workspace: Workspace) -> Result:
    """Update the index to the store's latest commit. The hook runs this command."""
    from ecc_git.store import refresh as refreshing

    workspace.store.recover()
    return {"commit": refreshing.refresh(workspace.store).meta["head"] or None}


refresh.hidden = True


@command(lambda result: say(f"{counted(len(result['proposals']), 'fact')} to review."), "facts", observer)
@click.option("--session", required=True, metavar="ID", help="The recorded session to read.")
@click.option("--folder", required=True, help="The folder in which the session runs.")
def facts(workspace: Workspace, session: str, folder: str) -> Result:
    """Propose what a session asked to have remembered. The hook runs this command.

    Example: ecc-git observer facts --session 4f9c2a1e --folder .
    """
    from ecc_git.detect.offline import propose_facts
    from ecc_git.detect.sessions import Session

    found = propose_facts(Session(Workspace(workspace.store, identify(folder)), session))
    return {"proposals": [proposal.id for proposal in found]}


facts.hidden = True


def _show_pause(result: Result) -> None:
    where = "in every project" if result["all"] else f"in {result['project']['name']}"
    if result["paused"]:
        say(f"Recording is paused {where}. Approved lessons still reach the agent.")
        say(f"`ecc-git resume{' --all' * result['all']}` ends the pause.")
    else:
        say(f"Recording is on {where}.")


def _chosen(workspace: Workspace, everywhere: bool) -> Project | None:
    """Return the project to pause or resume, or None for all projects."""
    return None if everywhere or not workspace.project.root else workspace.project


def _pause_state(workspace: Workspace, chosen: Project | None) -> Result:
    root, project = workspace.store.root, workspace.project
    return {
        "paused": pausing.is_paused(root, project),
        "all": chosen is None or pausing.is_paused(root, None),
        "project": {"id": project.id, "name": project.name},
    }


@command(_show_pause)
@all_projects
def pause(workspace: Workspace, everywhere: bool) -> Result:
    """Stop recording sessions in this project. Outside a project, stop in all projects."""
    workspace.store.create()
    pausing.pause(workspace.store.root, chosen := _chosen(workspace, everywhere))
    return _pause_state(workspace, chosen)


@command(_show_pause)
@all_projects
def resume(workspace: Workspace, everywhere: bool) -> Result:
    """Record sessions in this project again. Outside a project, resume in all projects."""
    pausing.resume(workspace.store.root, chosen := _chosen(workspace, everywhere))
    return _pause_state(workspace, chosen)


@click.command()
@click.option("--store", metavar="PATH", help="Use this store instead of the default one.")
@click.option("--json", "--yes", "-y", is_flag=True, hidden=True, expose_value=False)  # accepted and ignored
def mcp(store: str | None) -> None:
    """Serve the store to an agent over MCP, on stdin and stdout.

    `ecc-git install` registers this server with the agent, which then starts it.
    """
    from ecc_git.mcp.server import build

    build(store or click.get_current_context().find_root().params.get("store")).run()
