"""Preparing a person's words to be kept, or to be compared with a quote of them."""

from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact
from ecc_git.text.tokens import words


def cleaned(text: str) -> str:
    """Remove secrets and invisible characters."""
    return redact(strip_hidden(text.encode(errors="replace").decode()))


def plain(text: str) -> str:
    """Drop case, spacing and punctuation, which a quote seldom keeps exactly."""
    pieces = (
        word if word.isascii() else " ".join(word) for word in words(text.replace("'", "").replace("’", ""))
    )
    return f" {' '.join(pieces).casefold()} "
