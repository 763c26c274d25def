"""Find the requests that a person makes in several sessions, in any language."""

from ecc_git.detect.recurring.requests import Recurring, find_recurring

__all__ = ["Recurring", "find_recurring"]
