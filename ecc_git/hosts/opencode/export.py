"""Reading the file that `opencode export ID` prints, as the rows that the database would give."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ecc_git.sessions.rows import Row, as_object, as_objects, parse_object, read_lines

_START = re.compile(r'\s*\{\s*"info"\s*:\s*\{[^{}]*"id"\s*:\s*"ses_')
_OPENING_LINES = 8


def is_export(path: Path) -> bool:
    return path.suffix.lower() == ".json" and bool(
        _START.match("".join(islice(read_lines(path), _OPENING_LINES)))
    )


def rows(path: Path) -> Iterator[Row]:
    if not (whole := parse_object("".join(read_lines(path)))):
        raise OSError(0, "the export is cut short, or is not JSON", str(path))
    info = as_object(whole.get("info"))
    as_json = {name: json.dumps(info.get(name)) for name in ("permission", "revert")}
    yield info | as_json | {"parent_id": info.get("parentID")}
    for message in as_objects(whole.get("messages")):
        yield {"id": ""} | as_object(message.get("info")) | {"parts": as_objects(message.get("parts"))}
