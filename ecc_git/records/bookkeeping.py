"""The kinds that the store keeps for itself: evidence, declined proposals and the texts that lost a merge."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.records.document import Document, render
from ecc_git.records.kind import BOOKKEEPING, SHARD, Entry, Kind
from ecc_git.records.problems import Fault

DECLINED = Kind(
    "declined",
    rf"declined/{SHARD}(?P<id>[^/]+)\.md",
    BOOKKEEPING,
    lambda document: Entry(data={"signals": document.strings("signals")}),
    folder="declined",
    searchable=False,
)


def render_conflict(path: str, text: str) -> str:
    fence = "~" * max([3, *(len(word) + 1 for word in text.split() if set(word) == {"~"})])
    return render({"path": path}, resources.fill("conflict.md", path=path)) + f"\n{fence}\n{text}\n{fence}\n"


def other_text(document: Document) -> str:
    fence = document.body.rstrip("\n").rpartition("\n")[2]
    return document.body.partition(f"\n{fence}\n")[2].rpartition(f"\n{fence}")[0]


CONFLICT = Kind(
    "conflict",
    rf"conflicts/{SHARD}(?P<id>[^/]+)\.md",
    "TX(sync)",
    lambda document: Entry(text=other_text(document), cue=document.string("path")),
    folder="conflicts",
    searchable=False,
    max_bytes=17 << 20,
)


def time_faults(document: Document, *keys: str) -> Iterator[Fault]:
    for key in keys:
        if key in document.fields and clock.parse(document.fields[key]) is None:
            fix = "write it like 2026-01-31T09:00:00Z"
            yield Fault(document.line_of(key), f"`{key}` is no real time", fix)


def _describe(document: Document) -> Entry:
    data = {key: document.string(key) for key in ("event", "occasion")}
    time = clock.parse(document.fields["time"])
    return Entry(subjects=[document.string("record")], data={**data, "time": time})


EVIDENCE = Kind(
    "evidence",
    rf"evidence/\d{{4}}-\d\d/{SHARD}(?P<id>[^/]+)\.md",
    BOOKKEEPING,
    _describe,
    check=lambda document, _: time_faults(document, "time"),
    folder="evidence",
    searchable=False,
    inherited=True,
)


def events_since(
    about: Iterable[tuple[str, dict[str, Any]]], scopes: Collection[str], stated: float | None
) -> list[dict[str, Any]]:
    """Return the events since a confidence or trust was stated, each occasion once."""
    events = [data for scope, data in about if scope in scopes and "event" in data]
    distinct: dict[tuple[str, str], dict[str, Any]] = {}
    for event in sorted(events, key=lambda event: (event["time"], event["id"])):
        if stated is None or event["time"] >= stated:
            distinct.setdefault((event["event"], event["occasion"] or event["id"]), event)
    return list(distinct.values())
