"""Extracting what was said and done in a day's sessions, and keeping it until the day's note expires."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from ecc_git.core import clock, files
from ecc_git.core.locks import Lock
from ecc_git.detect import sources
from ecc_git.detect.cues import detect, stands_alone
from ecc_git.detect.cues.markers import is_marked_general
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.sessions import Session
from ecc_git.kinds.memory.daily import KEPT_DAYS, MOST, is_rule_like, note_path, oldest_day
from ecc_git.kinds.memory.statements import is_statement, statements_to_keep, why_passing
from ecc_git.sessions import observations
from ecc_git.sessions.events import Message, Reply, ToolCall
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.project import Project
from ecc_git.sessions.state import SessionState
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.everyday import is_everyday
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms
from ecc_git.text.unreviewed import masked_sentence
from ecc_git.upkeep.daily.work import Deed, commits_between, deeds

ASKED, REPLIED = "asked", "replied"  # these are no parts of a note, but what its sentences are written from
_LONGEST_ITEM, _LONGEST_SENTENCE = 160, 400
_REPLY_START, _REPLY_END = 450, 250  # a reply opens with its result, and ends with what is left
_SENTENCES = 6  # of a message; what follows is likely pasted
_DECISION = re.compile(
    r"\b(?:(?:we|i)(?:['’]ve| have)? (?:decided|agreed|chose|settled on|picked|went with)|decision(?::| is)"
    r"|(?:let['’]?s|we['’]ll|we will|we['’]re|we are) (?:go(?:ing)? with|use|switch to))"
    r"|^decided\b|(?:^|[我们家队经终后就天，])已?决定(?![于权吧])|就用|选定|敲定|采用",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"\b(?:it|th(?:is|ese|ose)|that(?! (?:the|we|our))|option|your)\b|[这那]个", re.I)
_FACT = re.compile(
    r"^fyi[:,]? (?P<told>.+)"
    r"|^(?:the|our|my) .{2,50} (?:runs on|listens on|lives in|is (?:hosted|deployed|located|stored) )"
    r"|(?:路径|地址|端口)是|部署在",
    re.IGNORECASE,
)
_PREFERS = re.compile(r"\b(?:i|we) (?:prefer|like|hate|dislike)\b|喜欢|偏好", re.IGNORECASE)
_CHATTER = frozenset(
    terms("awesome amazing excellent sorry hmm huh lgtm commit push retry worked working broken "
          "happened went job stuff morning tomorrow 谢谢 辛苦 不错 可以 明白 收到 没问题 很好 再试一次 提交")
)  # fmt: skip

_MOST_ITEMS = 100  # of each part, from one session in a day


class Item(NamedTuple):
    part: str
    text: str
    sentence: str  # the masked sentence of the person's that it comes from, if any
    marks: list[str]  # fingerprints of the sentence, as proposals and commits hold them


def items_of(saying: Prompt) -> Iterator[Item]:
    message = saying.message
    reading = detect(message.text, after_rejection=message.after_rejection)
    sentences = split_sentences(message.text)
    for position, whole in enumerate(sentences[:_SENTENCES]):
        sentence = one_line(whole)
        kinds: set[str] = {f.kind for f in reading.findings if f.quote in whole or whole in f.quote}
        part, text = _classify(sentence, kinds)
        safe = one_line(masked_sentence(sentences, position), _LONGEST_SENTENCE)
        if part == ASKED and text:
            yield Item(part, safe, safe, saying.marks_of(whole, whole))
        elif 0 < len(text) <= _LONGEST_ITEM and "REDACTED" not in text and not message.scripted:
            yield Item(part, text.rstrip(".。!！?？:： "), safe, saying.marks_of(whole, whole))
        if sentence.endswith((":", "：")):
            return  # it introduces a paste


@lru_cache(maxsize=65536)
def is_history(text: str) -> bool:
    return not is_rule_like(text) and detect(text).kind not in ("rule", "correction")


def _classify(sentence: str, kinds: set[str]) -> tuple[str, str]:
    if not sentence.endswith(("?", "？", "吗", ":", "：")) and _distinctive(sentence):
        if fact := _fact(sentence, kinds):
            return "facts", "" if why_passing(fact) else fact
        if _DECISION.search(sentence) and not kinds and _is_clear_alone(sentence):
            return "decisions", sentence
        # Most rules without a word such as "always" only steer the task at hand.
        is_general = is_marked_general(sentence) or _PREFERS.search(sentence)
        if kinds & {"rule", "pattern"} and is_general and stands_alone(sentence):
            return "preferences", sentence
    return ASKED, "" if kinds - {"approval"} or is_rule_like(sentence) else sentence


def _is_clear_alone(decision: str) -> bool:
    """Tell whether a decision names its subject, as "let's go with option 2" does not."""
    return len(_distinctive(_DECISION.sub("", decision))) > 1 and not _POINTS_BACK.search(decision)


def _fact(sentence: str, kinds: set[str]) -> str:
    for _, text in statements_to_keep(sentence):
        if not kinds or is_statement(text):
            return text
    found = _FACT.search(sentence)
    return found["told"] or sentence if found else ""


def _distinctive(text: str) -> set[str]:
    return {term for term in terms(text) if not is_everyday(term) and term not in _CHATTER}


def _dated_items(session: Session) -> Iterator[tuple[float | None, Item]]:
    """Yield the person's sentences, each message's followed by the last reply to it, and then the work."""
    replies: list[Reply | None] = []
    for event in session.events:
        if isinstance(event, Message):
            replies.append(None)
        elif isinstance(event, Reply):
            replies[-1:] = [event]
    # Work that began before the first message has a reply too.
    sayings: list[Prompt | None] = [*[None] * (len(replies) - len(session.said)), *session.said]
    for saying, reply in zip(sayings, replies, strict=True):
        if saying:
            yield from ((saying.message.time, item) for item in items_of(saying))
        if reply and _is_recent(reply.time) and not (saying and detect(saying.message.text).kind == "rule"):
            # With the prompt's marks, the reply leaves the history if the prompt turns out to be a lesson.
            marks = [mark for _, own in saying.clauses[:_SENTENCES] for mark in own] if saying else []
            yield reply.time, Item(REPLIED, _shortened(reply.text), "", marks)
    yield from ((deed.time, Item(deed.part, deed.text, "", [])) for deed in _work_of(session))


def _work_of(session: Session) -> list[Deed]:
    """Return what the agent did, and what the person committed meanwhile unless recording was off."""
    times = [event.time for event in session.events if event.time] + [e["time"] for e in session.entries]
    if not (times and _is_recent(max(times)) and any(isinstance(e, ToolCall) for e in session.events)):
        return []
    worktree = session.workspace.project.worktree
    found = list(deeds(session.events, worktree, session.first_branch))
    if worktree and not SessionState(session.workspace.store.root, session.name).gaps:
        known = {deed.text for deed in found if deed.part == "commits"}
        found += (
            deed for deed in commits_between(worktree, min(times), max(times)) if deed.text not in known
        )
    return sorted(found, key=lambda deed: deed.time)


def _is_recent(moment: float | None) -> bool:
    return bool(moment and clock.local_date(moment) >= oldest_day())


def _shortened(reply: str) -> str:
    """Return the start and the end of a reply's prose. Code blocks and quotes may be a tool's output."""
    lines = "\n".join(reply.split("```")[::2]).splitlines()
    prose = " ".join(line for line in lines if not line.lstrip().startswith((">", "|")))
    text = one_line(cleaned(prose)).replace("**", "")
    if len(text) <= _REPLY_START + _REPLY_END:
        return text
    return f"{one_line(text, _REPLY_START)} {text[-_REPLY_END:].partition(' ')[2]}"


def _latest_of_each_part(items: list[Item]) -> list[Item]:
    left = Counter(item.part for item in items)
    kept = []
    for item in items:
        if left[item.part] <= _MOST_ITEMS:
            kept.append(item)
        left[item.part] -= 1
    return kept


@dataclass
class Day:
    sessions: dict[str, list[Item]] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # the items that this machine put into the note
    removed: list[str] = field(default_factory=list)  # those of them that the user took out
    basis: str = ""  # a digest of what the note was made from
    asked: str = ""  # the fingerprint of what the model was last sent, even if the call failed
    worded: str = ""  # the fingerprint of what the sentences were written from
    model: dict[str, list[str]] = field(default_factory=dict)  # the sentences, by a model or an agent

    @property
    def items(self) -> list[Item]:
        return [Item(*item) for said in self.sessions.values() for item in said]


def gather(workspace: Workspace, sessions: Iterable[Session], since: str = "") -> None:
    """Save the items of a project's sessions under their days, so that they outlast the log."""
    if not workspace.store.settings["memory.daily_notes"]:
        return
    found: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for session in sessions:
        for moment, item in _dated_items(session):
            if moment and (day := clock.local_date(moment)) >= since:
                found[day, session.name].append(item)
    if not found:
        return
    with _editing(workspace) as days:
        for (day, name), said in found.items():
            days.setdefault(day, Day()).sessions[name] = _latest_of_each_part(said)


