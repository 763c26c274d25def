"""The playbook kind: a procedure distilled from tasks that went well."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.kinds.tasks.playbook_match import SUBJECT, keywords_of
from ecc_git.records import markdown
from ecc_git.records.bookkeeping import time_faults
from ecc_git.records.document import Document, render
from ecc_git.records.kind import LESSON, SHARD, WHY, Entry, Kind
from ecc_git.records.lines import split_lines
from ecc_git.records.merge import earliest
from ecc_git.records.problems import Fault
from ecc_git.text.phrases import one_line

_WHEN = "When to use"


def render_playbook(fields: Mapping[str, Any], steps: Sequence[str], why: str, when: str = "") -> str:
    listed = "\n".join(f"{number}. {one_line(step)}" for number, step in enumerate(steps, 1))
    use = f"\n## {_WHEN}\n\n{when}\n" if when else ""
    body = resources.fill("playbook.md", title=fields["title"], when=use, steps=listed, why=why)
    return render(fields, body)


def when_to_use(text: str) -> str:
    """Return what a playbook's text says under "When to use", if it has that section."""
    section = markdown.find_section(text, _WHEN)
    return one_line(markdown.content(text, section)) if section else ""


def _text(document: Document) -> str:
    body = document.body.replace("\r\n", "\n")
    why = markdown.find_section(body, WHY)
    return "".join(split_lines(body)[: why.heading if why else None]).strip()


def _steps(document: Document) -> list[str]:
    """Return the numbered items, or else the bullets, of the Steps section or else of the whole text."""
    text = _text(document)
    if section := markdown.find_section(text, "Steps", "步骤"):
        text = markdown.content(text, section)
    lines = split_lines(text)
    items = [token for token in markdown.blocks(text) if token.type == "list_item_open" and token.level == 1]
    chosen = [item for item in items if item.info] or items
    written = ("".join(lines[slice(*item.map)]).partition(item.markup)[2] for item in chosen if item.map)
    return list(filter(None, map(one_line, written)))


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
    shareable=True,
    inherited=True,
)
