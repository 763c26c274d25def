"""Assembling an agent's context: the stable part, then current work, then what a prompt calls for."""

from collections.abc import Container
from typing import Any, NamedTuple

from ecc_git.context import current
from ecc_git.context.layers import Layer, fact_line, fill, is_loaded, lesson_line, used
from ecc_git.context.playbooks import Offer, best_match, offer, reserved
from ecc_git.context.stable import Stable, stable_part
from ecc_git.core.settings import HIGHEST
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.memory.trust import HIDDEN_BELOW
from ecc_git.kinds.skills.instructions import comparable
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.index.reader import Index, Row

HOST_CAP = HIGHEST["context.budget"]  # the most that every host passes on whole from one hook
# Fixed shares, so that what varies can never move a byte of the stable part.
_STABLE_SHARE, _PROMPT_SHARE = 0.6, 0.2
_PROMPT_HEADING = "Approved lessons and saved facts that bear on this prompt (ecc-git):"


class Addition(NamedTuple):
    """What one prompt adds to the context."""

    layer: Layer
    matched: list[Row]
    playbook: Offer


class Context:
    def __init__(
        self, index: Index, scopes: list[str], settings: dict[str, Any], now: float, loaded: str = ""
    ) -> None:
        """`loaded` is the text that the host gives the agent by itself."""
        self.index = index
        self.scopes = scopes
        self.settings = settings
        self.now = now
        self.loaded = comparable(loaded) if loaded else ""
        self.budget: int = min(settings["context.budget"], HOST_CAP)

    def stable(self) -> Stable:
        return stable_part(self.index, self.scopes, int(self.budget * _STABLE_SHARE), self.now, self.loaded)

    def current(self, stable: Stable) -> list[Layer]:
        room = int(self.budget * (1 - _PROMPT_SHARE)) - used(stable.layers)
        return current.current_part(self.index, self.scopes, room, self.now)

    def for_prompt(self, prompt: str, already_shown: Container[str], spent: int) -> Addition:
        """Choose what a prompt adds. `spent` is what the session's start took of the budget."""
        from ecc_git.context.relevant import relevant

        found = relevant(
            self.index, self.scopes, prompt, ["instinct", "fact"], self.settings["context.prompt_lessons"]
        )
        matched = [row for row in found if row.kind != "fact" or row.weight >= HIDDEN_BELOW]
        new = [row for row in matched if row.id not in already_shown and not is_loaded(row, self.loaded)]
        room = min(self.budget - spent, HOST_CAP // 2)
        match, lines = best_match(self.index, self.scopes, prompt), [(row, self._line(row)) for row in new]
        layer = fill("prompt", _PROMPT_HEADING, lines, room - reserved(match, already_shown), in_order=False)
        playbook = offer(match, already_shown, room - used([layer]))
        if current.lists_steps(prompt) and not current.open_tasks(self.index, self.scopes):
            layer = layer._replace(text=f"{layer.text}\n\n{current.START_A_TASK}".lstrip())
        return Addition(layer, matched, playbook)

    def _line(self, row: Row) -> str:
        if row.kind == "fact":
            return fact_line(row, self.now)
        return lesson_line(Lesson(*row), effective(row.weight, row.decays_from, self.now))
