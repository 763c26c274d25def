"""Rendering the file of a new skill, command or agent. The text holds nothing beyond its draft."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import indent
from typing import NamedTuple
from urllib.parse import quote

from ecc_git.core import resources
from ecc_git.kinds.skills.lint import names_a_trigger
from ecc_git.kinds.skills.record import quoted
from ecc_git.records import yaml12
from ecc_git.text.phrases import one_line

LONGEST_DESCRIPTION = 1024
_CONDITION = re.compile(r"(?i)(when|whenever|before|after|while|if|during|on|in|for|at)\b")
# Claude Code runs !`command` and a fence marked ! as it loads the file.
_RUN_ON_LOAD = re.compile(r"(?<!\S)!(?=`)|(?<=```)!")


class Step(NamedTuple):
    action: str
    when: str = ""  # steps that follow each other with the same situation are listed under it once
    sources: tuple[str, ...] = ()  # the ids of the instincts or tasks that it comes from


@dataclass(frozen=True)
class Draft:
    name: str
    steps: Sequence[Step]
    origin: str
    when: Sequence[str] = ()  # the situations for the description; by default, those of the steps
    description: str = ""  # by default, the situations
    when_not: Sequence[str] = ()  # if given, the body lists these and `when`; else the description is enough
    cautions: Sequence[str] = ()
    example: str = ""
    done_when: Sequence[str] = ()
    instincts: Mapping[str, str] = field(default_factory=dict)  # each instinct's relative path, by id
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name.replace("-", " ").capitalize()


def path_of(kind: str, name: str) -> str:
    """Return the file's path below a scope's folder."""
    return f"skills/{name}/SKILL.md" if kind == "skill" else f"{kind}s/{name}.md"


def render(kind: str, draft: Draft) -> str:
    if not draft.steps:
        raise ValueError(f"the {kind} {draft.name} has no steps")
    sections = {
        "When to use": _bullets(map(_capital, draft.when)) if draft.when_not else "",
        "When not to use": _bullets(map(_capital, draft.when_not)),
        "Steps": _steps(draft.steps),
        "Cautions": _bullets(draft.cautions),
        "Example": draft.example.strip(),
        "Done When": _bullets(draft.done_when),
        "Learned from": _bullets(trace(draft.steps, draft.instincts)),
    }
    written = "\n\n".join(f"## {title}\n\n{text.rstrip()}" for title, text in sections.items() if text)
    body = resources.fill(f"{kind}.md", title=draft.title, sections=written)
    return f"{_frontmatter(kind, draft)}\n{_RUN_ON_LOAD.sub(_disarmed, body).rstrip()}\n"


def trace(steps: Sequence[Step], paths: Mapping[str, str]) -> list[str]:
    """Return a line for each source, with the numbers of its steps. A source in `paths` is a link."""
    numbers: dict[str, list[str]] = {}
    for number, step in enumerate(steps, 1):
        for source in step.sources:
            label = f"[{source}]({quote(paths[source])})" if source in paths else source
            numbers.setdefault(label, []).append(str(number))
    return [f"{label}: step{'s' * (len(own) > 1)} {', '.join(own)}" for label, own in numbers.items()]


def _disarmed(found: re.Match[str]) -> str:
    return " ! " if found.string.endswith("```", 0, found.start()) else "! "


def _frontmatter(kind: str, draft: Draft) -> str:
    """Render the frontmatter in block style, the only style that the Agent Skills validator reads."""
    own = {"origin": draft.origin, "instincts": " ".join(draft.instincts), **draft.metadata}
    lines = [
        *([] if kind == "command" else [f"name: {quoted(draft.name)}"]),
        f"description: {quoted(_description(draft))}",
        "metadata:",
        *(f"  {yaml12.dump_key(key)}: {quoted(value)}" for key, value in own.items() if value),
    ]
    return "\n".join(["---", *lines, "---", ""])


def _description(draft: Draft) -> str:
    """Return the draft's description. If that does not say when to load the file, quote the situations."""
    if names_a_trigger(draft.description):
        return one_line(draft.description, LONGEST_DESCRIPTION)
    given = draft.when or [step.when for step in draft.steps]
    situations = list(dict.fromkeys(_situation(text) for text in given if text.strip()))
    use = f"Use {'; '.join(situations)}."
    if not situations:
        use = f"Use when this applies: {draft.steps[0].action}"
    elif not names_a_trigger(use):
        use = f"Use when: {'; '.join(situations)}."
    return one_line(f"{one_line(draft.description, LONGEST_DESCRIPTION // 2)} {use}", LONGEST_DESCRIPTION)


def _situation(text: str) -> str:
    line = one_line(text).rstrip(".。:：")
    if _CONDITION.match(line):
        return line[0].lower() + line[1:]
    return f"when {line}" if line[:1].isascii() else line


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _steps(steps: Sequence[Step]) -> str:
    blocks = []
    for when, own in groupby(enumerate(steps, 1), key=lambda numbered: numbered[1].when.strip()):
        if when:
            blocks.append(f"{_capital(_situation(when))}:")
        blocks.append("\n".join(_item(f"{number}. ", step.action.strip()) for number, step in own).rstrip())
    return "\n\n".join(blocks)


def _item(marker: str, text: str) -> str:
    """Render a list item. The text is indented, so that a list or a code fence in it stays inside."""
    return marker + indent(text, " " * len(marker)).lstrip() + "\n" * ("\n" in text)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(_item("- ", item) for item in items)
