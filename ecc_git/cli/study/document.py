"""The `study` commands for the finished work: the document, its checks, and bundles of files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command, wants_json
from ecc_git.cli.output import say, table, warn
from ecc_git.cli.study.group import from_json, read_fields, study, study_name
from ecc_git.core.errors import EccError
from ecc_git.records.problems import Invalid
from ecc_git.store.workspace import Workspace
from ecc_git.study import bundles, ledger, readiness, revisions, status
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA
from ecc_git.text.secrets import redact

_COLD_START = "saved {transaction}: cold start {cold_start_status}, as {cold_start_evidence}"
_PATH = click.Path(path_type=Path)
_ledger = click.option("--ledger", type=_PATH, metavar="FILE", help="A LOG outside the store.")
_qa = click.option("--qa", type=_PATH, metavar="FILE", help="Its QA; else the one beside it.")
_project = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The studied code, if it is not found from the files.",
)


def _bundle(
    workspace: Workspace,
    name: str | None,
    given: dict[str, Path | None],
    project: Path | None,
    stored: Callable[[Workspace, ledger.Study], bundles.Bundle] = bundles.from_store,
) -> bundles.Bundle:
    files = {file: path for file, path in given.items() if path}
    if not files:
        bundle = stored(workspace, ledger.find(workspace, name))
        return replace(bundle, root=project or bundle.root)
    if name:
        raise click.UsageError("Give --study or files, not both.")
    folder = next(iter(files.values())).parent
    siblings = {file: folder / file for file in (LOG, QA) if (folder / file).is_file()}
    return bundles.load(siblings | files, project)


def _warnings(found: list[bundles.Bundle]) -> list[str]:
    warnings = [
        f"The code is not beside {next(iter(bundle.paths.values()))}, so cited lines were not checked."
        " Name it with --project."
        for bundle in found
        if not bundle.root
    ]
    if not wants_json():
        warn(*warnings)
    return warnings


@command(lambda result: say("No problems."), parent=study)
@click.argument("paths", nargs=-1, type=_PATH)
@study_name
@_ledger
@_qa
@click.option("--document", type=_PATH, metavar="FILE", help="A study document to check against them.")
@_project
@click.option("--strict", is_flag=True, help="Refuse an older schema. The current one is always strict.")
@click.option("--template", is_flag=True, help="Check the layout only, and allow placeholders.")
@click.option("--preflight", is_flag=True, help="Expect a document whose validation is pending.")
def check(
    workspace: Workspace,
    paths: tuple[Path, ...],
    name: str | None,
    ledger: Path | None,
    qa: Path | None,
    document: Path | None,
    project: Path | None,
    **modes: bool,
) -> Result:
    """Validate the stored study, the files named, or the study in the folder of each path.

    Example: ecc-git study check --ledger PROJECT_STUDY_LOG.md --qa PROJECT_STUDY_QA.md
    """
    groups = {tuple(files.values()): files for files in map(bundles.find_files, paths)}
    found = [bundles.load(files, project) for files in groups.values()]
    if not paths or name or ledger or qa or document:
        given = {LOG: ledger, QA: qa, DOCUMENT: document}
        found.append(_bundle(workspace, name, given, project, bundles.as_edited))
    warnings = [] if modes["template"] else _warnings(found)
    if problems := [problem for bundle in found for problem in bundles.check(bundle, **modes)]:
        error = Invalid(problems, "Fix these lines, then check again.")
        error.details["warnings"] = warnings
        raise error
    return {"problems": [], "warnings": warnings}


@command(
    lambda result: say(("Ready. ", "good"), "`ecc-git study document` writes the document."), parent=study
)
@study_name
@_ledger
@_qa
@_project
def ready(
    workspace: Workspace, name: str | None, ledger: Path | None, qa: Path | None, project: Path | None
) -> Result:
    """List all that blocks the study's document.

    Example: ecc-git study ready --json
    """
    bundle = _bundle(workspace, name, {LOG: ledger, QA: qa}, project)
    blockers = [
        blocker._replace(path=bundle.paths.get(blocker.path, blocker.path), message=redact(blocker.message))
        for blocker in readiness.manifest(*bundle.ledger, bundle.root).blockers
    ]
    result = readiness.Manifest(blockers).as_json() | {"warnings": _warnings([bundle])}
    if blockers:
        message = "\n  ".join(["The study is not ready.", *map(str, blockers)])
        raise EccError("not-ready", message, "Settle each of these, then ask again.", **result)
    return result


def _show_document(result: Result) -> None:
    if "requests" in result:
        from ecc_git.cli import wording

        return wording.show_requests(result["requests"], "study document", "every part is written already")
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
    warn(*result["notices"])


@command(_show_document, parent=study)
@study_name
@from_json
@click.option("--draft", is_flag=True, help="Before the study is ready, write an incomplete draft.")
@options.no_model
@options.request
@options.dry_run
def document(
    workspace: Workspace,
    name: str | None,
    source: IO[bytes] | None,
    draft: bool,
    no_model: bool,
    request: bool,
    dry_run: bool,
) -> Result:
    """Write the study's document from its ledger, validate it twice, and commit it.

    A model that is turned on words the introduction and each explanation from the cards.

    \b
    The JSON is optional. It is the answer to --request, or fuller text of your own:
      {"units": {"<Step>": {"explanation": "…"}}, "sections": {"project": "…"}}
    A unit takes title, prerequisites, problem, objective, position, locations,
    evidence, boundary, explanation, order, io, rationale, questions, self_check,
    answer and next. The sections are identity, summary, project, route, scenarios,
    units, data, objectives, mappings, questions, corrections, comparisons,
    experiments, reproduction, next and evidence.

    Example: ecc-git study document --from-json fuller.json
    """
    # These are slow to import, and every save of a study loads this module.
    from ecc_git.model.call import is_on
    from ecc_git.study.document import generator

    if request and source:
        raise click.UsageError("Run --request first, then give the answer to --from-json.")
    if request:
        return {"requests": [found.text for found in generator.wording_requests(workspace, name)]}
    if is_on(workspace.store.settings) and not (no_model or source or draft or dry_run):
        return generator.generate_with_model(workspace, name)
    return generator.generate(workspace, name, read_fields(source), draft=draft, dry_run=dry_run)


@command(options.show_saved(_COLD_START), "cold-start", study)
@study_name
@click.argument("result", type=click.Choice(["pass", "fail"]))
@click.option("--evidence", required=True, help="Who read it, what they were asked, and how they answered.")
def cold_start(workspace: Workspace, name: str | None, result: str, evidence: str) -> Result:
    """Record whether a reader with nothing but the document could learn from it.

    Example: ecc-git study cold-start pass --evidence "A new session answered all 3 self-checks correctly."
    """
    from ecc_git.study.document import generator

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


@command(_show_stale, parent=study)
@study_name
def stale(workspace: Workspace, name: str | None) -> Result:
    """Name the cards, answers and evidence whose cited lines have changed. Nothing is written."""
    return status.report(workspace, ledger.find(workspace, name))


def _show(result: Result, verb: str) -> None:
    if result["dry_run"] and result["files"]:
        say(f"Would write {', '.join(result['files'])} of {result['study']}.")
    else:
        options.saved(result, f"{verb} {result['study']}")
    warn(*result["notes"])


@command(lambda result: _show(result, "Imported"), "import", study)
@click.argument("source", type=_PATH)
@click.option("--study", "name", metavar="NAME", help="Its name here; else that of its project.")
@click.option("--without-document", is_flag=True, help="Take only the LOG and the QA.")
@options.dry_run
def import_study(
    workspace: Workspace, source: Path, name: str | None, without_document: bool, dry_run: bool
) -> Result:
    """Bring a folder's study files into the store, in any schema.

    Example: ecc-git study import docs/study
    """
    outcome = bundles.import_bundle(
        workspace, source, name, with_document=not without_document, dry_run=dry_run
    )
    return {**outcome._asdict(), "dry_run": dry_run}


def _show_export(result: Result) -> None:
    for path in result["files"]:
        say(f"{'Would write' if result['dry_run'] else 'Wrote'} {path}")


@command(_show_export, "export", study)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@study_name
@options.dry_run
def export_study(workspace: Workspace, folder: Path, name: str | None, dry_run: bool) -> Result:
    """Copy a study's files into a folder.

    Example: ecc-git study export docs/study
    """
    outcome = bundles.export_bundle(workspace, ledger.find(workspace, name), folder, options.confirm, dry_run)
    return {"study": outcome.study, "files": outcome.files, "dry_run": dry_run}


@command(lambda result: _show(result, "Migrated"), parent=study)
@study_name
@options.dry_run
def migrate(workspace: Workspace, name: str | None, dry_run: bool) -> Result:
    """Rewrite a ledger of an older schema in the current one. The original stays in history.

    Example: ecc-git study migrate --yes
    """
    outcome = bundles.migrate(workspace, ledger.find(workspace, name), options.confirm, dry_run)
    return {**outcome._asdict(), "dry_run": dry_run}
