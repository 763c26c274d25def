"""The part of a reading request that lists recurring failures, and the check of its answer."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from ecc_git.core.resources import SCHEMAS
from ecc_git.detect import failure_lessons
from ecc_git.detect.failures.log import Failure
from ecc_git.detect.journal import Journal
from ecc_git.model.wording import data_line
from ecc_git.proposals.intake import Intake, spent_marks
from ecc_git.text.harm import is_harmful
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

KEY = "failures"
_BUDGET = 16_000  # bytes in one request. The other failures wait for the next.
_MOST_EXAMPLES = 3
_PLACEHOLDER = re.compile(r"<[^<>]*>|\{[^{}]*\}|\b[A-Z][A-Z_]*\b(?!=)")

_NAME = re.compile(r"`((?://|[#@])?\w[\w:.-]*)`")  # such as `//nolint:ireturn`, but no path of a script


class _Item(msgspec.Struct):
    id: str
    rule: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=600)]


class Judged(NamedTuple):
    failures: list[Failure]  # those that the reader worded, or chose to leave out
    problems: list[str]


def unanswered(journal: Journal, asked_for: Container[str] = ()) -> list[Failure]:
    """Return the failures to list next. Only sessions that may be sent, or are `asked_for`, give examples."""
    found = [failure for failure in journal.failures.recurring() if not journal.is_answered(failure)]
    spent = spent_marks(journal.workspace.store) if found else set()
    chosen, room = [], _BUDGET
    for failure in found:
        seen = [one._replace(may_send=one.may_send or one.session in asked_for) for one in failure.seen]
        failure = failure._replace(seen=seen)
        size = len(_line(failure).encode())
        if any(one.may_send for one in seen) and spent.isdisjoint(failure.identity) and size <= room:
            chosen.append(failure)
            room -= size
    return chosen


def section(failures: Sequence[Failure]) -> list[str]:
    return ["## Failures", *map(_line, failures), ""] if failures else []


def with_failures(schema: dict[str, Any]) -> dict[str, Any]:
    """Extend the schema of an answer. A request without failures keeps the shorter schema."""
    own = json.loads((SCHEMAS / "reading-failures.schema.json").read_bytes())
    return schema | {"required": [*schema["required"], KEY], "properties": schema["properties"] | {KEY: own}}


def take(batch: Intake, journal: Journal, asked: Sequence[Failure], answer: dict[str, Any]) -> Judged:
    """Propose the answer's lessons about the failures that were asked about."""
    if not isinstance(items := answer.get(KEY), list):
        return Judged([], [])
    by_id = {_id_of(failure): failure for failure in asked}
    worded: dict[str, str] = {}
    refused, problems = set(), []
    for number, given in enumerate(items[: 4 * len(asked) + 1], 1):
        try:
            item = msgspec.convert(given, _Item)
            rule = one_line(cleaned(item.rule))
            fault = next(_faults(rule, by_id[item.id]), "") if item.id in by_id else "no such id was listed"
        except msgspec.ValidationError as error:
            fault = one_line(cleaned(str(error)), 200)
        if fault:
            problems.append(f"Failure {number} was left out: {fault}.")
            refused.add(str(given.get("id")) if isinstance(given, dict) else "")
        else:
            worded.setdefault(item.id, rule)
    judged = [failure for name, failure in by_id.items() if name in worded or name not in refused]
    for failure in judged:
        if rule := worded.get(_id_of(failure), ""):
            failure_lessons.offer(batch, journal.workspace, failure, rule)
        else:
            failure_lessons.withdraw(batch, failure)
    return Judged(judged, problems)


def note_answer(journal: Journal, asked: Sequence[Failure], judged: Judged) -> None:
    """Note that none of these is to be sent again. One that was not judged may still be quoted."""
    if asked:
        journal.note_answer(asked, is_complete=False)
        journal.note_answer(judged.failures, is_complete=True)


def _faults(rule: str, failure: Failure) -> Iterator[str]:
    """Yield why a rule cannot be proposed. It may name only what the agent really ran, never the output."""
    if is_harmful(rule):
        yield "it speaks of pushing, deploying, deleting or getting past a safeguard"
    episodes = [one.episode for one in failure.seen]
    ran = " ".join(script for e in episodes for script in (e.failed, *e.between, e.passed))
    names = re.findall(r"[\w@-][\w@/.-]*", failure.error)  # one such word alone is no command
    names += [name for episode in episodes for text in episode.remarks for name in _NAME.findall(text)]
    quoted = [span for span in re.findall(r"`([^`]+)`", rule) if span not in names]
    if not quoted:
        yield "it names no command in backticks"
    known = set(re.findall(r"\w+", ran))
    for span in [*quoted, *re.findall(r"\w+://\S+", rule)]:
        if not known.issuperset(re.findall(r"\w+", _PLACEHOLDER.sub("", span))):
            yield "it names a command that the agent did not run"


def _id_of(failure: Failure) -> str:
    return f"failure-{failure.key[:6]}"


def _line(failure: Failure) -> str:
    ranked = sorted(failure.seen, key=lambda one: (bool(one.episode.passed), bool(one.episode.remarks)))
    best = {one.session: one.episode for one in ranked if one.may_send}
    examples = [
        {"failed": episode.failed, "then": episode.between, "passed": episode.passed}
        | ({"agent_said": episode.remarks} if episode.remarks else {})
        for episode in list(best.values())[-_MOST_EXAMPLES:]
    ]
    return data_line(
        id=_id_of(failure), error=failure.error, sessions=len(failure.sessions), examples=examples
    )
