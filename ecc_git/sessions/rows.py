"""Read a JSON Lines file that another program wrote, and may still be writing."""

import codecs
import errno
import json
import re
import sys
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TextIO, TypeVar

Row = dict[str, Any]

# A longer line is an embedded file, not something that was typed.
LINE_LIMIT = 64 * 1024 * 1024
COMPRESSED = ".zst"  # Codex adds this to the name of an idle session that it compresses
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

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
    """Each line that holds a JSON object, with its number."""
    for number, line in enumerate(read_lines(path), 1):
        if row := parse_object(line):
            yield number, row


def read_lines(path: Path) -> Iterator[str]:
    """Every line; one past LINE_LIMIT is cut short."""
    with _open_compressed(path) if path.suffix == COMPRESSED else _open_text(path) as file:
        while line := file.readline(LINE_LIMIT):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = file.readline(LINE_LIMIT)
            yield line


@contextmanager
def _open_compressed(path: Path) -> Iterator[TextIO]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path, "rt", encoding="utf-8", errors="replace") as file:
            yield file
    except (zstd.ZstdError, EOFError):
        raise OSError(errno.EIO, "its compressed data is damaged", str(path)) from None


def _open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        # Windows PowerShell writes UTF-16 when output is redirected.
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return path.open(encoding="utf-16" if is_utf16 else "utf-8", errors="replace")


def parse_object(text: str) -> Row:
    """The JSON object in `text`, with every string encodable as UTF-8; empty if there is none."""
    try:
        value = json.loads(text.removeprefix("\ufeff"), strict=False)
        if _ESCAPED_SURROGATE.search(text):
            # Hosts cut strings by UTF-16 unit, which can leave half an emoji.
            units = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
            value = json.loads(units.decode("utf-16", "replace"))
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
    try:
        moment = datetime.fromisoformat(as_text(value))
    except ValueError:
        return None
    if not 1970 <= moment.year < 9999:
        return None  # not every system can turn such a time back into a date
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def texts_of(content: object) -> list[str]:
    """The texts in a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [
        as_text(block.get("text"))
        for block in as_objects(content)
        if block.get("type") in ("text", "Text", "input_text", "output_text")
    ]


def element_text(text: str, tag: str) -> str:
    """What the first `<tag>` in `text` holds."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
