"""Finding the turns that a person rewound, which Claude Code leaves in the transcript."""

from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.sessions.rows import Recent, Row, as_object, as_objects, as_text, texts_of
from ecc_git.sessions.typed import typed_text

_START = "start"  # what the first prompt of a conversation follows


class _Link(NamedTuple):
    line: int
    message: str  # the id of this row, or for a bookkeeping row, of the last message before it


def taken_back(rows: Iterable[tuple[int, Row]]) -> list[range]:
    """Return the line ranges of the turns that were rewound.

    A rewind shows as a second prompt that follows the same message as an earlier prompt. Parallel tool calls
    also branch the chain of `parentUuid`, but never into two prompts.
    """
    spans: list[range] = []
    links: Recent[_Link] = Recent()
    standing: dict[tuple[str, str], int] = {}  # each prompt's line, by its session and what it follows
    is_chained = False
    for line, row in rows:
        uuid, parent_id = as_text(row.get("uuid")), as_text(row.get("parentUuid"))
        if not uuid or "parentUuid" not in row or row.get("isSidechain") or links.get(uuid):
            continue
        parent = links.get(parent_id) or _Link(0, parent_id or _START)
        is_chained = is_chained or parent.line > 0
        is_compaction = row.get("subtype") == "compact_boundary" or row.get("isCompactSummary")
        is_message = row.get("type") in ("user", "assistant") and not row.get("isMeta")
        links.add(uuid, _Link(line, uuid if is_message or is_compaction else parent.message))
        if is_compaction:
            standing.clear()  # compaction links the rows that it keeps anew
        elif is_message and _is_prompt(row):
            # A branch that goes on was not abandoned: the session is open in two terminals.
            spans = [span for span in spans if parent.line not in span]
            place = as_text(row.get("sessionId")), parent.message
            # A lost chain also starts anew, so there only the replacement of a lone first prompt counts.
            is_sure = parent.line > 0 or (
                is_chained and len(standing) == 1 and any(map(typed_text, _texts(row)))
            )
            if place in standing and is_sure:
                spans.append(range(standing[place], line))
                standing = {key: start for key, start in standing.items() if start not in spans[-1]}
            standing[place] = line
    return spans


def _is_prompt(row: Row) -> bool:
    blocks = as_objects(as_object(row.get("message")).get("content"))
    return (
        row.get("type") == "user"
        and as_object(row.get("origin")).get("kind") in (None, "human")
        and not any(block.get("type") == "tool_result" for block in blocks)
        and not any(text.startswith("[Request interrupted by user") for text in _texts(row))
    )


def _texts(row: Row) -> list[str]:
    return texts_of(as_object(row.get("message")).get("content"))
