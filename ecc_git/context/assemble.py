"""The whole context: the stable part, then what a prompt calls for."""

from collections.abc import Container
from typing import Any, NamedTuple

from ecc_git.context.stable import Stable, stable_lessons
from ecc_git.context.wording import is_loaded, lesson_line, size
from ecc_git.index.reader import Index, Row
from ecc_git.instincts.confidence import effective
from ecc_git.skills.instructions import comparable

HOST_CAP = 9000  # what both hosts pass on whole from one hook
_PROMPT_HEADING = "Approved lessons that bear on this prompt (ecc-git):"


class Addition(NamedTuple):
    text: str
    matched: list[Row]
    shown: list[Row]


class Context:
    def __init__(
        self, index: Index, scopes: list[str], settings: dict[str, Any], now: float, loaded: str = ""
    ) -> None:
        """`loaded` is the text that the host gives the agent by itself."""
        self.loaded = comparable(loaded) if loaded else ""
        self.index = index
        self.scopes = scopes
        self.settings = settings
        self.now = now
        self.budget: int = min(settings["context.budget"], HOST_CAP - 1000)

    def stable(self) -> Stable:
        return stable_lessons(self.index, self.scopes, self.budget, self.now, self.loaded)

    def for_prompt(self, prompt: str, already_shown: Container[str]) -> Addition:
        from ecc_git.context.relevant import relevant

        matched = relevant(
            self.index, self.scopes, prompt, ["instinct"], self.settings["context.prompt_lessons"]
        )
        shown, lines, room = [], [], self.budget - size(_PROMPT_HEADING)
        for row in matched:
            line = lesson_line(row, effective(row.weight, row.decays_from, self.now))
            if row.id not in already_shown and not is_loaded(row, self.loaded) and size(line) <= room:
                room -= size(line)
                shown.append(row)
                lines.append(line)
        return Addition("\n".join([_PROMPT_HEADING, *lines]) if lines else "", matched, shown)
