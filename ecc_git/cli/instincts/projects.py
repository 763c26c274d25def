import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts.promotion import merge_projects
from ecc_git.store import registry
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


@click.group(cls=options.ListsByDefault)
def projects() -> None:
    """List, link, merge or delete projects."""


def _contents(records: dict[str, int]) -> str:
    kinds = (counted(count, kind) for kind, count in records.items() if kind not in ("evidence", "declined"))
    return ", ".join(kinds) or "no records"


def _show_list(result: Result) -> None:
    for project in result["projects"]:
        say((project["id"], "name"), "  ", (project["name"], "title"))
        rows = [
            ("holds", f"{_contents(project['records'])}; {counted(project['observations'], 'observation')}"),
            *(("folder", root) for root in project["roots"]),
            *(("remote", remote) for remote in project["remotes"]),
            ("linked with", ", ".join(project["linked"])),
            ("last seen", project["last_seen"]),
        ]
        table([[(label, "dim"), text] for label, text in rows if text], "  ")
    say(("global", "name"), f"  {counted(result['global_instincts'], 'instinct')}")


@command(_show_list, "list", projects)
def list_projects(workspace: Workspace) -> Result:
    """List the projects, most recently used first."""
    found = [
        p._asdict()
        | {"instincts": p.records.get("instinct", 0), "last_seen": p.last_seen and clock.stamp(p.last_seen)}
        for p in registry.listing(workspace.store)
    ]
    return {"projects": found, "global_instincts": workspace.index.counts("instinct").get(GLOBAL, 0)}


def _show_change(result: Result) -> None:
    if result.get("deleted") == []:
        say("No project is empty.")
    elif result["dry_run"]:
        say(f"Would {result['what']}.")
    else:
        say(f"Done: {result['what']}.", (f" ({result['commit'][:7]})" if result["commit"] else "", "dim"))
    for name in result.get("renamed", ()):
        say(f"Two instincts had the same id, so one was renamed to {name}.")


@command(_show_change, parent=projects)
@click.argument("other", metavar="PROJECT")
@options.dry_run
def link(workspace: Workspace, other: str, dry_run: bool) -> Result:
    """Share records between this project and another, such as a fork or a clone without a remote.

    Example: ecc-git projects link shop
    """
    chosen = registry.pick(workspace.store, other)
    commit = None if dry_run else registry.link(workspace, chosen)
    return {"what": f"link {workspace.project.name} with {chosen.name}", "commit": commit, "dry_run": dry_run}


@command(_show_change, parent=projects)
@click.argument("source", metavar="FROM")
@click.argument("into")
@options.force
@options.dry_run
def merge(workspace: Workspace, source: str, into: str, force: bool, dry_run: bool) -> Result:
    """Move all the records of one project into another.

    Example: ecc-git projects merge old-shop shop
    """
    first, second = (registry.pick(workspace.store, name) for name in (source, into))
    what = f"move {_contents(first.records)} from {first.name} into {second.name}"
    if not dry_run:
        options.confirm(f"This will {what}.", force)
    commit, renamed = (None, []) if dry_run else merge_projects(workspace.store, first, second)
    return {"what": what, "commit": commit, "renamed": renamed, "dry_run": dry_run}


@command(_show_change, parent=projects)
@click.argument("name", metavar="PROJECT")
@options.force
@options.dry_run
def delete(workspace: Workspace, name: str, force: bool, dry_run: bool) -> Result:
    """Delete a project's records and its local log. The records remain in git history.

    Example: ecc-git projects delete old-shop
    """
    return _delete(workspace, [registry.pick(workspace.store, name)], force, dry_run)


@command(_show_change, parent=projects)
@options.force
@options.dry_run
def gc(workspace: Workspace, force: bool, dry_run: bool) -> Result:
    """Delete the projects that have no record and no observation.

    Example: ecc-git projects gc --dry-run
    """
    return _delete(workspace, registry.unused(workspace.store), force, dry_run)


def _delete(workspace: Workspace, chosen: list[registry.Listed], force: bool, dry_run: bool) -> Result:
    what = "delete " + ", ".join(f"{project.name} ({_contents(project.records)})" for project in chosen)
    commit = None
    if chosen and not dry_run:
        options.confirm(f"This will {what}.", force)
        commit = registry.delete(workspace.store, chosen)
    return {"what": what, "deleted": [project.id for project in chosen], "commit": commit, "dry_run": dry_run}
