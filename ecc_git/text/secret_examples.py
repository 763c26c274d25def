"""Tell the made-up credentials of documentation from those that could be real."""

from ecc_git.core.lazy import re

_SUBJECTS = "password|passwd|pass|secret|token|key|test|example|sample|dummy|fake|demo|abc|xyz|foo|sk"
_FILLERS = (
    "my|your|the|some|new|old|super|very|top|strong|secure|weak|wrong|valid|invalid|user|admin|owner|db|api"
    "|access|auth|jwt|dev|local|live|pk|def|bar|here|value"
)
_COUNTING = "123(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?|456|789"
# These follow a word such as "password" in prose and in tests: log levels, and remarks on the value.
_REMARKS = ("debug", "info", "warning", "error", "short", "weak", "wrong", "invalid", "encrypted", "hashed")
_LONGEST_EXAMPLE = 40
_NEARBY = 200
_LONGEST_STUB = 20  # enough for a vendor's prefix or the header of a web token


def is_example(text: str, start: int, end: int) -> bool:
    """Say whether a value is only the start of a key, or is made up, as `mypassword` and `abc123` are."""
    value = text[start:end]
    if text.startswith(("...", "…"), end) and len(value) <= _LONGEST_STUB:
        return value.endswith(("-", "_")) or value.startswith(("eyJ", "sk-", "sk_", "pk_", "ghp_", "xox"))
    lowered = value.lower()
    if lowered in _REMARKS or _repeats_user_name(value, text[max(0, start - _NEARBY) : end + _NEARBY]):
        return True
    return (
        len(value) <= _LONGEST_EXAMPLE
        and re.search(_SUBJECTS, lowered) is not None
        and re.fullmatch(rf"(?:(?:{_SUBJECTS}|{_FILLERS}|{_COUNTING})[-_]?)+(?:!@?#?)?", lowered) is not None
    )


def _repeats_user_name(value: str, around: str) -> bool:
    """Say whether a password is a plain word that is also the user's name, as in a sample Compose file."""
    is_word = value.isalpha() and value.islower()
    return is_word and re.search(rf"""_USER(?:NAME)?(?:=|: )["']?{value}\b""", around) is not None
