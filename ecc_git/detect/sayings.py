"""Fingerprints of what a person said, the same for the transcript, the hook's log and an agent's quote."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.sessions.events import Event, Message, SkillUse
from ecc_git.text.digest import digest
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms, words

_NEGATIONS = (" never", " not", " dont", " avoid", " 不 要", " 别", " 禁 止")
_NEXT_RULE = re.compile(r"(?= and (?:always|never|don['’]?t|do not)\b|, and |并且|另外)", re.IGNORECASE)


def cleaned(text: str) -> str:
    return redact(strip_hidden(text.encode(errors="replace").decode()))


def plain(text: str) -> str:
    """Without case, spacing and punctuation, which a quote seldom keeps exactly."""
    pieces = (
        word if word.isascii() else " ".join(word) for word in words(text.replace("'", "").replace("’", ""))
    )
    return f" {' '.join(pieces).casefold()} "


class Saying(NamedTuple):
    message: Message  # with its secrets redacted
    key: str
    sentences: list[tuple[str, list[str]]]  # each as plain text, with its marks
    setting: dict[str, str]  # `active`: the skills used so far; `running`: that of the turn before; `host`

    @property
    def origin(self) -> str:
        return "observed" if self.message.scripted else "user"

    def marks_of(self, quote: str, rule: str) -> list[str]:
        """Those of the clauses that a quote touches. Another rule in the same sentence keeps its own."""
        wanted = plain(quote)
        start = (" " + "".join(text[1:] for text, _ in self.sentences)).find(wanted)
        touched, position = [], 0
        for text, own in self.sentences:
            overlaps = position < start + len(wanted) - 1 and start < position + len(text) - 1
            if overlaps if start >= 0 else text in wanted:
                touched.append((text, own))
            position += len(text) - 1
        about = [(text, own) for text, own in touched if not set(terms(rule)).isdisjoint(terms(text))]
        return [mark for _, own in about or touched for mark in own] or [digest(self.key, wanted)]

    def holds(self, quote: str) -> bool:
        """One word can be found in any message, and a quote that drops a "never" is not what was said."""
        wanted = plain(quote)
        if any(wanted == text for text, _ in self.sentences):
            return True
        before, found, _ = plain(self.message.text).partition(wanted)
        return bool(found and terms(quote)) and len(wanted.split()) >= 2 and not before.endswith(_NEGATIONS)


def _clauses(text: str) -> list[str]:
    return [clause for sentence in split_sentences(text) for clause in _NEXT_RULE.split(sentence)]


def sayings(events: Iterable[Event], host: str = "") -> list[Saying]:
    """The same words typed twice get two fingerprints."""
    times: Counter[tuple[str, str]] = Counter()
    found = []
    active: dict[str, None] = {}
    running, used_at = "", 0
    for raw in events:
        if isinstance(raw, SkillUse):
            active[raw.name], running, used_at = None, raw.name, raw.line
        if not isinstance(raw, Message):
            continue
        message = raw._replace(text=cleaned(raw.text))
        sentences = []
        for text in filter(str.strip, map(plain, _clauses(message.text))):
            times[message.session, text] += 1
            marks = [digest(message.session, text, str(times[message.session, text]))]
            if message.id:  # a forked session copies its lines, with their ids
                marks.append(digest(message.id, str(message.time), text))
            sentences.append((text, marks))
        key = digest(message.session, *(marks[0] for _, marks in sentences))
        setting = {"active": " ".join(active), "running": running, "host": host}
        found.append(
            Saying(message, key, sentences, {name: value for name, value in setting.items() if value})
        )
        running = running if raw.line == used_at else ""  # a command's own arguments start its turn
    return found