def from_log(workspace: Workspace) -> None:
    """Gather the past week's sessions from the hook's log, including those that have not ended."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    since, log = oldest_day(), LogIndex(workspace.store.root)
    names = dict.fromkeys(e["session"] for e in prompts if clock.local_date(e["time"]) >= since)
    gather(workspace, (Session(workspace, name, log=log) for name in names), since)


def from_transcripts(store: Store, wanted: Callable[[Project], bool]) -> None:
    """Gather the past week's transcripts that the hook neither recorded nor was told to leave out."""
    if not store.settings["memory.daily_notes"]:
        return
    modified_since = min(clock.now(), time.time()) - (KEPT_DAYS + 1) * clock.DAY
    by_project: dict[str, list[sources.Source]] = defaultdict(list)
    for source in sorted(
        sources.from_history(None, modified_since).sources, key=lambda s: s.transcript.modified
    ):
        if wanted(source.project):
            by_project[source.project.id].append(source)
    log = LogIndex(store.root)
    for own in by_project.values():
        sessions = (
            Session(Workspace(store, project), file.session, file.path, log) for file, project, _ in own
        )
        unseen = (s for s in sessions if not s.entries and not SessionState(store.root, s.name).gaps)
        gather(Workspace(store, own[0].project), unseen, oldest_day())


