import click

from ecc_git.cli import options
from ecc_git.cli.lessons.proposals import show_proposals
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.core import clock
from ecc_git.proposals.skills import KINDS
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve import clusters
from ecc_git.text.phrases import counted

_HIGH = 0.8
_DEFAULT_LIMIT = 5


def _list(title: str, items: list[tuple[str, str]], limit: int) -> None:
    if not items:
        return
    say()
    say((f"{title} ({len(items)})", "title"))
    for name, detail in items[: limit or None]:
        say("  ", (name, "name"), "  ", detail)
    if 0 < limit < len(items):
        say((f"  and {len(items) - limit} more, which --limit 0 shows", "dim"))


def _show(result: Result) -> None:
    limit = result["limit"]
    say(f"{counted(result['analysed'], 'instinct')}, {result['high_confidence']} at {_HIGH:.0%} or more.")
    for kind in KINDS:
        own = [cluster for cluster in result["clusters"] if cluster["kind"] == kind]
        lines = [(c["name"], f"{c['confidence']:.0%}  {', '.join(c['instincts'])}") for c in own]
        _list(f"{kind.capitalize()}s", lines, limit)
    _list("Likely duplicates", [(first, ", ".join(rest)) for first, *rest in result["duplicates"]], limit)
    ready = [(group["id"], "in " + ", ".join(group["projects"])) for group in result["promotable"]]
    _list("Ready for `ecc-git promote`", ready, limit)
    say()
    if not result["clusters"]:
        say("There is nothing new to make a skill, command or agent of.")
    elif not result["generate"]:
        say("Next: `ecc-git evolve --generate` turns these into proposals.")
    elif not result["proposals"]:
        say("Nothing to propose: each of these was rejected or reverted before.")
    elif result["dry_run"]:
        show_proposals(result, "This was a dry run: nothing was saved.")
    else:
        show_proposals(result)


@command(_show)
@click.option("--generate", is_flag=True, help="Turn the clusters into proposals.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(min=0),
    default=_DEFAULT_LIMIT,
    show_default=True,
    metavar="N",
    help="How many of each kind to show and propose; 0 for all.",
)
@options.dry_run
def evolve(workspace: Workspace, generate: bool, limit: int, dry_run: bool) -> Result:
    """Cluster instincts into skills, commands and agents, and list duplicates.

    Example: ecc-git evolve --generate
    """
    found = clusters.analyse(workspace, clock.now())
    wanted = generate and found.clusters
    offered = clusters.propose(workspace, found.clusters, limit, dry_run) if wanted else []
    return {
        "analysed": len(found.confidences),
        "high_confidence": sum(level >= _HIGH for level in found.confidences.values()),
        "clusters": [
            {"kind": kind, "name": name, "instincts": [row.id for row in members], "confidence": confidence}
            for kind, name, members, confidence in found.clusters
        ],
        "duplicates": found.duplicates,
        "promotable": [
            {
                "id": group[0].id,
                "projects": [workspace.scope_name(scope) for scope in sorted({row.scope for row in group})],
                "paths": [row.path for row in group],
            }
            for group in found.promotable
        ],
        "proposals": [proposal.summary() for proposal in offered],
        "generate": generate,
        "limit": limit,
        "dry_run": dry_run,
    }
