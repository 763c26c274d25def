"""Checks of a whole skill: team files, dead links and triggers. The schema checks its frontmatter."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

from ecc_git.kinds.skills import team
from ecc_git.kinds.skills.folder import Folder
from ecc_git.kinds.skills.record import deprecation_of
from ecc_git.records.document import Document
from ecc_git.records.problems import Problem
from ecc_git.text.advice import gist
from ecc_git.text.secrets import redact

_TRIGGER = re.compile(
    r"\b(?:when(?:ever)?|any ?time|if|before|after|while|during|trigger\w*|keywords?"
    r"|(?:used?|useful|invoke|activates?)(?: (?:this skill|this|it|proactively))? (?:for|to|on|in|at))\b"
    r"|用于|适用|触发|当|(?=时)|場合|とき|\b(?:cuando|quando|quand|lorsque|wenn|когда)\b",
    re.IGNORECASE,
)
_EXCLUSION = re.compile(r"\b(?:do not|don't|never) (?:use|trigger)|\bnot for\b", re.IGNORECASE)
_NOT_A_FILE = re.compile(r"^(?:[a-z][a-z0-9+.-]*:|[/#~]|$)|[${}<>*]", re.IGNORECASE)
_SAME_TRIGGER = 0.8  # the share of their words that two triggers must have in common


class Findings(NamedTuple):
    problems: list[Problem]
    warnings: list[Problem]


def lint(folders: list[Folder], others: list[Folder]) -> Findings:
    """Check `folders`. The `others` are only compared with them, to find a shared trigger."""
    problems = [problem for folder in folders for problem in team.disagreements(folder)]
    warnings = [warning for folder in folders for warning in _dead_links(folder)]
    warnings += _check_triggers(folders, others) if folders else ()
    return Findings(_redacted(problems), _redacted(warnings))


def _redacted(found: list[Problem]) -> list[Problem]:
    return sorted({problem._replace(message=redact(problem.message)) for problem in found})


def _dead_links(folder: Folder) -> Iterator[Problem]:
    document = folder.document()
    texts = {"SKILL.md": "\n" * (document.body_line - 1) + document.body} if document else {}
    parts = ["workflow.md", "bind.md", *(f"roles/{role}.md" for role in folder.roles)]
    for name, text in (texts | {part: folder.text(part) for part in parts}).items():
        for line, address in _links(text):
            path = unquote(re.split("[#?]", address)[0])
            if not _NOT_A_FILE.search(path) and not folder.exists(str(PurePosixPath(name).parent / path)):
                yield Problem(folder.shown(name), line, f"the link to {path} is dead; fix it or add the file")


def _links(text: str) -> Iterator[tuple[int, str]]:
    for block in MarkdownIt().parse(text) if "]" in text else ():
        line = block.map[0] + 1 if block.map else 1
        for token in block.children or ():
            line += token.type in ("softbreak", "hardbreak")
            if address := token.attrGet("href") or token.attrGet("src"):
                yield line, str(address)


def _check_triggers(folders: list[Folder], others: list[Folder]) -> Iterator[Problem]:
    earlier = [(other, document, _trigger_words(document)) for other, document in _chosen_by_model(others)]
    for folder, document in _chosen_by_model(folders):
        at, words = (folder.shown("SKILL.md"), document.line_of("description")), _trigger_words(document)
        if words is None:
            yield Problem(*at, 'the description has no trigger; add "Use when ..."')
            continue
        for other, theirs, their_words in earlier:
            alike = their_words and len(words & their_words) >= _SAME_TRIGGER * len(words | their_words)
            # A copy under the same name, as for a second host, is the same skill.
            if alike and theirs.string("name") != document.string("name") and _coexist(folder, other):
                yield Problem(*at, f"{other.shown('SKILL.md')} has the same trigger; say how they differ")
                break
        earlier.append((folder, document, words))


def _coexist(first: Folder, second: Folder) -> bool:
    """Return whether a session can see both skills, which it cannot if they are in different projects."""
    a, b = first.path.parts, second.path.parts
    return not (a[:1] == b[:1] == ("projects",) and a[:2] != b[:2])


def _chosen_by_model(folders: list[Folder]) -> Iterator[tuple[Folder, Document]]:
    """Yield the skills that a model picks by their description, each with its parsed SKILL.md."""
    for folder in folders:
        document = folder.document()
        if document and document.string("description"):
            by_hand = document.fields.get("disable-model-invocation") is True
            if not by_hand and not deprecation_of(document):
                yield folder, document


def _trigger_words(document: Document) -> frozenset[str] | None:
    if own := document.string("when_to_use") or " ".join(document.strings("triggers")):
        return gist(own)
    text = _EXCLUSION.split(document.string("description"))[0]
    found = _TRIGGER.search(text)
    return gist(text[found.end() :]) if found else None
