import click

from ecc_git.cli import options
from ecc_git.cli.memory.facts import listed, show_facts
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.kinds.memory import trust
from ecc_git.store.workspace import Workspace


def _show_about(result: Result) -> None:
    for entity in result["entities"]:
        say((entity["name"], "title"), f" ({', '.join(entity['aliases'])})" if entity["aliases"] else "")
    show_facts(result["facts"])
    if not result["facts"]:
        say("No fact names all of these." if len(result["entities"]) > 1 else "No fact names it.")
    if result["related"]:
        say("Related: ", ", ".join(f"{other['name']} ({other['facts']})" for other in result["related"]))


@command(_show_about)
@click.argument("names", metavar="ENTITY...", nargs=-1, required=True)
@options.scope
def about(workspace: Workspace, names: tuple[str, ...], scope: str | None) -> Result:
    """Show the facts that name all these entities, and what else they name.

    Example: ecc-git memory about apple
    """
    from ecc_git.kinds.memory import entities

    found = entities.about(workspace.index, workspace.scopes_for(scope), names)
    return {
        "entities": [{"name": group[0], "aliases": group[1:]} for group in found.entities],
        "facts": list(map(listed, found.facts)),
        "related": [{"name": name, "facts": number} for name, number in found.related],
    }


@command(lambda result: options.saved(result, f"Saved as {', '.join(result['ids'])}"))
@click.argument("entity")
@click.argument("aliases", metavar="ALIAS...", nargs=-1, required=True)
@options.scope
def alias(workspace: Workspace, entity: str, aliases: tuple[str, ...], scope: str | None) -> Result:
    """Give an entity other names. Each is a fact, which `memory forget` removes.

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


@command(_show_trust)
@click.argument("fact_id", metavar="ID")
@options.scope
def helpful(workspace: Workspace, fact_id: str, scope: str | None) -> Result:
    """Record that a fact helped: trust +0.05.

    Example: ecc-git memory helpful f-3b1c9a07d2e4
    """
    return _mark(workspace, fact_id, scope, trust.HELPFUL)


@command(_show_trust)
@click.argument("fact_id", metavar="ID")
@options.scope
def unhelpful(workspace: Workspace, fact_id: str, scope: str | None) -> Result:
    """Record that a fact misled: trust -0.1. Under 0.3 it is hidden.

    Example: ecc-git memory unhelpful f-3b1c9a07d2e4
    """
    return _mark(workspace, fact_id, scope, trust.UNHELPFUL)


COMMANDS = [about, alias, helpful, unhelpful]
