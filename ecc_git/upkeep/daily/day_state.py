"""Extracting topics, decisions and open items from a day's sessions, and keeping them until its note."""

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
from ecc_git.detect.cues import detect
from ecc_git.detect.cues.patterns import is_chinese
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.sessions import Session
from ecc_git.kinds.memory.daily import KEPT_DAYS, MOST, is_rule_like, note_path, oldest_day
from ecc_git.kinds.memory.statements import is_statement, statements_to_keep, why_passing
from ecc_git.sessions import observations
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.project import Project
from ecc_git.sessions.state import SessionState
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.everyday import is_everyday
from ecc_git.text.phrases import one_line
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import STOP_WORDS, terms
from ecc_git.text.unreviewed import masked_sentence

_LONGEST_ITEM, _LONGEST_TOPIC = 160, 60
_SENTENCES = 6  # of a message; what follows is likely pasted
_DECISION = re.compile(
    r"\b(?:(?:we|i)(?:['’]ve| have)? (?:decided|agreed|chose|settled on|picked|went with)|decision(?::| is)"
    r"|(?:let['’]?s|we['’]ll|we will|we['’]re|we are) (?:go(?:ing)? with|use|switch to))"
    r"|^decided\b|(?:^|[我们家队经终后就天，])已?决定(?![于权吧])|就用|选定|敲定|采用",
    re.IGNORECASE,
)
_FACT = re.compile(
    r"^fyi[:,]? (?P<told>.+)"
    r"|^(?:the|our|my) .{2,50} (?:runs on|listens on|lives in|is (?:hosted|deployed|located|stored) )"
    r"|(?:路径|地址|端口)是|部署在",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(?:(?:ok(?:ay)?|now|next|then|also|so|and|please|hi|hey|today|let['’]?s|(?:can|could|would) you"
    r"|help me(?: to| with)?|(?:i|we)(?: need| want|['’]d like)(?: you)? to)\b[,! ]*"
    r"|(?:好的?|请|帮我|帮忙|麻烦|现在|今天|我们|我想|接下来|然后|先)[，, ]*)+",
    re.IGNORECASE,
)
_WORK = re.compile(
    r"(?:(?:fix|debug|implement|refactor|investigate|migrate|build|review|upgrade|optimi[sz]e|design|explain"
    r"|add|create|update|set up|look (?:at|into)|work on) (?:to )?(?:the |an? |our |my )?"
    r"|(?:修复|修改|实现|重构|排查|调试|迁移|优化|设计|升级|添加|增加|分析|检查|看看|看|写|做)(?:一下|一个)?)(.+)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[,;:，；：？]| (?:and|so|but|because|then|which|that|when|before|after|using|without|-) "
)
_CHATTER = frozenset(
    terms("awesome amazing excellent sorry hmm huh lgtm commit push retry worked working broken "
          "happened went job stuff morning tomorrow 谢谢 辛苦 不错 可以 明白 收到 没问题 很好 再试一次 提交")
)  # fmt: skip

_MOST_ITEMS = 200  # of one session in a day


class Item(NamedTuple):
    part: str
    text: str
    sentence: str
    marks: list[str]  # fingerprints of the sentence, as proposals and commits hold them


def items_of(saying: Prompt) -> Iterator[Item]:
    message = saying.message
    reading = detect(message.text, after_rejection=message.after_rejection)
    sentences = split_sentences(message.text)
    for position, whole in enumerate(sentences[:_SENTENCES]):
        sentence = one_line(whole)
        kinds: set[str] = {f.kind for f in reading.findings if f.quote in whole or whole in f.quote}
        part, text = _classify(sentence, kinds)
        safe = one_line(masked_sentence(sentences, position))
        text = _topic(safe) if text and part == "topics" else text
        is_short = len(text) <= _LONGEST_ITEM and "REDACTED" not in text
        counts = position < 2 if part == "topics" else not message.scripted
        if text and is_short and counts:
            yield Item(part, text.rstrip(".。!！?？:： "), safe[:400], saying.marks_of(whole, whole))
        if sentence.endswith((":", "：")):
            return  # it introduces a paste


@lru_cache(maxsize=65536)
def is_history(text: str) -> bool:
    return not is_rule_like(text) and detect(text).kind not in ("rule", "correction")


def _classify(sentence: str, kinds: set[str]) -> tuple[str, str]:
    if not sentence.endswith(("?", "？", "吗")) and _distinctive(sentence):
        if fact := _fact(sentence, kinds):
            return "facts", "" if why_passing(fact) else fact
        if _DECISION.search(sentence) and not kinds:
            return "decisions", sentence
        if kinds & {"rule", "pattern"}:
            return "preferences", sentence
    return "topics", "" if kinds or is_rule_like(sentence) else _topic(sentence)


def _fact(sentence: str, kinds: set[str]) -> str:
    for _, text in statements_to_keep(sentence):
        if not kinds or is_statement(text):
            return text
    found = _FACT.search(sentence)
    return found["told"] or sentence if found else ""


def _topic(sentence: str) -> str:
    """Return what a request works on, without its verb, because a noun phrase cannot instruct an agent."""
    request = _OPENING.sub("", sentence)
    if work := _WORK.match(request):
        topic = _CLAUSE_END.split(work[1])[0]
    elif is_chinese(request):
        topic = _CLAUSE_END.split(request)[0] if re.search("为什么|怎么|如何|报错|失败|问题", request) else ""
    else:
        topic = max(_phrases(request), key=lambda phrase: len(_distinctive(phrase)), default="")
    return one_line(topic, _LONGEST_TOPIC) if len(_distinctive(topic)) >= (1 if work else 2) else ""


def _phrases(request: str) -> list[str]:
    """Split a request at its stop words. The first word is left out, since it may be an imperative."""
    words = re.findall(r"\w[\w./'’-]*|[^\w\s]", request)[1:]
    kept = (
        w if w[0].isalnum() and re.split("['’]", w.lower().rstrip("."))[0] not in STOP_WORDS else "|"
        for w in words
    )
    return [phrase.strip() for phrase in " ".join(kept).split("|")]


def _distinctive(text: str) -> set[str]:
    return {term for term in terms(text) if not is_everyday(term) and term not in _CHATTER}


def core_topics(items: list[Item]) -> list[str]:
    """Return up to five topics whose words came up most often, with each subject only once."""
    counts = Counter(term for item in items for term in _distinctive(item.sentence))

    def weight(item: Item) -> float:
        own = _distinctive(item.text)
        asked_for = _WORK.match(_OPENING.sub("", item.sentence)) is not None
        return sum(counts[term] for term in own) / max(1, len(own)) + asked_for + min(len(own), 3) / 3

    chosen: dict[str, set[str]] = {}
    for item in sorted(items, key=weight, reverse=True):
        own = _distinctive(item.text)
        is_new = all(2 * len(own & other) < min(len(own), len(other)) for other in chosen.values())
        if is_new and len(chosen) < 5:
            chosen[item.text] = own
    return list(chosen)


@dataclass
class Day:
    sessions: dict[str, list[Item]] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # the items that this machine put into the note
    removed: list[str] = field(default_factory=list)  # those of them that the user took out
    basis: str = ""  # a digest of what the note was made from
    asked: str = ""  # a digest of the sentences that were sent to the model
    model: dict[str, list[str]] = field(default_factory=dict)  # the model's answer

    @property
    def items(self) -> list[Item]:
        return [Item(*item) for said in self.sessions.values() for item in said]


def gather(workspace: Workspace, sessions: Iterable[Session], since: str = "") -> None:
    """Save the items of a project's sessions under their days, so that they outlast the log."""
    if not workspace.store.settings["memory.daily_notes"]:
        return
    found: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for session in sessions:
        for saying in session.said:
            if saying.message.time and (day := clock.local_date(saying.message.time)) >= since:
                found[day, session.name] += items_of(saying)
    if not any(found.values()):
        return
    with _editing(workspace) as days:
        for (day, name), said in found.items():
            if said:
                days.setdefault(day, Day()).sessions[name] = said[:_MOST_ITEMS]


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
    for source in sources.from_history(None, modified_since).sources:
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
        known.basis, known.removed, known.asked = "", [], ""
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
