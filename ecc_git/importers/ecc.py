"""The `migrate ecc` command: survey ECC's data folders, then import what they hold as one commit."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecc_git.core import files, git, settings
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, ecc_roots, scope_folder
from ecc_git.importers.instincts.batch import Batch, open_batch
from ecc_git.importers.instincts.incoming import Incoming, as_text, read_instincts
from ecc_git.importers.instincts.splitter import read_header
from ecc_git.importers.report import Marks, Report, Skipped
from ecc_git.importers.sources import EXTENSIONS, Source, files_under, read_file
from ecc_git.records import markdown
from ecc_git.records.document import render, split
from ecc_git.records.kind import LESSON
from ecc_git.records.problems import Fault
from ecc_git.records.validate import text_faults
from ecc_git.sessions import checkouts
from ecc_git.sessions.project import NO_PROJECT, Project, identify, without_credentials
from ecc_git.store import objects
from ecc_git.store.configure import set_local
from ecc_git.store.projects import describe
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import one_line

_INSTINCT = re.compile(r"instincts/(personal|inherited|pending)/[^/]+")
_EVOLVED = re.compile(r"evolved/(skill|command|agent)s/[^/]+\.md|evolved/(skill)s/[^/]+/SKILL\.md")
_LEFT = (
    (r"observations", "raw observations stay out of git; `ecc-git propose` reads your sessions themselves"),
    (r"\.?observer|\.last-purge|.*\.lock$", "this is the observer's working state"),
    (r"disabled$", "this is ECC's off switch"),
    (r"", "ECC does not load this file; `ecc-git import` reads it if it holds instincts"),
)
_LONGEST_NAME, _LONGEST_DESCRIPTION = 56, 1024
# An imported file may not grant itself permissions or set the store's own metadata, so these are renamed.
_SET_ASIDE = ("hooks", "allowed-tools", "permissionMode")
_OUR_METADATA = ("instincts", "deprecated", "origin")

_INTERVALS = ("run_interval_minutes", "min_observations_to_analyze")
_ROOT_ENTRIES = ("instincts", "projects", "projects.json", "evolved", "config.json")


@dataclass
class Migration(Report):
    """The report of `migrate ecc`."""

    sources: list[str] = field(default_factory=list)
    projects: list[str] = field(default_factory=list)
    evolved: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    left: list[Skipped] = field(default_factory=list)  # files that are not migrated by design
    warnings: list[str] = field(default_factory=list)


@dataclass
class ScopeFiles:
    """ECC's files for one project, or its global files."""

    project: Project
    instincts: list[tuple[Path, bool]] = field(default_factory=list)  # each path, and whether it is pending
    evolved: list[tuple[Path, str]] = field(default_factory=list)  # each path, and its kind


@dataclass
class Survey:
    """The files found in ECC's folders, by scope."""

    report: Migration
    scopes: dict[str, ScopeFiles] = field(default_factory=dict)

    def read_root(self, root: Path) -> None:
        for name, entry in self.read_json(root / "projects.json").items():
            self._register(name, entry, root / "projects.json")
        for path in files_under(root, self.report):
            parts = path.relative_to(root).parts
            scope, inner = (parts[1], parts[2:]) if parts[0] == "projects" and parts[2:] else (GLOBAL, parts)
            if not is_legal_id(scope):
                self.leave(path, "the name of its folder is not a project id")
            elif inner == ("project.json",):
                self._register(scope, self.read_json(path), path)
            elif parts not in (("projects.json",), ("config.json",)):
                self._classify(path, scope, "/".join(inner))

    def read_learned(self, folder: Path) -> None:
        """List the skills that version 1 of ECC wrote."""
        for path in files_under(folder, self.report):
            if path.is_file() and path.suffix == ".md" and (path.parent == folder or path.name == "SKILL.md"):
                self._scope(GLOBAL).evolved.append((path, "skill"))
            else:
                self.leave(path, "this file is not a skill")

    def read_json(self, path: Path) -> dict[str, Any]:
        try:
            if isinstance(found := json.loads(path.read_bytes()), dict):
                return found
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError):
            pass
        self.leave(path, "the file is damaged, and cannot be read as a JSON object")
        return {}

    def leave(self, path: Path, reason: str) -> None:
        self.report.left.append({"source": str(path), "reason": reason})

    def _scope(self, scope: str) -> ScopeFiles:
        project = NO_PROJECT if scope == GLOBAL else Project(scope, scope)
        return self.scopes.setdefault(scope, ScopeFiles(project))

    def _register(self, name: str, entry: Any, path: Path) -> None:
        if not is_legal_id(name) or not isinstance(entry, dict):
            self.leave(path, "an entry describes no project")
        elif name != GLOBAL and not self._scope(name).project.root:
            title, root, remote = (str(entry.get(key) or "") for key in ("name", "root", "remote"))
            self._scope(name).project = Project(name, title or name, root, without_credentials(remote))

    def _classify(self, path: Path, scope: str, inner: str) -> None:
        if not path.is_file():
            self.leave(path, "this is not a regular file; `ecc-git import` reads a linked folder")
        elif (found := _INSTINCT.fullmatch(inner)) and path.suffix.lower() in EXTENSIONS:
            self._scope(scope).instincts.append((path, found[1] == "pending"))
        elif found := _EVOLVED.fullmatch(inner):
            self._scope(scope).evolved.append((path, found[1] or found[2]))
        else:
            self.leave(path, next(reason for pattern, reason in _LEFT if re.match(pattern, inner)))
            warnings = self.report.warnings
            if inner == ".observer.pid" and (pid := _living_process(path)):
                warnings.append(f"ECC's observer is running (process {pid}). Stop it and migrate again.")
            if (scope, inner) == (GLOBAL, "disabled"):
                warnings.append(f"In ECC's current folder, {path} also stops ecc-git from recording.")


