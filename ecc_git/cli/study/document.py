"""`study document`, `study cold-start` and `study stale`."""

from typing import IO

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result
from ecc_git.cli.output import say, table, warn
from ecc_git.cli.study.operations import from_json, read_fields, study_name
from ecc_git.store.workspace import Workspace
from ecc_git.study import ledger, revisions, staleness
from ecc_git.study.document import generator


def _show_document(result: Result) -> None:
    if "text" in result:
        say(result["text"].rstrip())
    else:
        options.saved(result, f"saved {result.get('transaction')}: {result['status']}")
        table(
            [[(unit["id"], "name"), f"Step {unit['step']}", unit["title"]] for unit in result["units"]], "  "
        )
        say(result["path"])
    for item in result["thin"]:
        warn("Thin: Step {step} ({card}): {key} {problem}".format_map(item))
    if result["empty_sections"]:
        say(f"The ledger has nothing for: {', '.join(result['empty_sections'])}.", err=True)


@options.command(_show_document)
@study_name
@from_json
@click.option("--draft", is_flag=True, help="Before the study is ready, write an incomplete draft.")
@options.dry_run
def document(
    workspace: Workspace, name: str | None, source: IO[bytes] | None, draft: bool, dry_run: bool
) -> Result:
    """Write the study's document from its ledger, validate it twice, and commit it.

    \b
    The JSON is optional, fuller text of your own:
      {"units": {"<Step>": {"explanation": "…"}}, "sections": {"project": "…"}}
    A unit takes title, prerequisites, problem, objective, position, locations,
    evidence, boundary, explanation, order, io, rationale, questions, self_check,
    answer and next. The sections are identity, summary, project, route, scenarios,
    units, data, objectives, mappings, questions, corrections, comparisons,
    experiments, reproduction, next and evidence.

    Example: ecc-git study document --from-json fuller.json
    """
    return generator.generate(workspace, name, read_fields(source), draft=draft, dry_run=dry_run)


def _show_cold_start(result: Result) -> None:
    outcome = f"{result['cold_start_status']}, as {result['cold_start_evidence']}"
    options.saved(result, f"saved {result['transaction']}: cold start {outcome}")


@options.command(_show_cold_start, "cold-start")
@study_name
@click.argument("result", type=click.Choice(["pass", "fail"]))
@click.option("--evidence", required=True, help="Who read it, what they were asked, and how they answered.")
def cold_start(workspace: Workspace, name: str | None, result: str, evidence: str) -> Result:
    """Record whether a reader with nothing but the document could learn from it.

    Example: ecc-git study cold-start pass --evidence "A new session answered all 3 self-checks correctly."
    """
    return generator.record_cold_start(workspace, name, result, evidence)


def _show_stale(result: Result) -> None:
    for group, title in (("stale", "Cited lines changed:"), ("moved", "Cited lines only moved:")):
        if result[group]:
            say((title, "title"))
        rows = [
            [entry["id"], change["citation"], f"now {change['now']}" if change["now"] else change["kind"]]
            for entry in result[group]
            for change in entry["changes"]
        ]
        table(rows, "  ")
    if not result["stale"]:
        say(f"No cited line has changed since {revisions.short(result['revision'])}.")


@options.command(_show_stale)
@study_name
def stale(workspace: Workspace, name: str | None) -> Result:
    """Name the cards, answers and evidence whose cited lines have changed. Nothing is written.

    Example: ecc-git study stale
    """
    return staleness.report(workspace, ledger.find(workspace, name))
