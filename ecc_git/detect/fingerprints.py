"""Fingerprinting a person's prompts, so that a transcript, the hook's log and a quote match up."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.proposals.signal import Origin
from ecc_git.sessions.events import Event, Interrupt, Message, Reply, SkillUse, ToolCall
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned, plain
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms

_REPLY_END, _ACTION_START = 160, 120  # the characters that are kept of what the agent had just done
_NEGATED = re.compile(
    r" (?:never|not|dont|avoid|stop|no need|不 要|别|禁 止)(?: (?:ever|really|just|want|need|you|to|再))*$"
)
_NEXT_RULE = re.compile(r"(?= and (?:always|never|don['’]?t|do not)\b|, and |并且|另外)", re.IGNORECASE)


class Prompt(NamedTuple):
    """A message that the person typed. A mark is a hash that identifies one of its clauses, or all of it."""

    message: Message  # with its secrets redacted
    key: str
    identity: list[str]  # the marks that name the whole message, in its own session and in any fork
    clauses: list[tuple[str, list[str]]]  # each clause as plain text, with its marks
    setting: dict[str, str]  # the hints `active`, `running` and `host` of a `Signal`
    before: str = ""  # the end of the agent's previous reply, or the call that the person stopped

    @property
    def origin(self) -> Origin:
        if self.message.source:
            return "imported"
        return "observed" if self.message.scripted else "user"

    def is_since(self, moment: float | None) -> bool:
        return moment is None or (self.message.time or moment) >= moment

    def marks_of(self, quote: str, rule: str) -> list[str]:
        """Return the marks of the quoted clauses, except those that share no word with the rule."""
        touched = self._touched(plain(quote))
        about = [(text, own) for text, own in touched if not set(terms(rule)).isdisjoint(terms(text))]
        return [mark for _, own in about or touched for mark in own] or [digest(self.key, plain(quote))]

    def holds(self, quote: str) -> bool:
        """Tell whether the person typed the quote in this prompt, and did not merely paste it.

        A single word does not count, since it can be found in any prompt. Nor does a quote that drops a
        "never".
        """
        wanted = plain(quote)
        if any(wanted == text for text, _ in self.clauses):
            return True
        if len(wanted.split()) < 2 or not self._touched(wanted):
            return False
        before, found, _ = plain(self.message.text).partition(wanted)
        typed = {word for text, _ in self._touched(wanted) for word in text.split()}
        is_typed = all(word in typed or word.isdigit() for word in wanted.split())  # a list's numbers are not
        return bool(found and terms(quote)) and is_typed and not _NEGATED.search(before[-80:])

    def _touched(self, wanted: str) -> list[tuple[str, list[str]]]:
        start = (" " + "".join(text[1:] for text, _ in self.clauses)).find(wanted)
        touched, position = [], 0
        for text, own in self.clauses:
            overlaps = position < start + len(wanted) - 1 and start < position + len(text) - 1
            if overlaps if start >= 0 else text in wanted:
                touched.append((text, own))
            position += len(text) - 1
        return touched


def prompts_in(events: Iterable[Event], host: str = "") -> list[Prompt]:
    """Return the prompts among a session's events. The same words typed twice get different marks."""
    times: Counter[tuple[str, str]] = Counter()
    found = []
    turn = _Turn(host)
    for event in events:
        if not isinstance(event, Message):
            turn.observe(event)
            continue
        message = event._replace(text=cleaned(event.text))
        clauses = []
        for text in plain_clauses(message.text):
            times[message.session, text] += 1
            marks = [digest(message.session, text, str(times[message.session, text]))]
            if message.id:  # a forked session copies its lines, with their ids
                marks.append(digest(message.id, str(message.time), text))
            clauses.append((text, marks))
        key = digest(message.session, *(marks[0] for _, marks in clauses))
        whole = digest(message.session, *(text for text, _ in clauses))
        times["message", whole] += 1
        identity = [digest(whole, str(times["message", whole]))]
        identity += [digest(message.id, str(message.time), message.text)] if message.id else []
        found.append(Prompt(message, key, identity, clauses, turn.setting(), turn.before(message)))
        turn.end(message)
    return found


def plain_clauses(text: str) -> list[str]:
    clauses = (clause for sentence in split_sentences(text) for clause in _NEXT_RULE.split(sentence))
    return list(filter(str.strip, map(plain, clauses)))


class _Turn:
    """What the agent has done since the person last spoke."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._active: dict[str, None] = {}
        self._running: SkillUse | None = None
        self._reply = ""
        self._call: ToolCall | None = None
        self._was_interrupted = False

    def observe(self, event: Event) -> None:
        if isinstance(event, SkillUse):
            self._active[event.name], self._running = None, event
        elif isinstance(event, Reply):
            self._reply, self._call = event.text, None
        elif isinstance(event, ToolCall):
            self._call = event
        elif isinstance(event, Interrupt):
            self._was_interrupted = True

    def setting(self) -> dict[str, str]:
        running = self._running.name if self._running else ""
        setting = {"active": " ".join(self._active), "running": running, "host": self._host}
        return {name: value for name, value in setting.items() if value}

    def before(self, message: Message) -> str:
        """Describe the agent's last act. Text is redacted before it is cut, as a cut can hide a secret."""
        if self._call and (message.after_rejection or self._was_interrupted):
            argument = self._call.input.get("command") or self._call.input.get("file_path") or ""
            return f"[stopped at {self._call.tool}] {one_line(cleaned(str(argument)), _ACTION_START)}".strip()
        reply = one_line(cleaned(self._reply))
        return reply if len(reply) <= _REPLY_END else f"...{reply[-_REPLY_END:]}"

    def end(self, message: Message) -> None:
        if self._running and self._running.line != message.line:  # a command's own arguments start its turn
            self._running = None
        self._reply, self._call, self._was_interrupted = "", None, False
