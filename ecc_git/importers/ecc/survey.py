"""List what one of ECC's data folders holds, without writing to it."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecc_git.core.locations import GLOBAL
from ecc_git.importers.report import Report, Skipped
from ecc_git.importers.sources import EXTENSIONS, files_under
from ecc_git.sessions.project import NO_PROJECT, Project, without_credentials
from ecc_git.text.names import is_legal_id

_INSTINCT = re.compile(r"instincts/(personal|inherited|pending)/[^/]+")
_EVOLVED = re.compile(r"evolved/(skill|command|agent)s/[^/]+\.md|evolved/(skill)s/[^/]+/SKILL\.md")
_LEFT = (
    (r"observations", "raw observations stay out of git; `ecc-git propose` reads your sessions themselves"),
    (r"\.?observer|\.last-purge|.*\.lock$", "this is the observer's working state"),
    (r"disabled$", "this is ECC's off switch"),
    (r"", "ECC does not load this file; `ecc-git import` reads it if it holds instincts"),
)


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
            if inner == ".observer.pid" and (pid := _living_process(path)):
                self.report.warnings.append(
                    f"ECC's observer is running (process {pid}). Stop it and migrate again."
                )
            if (scope, inner) == (GLOBAL, "disabled"):
                self.report.warnings.append(
                    f"In ECC's current folder, {path} also stops ecc-git from recording."
                )


def _living_process(path: Path) -> int | None:
    try:
        pid = int(path.read_text())
        if pid <= 0 or os.name != "posix":  # on Windows, signal 0 would interrupt it
            return None
        os.kill(pid, 0)
    except (OSError, ValueError, OverflowError):
        return None
    return pid
