"""The proposals under review: their descriptions, their editable fields and the reviewer's marks."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from ecc_git.cli.lessons.decide import DESTINATIONS
from ecc_git.cli.options import Result
from ecc_git.cli.output import Part, diff_lines
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.proposals import commit, decide, guards, inbox
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Amendment
from ecc_git.records.guard import MODES
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line

_MAX_CAUGHT = 5
_FIRST_PAGE = 10
_OVERFLOW = 2  # The first page takes this many more if that avoids a second page.


class Item:
    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal
        self.id = proposal.id
        self.text = one_line(proposal.rule)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Return the proposal's JSON form. It is computed on demand, because for an edit that runs git."""
        return self.proposal.summary()

    @property
    def how_often(self) -> str:
        if self.proposal.failure:
            return f"failed in {counted(len(self.proposal.signals), 'session')}"
        sessions = self.summary["sessions"]
        return f"said in {counted(sessions, 'session')}" if sessions else "suggested"

    @property
    def needs_rewording(self) -> bool:
        return bool(self.summary["needs_rewording"] and self.summary["editable"])

    def contradicts_anew(self, before: "Item") -> bool:
        """Return whether an amendment has raised a question that the reviewer has not seen yet."""
        return self.proposal.needs_answer and self.proposal.question != before.proposal.question

    @property
    def cautions(self) -> list[tuple[str, str]]:
        """Return the warnings about the proposal as (symbol, text), most important first."""
        unverified = self.proposal.origin == "agent"
        found = [
            ("!", self.proposal.source_warning),
            ("?", self.proposal.question),
            (
                "!",
                "Nobody typed this: it comes from commands and their output."
                if self.proposal.failure
                else "",
            ),
            ("~", "This may not make sense alone, so it needs a rewording." if self.needs_rewording else ""),
            ("!", "Unverified: the quote was not found among your typed words." if unverified else ""),
        ]
        return [(mark, text) for mark, text in found if text]


class Field(NamedTuple):
    key: str  # the name of the Amendment field that it sets
    label: str
    value: str
    hint: str = ""
    choices: tuple[str, ...] = ()
    may_be_empty: bool = False

    def amendment(self, answer: str) -> Amendment | None:
        """Return the amendment that sets this field to the answer, or None if nothing would change."""
        if answer.strip() == self.value or not (answer.strip() or self.may_be_empty):
            return None
        changes: dict[str, Any] = {self.key: answer.strip()}
        return Amendment(**changes)


def text_field(item: Item) -> Field:
    if not item.summary["editable"]:
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError("not-editable", "This proposal is a whole file, and cannot be changed here.", hint)
    return Field("rule", "Text", item.text, "Write one sentence that stands alone.")


def editable_fields(item: Item) -> list[Field]:
    proposal, summary = item.proposal, item.summary
    found = [text_field(item)]
    if summary.get("file"):
        hint = "Give the text in the file that the lesson replaces, if any."
        found += [
            Field("section", "Section", summary["section"], "Name the heading to put the lesson under."),
            Field("replaces", "Replaces", summary["replaces"] or "", hint, may_be_empty=True),
        ]
    elif proposal.kind != "fact":
        hint = "Say when it applies. With no trigger it always applies."
        found += [
            Field("trigger", "Trigger", proposal.trigger, hint, may_be_empty=True),
            Field("domain", "Domain", proposal.domain, "Name its area, such as testing or git."),
        ]
    if not summary.get("file"):
        found.append(Field("scope", "Scope", summary["scope"], choices=("project", "global")))
    if proposal.guard:
        found.append(Field("guard", "Guard", proposal.guard["mode"], choices=(*MODES, "none")))
    found.append(Field("to", "Move to", "", f"Give {DESTINATIONS}."))
    if proposal.kind != "fact":
        hint = "Give globs with commas, such as src/api/**, *.sql. With none it holds for all files."
        found.append(Field("paths", "Paths", ", ".join(proposal.paths), hint, may_be_empty=True))
    return found


class Mark(StrEnum):
    """A decision about a proposal. Its value is the character shown in the checkbox."""

    TICKED = "x"
    KEEP_BOTH = "+"  # apply it, and also keep the lesson that it contradicts
    REJECTED = "-"


