"""The playbook kind: a procedure distilled from tasks that went well."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ecc_git import clock, resources
from ecc_git.records.document import Document, render
from ecc_git.records.evidence import time_faults
from ecc_git.records.kind import LESSON, SHARD, WHY, Entry, Kind
from ecc_git.records.merge import earliest
from ecc_git.records.problems import Fault
from ecc_git.tasks.matching import SUBJECT, keywords_of
from ecc_git.text.phrases import one_line

_STEPS = re.compile(r"^#+[ \t]+(?:Steps|步骤)[ \t]*\n(.*?)(?=^#+[ \t]|\Z)", re.M | re.S | re.I)
_ITEM = re.compile(r"^(?:\d+[.)]|[-*+])[ \t]+(\S.*(?:\n[ \t]+\S.*)*)", re.M)


def render_playbook(fields: Mapping[str, Any], steps: Sequence[str], why: str) -> str:
    listed = "\n".join(f"{number}. {one_line(step)}" for number, step in enumerate(steps, 1))
    return render(fields, resources.fill("playbook.md", title=fields["title"], steps=listed, why=why))


def _text(document: Document) -> str:
    return f"\n{document.body}".replace("\r\n", "\n").partition(f"\n## {WHY}\n")[0].strip()


def _steps(document: Document) -> list[str]:
    """The list under Steps. A playbook without that heading may have its list anywhere."""
    text = _text(document)
    section = _STEPS.search(text)
    return [one_line(item) for item in _ITEM.findall(section[1] if section else text)]


def _terms(document: Document) -> list[str]:
    return sorted(keywords_of(" ".join(document.strings("keywords")) or _title(document)))


def _title(document: Document) -> str:
    return one_line(document.string("title") or document.string("id"))


def _check(document: Document, record_id: str) -> Iterator[Fault]:
    yield from time_faults(document, "created")
    if not _steps(document):
        yield Fault(document.body_line, "the playbook has no steps", "list them under `## Steps`")
    if not _terms(document):
        fault = "no request can match its keywords"
        yield Fault(document.line_of("keywords"), fault, "give words other than numbers and stop words")


def _describe(document: Document) -> Entry:
    keywords, terms = document.strings("keywords"), _terms(document)
    return Entry(
        text=_text(document),
        cue=_title(document),
        name=" ".join(keywords),
        origin=document.string("origin") or "user",
        time=clock.parse(document.fields.get("created")),
        subjects=[SUBJECT + term for term in terms],
        data={
            "keywords": keywords or _title(document).split(),
            "terms": terms,
            "steps": _steps(document),
            "task_kind": document.string("task_kind"),
        },
    )


PLAYBOOK = Kind(
    "playbook",
    rf"playbooks/{SHARD}(?P<id>[^/]+)\.md",
    LESSON,
    _describe,
    _check,
    {"created": earliest},
    folder="playbooks",
)
