"""Finding written rules that the person still had to say, or that the agent's tool calls broke."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ecc_git.audit.findings import Finding, Found, NewGuard, Rewrite
from ecc_git.audit.remarks import Remark, remarks_in, repeats
from ecc_git.audit.survey import Survey, unmarked
from ecc_git.audit.versions import Versions
from ecc_git.core import clock
from ecc_git.detect import sources
from ecc_git.detect.sessions import Session
from ecc_git.instructions.files import loaded_files
from ecc_git.instructions.rules import Rule, statements_in
from ecc_git.kinds.skills.edit import item_text
from ecc_git.proposals import guards, inbox
from ecc_git.proposals.signal import Relation, Signal
from ecc_git.records.guard import read_guard
from ecc_git.records.lines import split_lines
from ecc_git.sessions import observations
from ecc_git.sessions.events import Message, ToolCall
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.tool_calls import Touched
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import read_advice
from ecc_git.text.choices import PLACES
from ecc_git.text.phrases import counted, one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.tokens import terms

_MOST_SESSIONS, _MOST_SHOWN = 300, 5
_ABOUT_THE_FILE = re.compile(r"(?i)\b(?:add|put|write|remove|move|update)\b[^.\n]*\b(?:claude|agents)\.md")
_CONDITION = re.compile(r"(?i)\b(?:unless|until|except|if|when|while|during|without)\b|除非")
_EMPHASIS = re.compile(r"IMPORTANT|CRITICAL|重要")


class Occasion(NamedTuple):
    time: float
    session: str
    text: str  # what the person said, or what the agent ran or edited


class Ignored(NamedTuple):
    rule: Rule
    said: list[Occasion]
    broken: list[Occasion]

    @property
    def repeated(self) -> int:
        return len({occasion.session for occasion in self.said})


class _Statement(NamedTuple):
    rule: Rule
    text: str


class _Ban(NamedTuple):
    statement: _Statement
    commands: list[list[str]]
    paths: list[str]


def ignored_rules(workspace: Workspace, survey: Survey) -> list[Ignored]:
    """Return the ignored rules, the most often repeated first."""
    tally = _Tally(survey)
    if not tally.statements:
        return []
    for session, host in _sessions(workspace):
        tally.read(session, host)
    for proposal in inbox.load(workspace.store).values():
        if proposal.project["id"] in workspace.project_ids:
            for signal in proposal.signals:
                tally.add_signal(signal)
    found = (
        Ignored(rule, sorted(said.values()), sorted(broken)) for rule, (said, broken) in tally.counts.items()
    )
    return sorted(found, key=lambda item: -item.repeated)


def _sessions(workspace: Workspace) -> Iterator[tuple[Session, str]]:
    """Yield the project's latest sessions, from transcripts and the hook's log, with their hosts."""
    root, project = workspace.store.root, workspace.project
    known: dict[str, tuple[Path | None, str]] = {}
    for entry in observations.entries(root, project.id, "event", "prompt"):
        known[entry["session"]] = None, ""
    for transcript, *_ in sources.from_history(_MOST_SESSIONS, None, root, project).sources:
        known.pop(transcript.session, None)
        known[transcript.session] = transcript.path, transcript.host
    log = LogIndex(root)
    for name, (path, host) in workspace.store.progress(list(known.items()), "Reading sessions"):
        session = Session(workspace, name, path, log)
        yield session, host or next((entry["host"] for entry in session.entries if "host" in entry), "")


class _Tally:
    """Counts an occasion against a rule only if the session's host loaded that rule at the time."""

    def __init__(self, survey: Survey) -> None:
        self.worktree = survey.worktree
        rules = [rule for rule in survey.rules if rule.file.is_always_loaded]
        rules = [rule for rule in rules if not rule.is_listed_as_wrong or read_advice(rule.text).unwanted]
        self.statements = [_Statement(r, text) for r in rules for text in statements_in(unmarked(r.text))]
        self.counts: dict[Rule, tuple[dict[str, Occasion], set[Occasion]]] = defaultdict(lambda: ({}, set()))
        self._versions = {file.path: Versions(file) for file in survey.files}
        self._loaded_lines = cache(self._find_loaded_lines)
        self._by_term: dict[str, list[int]] = defaultdict(list)
        for number, statement in enumerate(self.statements):
            for term in read_advice(statement.text).terms:
                self._by_term[term].append(number)

    def read(self, session: Session, host: str) -> None:
        for prompt in session.said:
            message = prompt.message
            if message.scripted or message.time is None or _ABOUT_THE_FILE.search(message.text):
                continue
            for remark in remarks_in(message):
                occasion = Occasion(message.time, session.name, remark.quote)
                for statement in self._stating(remark):
                    self._note_said(statement, host, prompt.key, occasion)
        request, folder = "", self.worktree
        for event in session.events if self._bans else ():
            if isinstance(event, Message):
                request, folder = event.text, event.cwd or folder
            elif isinstance(event, ToolCall) and event.time:
                command, file = (str(event.input.get(key) or "") for key in ("command", "file_path"))
                touched = Touched(event.tool, command, file, folder, self.worktree)
                for ban in (ban for ban in self._bans if touched.matches(ban.commands, ban.paths)):
                    if not _asks_for(request, ban) and self._was_in_force(ban.statement, host, event.time):
                        what = one_line(cleaned(touched.script or ", ".join(touched.paths)), 120)
                        self.counts[ban.statement.rule][1].add(Occasion(event.time, session.name, what))

    def add_signal(self, signal: Signal) -> None:
        """Count a remark that a reader linked to a rule, or worded as the rule is worded."""
        if not signal.is_own_word or signal.kind == "approval" or _ABOUT_THE_FILE.search(signal.quote):
            return
        link = signal.link if signal.link and signal.link.kind == "file" else None
        if link and link.relation is not Relation.REPEATS:
            return
        linked = (s for s in self.statements if link and one_line(s.rule.text, 300) == link.text)
        occasion = Occasion(signal.time, signal.session, signal.quote)
        for statement in [*linked][:1] or self._stating(Remark(signal.quote, signal.rule, True)):
            self._note_said(statement, signal.hints.get("host", ""), signal.message, occasion)

    def _stating(self, remark: Remark) -> list[_Statement]:
        numbers = Counter(n for term in read_advice(remark.text).terms for n in self._by_term.get(term, ()))
        least = min(2, len(read_advice(remark.text).wanted))
        near = (self.statements[n] for n in sorted(numbers) if numbers[n] >= least or remark.is_correction)
        return [statement for statement in near if repeats(remark, statement.text)]

    def _note_said(self, statement: _Statement, host: str, key: str, occasion: Occasion) -> None:
        if self._was_in_force(statement, host, occasion.time):
            said = self.counts[statement.rule][0]
            # A fork of a session begins with a copy of its messages.
            if all((old.time, old.text) != (occasion.time, occasion.text) for old in said.values()):
                said.setdefault(key, occasion)

    def _was_in_force(self, statement: _Statement, host: str, time: float) -> bool:
        rule = statement.rule
        is_loaded = rule.last_line <= self._loaded_lines(host).get(rule.file.path, 0)
        return is_loaded and self._versions[rule.file.path].held(statement.text, time)

    def _find_loaded_lines(self, host: str) -> dict[str, int]:
        files = (file for file in loaded_files(self.worktree, host) if file.is_always_loaded)
        return {file.path: file.text.count("\n", 0, file.loaded) + 1 for file in files}

    @cached_property
    def _bans(self) -> list[_Ban]:
        drafted = ((s, read_guard(guards.draft(s.text))) for s in self.statements if _is_absolute(s.rule))
        return [_Ban(s, list(map(shlex.split, g["commands"])), g["paths"]) for s, g in drafted if g]


