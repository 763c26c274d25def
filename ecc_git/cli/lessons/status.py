import json
from functools import partial

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, bar, listed, more, say
from ecc_git.core import clock, files, settings
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.skills import links
from ecc_git.model import usage
from ecc_git.sessions import health, pausing
from ecc_git.store import teams
from ecc_git.store.index import lessons
from ecc_git.store.uncommitted import start_listing
from ecc_git.store.workspace import Workspace
from ecc_git.sync import unpushed_purge
from ecc_git.text.phrases import counted, one_line

_FITS = 40  # instincts that are listed in full without --all
_PER_DOMAIN = 5
_MOST_NAMED = 10


def _show(result: Result) -> None:
    project, instincts = result["project"], json.loads(result["instincts"])
    title = f"Project {project['name']} ({project['id']})"
    say(("Outside any project" if project["id"] == GLOBAL else title, "title"))
    if not instincts and not result["edits"]:
        say("No lessons yet. They are proposed as you work, or by `ecc-git propose`.")
    for scope, domains in result["counts"].items():
        if domains:
            say()
            say((f"{scope.capitalize()}: {counted(sum(domains.values()), 'instinct')}", "title"))
        for domain, count in sorted(domains.items()):
            own = [i for i in instincts if (i["scope"], i["domain"]) == (scope, domain)]
            _show_domain(domain, own, count)
    _show_edits(result["edits"])
    _show_list("Not committed, so inactive. `ecc-git save` commits them:", result["uncommitted"])
    invalid = [f"{p['path']}:{p['line']}: {p['message']}" for p in result["problems"]]
    _show_list("Invalid, so skipped. Fix them, then `ecc-git save`:", invalid)
    _show_list("Needs attention:", result["notices"])
    if (model := result["model"])["backend"] != "off" or model["calls"]:
        used = f"{counted(model['calls'], 'call')} and {model['characters']:,} characters in the last week"
        say((f"\nModel ({model['backend']}): {used}.", "dim"))
    if result["unread_sessions"]:
        from ecc_git.detect import unread

        say(f"\n{unread.offer(result['unread_sessions'])}")
    if result["awaiting_review"]:
        say()
        say((f"{counted(result['awaiting_review'], 'proposal')} to look at: `ecc-git review`", "good"))


def _show_domain(domain: str, instincts: list[Result], count: int) -> None:
    say("  ", (domain, "title"))
    for instinct in instincts:
        team = f"  inherited from the team {instinct['team']}" if instinct["team"] else ""
        share = instinct["effective_confidence"]
        say(f"    {bar(share)} {round(share * 100):3}%  ", (instinct["id"], "name"), (team, "dim"))
        condition = f"{one_line(instinct['trigger'], 70)}: " if instinct["trigger"] else ""
        say("      ", (condition, "dim"), one_line(instinct["action"], 100))
        if instinct["paths"]:
            say((f"      only for {', '.join(instinct['paths'])}", "dim"))
    more(count - len(instincts), "--all", "    ")


def _show_edits(edits: list[Result]) -> None:
    for target in sorted({edit["target"] for edit in edits}):
        own = [edit for edit in edits if edit["target"] == target]
        lines: list[list[Part]] = [[one_line(edit["rule"], 100), "  ", (edit["id"], "dim")] for edit in own]
        listed((f"\nLearned in {target}: {counted(len(lines), 'edit')}", "title"), lines, _MOST_NAMED)


def _show_list(title: str, lines: list[str]) -> None:
    listed((f"\n{title}", "warn"), lines, _MOST_NAMED)


@command(_show)
@click.option("--all", "everything", is_flag=True, help="List every instinct, however many.")
def status(workspace: Workspace, everything: bool) -> Result:
    """Show what applies here, and what awaits review."""
    store, index, now = workspace.store, workspace.index, clock.now()
    uncommitted = start_listing(store)
    from ecc_git.detect import unread  # It is slow to import, so it loads while git scans the store.

    awaiting, unreadable = _inbox(workspace)
    scopes = workspace.reach
    counts = lessons.instinct_counts(index, scopes)
    total = sum(sum(domains.values()) for domains in counts.values())
    per_domain = None if everything or options.wants_json() or total <= _FITS else _PER_DOMAIN
    return {
        "project": {"id": workspace.project.id, "name": workspace.project.name},
        "store": str(workspace.store.root),
        "instincts": lessons.instincts_as_json(index, scopes, partial(effective, now=now), per_domain),
        "counts": counts,
        "edits": [
            {"id": edit.id, "rule": edit.text, "target": edit.target}
            for edit in lessons.visible(index, workspace.scopes, ["edit"])
        ],
        "awaiting_review": awaiting,
        "unread_sessions": unread.unread_sessions(store),
        "model": {"backend": store.settings["model.backend"], **usage.last_week(store.root)._asdict()},
        "problems": [dict(zip(("path", "line", "message"), row, strict=True)) for row in index.problems()],
        "notices": _notices(workspace, edited := uncommitted()) + unreadable,
        "uncommitted": edited,
    }


def _notices(workspace: Workspace, edited: list[str]) -> list[str]:
    store = workspace.store
    found = health.notices(store.root) + pausing.notices(store.root, workspace.project) + links.repair(store)
    errors = (
        store.settings_error(on_disk_too="ecc-git.toml" in edited),
        store.obstacle(),
        store.missing_history(),
    )
    found += [f"{error.message} {error.hint}" for error in errors if error]
    for name, team in teams.all_teams(store).items():
        if team.commit and name not in workspace.index.teams:
            found.append(f"The copy of the team {name} is lost or damaged. Run `ecc-git team update`.")
    found += unpushed_purge.notices(store.root)
    failure = health.last(store.root, health.MODEL).get("message")
    if failure and failure not in found and store.settings["model.backend"] != "off":
        found.append(failure)
    if names := settings.ignored(workspace.index.manifest):
        found.append(f"ecc-git.toml sets {', '.join(names)} to no effect. See `ecc-git config list`.")
    if conflicts := workspace.index.of_kind("conflict"):
        paths = ", ".join(row.cue for row in conflicts)
        found.append(f"Two texts stand for {paths}. After a sync, `ecc-git review` asks which to keep.")
    if workspace.index.has_any("edit") or store.local("placed-edits.json").exists():
        from ecc_git.kinds.skills import drift

        found += drift.notices(workspace)
    return found


def _inbox(workspace: Workspace) -> tuple[int, list[str]]:
    """Return how many proposals wait, and a notice for each that cannot be read."""
    if not files.names_in(workspace.store.local("proposals")):
        return 0, []
    from ecc_git.proposals import inbox

    waiting, unreadable = inbox.contents(workspace.store)
    return len(waiting), [item.notice for item in unreadable]
