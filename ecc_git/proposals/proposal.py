"""A proposal: the signals about one thing, and the change that they ask for."""

import os
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct, field, to_builtins

from ecc_git.core import clock, git
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts.confidence import APPROVED
from ecc_git.kinds.skills.discovery import Target
from ecc_git.proposals.signal import Detector, Link, Origin, Signal
from ecc_git.sessions.project import Project
from ecc_git.text.advice import situated
from ecc_git.text.globs import split_globs
from ecc_git.text.phrases import counted

HIGH_SCORE = 7
_MOST_SOURCES = 3


class NewInstinct(Struct, tag="instinct"):
    confidence: float = APPROVED


class NewFact(Struct, tag="fact"):
    pass


class NewSkill(Struct, tag="skill"):
    name: str
    steps: list[str] = []  # if empty, the proposal's rule is the only step


class FileEdit(Struct, tag="edit"):
    """One line for a skill or an instruction file."""

    target: Target
    file: str  # where the target lay when the edit was planned
    label: str  # the file's name as a person would write it
    section: str
    new_section: bool
    replaces: str = ""
    overlay: bool = False  # the file stays as it is, and the hook supplies the line
    overlaps: list[str] = []  # the ids of other proposals that touch the same lines
    verbatim: tuple[str, str] | None = None  # for a fix: the exact old text, and the exact new text


class WholeFiles(Struct, tag="files"):
    """Files of the store that the tool has written out in full."""

    kind: str
    files: dict[str, str | None]  # the text by path, the record first; None deletes the file
    bases: dict[str, str]  # the texts that those files had when this was proposed
    executable: list[str] = []
    evolves: list[str] = []  # the ids of the instincts that the record is made of
    worded: str = ""  # the id of the item that a model worded it from; empty if it only quotes
    team: str = ""  # the team that offers it
    rejection_deletes: list[str] = []

    @property
    def record_path(self) -> str:
        return next(iter(self.files))


# What applying a proposal would change.
Change = NewInstinct | NewFact | NewSkill | FileEdit | WholeFiles


class FailedCommand(Struct):
    """The evidence for a lesson from a failure: the error, and the commands of one time that it was fixed."""

    error: str
    failed: str
    then: list[str]
    passed: str

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Return the evidence under its labels."""
        commands = [("Failed", self.failed), *(("Then", one) for one in self.then), ("Passed", self.passed)]
        return [commands[0], ("Error", self.error), *commands[1:]]


class Hold(StrEnum):
    """Why a proposal is not offered for review."""

    LOW_SCORE = "low-score"
    SAID_ONCE = "said-once"
    KNOWN = "known"
    TAKEN_BACK = "taken-back"
    PASSING = "passing"
    OVERRULED = "overruled"


class Routing(Struct):
    """What the router found when it chose the proposal's target."""

    signals: int = 0  # how many signals the proposal had then
    chosen_by_reviewer: bool = False
    doubt: str = ""  # a question about the target
    known: str = ""  # set when the target file says it already
    note: str = ""  # why a requested target could not be used


