"""A typed message as the journal keeps it: shortened, and with its words in one place only."""

import msgspec

from ecc_git.detect.fingerprints import Saying, plain_clauses
from ecc_git.sessions.events import Message
from ecc_git.text.digest import digest
from ecc_git.text.sentences import split_sentences

PASTE = "\n```\n[pasted text]\n```\n"  # stands in for a long paste
_LONGEST_PASTE = 200  # a shorter paste, such as a command, helps to understand the sentence around it
_LONGEST_MESSAGE = 4000


class Kept(msgspec.Struct):
    message: Message
    key: str
    identity: list[str]
    # By the hash of each clause. A second copy of the words, in another spelling, would survive a purge.
    marks: dict[str, list[str]]
    setting: dict[str, str]
    before: str
    model_was_on: bool  # when the message was first read
    queued: float = 0  # since when it waits for the model

    @classmethod
    def of(cls, saying: Saying, model_is_on: bool) -> "Kept":
        message = saying.message._replace(text=_excerpt(saying.message.text))
        marks = {digest(text): own for text, own in reversed(saying.sentences)}
        return cls(message, saying.key, saying.identity, marks, saying.setting, saying.before, model_is_on)

    def saying(self) -> Saying:
        clauses = ((text, self.marks.get(digest(text))) for text in plain_clauses(self.message.text))
        sentences = [(text, marks) for text, marks in clauses if marks]
        return Saying(self.message, self.key, self.identity, sentences, self.setting, self.before)


def _excerpt(text: str) -> str:
    """Leave out long pastes, and the middle of a message that is still too long."""
    parts, position = [], 0
    for sentence in [*split_sentences(text), ""]:
        start = text.find(sentence, position) if sentence else len(text)
        gap = text[position:start]
        parts += [gap if len(gap) <= _LONGEST_PASTE else PASTE, sentence]
        position = start + len(sentence)
    short, half = "".join(parts), _LONGEST_MESSAGE // 2
    return short if len(short) <= _LONGEST_MESSAGE else f"{short[:half]}\n[...]\n{short[-half:]}"
