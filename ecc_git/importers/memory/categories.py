"""Translate other tools' names for the categories of facts. Reading commands use this, so it stays light."""

from ecc_git.kinds.memory.trust import CATEGORIES

_OTHER_NAMES = {
    "user-preference": ("user", "user-pref", "preference", "preferences", "user-preferences", "feedback"),
    "environment": ("environment-facts", "tool"),
    "project": ("project-notes",),
    "technical": ("technical-knowledge", "reference"),
}


def category_named(name: object) -> str | None:
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    return key if key in CATEGORIES else next((c for c, names in _OTHER_NAMES.items() if key in names), None)