def _living_process(path: Path) -> int | None:
    try:
        pid = int(path.read_text())
        if pid <= 0 or os.name != "posix":  # on Windows, signal 0 would interrupt it
            return None
        os.kill(pid, 0)
    except (OSError, ValueError, OverflowError):
        return None
    return pid


def _convert(source: Source, kind: str, name: str, notes: list[str]) -> str:
    """Return the text to store for one of ECC's files, or raise Fault."""
    header, body = split(source.text)
    fields = {} if header is None else read_header(header, 2).fields
    body = body.lstrip("\n")
    if not body.strip():
        raise Fault(1, "the file has no body", "write some, or remove it")
    given = fields.pop("metadata", None)
    metadata = {
        f"imported_{key}" if key in _OUR_METADATA else key: as_text(value, ", ")
        for key, value in (given if isinstance(given, dict) else {}).items()
    }
    for key in (key for key in _SET_ASIDE if key in fields):
        metadata[f"imported_{key}"] = as_text(fields.pop(key), ", ")
        notes.append(f"`{key}` has no effect here, and is kept in `metadata`")
    description = as_text(fields.get("description"), " ") or _description(body) or name
    first = {
        "name": None if kind == "command" else name,
        "description": one_line(description, _LONGEST_DESCRIPTION),
    }
    return render(first | fields | first | {"metadata": metadata | {"origin": "imported"}}, body)


def _description(body: str) -> str:
    section = markdown.find_section(body, "When to Use", "When to Apply", "Trigger")
    title = next((found.title for found in markdown.sections(body)), "")
    return ": ".join(filter(None, [title, markdown.content(body, section) if section else ""]))


def migrate(workspace: Workspace, chosen: str | None, dry_run: bool = False) -> Migration:
    roots, learned = _find(chosen)
    result = Migration(sources=list(map(str, roots + learned)))
    survey = Survey(result)
    for root in roots:
        survey.read_root(root)
    for folder in learned:
        survey.read_learned(folder)
    with open_batch(workspace, GLOBAL, result, dry_run) as batch:
        migrator = _Migrator(batch, result)
        for found in survey.scopes.values():
            migrator.add_scope(found)
        migrator.commit()
    _copy_intervals(workspace.store, survey, roots, dry_run)
    return result


def _find(chosen: str | None) -> tuple[list[Path], list[Path]]:
    """Return ECC's data folders, and the folders of the skills that its version 1 learned."""
    places = [chosen] if chosen else [*ecc_roots(), "~/.claude/skills/learned"]
    folders = [Path(os.path.abspath(os.path.expanduser(place))) for place in places]
    distinct = list({os.path.realpath(folder): folder for folder in folders if folder.is_dir()}.values())
    roots = [folder for folder in distinct if any((folder / sign).exists() for sign in _ROOT_ENTRIES)]
    learned = [folder for folder in distinct if folder.name == "learned" and folder not in roots]
    if not roots and not learned:
        hint = "Name the folder that holds projects.json and instincts/, or use `ecc-git import` for files."
        raise EccError("not-found", f"No ECC data was found in {', '.join(map(str, folders))}.", hint)
    return roots, learned


