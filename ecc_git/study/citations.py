"""Citations of the form `path:line` and `path:first-last`: whether they hold, and what became of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ecc_git.study import revisions
from ecc_git.study.revisions import Code, pin

__all__ = ["Change", "Citation", "Pinned", "changed", "names_a_file", "pin", "problems"]

_LINES = re.compile(r"(?<=\w)(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?(?![0-9A-Za-z_%]|\.\d)")
_PATH_CHARACTER = r"[A-Za-z0-9_.+@~/\\-]"
_PATH_AT_END = re.compile(rf"(?<!{_PATH_CHARACTER}){_PATH_CHARACTER}+\Z")
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://[!-'*-{}~]+", re.IGNORECASE | re.ASCII)
_HOST = re.compile(r"([\w-]+\.)+(com|org|net|io|dev|cn|edu|gov|local|internal|ai|co)(/|$)")
_LONGEST_PATH = 400
# Only for telling an absent `lib.rs:3` from `self.size:3`. A file that exists counts whatever its name.
_SUFFIXES = re.compile(
    r"\.(py[ix]?|ipynb|[cm]?[jt]sx?|rs|go|c|h|cc|[ch]pp|cxx|cuh?|java|kts?|scala|swift|mm|cs|fs|rb|php|pl|lua"
    r"|jl|exs?|erl|hs|ml|clj|zig|nim|dart|vue|svelte|sh|bash|ps1|sql|proto|html|s?css|md|rst|txt|tex|ya?ml"
    r"|jsonl?|toml|ini|cfg|xml|csv|cmake|gradle|tf|f90|asm|sol)"
)
_PLAIN_NAMES = {"Makefile", "Dockerfile", "Rakefile", "Gemfile", "Justfile", "Jenkinsfile"}


class Citation(NamedTuple):
    path: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.path}:{self.first}" + (f"-{self.last}" if self.last != self.first else "")


class Change(NamedTuple):
    citation: str
    kind: str  # changed, deleted, moved (the same text elsewhere), or unknown (the revision is not here)
    now: str = ""


def problems(project_root: str | Path, revision: str, text: str) -> list[str]:
    return Pinned(project_root, revision).problems(text)


def changed(project_root: str | Path, revision: str, text: str) -> list[Change]:
    return Pinned(project_root, revision).changed(text)


def names_a_file(text: str) -> bool:
    """By its look alone, for when the project is not at hand."""
    paths = (_written_path(before) for before, _, _ in _candidates(text))
    return any(path in _PLAIN_NAMES or re.search(r"\.[A-Za-z]\w*$", path) for path in paths)


class Pinned:
    """One revision of a project. Keep it to check many texts, since each file is then read once."""

    def __init__(self, project_root: str | Path, revision: str) -> None:
        self.root = Path(project_root)
        self.revision = revision
        self.today = Code(self.root)
        self._kept_runs: dict[str, list[tuple[int, int, int]]] = {}

    @cached_property
    def code(self) -> Code:
        return revisions.at(self.root, self.revision)

    def cited(self, text: str) -> list[Citation]:
        found = (Citation(self._path(before), first, last) for before, first, last in _candidates(text))
        return [citation for citation in dict.fromkeys(found) if citation.path]

    def problems(self, text: str) -> list[str]:
        return [f"{citation}: {fault}" for citation in self.cited(text) if (fault := self.fault(citation))]

    def changed(self, text: str) -> list[Change]:
        return [change for citation in self.cited(text) if (change := self._change(citation))]

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in sorted(self.code.names):
            names[name.rpartition("/")[2]].append(name)
        return dict(names)

    def _ending_in(self, path: str) -> list[str]:
        alike = self._by_base_name.get(path.rpartition("/")[2], [])
        return [name for name in alike if name.endswith(f"/{path}")]

    @cached_property
    def _unusual_names(self) -> list[str]:
        """With spaces, brackets or other scripts, so that prose does not show where they begin."""
        unusual = (name for name in self.code.names if not _PATH_AT_END.fullmatch(name))
        return sorted(unusual, key=len, reverse=True)

    def _path(self, before: str) -> str:
        """The file that the text before a line number names; empty for a time, a ratio, a port or a slice."""
        if unusual := next((name for name in self._unusual_names if before.endswith(name)), None):
            return unusual
        path = _written_path(before).removeprefix(f"{self.root.as_posix()}/")
        if not re.search(r"[A-Za-z]", path):
            return ""
        if self.code.lines(path) is not None:
            return path
        suffix = PurePosixPath(path).suffix
        if suffix and len(matches := self._ending_in(path)) == 1:
            return matches[0]
        if _HOST.match(path):
            return ""
        if "/" in path:
            folder = path.partition("/")[0] + "/"
            is_file = suffix[1:2].isalpha() or any(name.startswith(folder) for name in self.code.names)
        else:
            is_own = suffix[1:2].isalpha() and any(name.endswith(suffix) for name in self._by_base_name)
            is_file = is_own or path in _PLAIN_NAMES or bool(_SUFFIXES.fullmatch(suffix))
        return path if is_file else ""

    def fault(self, citation: Citation) -> str:
        lines = self.code.lines(citation.path)
        where = f"at {self.revision[:24]}" if self.code.pinned else "in the project"
        if lines is None:
            if matches := self._ending_in(citation.path):
                return f"write the whole path, such as {' or '.join(matches[:3])}"
            return f"there is no such file {where}"
        if not 1 <= citation.first <= citation.last:
            return "lines count from 1, and a range runs upward"
        return f"the file has {len(lines)} lines {where}" if citation.last > len(lines) else ""

    def _change(self, citation: Citation) -> Change | None:
        if not self.code.pinned:
            return Change(str(citation), "unknown")
        old, new = self.code.lines(citation.path), self.today.lines(citation.path)
        if old is None or old == new or self.fault(citation):  # what never held has not changed
            return None
        now = self._follow(citation, old, new) if new is not None else self._renamed(citation, old)
        if now is None:
            return Change(str(citation), "deleted" if new is None else "changed")
        return None if now == citation else Change(str(citation), "moved", str(now))

    def _follow(self, citation: Citation, old: list[bytes], new: list[bytes]) -> Citation | None:
        """Where the cited lines are, if they are still together and untouched."""
        if citation.path not in self._kept_runs:
            matcher = SequenceMatcher(None, old, new, autojunk=len(new) > 5000)
            self._kept_runs[citation.path] = list(matcher.get_matching_blocks())
        for was, now, size in self._kept_runs[citation.path]:
            if was < citation.first and citation.last <= was + size:
                return Citation(citation.path, citation.first + now - was, citation.last + now - was)
        # A diff sees a block that jumped as removed. A line that has twins proves nothing, though.
        block = old[citation.first - 1 : citation.last]
        places = _places(block, new)
        if len(places) == len(_places(block, old)) == 1:
            return Citation(citation.path, places[0] + 1, places[0] + len(block))
        return None

    def _renamed(self, citation: Citation, old: list[bytes]) -> Citation | None:
        name = PurePosixPath(citation.path)
        for added in sorted(self.today.names - self.code.names):
            if PurePosixPath(added).suffix == name.suffix:
                new = self.today.lines(added) or []
                is_same_file = 2 * len(set(old) & set(new)) > len(set(old))
                if is_same_file and (now := self._follow(citation, old, new)):
                    return now._replace(path=added)
                if is_same_file:
                    return None
        return None


def _places(block: list[bytes], lines: list[bytes]) -> list[int]:
    return [n for n, line in enumerate(lines) if line == block[0] and lines[n : n + len(block)] == block]


def _candidates(text: str) -> Iterator[tuple[str, int, int]]:
    text = _URL.sub(" ", text) if "://" in text else text
    for found in _LINES.finditer(text):
        before = text[max(0, found.start() - _LONGEST_PATH) : found.start()]
        if not re.search(r"(?<![\w./-])\d+\Z|\dT\d\d\Z|:\d+\Z|\d[-+]\d\d\Z", before[-12:]):  # times abound
            yield before, int(found[1]), int(found[2] or found[1])


def _written_path(before: str) -> str:
    found = _PATH_AT_END.search(before)
    return found[0].replace("\\", "/").removeprefix("./") if found else ""
