import click

from ecc_git.cli import options
from ecc_git.cli.lessons.proposals import show_proposals
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, listed, say
from ecc_git.core import clock
from ecc_git.proposals.skills import KINDS
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve import clusters
from ecc_git.text.phrases import counted

_HIGH = 0.8  # the confidence from which the summary counts an instinct as strong


def _show_section(title: str, items: list[tuple[str, str]], limit: int) -> None:
    if items:
        say()
        lines: list[list[Part]] = [[(name, "name"), "  ", detail] for name, detail in items]
        listed((f"{title} ({len(items)})", "title"), lines, limit or len(items), "--limit 0")


def _show(result: Result) -> None:
    limit = result["limit"]
    say(f"{counted(result['analysed'], 'instinct')}, {result['high_confidence']} at {_HIGH:.0%} or more.")
    for kind in KINDS:
        own = [cluster for cluster in result["clusters"] if cluster["kind"] == kind]
        lines = [(c["name"], f"{c['confidence']:.0%}  {', '.join(c['instincts'])}") for c in own]
        _show_section(f"{kind.capitalize()}s", lines, limit)
    duplicates = [(first, ", ".join(rest)) for first, *rest in result["duplicates"]]
    _show_section("Likely duplicates", duplicates, limit)
    ready = [(group["id"], "in " + ", ".join(group["projects"])) for group in result["promotable"]]
    _show_section("Ready for `ecc-git promote`", ready, limit)
    say()
    if not result["clusters"]:
        say("No new group of instincts could become a skill, command or agent.")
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
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="Show and propose this many of each kind; 0 means all.",
)
@options.dry_run
def evolve(workspace: Workspace, generate: bool, limit: int, dry_run: bool) -> Result:
    """Group related instincts into possible skills, commands and agents, and list duplicates.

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
