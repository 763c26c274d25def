"""The `memory` group, with its commands for facts and the entities that facts name."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.instincts.transfer import export_result, show_export, show_import
from ecc_git.cli.memory import upkeep
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, say, table
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.memory.exporter import as_json_lines, as_markdown, described
from ecc_git.kinds.memory import entities, likeness, statements, trust
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line


class _Category(click.Choice):  # type: ignore[type-arg, unused-ignore]
    """A fact's category, which may also be given by another tool's name for it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(category_named(value) or value, param, ctx)


def _distinct(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return list(dict.fromkeys(filter(None, map(one_line, values)))) if values else None


_category = click.option("--category", type=_Category(trust.CATEGORIES), help="Name the category of fact.")
_entities = click.option(
    "--entity", "entities", multiple=True, callback=_distinct, help="Name something that the fact is about."
)
_id = click.argument("fact_id", metavar="ID")
_hidden_too = click.option("--all", "everything", is_flag=True, help="Include the facts with low trust.")
_tags = click.option("--tag", "tags", multiple=True, callback=_distinct, help="Add a search word.")


@click.group(cls=options.ListsByDefault, commands=[upkeep.stats, upkeep.tidy, upkeep.cache, upkeep.daily])
def memory() -> None:
    """Manage facts and daily notes, and see how much of the agent's context they use."""


def _as_json(row: Row) -> Result:
    age = trust.age_days(row.decays_from, clock.now())
    return described(row) | {"scope": row.scope, "age_days": age, "path": row.path}


def _fact_row(fact: Result) -> list[Part]:
    scope = "global" if fact["scope"] == GLOBAL else "project"
    age = "" if fact["age_days"] is None else f"{counted(fact['age_days'], 'day')} old"
    text = one_line(fact["text"], 200)
    return [(fact["id"], "name"), scope, fact["category"], f"trust {fact['trust']:.2f}", (age, "dim"), text]


def _show_added(result: Result) -> None:
    if result["commit"]:
        replaced = f" in place of {', '.join(result['superseded'])}" if result["superseded"] else ""
        options.saved(result, f"{'Updated' if result['duplicate'] else 'Added'} {result['id']}{replaced}")
    else:
        say(f"That is stored already, as {result['id']}.")


def _ask_about(rivals: Mapping[Row, str]) -> list[Row]:
    """Ask what to do with similar or contradicting facts, and return those that the new fact replaces."""
    lines = [
        f'This is a {how.replace("-", " ")} of {r.id}: "{one_line(r.text, 200)}"' for r, how in rivals.items()
    ]
    if not options.can_ask() or options.wants_json():
        first = next(iter(rivals))
        hint = f"Add --supersede {first.id} to replace it, or --keep-both."
        raise EccError(rivals[first], "\n".join(lines), hint)
    say("\n".join(lines))
    answer = options.choose("", ["supersede", "keep both", "cancel"])
    if answer == "cancel":
        raise EccError("cancelled", "Cancelled.", "Nothing was changed.")
    return list(rivals) if answer == "supersede" else []


@command(_show_added, parent=memory)
@click.argument("text")
@_category
@_entities
@_tags
@click.option("--supersede", metavar="ID", multiple=True, help="Replace the fact with this id.")
@click.option("--keep-both", is_flag=True, help="Keep a similar or contradicting fact too, as --yes does.")
@click.option("--force", is_flag=True, help="Save the text even if it looks like temporary state.")
@options.scope
def add(
    workspace: Workspace,
    text: str,
    supersede: tuple[str, ...],
    keep_both: bool,
    force: bool,
    scope: str | None,
    **fields: Any,
) -> Result:
    """Save a fact. If the fact is already stored, print its id.

    Example: ecc-git memory add "The API runs on port 8080." --category environment
    """
    from ecc_git.kinds.memory import storage

    facts = storage.Facts(workspace, workspace.scope_for(scope))
    superseded = [workspace.find(name, "fact") for name in supersede]
    if not (known := facts.duplicate(text)):
        if not force and (reason := statements.why_passing(text)):
            hint = "Keep progress in a task (`ecc-git task`), or add --force."
            raise EccError("passing-state", f"This is passing state, not a fact: {reason}.", hint)
        settled = superseded or keep_both or options.said_yes()
        if not settled and (rivals := likeness.rivals(workspace, text, facts.scopes, by_meaning=True)):
            superseded = _ask_about(rivals)
    if superseded:  # The new fact inherits their scope and category, so that no project loses it.
        scope = scope or (GLOBAL if any(row.scope == GLOBAL for row in superseded) else None)
        fields["category"] = fields["category"] or superseded[0].topic
    name, commit = storage.add(workspace, workspace.scope_for(scope), text, superseded, **fields)
    gone = [row.id for row in superseded if row.id != name]
    return {"id": name, "commit": commit, "duplicate": bool(known), "superseded": gone}


def _show_list(result: Result) -> None:
    table([_fact_row(fact) for fact in result["facts"]])
    if result["hidden"]:
        say((f"{counted(result['hidden'], 'fact')} under trust {trust.HIDDEN_BELOW}: see --all.", "dim"))
    elif not result["facts"]:
        say("No facts. Save one with `ecc-git memory add`.")


@command(_show_list, name="list", parent=memory)
@_category
@click.option("--tag", help="List only the facts with this tag.")
@_hidden_too
@options.scope
def list_(
    workspace: Workspace, category: str | None, tag: str | None, everything: bool, scope: str | None
) -> Result:
    """List the facts with their trust and age, newest first.

    Example: ecc-git memory list --category environment
    """
    rows = [
        row
        for row in workspace.index.visible("fact", workspace.scopes_for(scope))
        if category in (None, row.topic) and (tag is None or tag in row.data.get("tags", ()))
    ]
    shown = [row for row in rows if everything or row.weight >= trust.HIDDEN_BELOW]
    shown.sort(key=lambda row: (-(row.decays_from or 0), row.id))
    return {"facts": list(map(_as_json, shown)), "hidden": len(rows) - len(shown)}


@command(options.show_saved("Changed {id}"), parent=memory)
@_id
@click.argument("text", required=False)
@_category
@_entities
@_tags
@click.option("--pointer/--no-pointer", default=None, help="Start sessions with only a pointer to the fact.")
@options.scope
def edit(workspace: Workspace, fact_id: str, text: str | None, scope: str | None, **fields: Any) -> Result:
    """Change a fact. The id stays the same, and a new text resets the fact's age.

    --entity and --tag replace the list, and --tag "" empties it.

    Example: ecc-git memory edit f-3b1c9a07d2e4 "The API runs on port 9090."
    """
    from ecc_git.kinds.memory import storage

    if text is None and all(value is None for value in fields.values()):
        raise click.UsageError("Give a new text, --category, --entity, --tag or --pointer.")
    row = workspace.find(fact_id, "fact", scope)
    return {"id": row.id, "commit": storage.edit(workspace, row, text, **fields)}


def _show_forgotten(result: Result) -> None:
    options.saved(result, f"Forgot {', '.join(result['forgotten'])}. History keeps the text")


@command(_show_forgotten, parent=memory)
@click.argument("fact_ids", metavar="ID...", nargs=-1, required=True)
@options.scope
def forget(workspace: Workspace, fact_ids: tuple[str, ...], scope: str | None) -> Result:
    """Remove facts. History keeps their text, and `revert` brings them back.

    Example: ecc-git memory forget f-3b1c9a07d2e4
    """
    from ecc_git.kinds.memory import storage

    rows = [workspace.find(name, "fact", scope) for name in dict.fromkeys(fact_ids)]
    return {"forgotten": [row.id for row in rows], "commit": storage.forget(workspace, rows)}


def _show_about(result: Result) -> None:
    for entity in result["entities"]:
        say((entity["name"], "title"), f" ({', '.join(entity['aliases'])})" if entity["aliases"] else "")
    nothing = "No fact names all of these." if len(result["entities"]) > 1 else "No fact names it."
    table([_fact_row(fact) for fact in result["facts"]], if_empty=nothing)
    if result["related"]:
        say("Related: ", ", ".join(f"{other['name']} ({other['facts']})" for other in result["related"]))


@command(_show_about, parent=memory)
@click.argument("names", metavar="ENTITY...", nargs=-1, required=True)
@options.scope
def about(workspace: Workspace, names: tuple[str, ...], scope: str | None) -> Result:
    """Show the facts that name all these entities, and the other entities in those facts.

    Example: ecc-git memory about apple
    """
    found = entities.about(workspace.index, workspace.scopes_for(scope), names)
    return {
        "entities": [{"name": group[0], "aliases": group[1:]} for group in found.entities],
        "facts": list(map(_as_json, found.facts)),
        "related": [{"name": name, "facts": number} for name, number in found.related],
    }


@command(lambda result: options.saved(result, f"Saved as {', '.join(result['ids'])}"), parent=memory)
@click.argument("entity")
@click.argument("aliases", metavar="ALIAS...", nargs=-1, required=True)
@options.scope
def alias(workspace: Workspace, entity: str, aliases: tuple[str, ...], scope: str | None) -> Result:
    """Give an entity other names. Each alias is stored as a fact, which `memory forget` removes.

    Example: ecc-git memory alias "Apple Inc." apple 苹果公司
    """
    from ecc_git.kinds.memory import storage

    ids, commit = storage.alias(workspace, workspace.scope_for(scope), entity, aliases)
    return {"ids": ids, "commit": commit}


def _show_trust(result: Result) -> None:
    say(f"{result['id']} is at trust {result['trust']:g}{', and is hidden' * result['hidden']}.")


def _mark(workspace: Workspace, name: str, scope: str | None, event: str) -> Result:
    from ecc_git.kinds.memory import storage

    row = workspace.find(name, "fact", scope)
    commit = storage.mark(workspace, row, event)
    value = (workspace.index.at(row.path) or row).weight
    return {"id": row.id, "trust": value, "hidden": value < trust.HIDDEN_BELOW, "commit": commit}


@command(_show_trust, parent=memory)
@_id
@options.scope
def helpful(workspace: Workspace, fact_id: str, scope: str | None) -> Result:
    """Record that a fact helped. Its trust rises by 0.05.

    Example: ecc-git memory helpful f-3b1c9a07d2e4
    """
    return _mark(workspace, fact_id, scope, trust.HELPFUL)


@command(_show_trust, parent=memory)
@_id
@options.scope
def unhelpful(workspace: Workspace, fact_id: str, scope: str | None) -> Result:
    """Record that a fact was misleading. Its trust falls by 0.1, and below 0.3 the fact is hidden.

    Example: ecc-git memory unhelpful f-3b1c9a07d2e4
    """
    return _mark(workspace, fact_id, scope, trust.UNHELPFUL)


@command(show_import, name="import", parent=memory)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.scope
@options.dry_run
def import_(workspace: Workspace, paths: tuple[Path, ...], scope: str | None, dry_run: bool) -> Result:
    """Import Claude Code's auto-memory, Hermes, a Markdown list or JSON Lines, in one commit.

    Example: ecc-git memory import ~/.hermes --scope global
    """
    from ecc_git.importers.memory.importer import import_memory

    with workspace.rehearsing() if dry_run and not workspace.store.exists else nullcontext(workspace) as used:
        return vars(import_memory(used, paths, workspace.scope_for(scope), dry_run)) | {"dry_run": dry_run}


@command(lambda result: show_export(result, "fact"), parent=memory)
@click.option(
    "--format", "form", type=click.Choice(["markdown", "jsonl"]), help="By default the file name decides."
)
@options.output_file
@_hidden_too
@options.scope
def export(
    workspace: Workspace, form: str | None, output: str | None, everything: bool, scope: str | None
) -> Result:
    """Write the facts as Markdown or JSON Lines.

    Example: ecc-git memory export --format jsonl
    """
    stored = workspace.index.visible("fact", workspace.scopes_for(scope))
    rows = [row for row in stored if everything or row.weight >= trust.HIDDEN_BELOW]
    rows.sort(key=lambda row: (row.data["created"] or 0, row.data.get("order", 0), row.id))
    as_lines = form == "jsonl" if form else (output or "").endswith((".jsonl", ".ndjson", ".json"))
    return export_result(rows, as_json_lines(rows) if as_lines else as_markdown(rows), output)
