"""The `skill` commands."""

from pathlib import Path

import click

from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, warn
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import deprecation, links, listing, skeleton, store_copy
from ecc_git.kinds.skills.discovery import all_skills, find_skill
from ecc_git.kinds.skills.edit import Edit
from ecc_git.kinds.skills.editor import Choice, edits_in, reapply, texts_before_and_after
from ecc_git.proposals import inbox
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_kind = click.option("--kind", type=click.Choice(links.LOADED_BY_HOSTS), help="If several share the name.")
_REAPPLIED = {
    "restored": "Restored {}.",
    "dropped": "Dropped {}, which is no longer needed.",
    "removed": "Took out {}, which was reverted.",
}


@click.group(cls=options.ListsByDefault)
def skill() -> None:
    """Keep, link and improve skills."""


def _show_links(result: Result) -> None:
    for place in result["links"]:
        say("Linked ", (place, "name"))
    warn(*result["notes"])


def _show_added(result: Result) -> None:
    options.saved(result, f"Kept {result['name']} in the store, {counted(len(result['files']), 'file')}.")
    for edit in result["edits"]:
        say(f"The edit {edit} follows it.")
    if result["moved_to"]:
        say(f"The original is now at {result['moved_to']}.")
    _show_links(result)


@command(_show_added, parent=skill)
@click.argument("source", metavar="PATH|NAME")
@options.scope
@click.option("--link", "linking", is_flag=True, help="Link it, and move an identical original aside.")
@click.option("--force", is_flag=True, help="Replace a stored skill of that name.")
def add(workspace: Workspace, source: str, scope: str | None, linking: bool, force: bool) -> Result:
    """Keep a skill in the store, with its other files and its learned edits.

    Example: ecc-git skill add ~/.claude/skills/release --link
    """
    store, kept = workspace.store, store_copy.add(workspace, source, scope, force)
    row = store.index.at(kept.path)
    assert row  # it has just been committed
    stays = store_copy.why_it_stays(workspace, row, kept.source)
    result: Result = {"name": row.id, **kept._asdict(), "source": str(kept.source), "moved_to": None}
    if not linking:
        again = "Run this again with --link to move it aside and put a link in its place."
        step = f"`ecc-git skill link {row.id}` lets the hosts load the copy." if stays else again
        return result | {"links": [], "notes": [f"The original is untouched. {step}"]}
    _check_linkable(row)
    if not stays:
        result["moved_to"] = str(links.set_aside(store, row, kept.source))
    result |= _link(workspace, row)
    result["notes"] += [f"The original stays, since {stays}."] if stays else []
    return result


def _show_new(result: Result) -> None:
    options.saved(result, f"Wrote {result['folder']}.")
    say(f"Fill it in, then run `ecc-git save` and `ecc-git skill link {result['name']}`.")


@command(_show_new, parent=skill)
@click.argument("name")
@click.option("--description", default="", help="What it does, and when to use it.")
@click.option("--team", is_flag=True, help="Several roles, with a workflow.")
@click.option("--role", "roles", multiple=True, metavar="NAME", help="Once for each role, in working order.")
@options.scope
def new(
    workspace: Workspace, name: str, description: str, team: bool, roles: tuple[str, ...], scope: str | None
) -> Result:
    """Start a skill, or a team skill, in the store.

    Example: ecc-git skill new release --team --role writer --role reviewer
    """
    roles = roles or (("author", "reviewer") if team else ())
    paths, commit = skeleton.create(workspace, workspace.scope_for(scope), name, description, roles)
    folder = str((workspace.store.root / paths[0]).parent)
    return {"name": name, "path": paths[0], "folder": folder, "files": paths, "commit": commit}


def _show_list(result: Result) -> None:
    if not result["skills"]:
        say("No skills were found. `ecc-git skill new NAME` starts one.")
    for item in result["skills"]:
        linked = "linked" if item["linked"] else "not linked"
        state = f", {'deprecated' if item['deprecated'] else linked}" if item["where"] == "store" else ""
        uses = counted(item["uses"], "use")
        say((item["name"], "name"), f"  {item['where']}{state}, {uses}  ", (item["path"], "dim"))
        for reason in item["outdated"]:
            say("  ", (reason["message"], "warn"))
        for edit in item["edits"]:
            scores = (
                f"{key} {'too little data' if edit[key] is None else format(edit[key], '.0%')}"
                for key in ("effect", "use", "freshness")
            )
            say(f"  {edit['id']}: ", (", ".join(scores), "dim"))


@command(_show_list, "list", skill)
def list_(workspace: Workspace) -> Result:
    """List skills with their use, what is out of date, and how their edits have fared."""
    repeats: dict[str, list[float]] = {}
    for proposal in inbox.load(workspace.store, expired_too=True).values():
        for signal in proposal.counted:
            if "known" in signal.hints and signal.kind != "approval":
                repeats.setdefault(signal.hints["known"], []).append(signal.time)
    return {"skills": [_listed(item) for item in listing.list_skills(workspace, repeats)]}


def _listed(item: listing.Listed) -> Result:
    return {
        "name": item.skill.name,
        "where": item.skill.target.root,
        "plugin": item.skill.target.plugin or None,
        "path": str(item.skill.file),
        "linked": bool(item.links),
        "links": item.links,
        "deprecated": item.deprecated or None,
        "uses": len(item.uses),
        "last_used": clock.stamp(max(item.uses)) if item.uses else None,
        "outdated": [reason._asdict() for reason in item.outdated],
        "edits": [
            {"id": edit.id, "rule": edit.rule, "target": edit.target.name, **scores._asdict()}
            for edit, scores in item.edits
        ],
    }


