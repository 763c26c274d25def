"""Prepare a person's words for storing, or for comparing with a quote of them."""

import re

from ecc_git.core import utf8
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import REDACTED, find_secrets, redact
from ecc_git.text.tokens import words

_MOST_ROUNDS = 10  # each reads the whole text, so a paste with more such secrets is put on one line
_QUOTINGS: tuple[tuple[str, dict[int, str]], ...] = (
    ("", {}),
    ("'", {ord("'"): "''"}),
    ('"', {ord('"'): '\\"', ord("\\"): "\\\\"}),
)


def cleaned(text: str) -> str:
    """Remove secrets and invisible characters, so that the validator accepts the text in any record."""
    text = redact(strip_hidden(utf8.well_formed(text)))
    for _ in range(_MOST_ROUNDS):
        if not (secret := _secret_once_stored(text)):
            return text
        text = redact(text[: secret.start] + REDACTED + text[secret.stop :])
    return redact(one_line(text))


def _secret_once_stored(text: str) -> range | None:
    """Find a secret that shows only after the text is put on one line, or in quotes as a YAML value."""
    line = one_line(text)
    for quote, escapes in _QUOTINGS:
        if not find_secrets(quote + line.translate(escapes) + quote):
            continue
        stored, offsets = [quote], [0] * len(quote)
        for found in re.finditer(r"(\s+)|.", text):
            stored.append(" " if found[1] else found[0].translate(escapes))
            offsets += [found.start()] * len(stored[-1])
        offsets += [len(text) - 1] * len(quote)
        for start, end, _ in find_secrets("".join(stored) + quote):
            secret = range(offsets[start], offsets[end - 1] + 1)
            if text[secret.start : secret.stop] not in REDACTED:
                return secret
    return None


def plain(text: str) -> str:
    """Drop case, spacing and punctuation, which a quote seldom keeps exactly."""
    found = words(text.replace("'", "").replace("’", ""))
    pieces = (word if word.isascii() else " ".join(word) for word in found)
    return f" {' '.join(pieces).casefold()} "
