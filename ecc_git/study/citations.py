"""Checking citations such as `path:line` and `path:first-last`, and following them as the code changes.

A citation that ends in `@revision` is "marked": it refers to that revision, and its lines have changed since.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from ecc_git.study import revisions
from ecc_git.study.revisions import Code

_RANGE = re.compile(r"(\d{1,9})(?:[-–]L?(\d{1,9}))?")
_LINES = re.compile(
    rf"(?<=\w)(?::|#L)(?P<lines>{_RANGE.pattern}(?:,{_RANGE.pattern})*)(?::\d+)?"
    rf"(?:@(?P<revision>{revisions.FIXED}))?(?![0-9A-Za-z_%]|\.\d)"
)
_PATH_CHARACTER = r"[A-Za-z0-9_.+@~/\\-]"
_PATH_AT_END = re.compile(rf"(?<!{_PATH_CHARACTER}){_PATH_CHARACTER}+\Z")
_ENDS_IN_A_TIME = re.compile(r"(?<![\w./-])\d+\Z|\dT\d\d\Z|:\d+\Z|\d[-+]\d\d\Z")
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://[!-'*-{}~]+", re.IGNORECASE | re.ASCII)
HOST = re.compile(r"([\w-]+\.)+(com|org|net|io|dev|cn|edu|gov|local|internal|ai|co)(/|$)")
_LONGEST_PATH = 400
# Only for telling an absent `lib.rs:3` from `self.size:3`. A file that exists counts whatever its name.
SUFFIXES = re.compile(
    r"\.(py[ix]?|ipynb|[cm]?[jt]sx?|rs|go|c|h|cc|[ch]pp|cxx|cuh?|java|kts?|scala|swift|mm|cs|fs|rb|php|pl|lua"
    r"|jl|exs?|erl|hs|ml|clj|zig|nim|dart|vue|svelte|sh|bash|ps1|sql|proto|html|s?css|md|rst|txt|tex|ya?ml"
    r"|jsonl?|toml|ini|cfg|xml|csv|cmake|gradle|tf|f90|asm|sol)"
)
PLAIN_NAMES = {"Makefile", "Dockerfile", "Rakefile", "Gemfile", "Justfile", "Jenkinsfile"}


class Citation(NamedTuple):
    path: str
    first: int
    last: int
    revision: str = ""

    def __str__(self) -> str:
        last = f"-{self.last}" if self.last != self.first else ""
        return f"{self.path}:{self.first}{last}" + (f"@{self.revision}" if self.revision else "")


class Change(NamedTuple):
    citation: str
    kind: Literal["changed", "deleted", "moved", "unknown"]  # unknown: this machine lacks the revision
    now: str = ""  # the new place of lines that moved


def has_marks(text: str) -> bool:
    return any(found["revision"] for _, found in _candidates(text))


def names_a_file(text: str) -> bool:
    """Guess from the text alone, without the project, whether it cites a file."""
    paths = (_written_path(before) for before, _ in _candidates(text))
    return any(path in PLAIN_NAMES or re.search(r"\.[A-Za-z]\w*$", path) for path in paths)


class Pinned:
    """The citations of a project at one revision. Reuse an instance, since it reads each file only once."""

    def __init__(self, root: Path, revision: str, later: str = "") -> None:
        """Follow cited lines into the revision `later`, or by default into the working tree."""
        self.root = root
        self.revision = revision
        self.today = revisions.at(self.root, later)
        self._earlier: dict[str, Pinned] = {}
        self._kept_runs: dict[str, list[tuple[int, int, int]]] = {}

    @cached_property
    def code(self) -> Code:
        return revisions.at(self.root, self.revision)

    def cited(self, text: str) -> list[Citation]:
        found = (citation for candidate in _candidates(text) for citation in self._citations(*candidate))
        return list(dict.fromkeys(found))

    def problems(self, text: str) -> list[str]:
        return [f"{citation}: {fault}" for citation in self.cited(text) if (fault := self.fault(citation))]

    def changed(self, text: str, marked: bool = True) -> list[Change]:
        cited = (citation for citation in self.cited(text) if marked or not citation.revision)
        return [change for citation in cited if (change := self._change(citation))]

    def carried(self, text: str) -> str:
        """Rewrite the text for the later code: renumber citations that moved, and mark those that changed."""
        for before, found in reversed(list(_candidates(text))):
            cited = [] if found["revision"] else self._citations(before, found)
            places = [place for citation in cited if (place := self._place(citation))]
            if len(places) < len(cited):
                text = f"{text[: found.end()]}@{revisions.short(self.revision)}{text[found.end() :]}"
            elif places != cited:
                text = _renumbered(text, found, places)
                if places[0].path != cited[0].path:
                    written = cited[0].path if cited[0].path in self._unusual_names else _path_at_end(before)
                    text = text[: found.start() - len(written)] + places[0].path + text[found.start() :]
        return text

    def _citations(self, before: str, found: re.Match[str]) -> list[Citation]:
        revision = found["revision"] or ""
        path = self._at(revision)._path(before)
        ranges = _RANGE.findall(found["lines"]) if path else []
        return [Citation(path, int(first), int(last or first), revision) for first, last in ranges]

    def _at(self, revision: str) -> "Pinned":
        if revision and revision not in self._earlier:
            self._earlier[revision] = Pinned(self.root, revision)
        return self._earlier[revision] if revision else self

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
        """List file names with spaces, brackets or non-ASCII letters, whose start is unclear in prose."""
        unusual = (name for name in self.code.names if not _PATH_AT_END.fullmatch(name))
        return sorted(unusual, key=len, reverse=True)

    def _path(self, before: str) -> str:
        """Return the file named before a line number, or "" if the number is a time, ratio, port or slice."""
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
        if HOST.match(path):
            return ""
        if "/" in path:
            folder = path.partition("/")[0] + "/"
            is_file = suffix[1:2].isalpha() or any(name.startswith(folder) for name in self.code.names)
        else:
            is_own = suffix[1:2].isalpha() and any(name.endswith(suffix) for name in self._by_base_name)
            is_file = is_own or path in PLAIN_NAMES or bool(SUFFIXES.fullmatch(suffix))
        return path if is_file else ""

    def fault(self, citation: Citation) -> str:
        if citation.revision:
            earlier = self._at(citation.revision)
            return earlier.fault(citation._replace(revision="")) if earlier.code.pinned else ""
        lines = self.code.lines(citation.path)
        where = f"at {revisions.short(self.revision)}" if self.code.pinned else "in the project"
        if lines is None:
            if matches := self._ending_in(citation.path):
                return f"write the whole path, such as {' or '.join(matches[:3])}"
            return f"there is no such file {where}"
        if not 1 <= citation.first <= citation.last:
            return "lines count from 1, and a range runs upward"
        return f"the file has {len(lines)} lines {where}" if citation.last > len(lines) else ""

    def _change(self, citation: Citation) -> Change | None:
        if citation.revision:
            return Change(str(citation), "changed")
        if not self.code.pinned:
            return Change(str(citation), "unknown")
        if now := self._place(citation):
            return None if now == citation else Change(str(citation), "moved", str(now))
        return Change(str(citation), "deleted" if self.today.lines(citation.path) is None else "changed")

    def _place(self, citation: Citation) -> Citation | None:
        """Return where the cited lines are in the later code, or None if that is unknown."""
        if not self.code.pinned:
            return None
        old, new = self.code.lines(citation.path), self.today.lines(citation.path)
        if old is None or old == new or self.fault(citation):  # a false citation stays as it is
            return citation
        return self._renamed(citation, old) if new is None else self._follow(citation, old, new)

    def _follow(self, citation: Citation, old: list[bytes], new: list[bytes]) -> Citation | None:
        """Return where the cited lines are in `new`, if they are still together and unchanged."""
        if citation.path not in self._kept_runs:
            matcher = SequenceMatcher(None, old, new, autojunk=len(new) > 5000)
            self._kept_runs[citation.path] = list(matcher.get_matching_blocks())
        for was, now, size in self._kept_runs[citation.path]:
            if was < citation.first and citation.last <= was + size:
                return Citation(citation.path, citation.first + now - was, citation.last + now - was)
        # A diff sees a block that jumped as removed. Accept it only if it is unique in both.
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
                if is_same_file:
                    now = self._follow(citation, old, new)
                    return now._replace(path=added) if now else None
        return None


def _places(block: list[bytes], lines: list[bytes]) -> list[int]:
    return [n for n, line in enumerate(lines) if line == block[0] and lines[n : n + len(block)] == block]


def without_urls(text: str) -> str:
    """Blank out each URL, keeping the offsets of the rest."""
    return _URL.sub(lambda url: " " * len(url[0]), text) if "://" in text else text


def _candidates(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each match that looks like line numbers, together with the text before it."""
    text = without_urls(text)
    for found in _LINES.finditer(text):
        before = text[max(0, found.start() - _LONGEST_PATH) : found.start()]
        if not _ENDS_IN_A_TIME.search(before[-12:]):
            yield before, found


def _renumbered(text: str, found: re.Match[str], places: list[Citation]) -> str:
    ranges = (
        re.sub(r"\d+\Z", str(place.last), re.sub(r"\A\d+", str(place.first), written))
        for written, place in zip(found["lines"].split(","), places, strict=True)
    )
    return text[: found.start("lines")] + ",".join(ranges) + text[found.end("lines") :]


def _path_at_end(before: str) -> str:
    found = _PATH_AT_END.search(before)
    return found[0] if found else ""


def _written_path(before: str) -> str:
    return _path_at_end(before).replace("\\", "/").removeprefix("./")
