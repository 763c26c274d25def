from typing import Any

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.importers.memory.exporter import described
from ecc_git.kinds.memory.trust import CATEGORIES, HIDDEN_BELOW, age_days
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line


class _Category(click.Choice):  # type: ignore[type-arg, unused-ignore]
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from ecc_git.importers.memory.items import category_named

        return super().convert(category_named(value) or value, param, ctx)


def _distinct(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return list(dict.fromkeys(filter(None, map(one_line, values)))) if values else None


_category = click.option("--category", type=_Category(CATEGORIES), help="The kind of fact.")
_entities = click.option(
    "--entity", "entities", multiple=True, callback=_distinct, help="Something that it is about."
)
_tags = click.option("--tag", "tags", multiple=True, callback=_distinct, help="A word to find it by.")


def listed(row: Row) -> Result:
    age = age_days(row.decays_from, clock.now())
    return described(row) | {"scope": row.scope, "age_days": age, "path": row.path}


def show_facts(facts: list[Result]) -> None:
    table(
        [
            [
                (fact["id"], "name"),
                "global" if fact["scope"] == GLOBAL else "project",
                fact["category"],
                f"trust {fact['trust']:.2f}",
                ("" if fact["age_days"] is None else f"{counted(fact['age_days'], 'day')} old", "dim"),
                one_line(fact["text"], 200),
            ]
            for fact in facts
        ]
    )


def _show_added(result: Result) -> None:
    if result["commit"]:
        replaced = f" in place of {', '.join(result['superseded'])}" if result["superseded"] else ""
        options.saved(result, f"{'Updated' if result['duplicate'] else 'Added'} {result['id']}{replaced}")
    else:
        say(f"That is stored already, as {result['id']}.")


def _ask_about(rivals: dict[Row, str]) -> list[Row]:
    """Returns the facts to supersede."""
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


@command(_show_added)
@click.argument("text")
@_category
@_entities
@_tags
@click.option("--supersede", metavar="ID", multiple=True, help="A fact that this one replaces.")
@click.option("--keep-both", is_flag=True, help="Keep a similar or contradicting fact too, as --yes does.")
@click.option("--force", is_flag=True, help="Save it even if it reads like passing state.")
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
    """Save a fact. One that is stored already gives its id.

    Example: ecc-git memory add "The API runs on port 8080." --category environment
    """
    from ecc_git.kinds.memory import editing, likeness, saving, wording

    facts = saving.Facts(workspace, workspace.scope_for(scope))
    superseded = [workspace.find(name, "fact") for name in supersede]
    if not (known := facts.duplicate(text)):
        if not force and (reason := wording.why_passing(text)):
            hint = "Keep progress in a task (`ecc-git task`), or add --force."
            raise EccError("passing-state", f"This is passing state, not a fact: {reason}.", hint)
        settled = superseded or keep_both or options.said_yes()
        if not settled and (rivals := likeness.rivals(workspace, text, facts.scopes, by_meaning=True)):
            superseded = _ask_about(rivals)
    if superseded:  # it takes their place, so other projects lose nothing and a key fact stays one
        scope = scope or (GLOBAL if any(row.scope == GLOBAL for row in superseded) else None)
        fields["category"] = fields["category"] or superseded[0].topic
    name, commit = editing.add(workspace, workspace.scope_for(scope), text, superseded, **fields)
    gone = [row.id for row in superseded if row.id != name]
    return {"id": name, "commit": commit, "duplicate": bool(known), "superseded": gone}


def _show_list(result: Result) -> None:
    show_facts(result["facts"])
    if result["hidden"]:
        say((f"{counted(result['hidden'], 'fact')} under trust {HIDDEN_BELOW}: see --all.", "dim"))
    elif not result["facts"]:
        say("No facts. Save one with `ecc-git memory add`.")


@command(_show_list, name="list")
@_category
@click.option("--tag", help="Only those with this tag.")
@click.option("--all", "everything", is_flag=True, help="Those with little trust too.")
@options.scope
def list_(
    workspace: Workspace, category: str | None, tag: str | None, everything: bool, scope: str | None
) -> Result:
    """List the facts with their trust and age, the latest first.

    Example: ecc-git memory list --category environment
    """
    rows = [
        row
        for row in workspace.index.visible("fact", workspace.scopes_for(scope))
        if category in (None, row.topic) and (tag is None or tag in row.data.get("tags", ()))
    ]
    shown = [row for row in rows if everything or row.weight >= HIDDEN_BELOW]
    shown.sort(key=lambda row: (-(row.decays_from or 0), row.id))
    return {"facts": list(map(listed, shown)), "hidden": len(rows) - len(shown)}


@command(lambda result: options.saved(result, f"Changed {result['id']}"))
@click.argument("fact_id", metavar="ID")
@click.argument("text", required=False)
@_category
@_entities
@_tags
@click.option("--pointer/--no-pointer", default=None, help="Show only a pointer at a session's start.")
@options.scope
def edit(workspace: Workspace, fact_id: str, text: str | None, scope: str | None, **fields: Any) -> Result:
    """Change a fact. It keeps its id, and a new text starts its age afresh.

    --entity and --tag replace the list, and --tag "" empties it.

    Example: ecc-git memory edit f-3b1c9a07d2e4 "The API runs on port 9090."
    """
    from ecc_git.kinds.memory import editing

    if text is None and all(value is None for value in fields.values()):
        raise click.UsageError("Give a new text, --category, --entity, --tag or --pointer.")
    row = workspace.find(fact_id, "fact", scope)
    return {"id": row.id, "commit": editing.edit(workspace, row, text, **fields)}


@command(lambda r: options.saved(r, f"Forgot {', '.join(r['forgotten'])}. History keeps the text"))
@click.argument("fact_ids", metavar="ID...", nargs=-1, required=True)
@options.scope
def forget(workspace: Workspace, fact_ids: tuple[str, ...], scope: str | None) -> Result:
    """Remove facts. History keeps their text, and `revert` brings them back.

    Example: ecc-git memory forget f-3b1c9a07d2e4
    """
    from ecc_git.kinds.memory import editing

    rows = [workspace.find(name, "fact", scope) for name in dict.fromkeys(fact_ids)]
    return {"forgotten": [row.id for row in rows], "commit": editing.forget(workspace, rows)}


COMMANDS = [add, list_, edit, forget]