def forget_edits(workspace: Workspace, day: str) -> None:
    """Forget the user's removals, so that the next round writes this machine's part of a note afresh."""
    with _editing(workspace) as days:
        known = days.get(day, Day())
        known.basis, known.removed, known.asked, known.worded = "", [], "", ""
        row = workspace.index.at(note_path(workspace.project.id, day))
        present = {item for name in MOST for item in (row.data[name] if row else ())}
        known.written = [item for item in known.written if item in present]


def read(workspace: Workspace) -> dict[str, Day]:
    return {day: Day(**fields) for day, fields in files.read_state(_state_path(workspace)).items()}


def remember(workspace: Workspace, changed: dict[str, Day | None]) -> None:
    """Save the states of days, keeping any sessions that were gathered meanwhile. None deletes a day."""
    with _editing(workspace) as days:
        for day, known in changed.items():
            before = days.pop(day, Day())
            if known is not None:
                days[day] = replace(known, sessions=before.sessions)


def _state_path(workspace: Workspace) -> str:
    return str(workspace.store.local("days", f"{workspace.project.id}.json"))


@contextmanager
def _editing(workspace: Workspace) -> Iterator[dict[str, Day]]:
    workspace.store.create()
    with Lock(workspace.store.local("days.lock")):
        days = read(workspace)
        yield days
        files.write_state(_state_path(workspace), {day: vars(known) for day, known in days.items()})
