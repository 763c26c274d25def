"""The text that lost when two machines changed the same thing. It stays until a review decides."""

from ecc_git.core import resources
from ecc_git.records.document import Document, render
from ecc_git.records.kind import SHARD, Entry, Kind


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
