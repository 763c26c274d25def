"""A study's way into the store and out of it, and from an older schema to the current one."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import clock, files
from ecc_git.core.errors import EccError
from ecc_git.records.problems import Invalid
from ecc_git.store.workspace import Workspace
from ecc_git.study import checks, ledger, migration, revisions
from ecc_git.study.checks import bundle as checks_bundle
from ecc_git.study.checks.bundle import Bundle
from ecc_git.study.ledger import Study
from ecc_git.study.markup import read
from ecc_git.study.record import FILES
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA, SCHEMAS
from ecc_git.text.names import slug

Confirm = Callable[[str], None]  # raises unless the answer is yes
_PATH_KEYS = {"project_path": ".", "qa_path": QA, "source_qa": QA, "ledger_path": LOG, "source_ledger": LOG}


class Moved(NamedTuple):
    study: str
    files: list[str]
    commit: str | None
    notes: list[str]


def stored(workspace: Workspace, study: Study) -> Bundle:
    texts = {name: text for name, text in zip(FILES, ledger.read(workspace, study), strict=True) if text}
    return Bundle(texts, {name: study.path(name) for name in texts}, ledger.project_root(workspace))


def import_bundle(
    workspace: Workspace, source: Path, name: str | None, *, with_document: bool = True, dry_run: bool = False
) -> Moved:
    """The files are kept as they are, in any schema, but for the paths of a machine."""
    found = {
        file: path for file, path in checks_bundle.beside(source).items() if with_document or file != DOCUMENT
    }
    if LOG not in found:
        raise EccError("not-found", f"There is no {LOG} at {source}.", "Name the folder that holds it.")
    bundle = checks_bundle.load(found)
    log = read(bundle.texts[LOG], LOG)
    roots = [
        log.front["project_path"],
        bundle.root,
        ledger.project_root(workspace),
        found[LOG].resolve().parent,
    ]
    texts = {
        file: _portable(text, file, [str(root) for root in roots if root])
        for file, text in bundle.texts.items()
    }
    if problems := checks_bundle.problems(replace(bundle, texts=texts)):
        hint = "Nothing was imported. Fix these lines; --without-document leaves a document out."
        raise Invalid(problems, hint)
    study = ledger.new(workspace, name or slug(log.front["project_name"]))
    is_older = any(checks.is_older(read(texts[file], file)) for file in (LOG, QA) if file in texts)
    notes = ["It is in an older schema. `ecc-git study migrate` lets the study go on."] if is_older else []
    commit = None
    if not dry_run:
        with ledger.saving(workspace, study) as save:
            if save.files.log:
                raise EccError(
                    "exists", f"There is a study named {study.name} already.", "Choose another with --study."
                )
            save.numbers.see("".join(texts.values()))
            commit = save.commit("import the study", texts)
    return Moved(study.name, list(texts), commit, notes)


def _portable(text: str, file: str, roots: list[str]) -> str:
    sheet = read(text, file)
    edit = sheet.edit()
    edit.set_front({key: value for key, value in _PATH_KEYS.items() if key in sheet.front})
    text = edit.text()
    folders = {root.rstrip("/\\") for root in roots if re.match(r"(/|~/|[A-Za-z]:[/\\]).", root)}
    # One short name, such as /app, is as likely a route of the studied code as a folder.
    for folder in sorted((f for f in folders if len(re.findall(r"[/\\]", f)) > 1), key=len, reverse=True):
        text = re.sub(rf"{_as_pattern(folder)}[/\\]+(?=[\w.])", "", text)
        text = re.sub(rf"{_as_pattern(folder)}(?![A-Za-z0-9_-])", ".", text)
    home = str(Path.home())
    return re.sub(rf"{_as_pattern(home)}(?![A-Za-z0-9_-])", "~", text) if len(home) > 1 else text


def _as_pattern(folder: str) -> str:
    return r"(?<![A-Za-z0-9_.-])" + r"[/\\]{1,2}".join(map(re.escape, re.split(r"[/\\]", folder)))


def export_bundle(
    workspace: Workspace, study: Study, folder: Path, confirm: Confirm, dry_run: bool = False
) -> Moved:
    contents = {folder / name: text.encode() for name, text in stored(workspace, study).texts.items()}
    try:
        differing = [
            str(path) for path, data in contents.items() if files.read_bytes(path) not in (None, data)
        ]
        if differing and not dry_run:
            confirm(f"This replaces {', '.join(differing)}.")
        for path, data in contents.items() if not dry_run else ():
            files.replace(path, data)
    except OSError as error:
        raise EccError(
            "bad-input", f"{folder} cannot be written: {error.strerror}.", "Name another folder."
        ) from None
    return Moved(study.name, list(map(str, contents)), None, [])


def migrate(workspace: Workspace, study: Study, confirm: Confirm, dry_run: bool = False) -> Moved:
    """The commit before this one keeps the original."""
    before = ledger.read(workspace, study)
    log, qa = read(before.log, LOG), read(before.qa, QA)
    if not (checks.is_older(log) or checks.is_older(qa)):
        return Moved(study.name, [], None, [])
    notes = _migrated(workspace, study, before, "TX-999999").notes
    if dry_run:
        return Moved(study.name, [LOG, QA], None, notes)
    question = (
        f"Rewrite {study.name} as LOG {SCHEMAS[LOG]} and QA {SCHEMAS[QA]}? The original stays in history."
    )
    confirm("\n".join([question, *notes]))
    with ledger.saving(workspace, study) as save:
        result = _migrated(workspace, study, save.files, save.id)
        commit = save.commit(f"migrate from schema {log.schema}", {LOG: result.log, QA: result.qa})
    return Moved(study.name, [LOG, QA], commit, result.notes)


def _migrated(workspace: Workspace, study: Study, old: ledger.Files, transaction: str) -> migration.Migrated:
    revision = read(old.log, LOG).front["commit"]
    revision = revision if revisions.is_fixed(revision) else revisions.pin(ledger.project_root(workspace))
    result = migration.migrated(old.log, old.qa, migration.Stamp(transaction, clock.stamp(), revision))
    if problems := checks.check(result.log, result.qa):
        hint = (
            f"Nothing was changed; lines count in the new text. Fix the files in {study.folder} of the"
            " store, run `ecc-git save`, then migrate again."
        )
        raise Invalid(problems, hint)
    return result
