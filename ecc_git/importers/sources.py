"""Read the text of the files, folders and URLs that a person brings to import."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import charset_normalizer

from ecc_git.importers.download import Refused, download
from ecc_git.importers.report import Report
from ecc_git.records.kind import MEBIBYTE
from ecc_git.records.manifest import MANIFEST
from ecc_git.sessions.project import without_credentials
from ecc_git.text.quotes import cleaned

MAX_FILE_BYTES = 50 * MEBIBYTE
EXTENSIONS = (".md", ".yaml", ".yml")
_INPUT = "standard input"
# With legacy code pages among the candidates, short UTF-8 texts are often taken for one of them.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


class Source(NamedTuple):
    shown: str  # its name in reports
    label: str  # its name in commits, which is never a path of this machine
    stem: str  # its file name without the extension
    text: str = ""
    pending: bool = False  # whether its instincts still await approval in ECC


def read_all(names: Iterable[str], report: Report) -> Iterator[Source]:
    """Yield the texts that the command's arguments name, and report those that cannot be read."""
    for name in dict.fromkeys(names):
        source = None
        if name.lower().startswith(("http://", "https://")):
            source = _read_url(name, report)
        elif name == "-":
            source = _decoded(Source(_INPUT, _INPUT, ""), sys.stdin.buffer.read(MAX_FILE_BYTES + 1), report)
        elif "://" in name and not os.path.exists(name):
            report.skip(f"{name.partition('://')[0]}://…", "only https is fetched; give a file or such a URL")
        elif os.path.isdir(path := os.path.expanduser(name)):
            yield from _read_folder(Path(path), report)
        else:
            source = read_file(Path(path), report)
        if source:
            yield source


def files_under(folder: Path, report: Report) -> Iterator[Path]:
    """Yield a folder's files in order, outside `.git`. A link to a folder is yielded and not followed."""

    def unreadable(error: OSError) -> None:
        report.skip(error.filename, f"the folder cannot be read ({error.strerror})")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name != ".git")
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (Path(parent, name) for name in sorted(names + links))


def _read_folder(folder: Path, report: Report) -> Iterator[Source]:
    whole = folder.absolute()
    in_store = any((parent / MANIFEST).is_file() for parent in (whole, *whole.parents))
    if in_store:
        report.note(folder, "only instincts are read from a store; `ecc-git sync` joins whole stores")
    for path in files_under(folder, report):
        if in_store and "instincts" not in path.absolute().parts[-3:-1]:
            continue  # A store's other records have ids too, and would be taken for instincts.
        if path.suffix.lower() not in EXTENSIONS or not path.is_file():
            report.skip(path, "in a folder, only .md, .yaml and .yml files are read; name it to read it")
        elif source := read_file(path, report):
            yield source._replace(pending="pending" in path.relative_to(folder).parts[:-1])


def read_file(path: Path, report: Report) -> Source | None:
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size or MAX_FILE_BYTES, MAX_FILE_BYTES) + 1)
    except OSError as error:
        report.skip(path, f"the file cannot be read ({error.strerror})")
        return None
    return _decoded(Source(str(path), cleaned(path.name), cleaned(path.stem)), data, report)


def _read_url(url: str, report: Report) -> Source | None:
    label = cleaned(without_credentials(url).partition("#")[0])
    try:
        return _decoded(Source(label, label, cleaned(Path(unquote(label)).stem)), download(url), report)
    except Refused as refusal:
        report.skip(label, str(refusal))
        return None


def _decoded(source: Source, data: bytes, report: Report) -> Source | None:
    """Return the source with its text, which has LF line ends, or report why the bytes are refused."""
    if len(data) > MAX_FILE_BYTES:
        report.skip(source.shown, f"the file passes the limit of {MAX_FILE_BYTES // MEBIBYTE} MiB; split it")
        return None
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        report.skip(source.shown, "the text is neither UTF-8 nor UTF-16; save it as UTF-8")
        return None
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined with `cat` have a byte order mark at the start of each part.
    return source._replace(text=text.lstrip("\ufeff").replace("\n\ufeff", "\n"))


def without_excess(text: str, marks: Sequence[str]) -> str:
    """Cut short each record that is far past the limit, so that it is refused without being read whole.

    Every record holds one of `marks`, so a mebibyte without any lies inside a record that is too long.
    Enough of it stays for the refusal. The numbers of later lines may be too low.
    """
    kept, unmarked = [], 0
    for start in range(0, len(text), MEBIBYTE):
        piece = text[start : start + MEBIBYTE]
        unmarked = 0 if any(mark in piece for mark in marks) else unmarked + 1
        if unmarked < 2 or len(piece) < MEBIBYTE:
            kept.append(piece)
    return "".join(kept)