def _is_absolute(rule: Rule) -> bool:
    """Tell whether a rule holds for all work. A guard knows no conditions and no parts of a project."""
    setting = f"{rule.heading} {rule.label}"
    return not _CONDITION.search(f"{setting} {rule.text}") and PLACES.isdisjoint(terms(setting))


def _asks_for(request: str, ban: _Ban) -> bool:
    """Tell whether the person asked for the banned thing, so that the agent did right to do it."""
    wanted = read_advice(request[:2000])
    named = (
        set(terms(" ".join(glob))) - {"git"} for glob in [*ban.commands, *([path] for path in ban.paths)]
    )
    return any(own and own <= wanted.terms - wanted.unwanted for own in named)


def finding_of(item: Ignored, wording: str) -> Found:
    """Describe an ignored rule. Its fix is a guard if a guard can state it, and else a sharper wording."""
    rule, reasons = item.rule, []
    if item.said:
        reasons.append(f"you still had to say it in {counted(item.repeated, 'session')}")
    if item.broken:
        reasons.append(f"{counted(len(item.broken), 'tool call')} broke it")
    evidence = [f'{_when(one)} you said: "{one_line(one.text, 200)}"' for one in item.said[-_MOST_SHOWN:]]
    evidence += [f"{_when(one)} the agent's call: {one.text}" for one in item.broken[-_MOST_SHOWN:]]
    message = f'"{one_line(rule.text, 100)}" is written here, but {", and ".join(reasons)}.'
    finding = Finding(rule.file.name, rule.line, "ignored", message, tuple(evidence))
    if _is_absolute(rule) and guards.draft(unmarked(rule.text)):
        return Found(finding, NewGuard(unmarked(rule.text)))
    return Found(finding, _sharper(rule, wording))


def _when(occasion: Occasion) -> str:
    return f"{clock.local_date(occasion.time)}, session {occasion.session[:8]},"


def _sharper(rule: Rule, wording: str) -> Rewrite | None:
    """Put the model's wording in the rule's place, or else stress the rule."""
    first = split_lines(rule.file.text)[rule.line - 1].rstrip("\r\n")
    text = item_text(first).lstrip()
    if not rule.text.startswith(one_line(text)):  # it stands in a table or a quotation
        return None
    marker = first.removesuffix(text)
    if wording and wording != rule.text:
        return Rewrite(rule.file, rule.line, rule.last_line, marker + wording)
    if _EMPHASIS.search(rule.text):
        return None
    return Rewrite(rule.file, rule.line, rule.line, f"{marker}IMPORTANT: {text}")
