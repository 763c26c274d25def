"""The fact kind: one statement, which is the record's body, with a category and a trust value."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.memory import trust
from ecc_git.records.bookkeeping import events_since, time_faults
from ecc_git.records.document import Document
from ecc_git.records.kind import SHARD, WHY, Entry, Kind, Standing
from ecc_git.records.merge import earliest, latest
from ecc_git.records.problems import Fault
from ecc_git.text.digest import digest

MEMORY = "TX(memory)"
_KEY_CATEGORIES = ("user-preference", "environment")
_KEY_TRUST = 0.6
_ALIAS = re.compile(r'"(?P<alias>.+)" is another name for "(?P<entity>.+)"\.?')


@lru_cache(maxsize=4)  # An import asks for the id of one text several times in a row.
def id_for(text: str) -> str:
    """Derive a fact's id from its words, so that the same fact saved on two machines merges."""
    line = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return f"f-{digest(line.rstrip('.。') or line)}"


def alias_text(entity: str, alias: str) -> str:
    """Word an alias as a fact, so that it survives any export or merge that keeps the text."""
    return f'"{alias}" is another name for "{entity}".'


def text_of(document: Document) -> str:
    return document.body.replace("\r\n", "\n").partition(f"\n## {WHY}\n")[0].strip()


def _check(document: Document, record_id: str) -> Iterator[Fault]:
    yield from time_faults(document, "created", "trust_at")
    if not text_of(document):
        yield Fault(document.body_line, "the fact has no text", "write it below the frontmatter")


def _describe(document: Document) -> Entry:
    created = clock.parse(document.fields.get("created"))
    lists = {key: document.strings(key) for key in ("entities", "tags", "counted")}
    category, origin = document.string("category") or "general", document.string("origin") or "user"
    text, order = text_of(document), document.fields.get("order")
    # The key was free for anyone's use before it had a meaning, so another value is no fault.
    order = order if type(order) is int and 0 <= order < 2**31 else None
    if alias := _ALIAS.fullmatch(text):
        lists["aliases"] = [alias["entity"], alias["alias"]]
    return Entry(
        text=text,
        # An edited fact keeps its id, and must still be found as a duplicate of its new text.
        subjects=sorted({id_for(text)} - {document.string("id")}),
        name=" ".join(lists["entities"] + lists["tags"]),
        topic=category,
        origin=origin,
        time=created,
        order=order or 0,
        data={
            "trust": document.fields.get("trust", trust.START),
            "created": created,
            "stated": clock.parse(document.fields.get("trust_at")) or created,
            "key": category in _KEY_CATEGORIES and origin == "user",
            **({} if order is None else {"order": order}),
            **({"pointer": True} if document.fields.get("pointer") else {}),
            **{key: values for key, values in lists.items() if values},
        },
    )


def _weigh(data: dict[str, Any], scope: str, about: list[tuple[str, dict[str, Any]]]) -> Standing:
    """Fold a fact's evidence into its trust, and decide whether it is a key fact, shown in every session."""
    value, confirmed = float(data["trust"]), data["stated"]
    for event in events_since(about, {scope}, data["stated"]):
        if event["id"] not in data.get("counted", ()):
            value = trust.after_event(value, event["event"])
            confirmed = event["time"] if event["event"] == trust.HELPFUL else confirmed
    is_key = value >= (trust.START if data["key"] else _KEY_TRUST) and "pointer" not in data
    return Standing(value, confirmed, float("inf") if is_key else 0)


FACT = Kind(
    "fact",
    rf"memory/facts/[^/]+/{SHARD}(?P<id>[^/]+)\.md",
    MEMORY,
    _describe,
    _check,
    {"created": earliest, "order": earliest, "trust_at": latest, "origin": latest},
    _weigh,
)
