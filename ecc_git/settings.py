"""Every setting, and its value here. This machine's value beats the store's shared one."""

from __future__ import annotations

from ecc_git.files import read_state
from ecc_git.locations import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ecc_git.locations import StrPath

FILE = "settings.json"
SHARED, MACHINE = "shared", "machine"

# name: (default, where it may be set, meaning). A machine setting is never read from a commit.
SETTINGS: dict[str, tuple[Any, str, str]] = {
    "context.budget": (6000, SHARED, "Characters of context at a session's start."),
    "context.prompt_lessons": (5, SHARED, "Most lessons added for one prompt."),
}


def read_settings(store: StrPath, manifest: Mapping[str, Any] | None = None) -> dict[str, Any]:
    shared = {
        name: v for name, v in (manifest or {}).items() if name in SETTINGS and SETTINGS[name][1] == SHARED
    }
    values = {name: setting[0] for name, setting in SETTINGS.items()}
    for source in (shared, read_state(local(store, FILE))):
        values |= {name: value for name, value in source.items() if is_valid(name, value)}
    return values


def is_valid(name: str, value: object) -> bool:
    if name not in SETTINGS or type(value) is not type(SETTINGS[name][0]):
        return False
    return not isinstance(value, int) or 0 <= value < 1 << 31
