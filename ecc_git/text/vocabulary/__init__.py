"""The word lists that say what is plainly safe to commit without review."""

from collections import Counter
from functools import cache
from pathlib import Path

from ecc_git.text.tokens import STOP_WORDS, stem

_ENGLISH_WORDS = 50_000  # the most frequent; a rarer word is more often a name or a password
_PREFIXES = ("re", "un", "de", "pre", "sub", "non", "mis", "auto", "multi")


def listed(name: str) -> list[str]:
    """Return the words of one of this folder's lists."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def is_known(word: str) -> bool:
    """Say whether a lower-case word is common in English or in programming."""
    roots = (word.removeprefix(prefix) for prefix in _PREFIXES if len(word) > len(prefix) + 3)
    stems = {stem(root) for root in (word, *roots)}
    return word in STOP_WORDS or bool(stems & _stems("technical") or stems & _english_stems())


def is_english(word: str) -> bool:
    """Say whether a lower-case word is common in English. Many first names are."""
    return stem(word) in _english_stems()


def is_about_software(word: str) -> bool:
    return is_safe_near_credential(word) or stem(word) in _stems("technical")


def is_safe_near_credential(word: str) -> bool:
    return word in STOP_WORDS or stem(word) in _stems("near_credentials")


@cache
def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, listed(name)))


@cache
def _english_stems() -> frozenset[str]:
    from spellchecker import SpellChecker

    common = Counter(SpellChecker().word_frequency.dictionary).most_common(_ENGLISH_WORDS)
    return frozenset(stem(word) for word, _ in common)
