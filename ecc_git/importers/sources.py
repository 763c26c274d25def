"""The text of files, folders and URLs."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ecc_git.importers.report import Report
from ecc_git.records.kind import MEBIBYTE
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Fault
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact

MAX_FILE_BYTES = 50 * MEBIBYTE
EXTENSIONS = (".md", ".yaml", ".yml")
_INPUT = "standard input"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Source(NamedTuple):
    shown: str  # in reports
    label: str  # in commits, so never a path of this machine
    stem: str
    text: str
    pending: bool = False  # nobody has approved what it holds


def read_all(names: Iterable[str], report: Report) -> Iterator[Source]:
    for name in dict.fromkeys(names):
        if name.lower().startswith(("http://", "https://")):
            yield from _read_url(name, report)
        elif name == "-":
            yield from _read_input(report)
        elif "://" in name and not os.path.exists(name):
            report.skip(f"{name.partition('://')[0]}://…", "only https is fetched; give a file or such a URL")
        elif os.path.isdir(path := os.path.expanduser(name)):
            yield from _read_folder(Path(path), report)
        elif source := read_file(Path(path), report):
            yield source


def files_under(folder: Path, report: Report) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report.skip(str(error.filename), f"it cannot be read ({error.strerror})")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name != ".git")
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (Path(parent, name) for name in sorted(names + links))


def _read_folder(folder: Path, report: Report) -> Iterator[Source]:
    whole = folder.absolute()
    in_store = any((parent / MANIFEST).is_file() for parent in (whole, *whole.parents))
    if in_store:
        report.note(str(folder), "of a store, only instincts are read; `ecc-git sync` joins whole stores")
    for path in files_under(folder, report):
        if in_store and "instincts" not in path.absolute().parts[-3:-1]:
            continue  # its other records have ids too
        if path.suffix.lower() not in EXTENSIONS or not path.is_file():
            report.skip(str(path), "in a folder, only .md, .yaml and .yml files are read; name it to read it")
        elif source := read_file(path, report):
            yield source._replace(pending="pending" in path.relative_to(folder).parts[:-1])


def read_file(path: Path, report: Report) -> Source | None:
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size or MAX_FILE_BYTES, MAX_FILE_BYTES) + 1)
    except OSError as error:
        report.skip(str(path), f"it cannot be read ({error.strerror})")
        return None
    return _decoded(Source(str(path), _label(path.name), _label(path.stem), ""), data, report)


def _read_input(report: Report) -> Iterator[Source]:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if source := _decoded(Source(_INPUT, _INPUT, "", ""), data, report):
        yield source


def _decoded(source: Source, data: bytes, report: Report) -> Source | None:
    try:
        if len(data) > MAX_FILE_BYTES:
            raise Fault(1, f"the file passes the limit of {MAX_FILE_BYTES // MEBIBYTE} MiB", "split it")
        return source._replace(text=decode(data))
    except Fault as fault:
        report.skip(source.shown, f"line {fault.line}: {fault}")
        return None


def _read_url(url: str, report: Report) -> Iterator[Source]:
    from ecc_git.importers.download import Refused, download, public_form

    label = _label(public_form(url))
    try:
        yield Source(label, label, _label(Path(unquote(label)).stem), decode(download(url)))
    except Refused as refusal:
        report.skip(label, str(refusal))
    except Fault as fault:
        report.skip(label, f"line {fault.line}: {fault}")


def _label(name: str) -> str:
    return strip_hidden(redact(name.encode(errors="replace").decode()))


def decode(data: bytes) -> str:
    """With plain line ends and no byte order marks, of which joined files have several."""
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data[:2].count(0) == 1:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(line, "the text is neither UTF-8 nor UTF-16", "save it as UTF-8") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
