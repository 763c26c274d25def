"""Checking a reader's answer and taking it into the inbox.

The answer is untrusted: every quote and id is looked up, and a bad item voids only itself. It lists either
`lessons`, as the reading request asks, or `signals`, the older form that `propose --from-json` accepts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

import msgspec

from ecc_git.core.errors import EccError
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.journal import Journal
from ecc_git.detect.reading import request
from ecc_git.detect.signals import signal_of, unverified_signal
from ecc_git.kinds.instincts.paths import checked_paths
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.proposal import Hold
from ecc_git.proposals.signal import Detector, Link, Relation, Signal, SignalKind
from ecc_git.records.schemas import violations
from ecc_git.store import history
from ecc_git.store.messages import RECORD
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

MOST_ITEMS = 1000
LIST_KEYS = ("signals", "lessons", "failures")
_HINTS = ("trigger", "domain", "scope", "skill", "section", "replaces", "target")
_SIGNAL_KINDS: dict[str, SignalKind] = {
    "rule": "rule",
    "fact": "rule",
    "pattern": "pattern",
    "correction": "correction",
    "candidate": "correction",
}

_Text = Annotated[str, msgspec.Meta(max_length=2000)]


class _Quote(msgspec.Struct):
    text: Annotated[str, msgspec.Meta(max_length=20_000)]
    message: int | None = None


class _Lesson(msgspec.Struct):
    rule: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=2000)]
    quotes: Annotated[list[_Quote | str], msgspec.Meta(min_length=1, max_length=MOST_ITEMS)]
    kind: Literal["rule", "pattern", "fact", "correction", "candidate"] = "rule"
    trigger: _Text | None = None
    paths: list[_Text] | _Text | None = None
    scope: Literal["project", "global"] | None = None
    domain: _Text | None = None
    repeats: str | None = None
    refines: str | None = None
    reverses: str | None = None
    skill: _Text | None = None
    section: _Text | None = None
    replaces: _Text | None = None
    target: Literal["instinct", "project-file", "fact"] | None = None


def is_answer(answer: object) -> bool:
    return isinstance(answer, dict) and any(isinstance(answer.get(key), list) for key in LIST_KEYS)


@dataclass
class AnswerChecker:
    """Turns the items of one answer into signals, and collects what was wrong with them."""

    workspace: Workspace
    batch: Intake
    detector: Detector
    numbered: Sequence[Prompt | None]  # the request's prompts
    others: Sequence[Prompt] = ()  # further prompts that may be quoted, newest last
    session: str = ""
    problems: list[str] = field(default_factory=list)

    def lessons_in(self, answer: dict[str, Any]) -> list[list[Signal]]:
        """Return the signals of each usable item."""
        found = []
        for key, check in (("lessons", self._lesson), ("signals", self._signal)):
            items = answer.get(key)
            for number, item in enumerate(items[:MOST_ITEMS] if isinstance(items, list) else (), 1):
                label = f"{key[:-1].capitalize()} {number}"
                signals = check(label, item)
                if signals and not signals[0].rule:
                    self.problems.append(f"{label} was left out: its rule has no visible text.")
                    continue
                for signal in signals:
                    signal.rank = number
                found += [signals] if signals else []
        return found

    def _signal(self, label: str, item: Any) -> list[Signal]:
        if faults := [f"{label}: {what}; {fix}." for _, what, fix in violations("signal", item)]:
            self.problems += faults
            return []
        quote, kind, rule = cleaned(item["quote"]), item["kind"], item["rule"]
        if prompt := self._holder(_Quote(quote)):
            signal = signal_of(prompt, quote, kind, rule, self.detector)
        else:
            signal = unverified_signal(self.session, quote, kind, rule, self.detector)
        signal.hints |= _hints(item) | self._paths_hint(label, item.get("paths"))
        return [signal]

    def _lesson(self, label: str, item: Any) -> list[Signal]:
        try:
            lesson = msgspec.convert(item, _Lesson, strict=False)
        except msgspec.ValidationError as error:
            self.problems.append(f"{label} was left out: {one_line(cleaned(str(error)), 200)}.")
            return []
        signals = self._quoted(label, lesson)
        hints = _hints(msgspec.structs.asdict(lesson)) | ({"target": "fact"} if lesson.kind == "fact" else {})
        hints |= self._paths_hint(label, lesson.paths)
        link, named = self._link(label, lesson)
        if link and named and named.kind == "file" and link.relation is not Relation.REPEATS:
            hints = {"target": "project-file", "replaces": one_line(named.text)} | hints
        for signal in signals:
            signal.hints |= hints
            signal.link, signal.lasting = link, lesson.kind != "candidate"
        return signals

    def _paths_hint(self, label: str, given: list[str] | str | None) -> dict[str, str]:
        """Check an item's globs. Faulty ones cost the lesson its `paths`, which the reviewer can set."""
        texts = [given] if isinstance(given, str) else given or []
        try:
            globs = checked_paths(map(cleaned, texts), self.workspace.project.worktree)
        except EccError as error:
            self.problems.append(f"{label} was kept without its paths. {error.message} {error.hint}")
            return {}
        return {"paths": ", ".join(globs)} if globs else {}

    def _quoted(self, label: str, lesson: _Lesson) -> list[Signal]:
        """Make a signal of each verified quote. A lesson without any gets a single unverified signal."""
        kind = _SIGNAL_KINDS[lesson.kind]
        given = (_Quote(quote) if isinstance(quote, str) else quote for quote in lesson.quotes)
        quotes = [_Quote(cleaned(quote.text), quote.message) for quote in given if quote.text.strip()]
        signals = [
            signal_of(prompt, quote.text, kind, lesson.rule, self.detector)
            for quote in quotes
            if (prompt := self._holder(quote))
        ]
        if not quotes:
            self.problems.append(f"{label} was left out: it has no quote.")
        elif not signals and lesson.kind != "candidate":
            return [unverified_signal(self.session, quotes[0].text, kind, lesson.rule, self.detector)]
        return signals

    def _holder(self, quote: _Quote) -> Prompt | None:
        """Find the prompt that holds the quote, trying first the prompt whose number the reader gave."""
        number = quote.message or 0
        named = self.numbered[number - 1] if 1 <= number <= len(self.numbered) else None
        prompts = (named, *reversed(self.numbered), *reversed(self.others))
        return next((prompt for prompt in prompts if prompt and prompt.holds(quote.text)), None)

    def _link(self, label: str, lesson: _Lesson) -> tuple[Link | None, request.Known | None]:
        for relation in (Relation.REVERSES, Relation.REFINES, Relation.REPEATS):
            if name := (getattr(lesson, relation) or "").strip():
                if item := self._known.get(name) or self._applied(name):
                    return Link(relation, item.kind, item.file or item.id, one_line(item.text, 300)), item
                shown = one_line(cleaned(name), 60)
                self.problems.append(f"{label} {relation} {shown}, which is no known id.")
        return None, None

    def _applied(self, proposal_id: str) -> request.Known | None:
        """Find the record of a proposal that was applied after the request had listed it."""
        commit = history.applied_proposals(self.workspace.store).get(proposal_id)
        return self._known.get(next(iter(commit.trailers(RECORD)), "")) if commit else None

    @cached_property
    def _known(self) -> dict[str, request.Known]:
        items = [
            *request.waiting_proposals(self.workspace, self.batch.proposals.values(), []),
            *request.candidates(self.workspace, self.batch.proposals.values()),
            *request.file_rules(self.workspace),
            *request.stored_lessons(self.workspace),
        ]
        return {item.id: item for item in items}


def _hints(item: dict[str, Any]) -> dict[str, str]:
    return {key: one_line(cleaned(item[key])) for key in _HINTS if (item.get(key) or "").strip()}


def merge(batch: Intake, journal: Journal, lessons: list[list[Signal]], judged: Sequence[Prompt]) -> None:
    """Add the lessons, and withdraw what the cues or the count made of messages that a reader has now judged.

    A fact that the person asked to have remembered stays, and so does a repeat of a stored lesson.
    """
    for signals in lessons:
        batch.add(journal.workspace, signals)
    keys = {prompt.key for prompt in judged} | {m.key for m in journal.messages() if journal.is_judged(m)}
    for proposal in list(batch.proposals.values()):
        stays = proposal.hint("target") == "fact" or proposal.hold is Hold.KNOWN
        if proposal.is_quoted and not stays and all(signal.message in keys for signal in proposal.signals):
            del batch.proposals[proposal.id]
