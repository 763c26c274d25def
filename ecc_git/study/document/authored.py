"""The text that an author or a model adds to the ledger's, which the document itself keeps between runs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.study import citations, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.document import rules
from ecc_git.study.document.rules import step_id
from ecc_git.study.markup import Sheet
from ecc_git.study.markup.scan import as_prose
from ecc_git.text.digest import digest

UNIT_KEYS = ("title", *(key for key in words.UNIT_FIELDS if key != "steps"), *words.UNIT_PARTS)
SECTIONS = tuple(words.HEADINGS[words.DOCUMENT])
END = "<!-- The rest of this section comes from the ledger. -->"  # in the form, ends an author's text

_HINT = (
    'Give {"units": {"<Step>": {"<key>": "…"}}, "sections": {"<key>": "…"}}. '
    f"A unit's keys: {', '.join(UNIT_KEYS)}. Sections: {', '.join(SECTIONS)}."
)
_MARKER = re.compile(r"<!-- (?:start|end) of the written [^\n]+ -->")
_MARKED = re.compile(r"(?ms)^<!-- start of the written ([^\n]+) -->$(.*?)^<!-- end of the written \1 -->")
_LINE_NUMBERS = re.compile(rf":\d[\d,-]*(?:@(?:{revisions.FIXED}))?")


def fingerprint(text: str) -> str:
    """Hash a text without its spacing and cited line numbers, which a repin may change."""
    return digest(" ".join(_LINE_NUMBERS.sub("", text).replace("\\", "").split()), length=8)


class Worded(NamedTuple):
    """The fingerprints of what a model was given and of what it wrote, which is "" if that was not used."""

    source: str
    text: str


@dataclass
class Authored:
    """Texts by name. A name is a section's key, or a Step and a unit's key, as in `2/order`."""

    texts: dict[str, str] = field(default_factory=dict)
    worded: dict[str, Worded] = field(default_factory=dict)

    def of_unit(self, step: str) -> dict[str, str]:
        return {key: self.texts[name] for key in UNIT_KEYS if (name := f"{step}/{key}") in self.texts}

    def marked(self, name: str) -> str:
        """Render a text for the book, between the comments by which the next run finds it."""
        if name not in self.texts:
            return ""
        text = as_prose(self.texts[name], deepest=2)
        return f"<!-- start of the written {name} -->\n\n{text}\n\n<!-- end of the written {name} -->"

    def update(self, given: Mapping[str, Any], steps: list[str]) -> None:
        """Apply an author's JSON input. Null or empty text restores the text from the ledger."""
        _object(given, "the input", ("units", "sections"))
        self._set("", given.get("sections", {}), SECTIONS, "sections")
        for step, texts in _object(given.get("units", {}), "units").items():
            if step_id(step) not in steps:
                message = f"units: {step} is not a finished Step. Those are: {', '.join(steps) or 'none'}."
                raise EccError("bad-input", message, _HINT)
            self._set(f"{step_id(step)}/", texts, UNIT_KEYS, f"units.{step}")
        places = ("", *steps)
        self.texts = {name: text for name, text in self.texts.items() if name.rpartition("/")[0] in places}

    def drop_outdated(self, sources: Mapping[str, str]) -> list[str]:
        """Drop and name what a model worded from entries of the ledger that have changed since."""
        changed = [
            name for name, was in self.worded.items() if was.source != fingerprint(sources.get(name, ""))
        ]
        self.worded = {name: was for name, was in self.worded.items() if name not in changed}
        return [name for name in changed if self.texts.pop(name, "")]

    def with_worded(self, texts: Mapping[str, str], sources: Mapping[str, str]) -> "Authored":
        """Return a copy that has a model's texts too. An empty text records only that it was asked for."""
        texts = {name: _MARKER.sub("", text).strip() for name, text in texts.items()}
        marks = {n: Worded(fingerprint(sources[n]), t and fingerprint(as_prose(t))) for n, t in texts.items()}
        return Authored(
            self.texts | {name: text for name, text in texts.items() if text}, self.worded | marks
        )

    def front(self) -> dict[str, list[str] | None]:
        return {
            "authored": sorted(name for name in self.texts if "/" in name) or None,
            "worded": [" ".join((name, *was)).strip() for name, was in sorted(self.worded.items())] or None,
        }

    def _set(self, prefix: str, given: Any, keys: tuple[str, ...], where: str) -> None:
        for key, text in _object(given, where, keys).items():
            if not isinstance(text, str | None):
                raise EccError("bad-input", f"{where}.{key} must be text.", _HINT)
            self.worded.pop(prefix + key, None)
            self.texts.pop(prefix + key, None)
            if text := _MARKER.sub("", utf8.well_formed(text or "")).strip():
                self.texts[prefix + key] = text


def kept_in(previous: Sheet, root: Path, revision: str) -> Authored:
    """Recover the added text from the previous document, with its citations moved to `revision`."""
    found = Authored(_in_book(previous) if rules.is_book(previous) else _in_form(previous))
    for name, source, text in re.findall(
        r"([^,\s][^,]*?) (\w{8})(?: (\w{8}))?(?:,|$)", previous.front["worded"]
    ):
        # What a model worded and a person then edited is the person's, and is never dropped.
        if name not in found.texts or fingerprint(found.texts[name]) == text:
            found.worded[name] = Worded(source, text)
    earlier = previous.front["repository_revision"]
    if revisions.is_fixed(earlier) and not revision.startswith(earlier):
        pinned = citations.Pinned(root, earlier, later=revision)
        found.texts = {name: pinned.carried(text) for name, text in found.texts.items()}
    return found


def _in_book(sheet: Sheet) -> dict[str, str]:
    marked = _MARKED.findall(sheet.text.replace("\r\n", "\n"))
    texts = {name: text.strip() for name, text in marked if text.strip()}
    listed = sheet.front["authored"].split(", ")
    for step, chapter in zip(rules.chapter_steps(sheet), rules.chapters(sheet), strict=False):
        if f"{step}/title" in listed:
            texts[f"{step}/title"] = chapter.title
    return texts


def _in_form(sheet: Sheet) -> dict[str, str]:
    texts, listed = {}, sheet.front["authored"].split(", ")
    for unit in sheet.blocks("UNIT"):
        parts = {key: sheet.content(part).partition('<a id="unit-')[0] for key, part in unit.parts.items()}
        for key, text in {"title": unit.title, **unit.fields, **parts}.items():
            if (name := f"{step_id(unit.fields['steps'])}/{key}") in listed:
                texts[name] = text.strip()
    for key in SECTIONS:
        text, marker, _ = sheet.content(key).partition(END)
        if marker and text.strip():
            texts[key] = text.strip()
    return texts


def _object(given: Any, where: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return `given` if it is a JSON object. With `keys`, refuse any other key."""
    if not isinstance(given, dict):
        raise EccError("bad-input", f"{where} must be an object.", _HINT)
    if unknown := [key for key in given if keys and key not in keys]:
        raise EccError("bad-input", f"{where} cannot have {', '.join(unknown)}.", _HINT)
    return given
