"""The task kind."""

from ecc_git import clock
from ecc_git.records.document import Document
from ecc_git.records.kind import SHARD, Entry, Kind

TASK_PREFIX = "TX(task)"
OPEN = "open"


def _describe(document: Document) -> Entry:
    """`brief` is what the context shows of an open task."""
    goal = document.string("goal")
    return Entry(
        text=goal,
        topic=document.string("status"),
        time=clock.parse(document.fields.get("started")),
        data={"brief": goal},
    )


TASK = Kind("task", rf"tasks/\d{{4}}-\d\d/{SHARD}(?P<id>[^/]+)\.md", TASK_PREFIX, _describe, folder="tasks")
