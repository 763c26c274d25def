"""Checking a skill or playbook that a model worded against the instincts or tasks that it was made from."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecc_git.core.lazy import JsonObject
from ecc_git.kinds.skills.generate import LONGEST_DESCRIPTION, Step
from ecc_git.text.names import slug
from ecc_git.text.phrases import comparable, counted, one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.tokens import terms

_LONGEST_NAME, _LONGEST_STEP, _MOST_STEPS = 48, 1000, 40
_LEAST_SHARE = 0.25  # of a step's terms that its sources must hold
# What an agent would run or open as written: code, an address or a long option.
_LITERAL = re.compile(r"`([^`]+)`|(\w+://[^\s`]*[\w/]|(?<![\w-])--\w[\w-]*)")
_PLACEHOLDER = re.compile(r"<[\w -]+>")


class Worded(NamedTuple):
    name: str  # legal for a skill, or empty
    description: str
    steps: list[Step]  # each with the sources that bear it out
    dropped: int  # the steps that traced to no source
    cut_short: set[str]  # the sources of which a dropped step said something that no kept step says

    @property
    def remark(self) -> str:
        """Tell the reviewer who worded it, and what the check removed."""
        dropped = f" Dropped: {counted(self.dropped, 'step')} with no source." if self.dropped else ""
        return f"Worded by a model.{dropped}"


class Skipped(NamedTuple):
    """An item of an answer that gave no proposal."""

    id: str
    reason: str


def unknown(given_id: str, reason: str) -> Skipped:
    """Report an id that names nothing. It is the reader's own text, so it is cleaned and cut."""
    return Skipped(one_line(cleaned(given_id), 80), reason)


def skip_reason(given: JsonObject) -> str:
    """Return the reader's reason for making no file of this item, or an empty string."""
    return one_line(cleaned(given["skip"]), 300)


def checked(given: JsonObject, sources: Mapping[str, str]) -> Worded:
    """Return one item of an answer, without the steps that the texts in `sources` do not bear out."""
    steps: dict[str, Step] = {}
    dropped: list[Step] = []
    for step in given["steps"]:
        text = one_line(cleaned(step["text"]))
        cited = _bearing_out(text, {key: sources[key] for key in step["from"] if key in sources})
        if not cited or len(text) > _LONGEST_STEP or len(steps) >= _MOST_STEPS:
            dropped.append(Step(text, sources=tuple(step["from"])))
            continue
        earlier = steps.get(comparable(text), Step(text))
        steps[comparable(text)] = earlier._replace(sources=tuple(dict.fromkeys([*earlier.sources, *cited])))
    name = cleaned(given["name"])
    name = slug(name, _LONGEST_NAME, ascii_only=True) if re.search("[A-Za-z]", name) else ""
    description = one_line(cleaned(given["description"]), LONGEST_DESCRIPTION)
    is_sound = _has_literals(" ".join(sources.values()), description)
    kept = list(steps.values())
    return Worded(
        name, description if is_sound else "", kept, len(dropped), _cut_short(kept, dropped, sources)
    )


def _cut_short(kept: Sequence[Step], dropped: Sequence[Step], sources: Mapping[str, str]) -> set[str]:
    said = {term for step in kept for term in terms(step.action)}
    return {
        key
        for step in dropped
        for key in sources.keys() & step.sources
        if set(terms(step.action)).intersection(terms(sources[key])) - said
    }


def _bearing_out(step: str, cited: Mapping[str, str]) -> list[str]:
    """Return the cited sources that share words with the step, or none if together they do not hold it."""
    own = set(terms(step))
    shared = {key: found for key, text in cited.items() if (found := own.intersection(terms(text)))}
    is_held = len(set().union(*shared.values())) >= _LEAST_SHARE * len(own)
    return list(shared) if is_held and _has_literals(" ".join(cited[key] for key in shared), step) else []


def _has_literals(source: str, text: str) -> bool:
    known = source.casefold()
    literals = (code or other for code, other in _LITERAL.findall(_PLACEHOLDER.sub(" ", text).casefold()))
    words = (word for literal in literals for word in re.findall(r"-*\w+", literal))
    return all(re.search(_starting(word), known) for word in words)


def _starting(word: str) -> str:
    """Return a pattern for the word where it starts a word, so that "format" does not bear out `rm`."""
    return ("(?<![a-z0-9])" if word[0].isascii() and word[0].isalnum() else "") + re.escape(word)
