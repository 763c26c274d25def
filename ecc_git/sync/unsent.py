"""Scanning everything that a push would send for secrets: each commit's message, paths and files.

The validators see only the commits that pass through them, and a push also carries every earlier version.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pygit2 import Repository

from ecc_git.core import git, utf8
from ecc_git.core.errors import EccError
from ecc_git.sync import epochs
from ecc_git.text.phrases import counted
from ecc_git.text.secrets import ALLOW_MARKER, find_secrets, redact

_MOST_NAMED = 5
_CONTEXT = 16  # characters
_SUBMODULE = b"160000"
_PRINTABLE = bytes(byte if byte == 10 or 32 <= byte < 127 else 32 for byte in range(256))
_WIDE_TEXT = re.compile(rb"\0[!-~]\0{1,3}[!-~]\0{1,3}[!-~]\0{1,3}[!-~]\0")
# Each encoding with the offset to read from. UTF-16 that was appended to another file can start at any byte.
_WIDE_READINGS = (("utf-16-le", 0), ("utf-16-le", 1), ("utf-16-be", 0), ("utf-32-le", 0), ("utf-32-be", 0))
# The first release committed prompts in these folders unmasked, so they get a stricter look.
_UNREVIEWED = re.compile(rb"/(?:tasks|memory/daily)/")
_NAMED_VALUE = re.compile(
    r"(?i)\b(?:pass(?:word|wd|phrase)?|pwd?|token|key|secret)\W{1,3}(?:is\W{1,3})?"
    r"((?=[\w+/-]*\d[a-z])(?=[\w+/-]*[a-z]\d)[\w+/-]{8,}+)"
)


class Match(NamedTuple):
    line: int
    label: str
    secret: bytes
    before: bytes  # the text just before the secret
    is_allowed: bool  # whether its line has the marker that exempts it


@dataclass(frozen=True)
class Found:
    """A secret in a commit. `place` is safe to print."""

    commit: str
    place: str
    match: Match = field(repr=False)


def refuse_secrets(repo: Repository, tip: str, remote_tip: str | None, hint: str) -> None:
    """Refuse if pushing `tip` to a remote that has `remote_tip` would send a secret."""
    found = secrets_in(repo, tip, remote_tip)
    lines = list(dict.fromkeys(f"Commit {item.commit[:7]}, {item.place}: {_why(item)}" for item in found))
    if lines:
        more = [f"And {counted(len(lines) - _MOST_NAMED, 'more place')}."] * (len(lines) > _MOST_NAMED)
        commits = list(dict.fromkeys(item.commit for item in found))
        raise EccError("invalid", "\n".join(lines[:_MOST_NAMED] + more), hint, commits=commits)


def _why(found: Found) -> str:
    return f"this looks like a secret ({found.match.label})."


def secrets_in(repo: Repository, tip: str, remote_tip: str | None) -> list[Found]:
    """Return the secrets in the commits that `tip` reaches and `remote_tip` does not, oldest first."""
    commits = list(epochs.walk(repo, [tip], since=remote_tip))
    written = _files_written(repo, [str(commit.id) for commit in commits])
    found: list[Found] = []
    seen: set[bytes | str] = set()
    for commit in commits:
        name, people = str(commit.id), (commit.author, commit.committer)
        texts = {
            "its message": commit.raw_message,
            "its author": b"\n".join(part for one in people for part in (one.raw_name, one.raw_email)),
        }
        for place, data in texts.items():
            found += [Found(name, place, match) for match in _matches(data) if not match.is_allowed]
        for path, blob in written[name]:
            if path not in seen:
                found += [Found(name, f"the name {_shown(path)}", match) for match in _matches(path)]
            if blob and blob not in seen:
                matches = _in_file(repo, blob, path, tip)
                found += [Found(name, f"{_shown(path)}:{match.line}", match) for match in matches]
            seen.update((path, blob))
    return found


def _shown(path: bytes) -> str:
    return redact(utf8.decode(path))


def _in_file(repo: Repository, blob: str, path: bytes, tip: str) -> list[Match]:
    """Return a file's secrets, except those that its version at `tip` marks as harmless."""
    is_strict = bool(_UNREVIEWED.search(path))
    matches = [match for match in _matches(repo[blob].read_raw(), is_strict) if not match.is_allowed]
    if not matches:
        return []
    try:
        latest = _git(repo, "cat-file", "blob", f"{tip}:{os.fsdecode(path)}")
    except git.GitFailed:  # the file has been removed since
        return matches
    harmless = {match.secret for match in _matches(latest, is_strict) if match.is_allowed}
    return [match for match in matches if match.secret not in harmless]


def _files_written(repo: Repository, commits: list[str]) -> dict[str, list[tuple[bytes, str]]]:
    """Return the path and blob of each file in which a commit differs from all of its parents.

    A submodule has a path and no blob.
    """
    options = ["--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev"]
    listing = _git(repo, "diff-tree", *options, stdin="".join(f"{name}\n" for name in commits).encode())
    written: dict[str, list[tuple[bytes, str]]] = defaultdict(list)
    items, commit = iter(listing.split(b"\0")), ""
    for item in items:
        if not item.startswith(b":"):
            commit = utf8.decode(item)
            continue
        # A colon for each parent, then the modes and the ids with the commit's own last, then a status.
        fields, path = item.split(), next(items)
        mode, blob = fields[item.count(b":")], utf8.decode(fields[-2])
        if int(mode):
            written[commit].append((path, "" if mode == _SUBMODULE else blob))
    return written


def _git(repo: Repository, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git on the real objects, because a push ignores what `git replace` shows in their place."""
    return git.run(repo.path, f"--git-dir={repo.path}", "--no-replace-objects", *arguments, stdin=stdin)


def _matches(data: bytes, is_strict: bool = False) -> Iterator[Match]:
    """Yield the secrets in bytes of any encoding. No encoding is guessed: each possible one is read."""
    text = utf8.decode_exactly(data)
    yield from _matches_in(text, text, is_strict)
    if b"\0" in data or utf8.encode(text) != data:  # binary, or a code page such as Windows-1252
        yield from _matches_in(utf8.decode(data.translate(_PRINTABLE)), data)
    if b"\0" in data and _WIDE_TEXT.search(data):
        for encoding, offset in _WIDE_READINGS:
            text = data[offset:].decode(encoding, errors="replace")
            yield from _matches_in(text, text)


def _matches_in(text: str, original: str | bytes, is_strict: bool = False) -> Iterator[Match]:
    """Scan `text`, and take each secret from the same positions of `original`."""

    def part(start: int, end: int) -> bytes:
        piece = original[max(start, 0) : end]
        return piece if isinstance(piece, bytes) else utf8.encode_exactly(piece)

    named = (
        [(*found.span(1), "a named credential") for found in _NAMED_VALUE.finditer(text)] if is_strict else []
    )
    secrets = sorted([*find_secrets(text), *named])
    lines = text.split("\n") if secrets and ALLOW_MARKER in text else []
    allowed = {number for number, line in enumerate(lines, 1) if ALLOW_MARKER in line}
    number, counted_to = 1, 0
    for start, end, label in secrets:
        number, counted_to = number + text.count("\n", counted_to, start), start
        yield Match(number, label, part(start, end), part(start - _CONTEXT, start), number in allowed)
