"""The `audit` command."""

import click

from ecc_git.audit import report as auditing
from ecc_git.cli import options, output
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table
from ecc_git.core.errors import EccError
from ecc_git.model.call import is_on
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_MOST_FILES = 15
_OUTSIDE_GIT = "This folder is not in a git repository, so only your personal instruction files are audited."


def _show(result: Result) -> None:
    output.warn(*result["notices"])
    files, findings = result["files"], result["findings"]
    if not files:
        return say("There is no instruction file, such as CLAUDE.md or AGENTS.md, to audit.")
    ranked = sorted(files, key=lambda file: (not file["is_always_loaded"], -file["tokens"]))
    table([_row(file) for file in ranked[:_MOST_FILES]])
    output.more(len(files) - _MOST_FILES, indent="")
    for finding in findings:
        say()
        say(
            (f"{finding['path']}:{finding['line']}", "name"),
            ": ",
            (finding["kind"], "warn"),
            ": ",
            finding["message"],
        )
        for line in finding["evidence"]:
            say("  ", (line, "dim"))
        if finding["proposal"]:
            say("  Fix ", (finding["proposal"], "name"), f". {finding['fix']}")
    say()
    total = counted(len(findings), "finding") if findings else "No findings"
    say(f"{total} in {counted(len(result['rules']), 'rule')}.")
    if result["proposals"]:
        fixes = counted(len(result["proposals"]), "fix", "fixes")
        say(f"{fixes} proposed. Choose with `ecc-git review`, or run `ecc-git apply ID`.")


def _row(file: Result) -> list[output.Part]:
    when = "in every session" if file["is_always_loaded"] else "when called for"
    return [
        (file["path"], "name"),
        f"about {file['tokens']:,} tokens {when}",
        (", ".join(file["hosts"]), "dim"),
    ]


@command(_show)
@click.option("--check", is_flag=True, help="Read only the project's files, and exit 1 on a finding.")
@click.option("--no-model", is_flag=True, help="Do not call the model, even if it is on.")
@options.dry_run
def audit(workspace: Workspace, check: bool, no_model: bool, dry_run: bool) -> Result:
    """Find the rules in CLAUDE.md, AGENTS.md and their like that do not work.

    It reports rules that are ignored, stale, duplicated, contradictory or never loaded, and proposes
    fixes. With --check it needs no store, session or model, and writes nothing.

    Example: ecc-git audit
    """
    if not workspace.project.worktree and check:
        raise EccError("no-project", "This folder is not in a git repository.", "Run it inside your project.")
    if check:
        report = auditing.check(workspace.project.worktree)
    else:
        use_model = not (no_model or dry_run) and is_on(workspace.store.settings)
        report = auditing.audit(workspace, use_model=use_model, propose=not dry_run)
    result: Result = {
        "files": [file._asdict() for file in report.files],
        "rules": [rule._asdict() for rule in report.rules],
        "findings": [finding._asdict() for finding in report.findings],
        "proposals": report.proposals,
        "notices": report.notices + (() if workspace.project.worktree else (_OUTSIDE_GIT,)),
    }
    if check and report.findings:
        (output.print_json if options.wants_json() else _show)(result)
        click.get_current_context().exit(1)
    return result
