"""A study's files as a bundle: loading, checking, importing, exporting and migrating them."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Invalid, Problem
from ecc_git.records.validate import text_faults
from ecc_git.store.workspace import Workspace
from ecc_git.study import checks, ledger, migration, revisions
from ecc_git.study.checks import claims, layout, locations, progress
from ecc_git.study.document import checks as document_checks
from ecc_git.study.ledger import Study
from ecc_git.study.markup import Sheet, read
from ecc_git.study.markup.edit import with_front
from ecc_git.study.record import FILES, STUDY
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA, SCHEMAS
from ecc_git.text.names import slug
from ecc_git.text.secrets import redact

Confirm = Callable[[str], None]  # raises unless the answer is yes
_PATH_KEYS = {"project_path": ".", "qa_path": QA, "source_qa": QA, "ledger_path": LOG, "source_ledger": LOG}


class Outcome(NamedTuple):
    study: str
    files: list[str]
    commit: str | None
    notes: list[str]


@dataclass(frozen=True)
class Bundle:
    texts: dict[str, str]  # by the standard name of each file that is there
    paths: dict[str, str]  # the path to show in messages, by the same names
    root: Path | None  # the studied code, if it was found

    @property
    def ledger(self) -> tuple[str, str]:
        return self.texts.get(LOG, ""), self.texts.get(QA, "")

    @property
    def sheets(self) -> list[Sheet]:
        return [read(self.texts[name], name) for name in (LOG, QA) if name in self.texts]


def _read_file(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(STUDY.max_bytes + 1)
    except OSError as error:
        raise EccError("not-found", f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(data) > STUDY.max_bytes:
        raise EccError("too-large", f"{path} is larger than the limit of 16 MiB.", "Shorten it.")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EccError("invalid", f"{path} is not UTF-8.", "Save it as UTF-8.") from None


def find_files(path: Path) -> dict[str, Path]:
    """Return the study files in a folder, or those beside a given file, by their standard names."""
    folder = path if path.is_dir() else path.parent
    found = {name: folder / name for name in FILES if (folder / name).is_file()}
    if not path.is_dir() and path.name not in FILES:
        found[read(_read_file(path)).file] = path
    if not found or not path.exists():
        raise EccError("not-found", f"There is no study at {path}.", f"Name the folder that holds {LOG}.")
    return found


def load(paths: dict[str, Path], project: Path | None = None) -> Bundle:
    texts = {name: _read_file(path) for name, path in paths.items()}
    bundle = Bundle(texts, {name: str(path) for name, path in paths.items()}, project)
    return bundle if project else replace(bundle, root=_find_code(bundle))


def _find_code(bundle: Bundle) -> Path | None:
    """Find the studied code. A bundle may have been moved, so `project_path` is only the first guess."""
    name = next(name for name in FILES if name in bundle.texts)
    folder = Path(bundle.paths[name]).resolve().parent
    stated = folder / read(bundle.texts[name], name).front["project_path"]
    own = {Path(path).name for path in bundle.paths.values()} | set(FILES)
    near = [stated if os.path.isdir(stated) else folder, *_repository(folder)]
    places = [place for place in near if _holds_code(place, own)]

    @cache
    def faults(place: Path) -> int:
        return len(locations.problems(*bundle.ledger, place))

    if places and not faults(places[0]):
        return places[0]
    # The repository that we happen to stand in counts only if some cited line is there.
    places += [place for place in _repository(Path.cwd()) if faults(place) < faults(folder)]
    return min(places, key=faults, default=None)


def _repository(folder: Path) -> list[Path]:
    top = git.ask(folder, "rev-parse", "--show-toplevel")
    return [Path(top)] if top and not Path(top, MANIFEST).exists() else []


def _holds_code(folder: Path, own: set[str]) -> bool:
    return any(entry.name not in own and not entry.name.startswith(".") for entry in folder.iterdir())


def check(
    bundle: Bundle, *, strict: bool = False, template: bool = False, preflight: bool = False
) -> list[Problem]:
    """Run every check on a bundle. The checks are strict unless the whole ledger has an older schema."""
    texts, found = bundle.texts, []
    if template:
        for sheet in bundle.sheets:
            found += checks.located(sheet, layout.faults(sheet, strict, template))
    elif bundle.sheets:
        found += checks.check(*bundle.ledger, strict=strict or not all(s.is_older for s in bundle.sheets))
        found += locations.problems(*bundle.ledger, bundle.root) if bundle.root else []
        found += checks.hand_edits(*bundle.ledger)
    if DOCUMENT in texts:
        in_document = document_checks.check(
            texts[DOCUMENT], *bundle.ledger, preflight=preflight, template=template, project_root=bundle.root
        )
        told = tuple(map(str, found))  # the document's check repeats them as reasons that it is not ready
        found += [problem for problem in in_document if not problem.message.endswith(told)]
        found += [] if template else claims.problems(texts[DOCUMENT], *bundle.ledger, bundle.root)
    found += [Problem(name, f.line, str(f)) for name, text in texts.items() for f in text_faults(text)]
    return [Problem(bundle.paths.get(p.path, p.path), p.line, redact(p.message)) for p in found]


def from_store(workspace: Workspace, study: Study) -> Bundle:
    texts = {name: text for name, text in zip(FILES, ledger.read(workspace, study), strict=True) if text}
    return Bundle(texts, {name: study.path(name) for name in texts}, ledger.project_root(workspace))


def as_edited(workspace: Workspace, study: Study) -> Bundle:
    """Return a stored study as its files are now, with the edits that are not committed yet."""
    stored = from_store(workspace, study)
    paths = {name: workspace.store.root / study.path(name) for name in FILES}
    texts = stored.texts | {name: _read_file(path) for name, path in paths.items() if path.is_file()}
    return replace(stored, texts=texts, paths={name: study.path(name) for name in texts})


def import_bundle(
    workspace: Workspace, source: Path, name: str | None, *, with_document: bool = True, dry_run: bool = False
) -> Outcome:
    """Copy a study of any schema into the store, changing only the paths that are local to a machine."""
    found = {file: path for file, path in find_files(source).items() if with_document or file != DOCUMENT}
    if LOG not in found:
        raise EccError("not-found", f"There is no {LOG} at {source}.", "Name the folder that holds it.")
    bundle = load(found)
    log = read(bundle.texts[LOG], LOG)
    code = [log.front["project_path"], bundle.root, ledger.project_root(workspace)]
    roots = [str(root) for root in (*code, found[LOG].resolve().parent) if root]
    texts = {file: _portable(text, file, roots) for file, text in bundle.texts.items()}
    portable = replace(bundle, texts=texts)
    repairable = [each.problem for each in progress.unearned(*(read(texts.get(f, ""), f) for f in (LOG, QA)))]
    messages = {redact(problem.message) for problem in repairable}
    problems = check(portable)
    # Only a stored study can be repaired. A finished document, though, must not rest on such a ledger.
    if any(p.message not in messages for p in problems) or (problems and DOCUMENT in texts):
        hint = "Nothing was imported. Fix these lines; --without-document leaves a document out."
        raise Invalid(problems, hint)
    study = ledger.new(workspace, name or slug(log.front["project_name"]))
    is_older = any(sheet.is_older for sheet in bundle.sheets)
    notes = ["The study has an older schema. Run `ecc-git study migrate` to continue it."] if is_older else []
    notes += map(str, repairable)
    if dry_run:
        return Outcome(study.name, list(texts), None, notes)
    with ledger.saving(workspace, study) as save:
        if save.files.log:
            raise EccError(
                "exists", f"There is a study named {study.name} already.", "Choose another with --study."
            )
        save.reserve_ids("".join(texts.values()))
        commit = save.commit("import the study", texts)
    return Outcome(study.name, list(texts), commit, notes)


def _portable(text: str, file: str, roots: list[str]) -> str:
    """Make paths under `roots` relative, and write the home folder as `~`."""
    if paths := {key: value for key, value in _PATH_KEYS.items() if key in read(text, file).front}:
        text = with_front(text, paths)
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
) -> Outcome:
    contents = {folder / name: text.encode() for name, text in from_store(workspace, study).texts.items()}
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
    return Outcome(study.name, list(map(str, contents)), None, [])


def migrate(workspace: Workspace, study: Study, confirm: Confirm, dry_run: bool = False) -> Outcome:
    """Rewrite a stored ledger in the current schema. The previous commit keeps the original."""
    before = ledger.read(workspace, study)
    log, qa = read(before.log, LOG), read(before.qa, QA)
    if not (log.is_older or qa.is_older):
        return Outcome(study.name, [], None, [])
    notes = _migrated(workspace, study, before, "TX-999999").notes
    if dry_run:
        return Outcome(study.name, [LOG, QA], None, notes)
    question = (
        f"Rewrite {study.name} as LOG {SCHEMAS[LOG]} and QA {SCHEMAS[QA]}? The original stays in history."
    )
    confirm("\n".join([question, *notes]))
    with ledger.saving(workspace, study) as save:
        result = _migrated(workspace, study, save.files, save.id)
        commit = save.commit(f"migrate from schema {log.schema}", {LOG: result.log, QA: result.qa})
    return Outcome(study.name, [LOG, QA], commit, result.notes)


def _migrated(workspace: Workspace, study: Study, old: ledger.Files, transaction: str) -> migration.Migrated:
    revision = revisions.fixed_or_pinned(read(old.log, LOG).front["commit"], ledger.project_root(workspace))
    result = migration.migrated(old.log, old.qa, transaction, revision)
    if problems := checks.check(result.log, result.qa):
        hint = (
            f"Nothing was changed; lines count in the new text. Fix the files in {study.folder} of the"
            " store, run `ecc-git save`, then migrate again."
        )
        raise Invalid(problems, hint)
    return result
