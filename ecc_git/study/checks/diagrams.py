"""Checks that a Mermaid diagram shows only what the ledger records."""

import re
from collections.abc import Iterator

from ecc_git.records.problems import Fault
from ecc_git.study.markup import Sheet, word
from ecc_git.study.markup.scan import outline
from ecc_git.study.references import ids_in

Diagram = list[tuple[int, str]]  # each line of its source, with its number

_OPENS = re.compile(r"(?:```|~~~) *mermaid", re.IGNORECASE)
_AS_A_NAME = re.compile(r"\bNODE_?(?=\d{3,}\b)")  # a box is often named NODE_001 for NODE-001
_BOX_OR_ARROW = re.compile(
    r"""(\w+(?:-\w+)*)\s*(?:[\[({]+(?:"([^"]*)"|([^\])}]*))[\])}]+)?"""
    r"|(?:--|-\.|==) .*?(?:--|\.-|==)>|[-.=]{2,}[>ox]?\s*(?:\|[^|]*\|)?|:::\w+"
)
_KEYWORD = re.compile(r"\s*(?:%%|`|~|(?:flowchart|graph|subgraph|end|direction|style|class\w*|link\w*)\b)")


def diagrams(lines: list[str], first: int = 0) -> Iterator[Diagram]:
    for start, end in outline(lines, first).literal if any("mermaid" in line for line in lines) else ():
        if _OPENS.search(lines[start]):
            yield list(enumerate(lines[start:end], start + 1))


def unknown_nodes(lines: list[str], first: int, known: set[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the id of each node or scenario that a diagram names and `known` lacks."""
    for diagram in diagrams(lines, first):
        for number, line in diagram:
            names = ids_in(_AS_A_NAME.sub("NODE-", line), "NODE", "RUN")
            yield from ((number, name) for name in names if name not in known)


def route_ids(log: Sheet) -> set[str]:
    """Return the route's ids, and any part of a symbol or a name that only looks like one."""
    rows = (*log.rows("nodes"), *log.rows("scenarios"))
    names = _AS_A_NAME.sub("NODE-", " ".join(f"{row['symbol']} {row['name']}" for row in rows))
    return {*(row["id"] for row in rows), *ids_in(names, "NODE", "RUN")}


def faults(sheet: Sheet, log: Sheet, fix: str) -> Iterator[Fault]:
    for line, name in unknown_nodes(sheet.lines, sheet.body_start, route_ids(log)):
        yield Fault(line, f"the diagram shows {name}, which the route lacks", fix)


def unknown_boxes(diagram: Diagram, log: Sheet) -> Iterator[tuple[int, str]]:
    """Yield the line and the label of each box of a call graph that has no id and is not in the route."""
    rows = (*log.rows("nodes"), *log.rows("scenarios"))
    route = {word(row[key]) for row in rows for key in ("symbol", "caller", "name", "entry", "output")}
    boxes: dict[str, tuple[int, str]] = {}
    for number, line in diagram:
        for found in () if _KEYWORD.match(line) else _BOX_OR_ARROW.finditer(line):
            name, label = found[1], found[2] or found[3] or ""
            if name and (label or name not in boxes):
                boxes[name] = (number, label or name)
    for number, label in boxes.values():
        if not ids_in(_AS_A_NAME.sub("NODE-", label), "NODE", "RUN") and word(label) not in route:
            yield number, label
