"""Prepare a person's words for storing, or for comparing with a quote of them."""

from ecc_git.core import utf8
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact
from ecc_git.text.tokens import words


def cleaned(text: str) -> str:
    """Remove secrets and invisible characters."""
    return redact(strip_hidden(utf8.well_formed(text)))


def plain(text: str) -> str:
    """Drop case, spacing and punctuation, which a quote seldom keeps exactly."""
    found = words(text.replace("'", "").replace("’", ""))
    pieces = (word if word.isascii() else " ".join(word) for word in found)
    return f" {' '.join(pieces).casefold()} "