@command(_show_links, parent=skill)
@click.argument("name")
@_kind
@options.scope
def link(workspace: Workspace, name: str, kind: str | None, scope: str | None) -> Result:
    """Let the hosts load a stored skill, command or agent.

    Example: ecc-git skill link release
    """
    row = _find_stored(workspace, name, kind, scope)
    _check_linkable(row)
    result = _link(workspace, row)
    if not result["links"]:
        links.unlink(workspace.store, row)
        raise EccError("exists", "\n".join(result["notes"]), "Move that away, then link again.")
    return result


def _show_unlinked(result: Result) -> None:
    say("\n".join(f"Unlinked {place}" for place in result["unlinked"]) or "There were no links to remove.")


@command(_show_unlinked, parent=skill)
@click.argument("name")
@_kind
@options.scope
def unlink(workspace: Workspace, name: str, kind: str | None, scope: str | None) -> Result:
    """Take a skill, command or agent from the hosts. It stays in the store.

    Example: ecc-git skill unlink release
    """
    return {"unlinked": links.unlink(workspace.store, _find_stored(workspace, name, kind, scope))}


@command(options.show_saved("Deprecated {name}. `ecc-git revert` brings it back."), parent=skill)
@click.argument("name")
@click.option("--reason", default="", help="Kept in its metadata.")
@_kind
@options.scope
def deprecate(workspace: Workspace, name: str, reason: str, kind: str | None, scope: str | None) -> Result:
    """Retire a stored skill, command or agent. Its links go, and its instincts are shown again.

    Example: ecc-git skill deprecate release --reason "CI does this now"
    """
    store, row = workspace.store, _find_stored(workspace, name, kind, scope)
    standing, commit = links.standing(store, row.path), deprecation.deprecate(store, row, reason)
    links.repair(store)
    return {"name": row.id, "commit": commit, "unlinked": standing}


def _show_reapplied(result: Result) -> None:
    lines = [text.format(name) for key, text in _REAPPLIED.items() for name in result[key]]
    for line in lines:
        say("(dry run) " if result["dry_run"] else "", line)
    for conflict in result["conflicts"]:
        warn(f"{conflict['id']} conflicts with {conflict['target']}. {conflict['reason']}")
    if result["conflicts"]:
        say("Choose in a terminal, keep yours with --force, or drop one with `ecc-git revert ID`.")
    warn(*result["notes"])
    if not lines and not result["conflicts"]:
        say("Every learned edit is in place.")


@command(_show_reapplied, "reapply", skill)
@click.argument("name", required=False)
@click.option("--force", is_flag=True, help="On a conflict, add the learned text anyway.")
@options.no_commit
@options.dry_run
def reapply_(workspace: Workspace, name: str | None, force: bool, no_commit: bool, dry_run: bool) -> Result:
    """Put learned edits back after an update, or on another machine."""

    def ask(edit: Edit, conflict: str) -> Choice:
        if force or options.said_yes() or options.wants_json() or not options.can_ask():
            return Choice.KEEP if force else Choice.SKIP
        say(f'{edit.target.name} was taught: "{edit.rule}" {conflict}')
        return Choice(options.choose("Your edit:", [choice.value for choice in Choice]))

    return reapply(workspace, name, ask, not no_commit, dry_run)._asdict() | {"dry_run": dry_run}


def _show_diff(result: Result) -> None:
    for file in result["diffs"]:
        output.diff(file["path"], file["before"], file["after"])
    for overlay in result["overlays"]:
        say((f"{overlay['skill']}, as an overlay: ", "dim"), (overlay["rule"], "good"))
    if not result["diffs"] and not result["overlays"]:
        say("No learned edit is in place.")


@command(_show_diff, parent=skill)
@click.argument("name", required=False)
def diff(workspace: Workspace, name: str | None) -> Result:
    """Show a skill or an instruction file as learned, against its original."""
    edits = edits_in(workspace, name)
    texts = texts_before_and_after(workspace, edits)
    diffs = [{"path": path, "before": old, "after": new} for path, (old, new) in texts.items() if old != new]
    overlays = [{"id": e.id, "skill": e.target.skill, "rule": e.rule} for e in edits if not e.patch]
    return {"diffs": diffs, "overlays": overlays}


def _find_stored(workspace: Workspace, name: str, kind: str | None, scope: str | None) -> Row:
    kinds = [kind] if kind else links.LOADED_BY_HOSTS
    found = (workspace.index.find(each, name, workspace.scopes_for(scope)) for each in kinds)
    if row := next(filter(None, found), None):
        return row
    other = find_skill(all_skills(workspace), name)
    hint = "See `ecc-git skill list`."
    if other and other.target.root != "store":
        hint = f"Keep it there first: `ecc-git skill add {name} --link`."
    raise EccError("not-found", f"The store has no {kind or 'skill, command or agent'} {name} here.", hint)


def _check_linkable(row: Row) -> None:
    if row.data["deprecated"]:
        hint = f"Revert that first; `ecc-git log {row.id}` shows the commit."
        raise EccError("deprecated", f"{row.id} is deprecated.", hint)


def _link(workspace: Workspace, row: Row) -> Result:
    store = workspace.store
    made = links.link(store, row, workspace.project.worktree)
    failed = [place for place, path in links.linked(store).items() if path == row.path and place not in made]
    notes = [
        f"{place} {'is taken, and was left alone' if Path(place).exists() else 'could not be made'}."
        for place in failed
    ]
    return {"links": made, "notes": notes}