class Selection:
    def __init__(self, workspace: Workspace) -> None:
        self.store = workspace.store
        self.marks: dict[str, Mark] = {}
        self.items = self._waiting()
        scopes = workspace.scopes
        own = [name for name, item in self.items.items() if item.proposal.home.id in scopes]
        best = own if len(own) <= _FIRST_PAGE + _OVERFLOW else own[:_FIRST_PAGE]
        # The order is fixed here, so that no line moves while the person works.
        self._pages = [best, own[len(best) :] + [name for name in self.items if name not in own]]

    def _waiting(self) -> dict[str, Item]:
        return {proposal.id: Item(proposal) for proposal in inbox.waiting(self.store)}

    @property
    def best(self) -> list[Item]:
        """Return the first page: the best proposals from this project or from outside any project."""
        return [self.items[name] for name in self._pages[0] if name in self.items]

    @property
    def rest(self) -> list[Item]:
        return [self.items[name] for name in self._pages[1] if name in self.items]

    def marked(self, *marks: Mark) -> list[str]:
        return [item.id for item in self.best + self.rest if self.marks.get(item.id) in marks]

    def is_ticked(self, name: str) -> bool:
        return self.marks.get(name) in (Mark.TICKED, Mark.KEEP_BOTH)

    def tick(self, item: Item, mark: Mark = Mark.TICKED) -> list[str]:
        """Tick an item, untick those that contradict it unless both are kept, and return their ids."""
        rivals = [name for name in item.proposal.rivals if self.is_ticked(name)]
        if mark == Mark.KEEP_BOTH or any(self.marks[name] == Mark.KEEP_BOTH for name in rivals):
            self.marks |= dict.fromkeys([item.id, *rivals], Mark.KEEP_BOTH)
            return []
        for name in rivals:
            del self.marks[name]
        self.marks[item.id] = mark
        return rivals

    def tick_all(self, items: list[Item]) -> int:
        """Tick the unmarked items. Return how many were skipped for needing an answer or a rewording."""
        unmarked = [item for item in items if item.id not in self.marks]
        clear = [item for item in unmarked if not (item.proposal.needs_answer or item.needs_rewording)]
        for item in clear:
            self.tick(item)
        return len(unmarked) - len(clear)

    def amend(self, item: Item, amendment: Amendment) -> str:
        """Save a change to a proposal, and return a message if the change had a side effect.

        The change is saved at once because it can alter the proposal's target and its question.
        """
        decide.amend(self.store, item.id, amendment)
        self.items = self._waiting()
        if not (amended := self.items.get(item.id)):
            return "After that change the proposal no longer awaits review. It may repeat a known lesson."
        if amended.contradicts_anew(item) and self.is_ticked(item.id):
            del self.marks[item.id]
            return "That change raises a question, so the proposal is no longer ticked."
        return ""

    def carry_out(self) -> Result:
        result: Result = {"applied": [], "skipped": [], "rejected": []}
        # Rejections go first, because applying a proposal takes its rivals out of the inbox.
        waiting = inbox.load(self.store)
        if rejected := [name for name in self.marked(Mark.REJECTED) if name in waiting]:
            try:
                result["rejected"] = decide.reject(self.store, rejected)
            except EccError as error:
                result["skipped"] += [{"id": name, "reason": error.message} for name in rejected]
        for mark in (Mark.TICKED, Mark.KEEP_BOTH):  # `keep_both` covers a whole approval.
            if names := self.marked(mark):
                approval = decide.Approval(named=True, keep_both=mark == Mark.KEEP_BOTH, raise_refusal=False)
                done = decide.apply_each(self.store, names, approval)
                result["applied"] += done["applied"]
                result["skipped"] += done["skipped"]
        return result


class Details(NamedTuple):
    lines: list[Part]
    texts: dict[str, tuple[str, str]]  # the old and new text of each file, by path


def describe(store: Store, item: Item) -> Details:
    """Describe a proposal in full, for the review's details view and for `ecc-git show`."""
    lines: list[Part] = [(item.proposal.rule, "title")]
    lines += [(f"{mark} {text}", "warn") for mark, text in item.cautions]
    try:
        preview = commit.preview(store, item.proposal)
    except EccError as error:
        lines.append((f"This proposal cannot be applied as it is. {error.message} {error.hint}", "bad"))
        preview = commit.Preview({})
    rows = [*_target_rows(item, preview), *_guard_rows(store, item.proposal)]
    lines += [*_quotes(item), "", *(f"{label}: {text}" for label, text in rows if text)]
    for path, (old, new) in preview.texts.items():
        lines += ["", *diff_lines(path, old, new)]
    return Details(lines, preview.texts)


def _quotes(item: Item) -> Iterator[Part]:
    if failure := item.proposal.failure:
        yield ""
        yield from (f"  {label}: {text}" for label, text in failure.rows)
    for signal in item.summary["signals"]:
        if signal["quote"]:
            moment = clock.parse(signal["time"])
            yield ""
            yield clock.local_date(moment) if moment else "Undated", "name"
            if signal["before"]:
                yield f"  Agent: {one_line(signal['before'])}", "dim"
            speaker = signal.get("source") or ("You" if signal["verified"] else "Unverified")
            yield f'  {speaker}: "{one_line(signal["quote"])}"'


def _target_rows(item: Item, preview: commit.Preview) -> Iterator[tuple[str, str | None]]:
    proposal, summary = item.proposal, item.summary
    if summary.get("file"):
        yield "File", proposal.target + (", as an overlay" if summary.get("overlay") else "")
        yield "Repository", summary.get("repository")
        yield "Section", f"{summary['section']} ({'new' if summary.get('new_section') else 'existing'})"
        yield "Current text", preview.current or "(none)"
        yield "Proposed text", preview.proposed
    else:
        yield "Target", proposal.target
        always = proposal.kind == "instinct" and not proposal.paths
        yield "Applies", proposal.trigger or ("always" if always else "")
        yield "Only for", ", ".join(proposal.paths)
    yield "Note", summary["note"]
    yield "Same lines as", ", ".join(summary["overlaps"])
    yield "Why", proposal.reason
    yield "Proposal", f"{proposal.id}, {proposal.level}, from {summary['project']['name']}, {item.how_often}"


def _guard_rows(store: Store, proposal: Proposal) -> Iterator[tuple[str, str]]:
    if not proposal.guard:
        return
    project = None if proposal.scope == "global" else proposal.home
    caught = guards.would_have_caught(store, project, proposal.guard).most_common(_MAX_CAUGHT)
    yield "Guard", guards.described(proposal.guard)
    for call in [f"{call} ({count}x)" for call, count in caught] or ["no recorded call"]:
        yield "Would have caught", call