class _Migrator:
    """Write ECC's files to the store, except those that were migrated or removed before."""

    def __init__(self, batch: Batch, result: Migration) -> None:
        self.batch, self.result, self.store = batch, result, batch.store
        self.marks = Marks(self.store, "Migrated")
        self.removed = _removed(self.store)
        batch.restores_removed = False

    def add_scope(self, found: ScopeFiles) -> None:
        project = found.project
        if project.id != GLOBAL:
            self._register(project)
        # The project's folder is left out, because it may belong to another project id by now.
        workspace = Workspace(self.store, Project(project.id, project.name, remote=project.remote))
        records: list[Incoming] = []
        for path, pending in found.instincts:
            if source := read_file(path, self.result):
                records += read_instincts(source._replace(label="ECC", pending=pending), self.result)
        self.batch.add_all(workspace, project.id, [r for r in records if self._is_new(project.id, r)])
        for path, kind in found.evolved:
            self._add_evolved(path, kind, project.id)

    def _register(self, project: Project) -> None:
        here = identify(project.root) if os.path.isabs(project.root) and os.path.isdir(project.root) else None
        if here and here.worktree != os.path.realpath(project.root) and here.id != project.id:
            here = None  # not the top of a repository
        if here is None and not project.remote:
            note = "it has no remote and no repository here; tie it to one with `ecc-git projects link`"
            self.result.note(f"{project.name} ({project.id})", note)
        if here and self.batch.transaction:
            checkouts.remember(self.store.root, here)
        mark = digest("project", project.id, here.id if here else "")
        if mark in self.marks.earlier and ("project", project.id, project.id) in self.removed:
            return
        self.result.projects.append(project.id)
        if self.batch.transaction and mark not in self.marks.earlier:
            self.marks.new.append(mark)
            describe(self.batch.transaction, project)
            if here and here.id != project.id:
                describe(self.batch.transaction, here, [project.id])
                self.result.note(f"{project.name} ({project.id})", f"its folder is now project {here.id}")

    def _is_new(self, scope: str, record: Incoming) -> bool:
        gone = ("instinct", scope, record.id.casefold()) in self.removed
        if gone and not self.batch.index.find("instinct", record.id, [scope]):
            self.result.skip(record.place, f"{record.id} was removed or moved; `ecc-git import` restores it")
        elif _mark(scope, record) in self.marks.earlier:
            self.result.unchanged.append(record.id)
        else:
            return True
        return False

    def _add_evolved(self, file: Path, kind: str, scope: str) -> None:
        if not (source := read_file(file, self.result)):
            return
        stem = file.parent.name if file.name == "SKILL.md" else file.stem
        name, mark = slug(stem, _LONGEST_NAME, ascii_only=True), digest(kind, scope, file.name, source.text)
        path = f"{scope_folder(scope)}/{kind}s/{name}" + ("/SKILL.md" if kind == "skill" else ".md")
        notes: list[str] = []
        if mark in self.marks.earlier:
            self.result.unchanged.append(name)
        elif objects.read(self.batch.tree, path) or path in self.result.evolved:
            self.result.skip(source.shown, f"{path} holds another text; rename this file to bring it in")
        elif (kind, scope, name) in self.removed:
            self.result.skip(source.shown, f"{name} was removed from the store before")
        else:
            try:
                text = self.batch.validated(path, _convert(source, kind, name, notes)).text
            except Fault as fault:
                cause = next(text_faults(source.text), fault)
                return self.result.skip(source.shown, f"line {cause.line}: {cause}")
            if self.batch.transaction:
                self.batch.transaction.write(path, text)
            self.marks.new.append(mark)
            self.result.evolved.append(path)
            for note in notes:
                self.result.note(source.shown, note)

    def commit(self) -> None:
        self.batch.write_confirmations()
        if transaction := self.batch.transaction:
            self.marks.new += [_mark(scope, record) for scope, record in self.batch.written]
            prefix = LESSON if self.batch.written else self.store.kinds.prefix_for(transaction.pending())
            self.result.commit = transaction.commit(f"{prefix}: move in from ECC", self.marks.trailers())


def _mark(scope: str, record: Incoming) -> str:
    name = str(record.fields.get("imported_id", record.id))
    return digest(scope, name, str(record.confidence), record.fingerprint)


def _removed(store: Store) -> set[tuple[str, str, str]]:
    """Return the kind, scope and id of every record that a commit has deleted."""
    if not store.head:
        return set()
    options = ["--diff-filter=D", "--no-renames", "--name-only", "--format=", "-z", "--no-show-signature"]
    paths = git.text(store.root, "log", *options).split("\0")
    places = filter(None, (store.kinds.locate(path.strip("\n")) for path in paths))
    return {(place.kind.name, place.scope, place.id.casefold()) for place in places}


def _copy_intervals(store: Store, survey: Survey, roots: list[Path], dry_run: bool) -> None:
    """Copy the observer's intervals from ECC's config.json into this machine's settings."""
    candidates = [Path(os.environ.get("CLV2_CONFIG", "")), *(root / "config.json" for root in roots)]
    found = list(dict.fromkeys(path for path in candidates if path.is_file()))
    for path in found[1:]:
        survey.leave(path, f"ECC reads {found[0]} in its place")
    config = survey.read_json(found[0]) if found else {}
    observer = config["observer"] if isinstance(config.get("observer"), dict) else {}
    for key in config.keys() - {"version", "observer"}:
        survey.leave(found[0], f"`{key}` has no counterpart")
    own = files.read_state(store.local(settings.FILE))
    for key, value in observer.items():
        name = f"observer.{key}"
        if key not in _INTERVALS or not settings.is_valid(name, value):
            survey.leave(found[0], f"`{name}` is not carried over; see `ecc-git config list`")
        elif own.get(name, value) != value:
            survey.leave(found[0], f"`{name}` is set here already")
        elif name not in own:
            survey.report.settings[name] = value
            if not dry_run:
                set_local(store, name, value)
