"""Reading a JSON Lines file that another program wrote, and may still be writing."""

import errno
import io
import json
import re
import sys
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from ecc_git.core import clock

Row = dict[str, Any]
Numbered = Iterable[tuple[int, Row]]  # rows with their line numbers

# A longer line is an embedded file, not something that was typed.
LINE_LIMIT = 64 * 1024 * 1024
COMPRESSED = ".zst"  # a host may add this to the name of an idle session that it compresses
_YEAR_9999 = 253_370_764_800  # not every system can turn a later time back into a date
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """A mapping that forgets its oldest keys, so that memory does not grow with the file."""

    def __init__(self, limit: int = 20_000) -> None:
        self._limit = limit
        self._values: OrderedDict[Hashable, _Value] = OrderedDict()

    def get(self, key: Hashable) -> _Value | None:
        return self._values.get(key)

    def add(self, key: Hashable, value: _Value) -> bool:
        """Remember `value`, and say whether the key is new."""
        is_new = key not in self._values
        self._values[key] = value
        if len(self._values) > self._limit:
            self._values.popitem(last=False)
        return is_new


def read_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Yield each line that holds a JSON object, with its line number."""
    for number, line in enumerate(read_lines(path), 1):
        if row := parse_object(line):
            yield number, row


def read_lines(path: Path) -> Iterator[str]:
    """Yield every line of the file. A line longer than LINE_LIMIT is cut short."""
    with _open_bytes(path) as data:
        # Three bytes hold the byte order mark, which PowerShell writes when it saves a file as UTF-16.
        encoding = json.detect_encoding(data.read(3))
        data.seek(0)
        with io.TextIOWrapper(data, encoding, errors="replace") as file:
            while line := file.readline(LINE_LIMIT):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = file.readline(LINE_LIMIT)
                yield line


@contextmanager
def _open_bytes(path: Path) -> Iterator[Any]:
    if path.suffix != COMPRESSED:
        with path.open("rb") as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as compressed:
            yield compressed
    except (zstd.ZstdError, EOFError):
        raise OSError(errno.EIO, "its compressed data is damaged", str(path)) from None


def parse_object(text: str) -> Row:
    """Return the JSON object in `text`, with every string encodable as UTF-8, or {} if there is none."""
    try:
        value = json.loads(text, strict=False)
        if _ESCAPED_SURROGATE.search(text):
            # Hosts cut strings by UTF-16 unit, which can leave half an emoji.
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return {}
    return as_object(value)


def as_object(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def as_time(value: object) -> float | None:
    moment = clock.parse(as_text(value))
    return moment if moment is not None and 0 <= moment < _YEAR_9999 else None


def texts_of(content: object) -> list[str]:
    """Return the texts in a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [
        as_text(block.get("text"))
        for block in as_objects(content)
        if block.get("type") in ("text", "Text", "input_text", "output_text")
    ]


def element_text(text: str, tag: str) -> str:
    """Return the content of the first `<tag>` element in `text`."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
