"""A proposal: the signals about one thing, and the change that they ask for."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecc_git import git
from ecc_git.locations import GLOBAL
from ecc_git.sessions.project import Project
from ecc_git.skills.targets import Target
from ecc_git.text.advice import situated

POINTS = {"rule": 5, "pattern": 3, "correction": 2, "approval": 1}
HIGH_SCORE = 7
_TRUST = ("user", "observed", "imported", "team", "agent")


@dataclass
class Signal:
    quote: str
    kind: str
    rule: str
    origin: str
    detector: str
    session: str
    time: float
    message: str  # a fingerprint of the message, which counts once in a proposal
    marks: list[str]  # fingerprints of the sentences, the same whichever detector reports them
    hints: dict[str, str] = field(default_factory=dict)  # trigger, domain, scope, skill, section, ...

    @property
    def points(self) -> int:
        return POINTS[self.kind]

    def is_same_saying(self, other: "Signal") -> bool:
        return not set(self.marks).isdisjoint(other.marks)


@dataclass
class Proposal:
    """`change` holds what only some proposals have. The keys that several modules read:

    fixed, mined    the tool made it, so it is not scored or routed; and by mining what
    files, bases    whole files for the store, and their texts when it was made
    edit            the plan of an edit
    members, steps  the proposals that a new skill is made of
    doubt, known    why routing asks a question, or holds it back
    amended, redirected, target, order, reason, guard
    """

    id: str
    project: dict[str, str]
    rule: str
    trigger: str
    domain: str
    scope: str  # "project" or "global"
    updated: float
    kind: str = "instinct"
    signals: list[Signal] = field(default_factory=list)
    change: dict[str, Any] = field(default_factory=dict)  # see above
    edited: bool = False  # by the reviewer, whose wording no later signal replaces
    held: str = ""  # why it is not offered yet
    question: str = ""
    rivals: list[str] = field(default_factory=list)  # proposals that contradict it
    supersedes: list[str] = field(default_factory=list)  # paths of stored lessons that contradict it

    @property
    def counted(self) -> list[Signal]:
        """The strongest signal of each message."""
        strongest: dict[str, Signal] = {}
        for signal in sorted(self.signals, key=lambda signal: -signal.points):
            strongest.setdefault(signal.message, signal)
        return list(strongest.values())

    @property
    def score(self) -> int:
        return sum(signal.points for signal in self.counted)

    @property
    def sum(self) -> str:
        points = [str(signal.points) for signal in self.counted]
        return f"{self.score} = {' + '.join(points)}" if len(points) > 1 else str(self.score)

    @property
    def level(self) -> str:
        return "HIGH" if self.score >= HIGH_SCORE and not self.question else "MEDIUM"

    @property
    def origin(self) -> str:
        return min((signal.origin for signal in self.signals), key=_TRUST.index, default="observed")

    @property
    def needs_answer(self) -> bool:
        """Whether applying it would choose between contradicting lessons."""
        return bool(self.question and (self.rivals or self.supersedes or self.kind == "conflict"))

    def hint(self, key: str) -> str:
        """The latest that any signal gives, or the reviewer's."""
        given = (signal.hints[key] for signal in reversed(self.signals) if key in signal.hints)
        return str(self.change.get("amended", {}).get(key, next(given, "")))

    @property
    def file(self) -> Target | None:
        """The one that it edits."""
        return Target(*self.change["edit"]["target"]) if self.kind == "edit" else None

    def edit_summary(self) -> dict[str, Any]:
        """With the repository and branch as they are now, since that is where it would be committed."""
        if not self.file:
            return {}
        plan = {key: value for key, value in self.change["edit"].items() if key != "target"}
        file = Path(self.home.worktree, self.file.path) if self.file.root == "project" else Path(plan["file"])
        return plan | {"file": str(file), "repository": _repository(file)}

    @property
    def skill(self) -> str:
        """The one that it edits."""
        return self.file.skill if self.file else ""

    @property
    def guard(self) -> dict[str, Any] | None:
        return self.change.get("guard")

    @property
    def advice(self) -> str:
        """The rule, confined as its trigger says if someone wrote that trigger."""
        written = self.edited or any("trigger" in signal.hints for signal in self.signals)
        return situated(self.rule, self.trigger) if written else self.rule

    @property
    def marks(self) -> list[str]:
        return sorted({mark for signal in self.signals for mark in signal.marks})

    @property
    def home(self) -> Project:
        """A session's own worktree is often removed before the review. The main one then stands in."""
        return Project(**self.project | ({} if os.path.isdir(self.project["worktree"]) else {"worktree": ""}))

    @property
    def scope_id(self) -> str:
        return GLOBAL if self.scope == GLOBAL else self.project["id"]

    @property
    def target(self) -> str:
        kind = "facts" if self.kind == "fact" else "instincts"
        place = f"global {kind}" if self.scope_id == GLOBAL else f"{kind} of {self.project['name']}"
        return str(self.change.get("target", place))

    @property
    def reason(self) -> str:
        kinds = [signal.kind for signal in self.counted]
        sessions = len({signal.session for signal in self.signals})
        how = "Stated as a lasting rule" if "rule" in kinds else "Repeated feedback"
        if self.kind == "fact":
            how = "Said to be remembered"
        elif kinds == ["correction"]:
            how = "A correction in general terms"
        times = f", {len(kinds)} times" if len(kinds) > 1 else ""
        return str(
            self.change.get("reason", f"{how}{times}{f' in {sessions} sessions' if sessions > 1 else ''}.")
        )

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"signals": [vars(signal) for signal in self.signals]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Proposal":
        return cls(**{**state, "signals": [Signal(**signal) for signal in state["signals"]]})

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "summary": self.rule,
            "score": self.score,
            "level": self.level,
            "target": self.target,
            "origin": self.origin,
            "trigger": self.trigger,
            "domain": self.domain,
            "scope": "global" if self.scope_id == GLOBAL else "project",
            "reason": self.reason,
            "question": self.question or None,
            "sum": self.sum,
            "guard": self.guard,
            "overlaps": self.change.get("overlaps", []),
            **self.edit_summary(),
            "signals": [
                {"quote": s.quote, "kind": s.kind, "session": s.session, "verified": s.origin != "agent"}
                for s in self.counted
            ],
        }


def _repository(file: Path) -> str:
    root = file.exists() and git.ask(file.resolve().parent, "rev-parse", "--show-toplevel")
    return f"{root}, on {git.ask(root, 'branch', '--show-current') or 'a detached HEAD'}" if root else ""