class Proposal(Struct):
    id: str
    project: dict[str, str]
    rule: str = ""
    trigger: str = ""  # empty for a lesson that always applies
    domain: str = ""
    scope: str = "project"  # or "global"
    updated: float = 0
    signals: list[Signal] = []
    change: Change = field(default_factory=NewInstinct)
    guard: dict[str, Any] | None = None
    routing: Routing = field(default_factory=Routing)
    order: int = 0  # breaks ties in review
    fixed: bool = False  # the tool made it, so it is neither scored nor routed
    mined: str = ""  # the kind of pattern that the tool found it by
    failure: FailedCommand | None = None
    given_reason: str = ""
    edited: bool = False  # the reviewer reworded it, so no later signal replaces the wording
    amended: dict[str, str] = {}  # the hints that the reviewer has set
    hold: Hold | None = None
    held: str = ""  # the reason for the hold, as a person reads it
    question: str = ""
    must_answer: bool = False  # it is applied only when the reviewer names it
    rivals: list[str] = []  # the ids of the proposals that contradict it
    supersedes: list[str] = []  # the paths of the stored lessons that it would replace

    @property
    def kind(self) -> str:
        if isinstance(self.change, WholeFiles):
            return self.change.kind
        return str(self.change.__struct_config__.tag)

    @property
    def edit(self) -> FileEdit | None:
        return self.change if isinstance(self.change, FileEdit) else None

    @property
    def whole_files(self) -> WholeFiles | None:
        return self.change if isinstance(self.change, WholeFiles) else None

    @property
    def file(self) -> Target | None:
        """Return the file that this proposal edits, or None."""
        return self.edit.target if self.edit else None

    @property
    def skill(self) -> str:
        """Return the name of the skill that this proposal edits, or an empty string."""
        return self.file.skill if self.file else ""

    @property
    def counted(self) -> list[Signal]:
        """Return the strongest signal of each message. Only these count towards the score."""
        strongest: dict[str, Signal] = {}
        for signal in sorted(self.signals, key=lambda signal: (-signal.points, signal.is_quoted)):
            strongest.setdefault(signal.message, signal)
        return list(strongest.values())

    @property
    def sessions(self) -> int:
        """Count the sessions in which the lesson was said."""
        return len({signal.session for signal in self.counted if signal.quote})

    @property
    def score(self) -> int:
        return sum(signal.points for signal in self.counted)

    @property
    def sum(self) -> str:
        """Show how the score adds up, with more than three equal terms as a product."""
        times = Counter(signal.points for signal in self.counted)
        terms = [f"{n} × {points}" if n > 3 else " + ".join([str(points)] * n) for points, n in times.items()]
        return f"{self.score} = {' + '.join(terms)}" if times.total() > 1 else str(self.score)

    @property
    def level(self) -> str:
        needs_a_look = self.question or self.failure  # the latter rests on a program's output
        return "HIGH" if self.score >= HIGH_SCORE and not needs_a_look else "MEDIUM"

    @property
    def origin(self) -> str:
        """Return the most trusted origin among the signals."""
        origins = (signal.origin for signal in self.signals)
        return min(origins, key=get_args(Origin).index, default="observed")

    @property
    def sources(self) -> list[str]:
        """Return the files, each with its author, that gave it words which may be someone else's."""
        return list(dict.fromkeys(signal.source for signal in self.signals if signal.source))

    @property
    def source_warning(self) -> str:
        """Say where such words came from, or return "" if it has none."""
        if not (sources := self.sources):
            return ""
        rest = len(sources) - _MOST_SOURCES
        more = f"; and {counted(rest, 'more file')}" if rest > 0 else ""
        return f"These may not be your words. They are from {'; '.join(sources[:_MOST_SOURCES])}{more}."

    @property
    def is_quoted(self) -> bool:
        """Tell whether the rule is still the person's sentence as typed."""
        return not self.edited and all(signal.is_quoted for signal in self.signals)

    @property
    def is_only_counted(self) -> bool:
        """Tell whether the lesson rests on repetition alone, and was never stated as a rule."""
        lasting = {signal.detector for signal in self.signals if signal.lasting and not signal.is_echo}
        return self.is_quoted and lasting == {Detector.COUNT}

    @property
    def needs_rewording(self) -> bool:
        return self.is_quoted and not any(s.stands_alone for s in self.signals if not s.is_echo)

    @property
    def needs_answer(self) -> bool:
        """Tell whether applying the proposal would settle a question that only the person can answer."""
        chooses = self.rivals or self.supersedes or self.kind == "conflict"
        return bool(self.question and (self.must_answer or chooses))

    @property
    def links(self) -> list[Link]:
        return list(dict.fromkeys(signal.link for signal in self.signals if signal.link))

    def hint(self, key: str) -> str:
        """Return the reviewer's value for this hint, or else the latest value that a signal gives."""
        given = (signal.hints[key] for signal in reversed(self.signals) if key in signal.hints)
        return self.amended.get(key, next(given, ""))

    @property
    def paths(self) -> list[str]:
        """Return the globs that confine the lesson: the reviewer's, or else those of all its signals."""
        given = ",".join(signal.hints.get("paths", "") for signal in self.signals)
        return list(dict.fromkeys(split_globs(self.amended.get("paths", given))))

    @property
    def advice(self) -> str:
        """Return the rule, confined to the situation that its trigger names."""
        return situated(self.rule, self.trigger)

    @property
    def marks(self) -> list[str]:
        return sorted({mark for signal in self.signals for mark in signal.marks})

    @property
    def home(self) -> Project:
        """Return the proposal's project. If the session's worktree is gone, the main worktree stands in."""
        return Project(**self.project | ({} if os.path.isdir(self.project["worktree"]) else {"worktree": ""}))

    @property
    def scope_id(self) -> str:
        return GLOBAL if self.scope == GLOBAL else self.project["id"]

    @property
    def target(self) -> str:
        """Describe in words where the proposal would be written."""
        match self.change:
            case FileEdit(label=label):
                return label
            case NewSkill(name=name):
                return f"a new skill, {name}"
            case WholeFiles() as change:
                return change.record_path
        kind = "facts" if isinstance(self.change, NewFact) else "instincts"
        return f"global {kind}" if self.scope_id == GLOBAL else f"{kind} of {self.project['name']}"

    @property
    def reason(self) -> str:
        if self.given_reason:
            return self.given_reason
        kinds = [signal.kind for signal in self.counted]
        if self.kind == "fact":
            how = "Said to be remembered"
        elif "rule" in kinds:
            how = "Stated as a lasting rule"
        elif len(kinds) > 1:
            how = "Asked for repeatedly"
        else:
            how = "A correction in general terms"
        times = f", {len(kinds)} times" if len(kinds) > 1 else ""
        where = f" in {counted(self.sessions, 'session')}" if self.sessions > 1 else ""
        return f"{how}{times}{where}."

    def summary(self) -> dict[str, Any]:
        """Return the proposal as commands and tools print it in JSON."""
        return {
            "id": self.id,
            "kind": self.kind,
            "summary": self.rule,
            "score": self.score,
            "level": self.level,
            "sessions": self.sessions,
            "project": {"id": self.project["id"], "name": self.project["name"]},
            "target": self.target,
            "origin": self.origin,
            **({"sources": self.sources, "source_warning": self.source_warning} if self.sources else {}),
            **({"failure": to_builtins(self.failure)} if self.failure else {}),
            "trigger": self.trigger,
            "paths": self.paths,
            "domain": self.domain,
            "scope": "global" if self.scope_id == GLOBAL else "project",
            "reason": self.reason,
            "question": self.question or None,
            "note": self.routing.note or None,
            "editable": not self.whole_files,
            "needs_rewording": self.needs_rewording,
            "sum": self.sum,
            "guard": self.guard,
            "overlaps": self.edit.overlaps if self.edit else [],
            **(self._edit_summary(self.edit) if self.edit else {}),
            "signals": [_signal_summary(signal) for signal in self.counted],
        }

    def _edit_summary(self, edit: FileEdit) -> dict[str, Any]:
        """Describe an edit, with the repository and branch in which it would be committed now."""
        is_in_project = edit.target.root == "project"
        file = Path(self.home.worktree, edit.target.path) if is_in_project else Path(edit.file)
        root = file.exists() and git.ask(file.resolve().parent, "rev-parse", "--show-toplevel")
        branch = root and git.ask(root, "branch", "--show-current")
        return {
            "section": edit.section,
            "new_section": edit.new_section,
            "replaces": edit.replaces,
            "overlay": edit.overlay,
            "file": str(file),
            "repository": f"{root}, on {branch or 'a detached HEAD'}" if root else "",
        }


def _signal_summary(signal: Signal) -> dict[str, Any]:
    return {
        "quote": signal.quote,
        "kind": signal.kind,
        "session": signal.session,
        "time": clock.stamp(signal.time),
        "before": signal.before,
        "verified": signal.origin != "agent" and not signal.source,
        **({"source": signal.source} if signal.source else {}),
    }
