"""Fingerprints of what a person said, the same for the transcript, the hook's log and an agent's quote."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.sessions.events import Message
from ecc_git.text.digest import digest
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms, words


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

    @property
    def origin(self) -> str:
        return "observed" if self.message.scripted else "user"

    def marks_of(self, quote: str) -> list[str]:
        """Those of the sentences that a quote touches."""
        wanted = plain(quote)
        start = (" " + "".join(text[1:] for text, _ in self.sentences)).find(wanted)
        marks, position = [], 0
        for text, own in self.sentences:
            overlaps = position < start + len(wanted) - 1 and start < position + len(text) - 1
            if overlaps if start >= 0 else text in wanted:
                marks += own
            position += len(text) - 1
        return marks or [digest(self.key, wanted)]

    def holds(self, quote: str) -> bool:
        """A word or two can be found in any message, and proves nothing."""
        wanted = plain(quote)
        whole = any(wanted == text for text, _ in self.sentences)
        return whole or (
            len(wanted.split()) >= 2 and bool(terms(quote)) and wanted in plain(self.message.text)
        )


def sayings(messages: Iterable[Message]) -> list[Saying]:
    """The same words typed twice get two fingerprints."""
    times: Counter[tuple[str, str]] = Counter()
    found = []
    for raw in messages:
        message = raw._replace(text=cleaned(raw.text))
        sentences = []
        for text in filter(str.strip, map(plain, split_sentences(message.text))):
            times[message.session, text] += 1
            marks = [digest(message.session, text, str(times[message.session, text]))]
            if message.id:  # a forked session copies its lines, with their ids
                marks.append(digest(message.id, str(message.time), text))
            sentences.append((text, marks))
        key = digest(message.session, *(marks[0] for _, marks in sentences))
        found.append(Saying(message, key, sentences))
    return found
