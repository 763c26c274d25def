from typing import BinaryIO

import click

from ecc_git.cli import options, wording
from ecc_git.cli.lessons.proposals import show_proposals
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, listed, say
from ecc_git.model.call import is_on
from ecc_git.proposals.skills import KINDS
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.evolution import HIGH, LIMIT, REQUEST, Evolution, Options
from ecc_git.text.phrases import counted

_DUPLICATES = {
    "words": "Possible duplicates, judged by words alone",
    "model": "Duplicates, judged by a model",
    "both": "Duplicates, judged partly by a model and partly by words",
}
_STATES = {"declined": " (declined)", "not-worth": " (not worth a file, says the model)"}


def _show_section(title: str, items: list[tuple[str, str]], limit: int) -> None:
    if items:
        say()
        lines: list[list[Part]] = [[(name, "name"), "  ", detail] for name, detail in items]
        listed((f"{title} ({len(items)})", "title"), lines, limit or len(items), "--limit 0")


def _show(result: Result) -> None:
    if "requests" in result:
        wording.show_requests(result["requests"], "evolve", "nothing is left to word or to compare")
        return
    _show_analysis(result)
    say()
    wording.show_faults(result)
    if result["proposals"] and result["dry_run"]:
        show_proposals(result, "This was a dry run: nothing was saved.")
    elif result["proposals"]:
        show_proposals(result)
    elif not result["clusters"]:
        say("No new group of instincts could become a skill, command or agent.")
    elif all(cluster["state"] in _STATES for cluster in result["clusters"]):
        say("Nothing to propose: each of these was rejected, reverted or found not worth a file.")
    else:
        say("Next: `ecc-git evolve --generate` turns these into proposals.")


def _show_analysis(result: Result) -> None:
    limit = result["limit"]
    say(f"{counted(result['analysed'], 'instinct')}, {result['high_confidence']} at {HIGH:.0%} or more.")
    clusters = sorted(result["clusters"], key=lambda cluster: cluster["state"] in _STATES)
    for kind in KINDS:
        lines = [
            (c["name"], f"{c['confidence']:.0%}  {', '.join(c['instincts'])}{_STATES.get(c['state'], '')}")
            for c in clusters
            if c["kind"] == kind
        ]
        _show_section(f"{kind.capitalize()}s", lines, limit)
    duplicates = [(first, ", ".join(rest)) for first, *rest in result["duplicates"]]
    _show_section(_DUPLICATES[result["duplicates_judged_by"]], duplicates, limit)
    ready = [(group["id"], "in " + ", ".join(group["projects"])) for group in result["promotable"]]
    _show_section("Ready for `ecc-git promote`", ready, limit)


@command(_show)
@click.option("--generate", is_flag=True, help="Turn the clusters into proposals.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(0),
    default=LIMIT,
    show_default=True,
    metavar="N",
    help="Show and propose this many of each kind; 0 means all.",
)
@click.option("--kind", type=click.Choice(KINDS), help="Make only this kind, of the clusters that allow it.")
@wording.options
@options.dry_run
def evolve(
    workspace: Workspace,
    generate: bool,
    limit: int,
    kind: str | None,
    no_model: bool,
    request: bool,
    answer: BinaryIO | None,
    dry_run: bool,
) -> Result:
    """Group related instincts into possible skills, commands and agents, and list duplicates.

    A model, if one is turned on, words the files and judges the duplicates. The agent in a session can do
    so with --request and --from-json. Otherwise the files quote the instincts.

    Example: ecc-git evolve --generate
    """
    given = wording.read_answer(REQUEST, request, answer)
    evolution = Evolution(workspace, Options(limit, kind, dry_run))
    if request:
        return {"requests": [one.text for one in evolution.requests()]}
    if given:
        evolution.take(given)
    elif is_on(workspace.store.settings) and not (no_model or dry_run):
        evolution.ask_model(generate)
    return evolution.finish(generate and not given, quote_all=no_model)
