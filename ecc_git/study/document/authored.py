"""Text that an author supplies for the document. The frontmatter lists it, so regenerating keeps it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.study import vocabulary as words
from ecc_git.study.document import units
from ecc_git.study.document.conventions import step_id
from ecc_git.study.markup import Sheet

END = "<!-- The rest of this section comes from the ledger. -->"
SECTIONS = tuple(words.HEADINGS[words.DOCUMENT])
_HINT = (
    'Give {"units": {"<Step>": {"<key>": "…"}}, "sections": {"<key>": "…"}}. '
    f"A unit's keys: {', '.join(units.KEYS)}. Sections: {', '.join(SECTIONS)}."
)


@dataclass
class Authored:
    units: dict[str, dict[str, str]] = field(default_factory=dict)  # by Step, then by key
    sections: dict[str, str] = field(default_factory=dict)

    def listing(self) -> list[str]:
        return [f"{step}/{key}" for step, texts in sorted(self.units.items()) for key in sorted(texts)]

    def reword(self, reworded: Callable[[str], str]) -> None:
        for texts in (self.sections, *self.units.values()):
            texts.update({key: reworded(text) for key, text in texts.items()})

    def update(self, given: Mapping[str, Any], steps: list[str]) -> None:
        """Apply an author's JSON input. Null or empty text restores the text from the ledger."""
        _object(given, "the input", ("units", "sections"))
        _set(self.sections, given.get("sections", {}), SECTIONS, "sections")
        for step, texts in _object(given.get("units", {}), "units").items():
            if step_id(step) not in steps:
                message = f"units: {step} is not a finished Step. Those are: {', '.join(steps) or 'none'}."
                raise EccError("bad-input", message, _HINT)
            _set(self.units.setdefault(step_id(step), {}), texts, units.KEYS, f"units.{step}")
        self.units = {step: texts for step, texts in self.units.items() if step in steps}


def kept_in(previous: Sheet) -> Authored:
    """Recover the author's text from the previous version of the document."""
    found = Authored()
    listed = previous.front["authored"].split(", ")
    for unit in previous.blocks("UNIT"):
        step = step_id(unit.fields["steps"])
        parts = {key: previous.content(part).partition('<a id="unit-')[0] for key, part in unit.parts.items()}
        texts = {"title": unit.title, **unit.fields, **parts}
        found.units[step] = {key: text.strip() for key, text in texts.items() if f"{step}/{key}" in listed}
    for key in SECTIONS:
        text, marker, _ = previous.content(key).partition(END)
        if marker and text.strip():
            found.sections[key] = text.strip()
    return found


def _set(texts: dict[str, str], given: Any, keys: tuple[str, ...], where: str) -> None:
    for key, text in _object(given, where, keys).items():
        if not isinstance(text, str | None):
            raise EccError("bad-input", f"{where}.{key} must be text.", _HINT)
        if text and text.strip():
            texts[key] = utf8.well_formed(text).strip()
        else:
            texts.pop(key, None)


def _object(given: Any, where: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return `given` if it is a JSON object. With `keys`, refuse any other key."""
    if not isinstance(given, dict):
        raise EccError("bad-input", f"{where} must be an object.", _HINT)
    if unknown := [key for key in given if keys and key not in keys]:
        raise EccError("bad-input", f"{where} cannot have {', '.join(unknown)}.", _HINT)
    return given
