"""Finding text that its author expects a host to load, and that the host does not load."""

import os
import re
from collections.abc import Iterator

from ecc_git.audit.findings import Finding
from ecc_git.audit.survey import Survey
from ecc_git.core import git
from ecc_git.hosts.loading import LOADINGS, PERSONAL_FILES
from ecc_git.instructions.files import MISSING, TOO_DEEP, Import, InstructionFile
from ecc_git.records.lines import split_lines
from ecc_git.text.phrases import counted, one_line

_DOCUMENT = re.compile(r"(?i)[\w.~/ -]*\w\.(?:md|mdc|mdx|markdown|txt|rst)")
_RELATIVE_PATH = re.compile(r"\.\.?/[\w./ -]+")
_FILE = re.compile(r"[\w./ -]*\w\.(?:json|ya?ml|toml)")
_EXAMPLE = re.compile(r"(?i)path/to/|\b(?:e\.g\.|for example|such as)[^.]*@")


def unloaded(survey: Survey) -> list[Finding]:
    found: dict[tuple[str, int, str], Finding] = {}
    for host, files in survey.by_host.items():
        loaded = {file.path for file in files}
        for file in files:
            for item in file.imports:
                if message := _import_problem(survey.worktree, host, file, item, loaded):
                    evidence = (one_line(split_lines(file.text)[item.line - 1], 160),)
                    finding = Finding(file.name, item.line, "unloaded", message, evidence)
                    found.setdefault((file.path, item.line, item.written), finding)
            for finding in _past_limit(host, file):
                found[file.path, finding.line, host] = finding
    return list(found.values())


def _import_problem(worktree: str, host: str, file: InstructionFile, item: Import, loaded: set[str]) -> str:
    if item.problem == TOO_DEEP and os.path.realpath(item.path) not in loaded:
        hops = LOADINGS[host].import_hops
        return f"@{item.written} is not loaded, since {host} follows only {hops} imports in a row."
    if item.problem != MISSING or os.path.isdir(item.path) or not _is_meant_as_import(file, item):
        return ""
    if not file.is_personal and _may_be_absent(worktree, item):
        return ""
    message = f"The import @{item.written} loads nothing, since there is no such file."
    if worktree and os.path.isfile(at_top := os.path.join(worktree, item.written)):
        right = os.path.relpath(at_top, os.path.dirname(os.path.join(worktree, file.name)))
        return f"{message} An import starts from the folder of its own file, so write @{right}."
    return message


def _is_meant_as_import(file: InstructionFile, item: Import) -> bool:
    """Tell an import from a package, a person, a decorator or an example."""
    line = split_lines(file.text)[item.line - 1]
    if _EXAMPLE.search(line):
        return False
    is_alone = line.strip().removeprefix("- ") == f"@{item.written}"
    folder, slash, _ = item.written.partition("/")
    in_real_folder = bool(folder and slash) and os.path.isdir(
        os.path.join(os.path.dirname(file.path), folder)
    )
    if _DOCUMENT.fullmatch(item.written) or _RELATIVE_PATH.fullmatch(item.written):
        return True
    if _FILE.fullmatch(item.written):
        return is_alone or in_real_folder or not slash
    return is_alone and in_real_folder


def _may_be_absent(worktree: str, item: Import) -> bool:
    """Tell whether the import names a file that only some machines have."""
    root = os.path.realpath(worktree)
    if not item.path.startswith(root + os.sep) or os.path.basename(item.path) in PERSONAL_FILES:
        return True
    submodules = git.ask(root, "config", "-f", ".gitmodules", "--get-regexp", r"\.path$") or ""
    folders = (os.path.join(root, line.partition(" ")[2], "") for line in submodules.splitlines())
    return item.path.startswith(tuple(folders)) or bool(git.ask(root, "check-ignore", "--", item.path))


def _past_limit(host: str, file: InstructionFile) -> Iterator[Finding]:
    if lost := file.text[file.loaded :].strip():
        line, lines = file.text.count("\n", 0, file.loaded) + 1, lost.count("\n") + 1
        message = (
            f"By default {host} reads only the first {LOADINGS[host].byte_limit:,} bytes of a project's"
            f" instructions, which leaves out {counted(lines, 'line')} from here on."
        )
        yield Finding(
            file.name, line, "unloaded", message, (one_line(split_lines(file.text)[line - 1], 160),)
        )
