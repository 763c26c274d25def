"""Rendering the file of a new skill, command or agent. The text claims nothing beyond its draft."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent
from typing import NamedTuple
from urllib.parse import quote

from ecc_git.core import resources
from ecc_git.kinds.skills.record import quoted
from ecc_git.records import yaml12
from ecc_git.text.phrases import one_line

_LONGEST_DESCRIPTION = 1024
_CONDITION = re.compile(r"(?i)(when|whenever|before|after|while|if|during|on|in|for|at)\b")
# Claude Code runs !`command` and a fence marked ! as it loads the file.
_RUN_ON_LOAD = re.compile(r"(?<!\S)!(?=`)|(?<=```)!")


class Step(NamedTuple):
    action: str
    when: str = ""


@dataclass(frozen=True)
class Draft:
    name: str
    steps: Sequence[Step]
    origin: str
    when: Sequence[str] = ()  # by default, the situations of the steps
    cautions: Sequence[str] = ()
    example: str = ""  # by default, the first step in its situation
    done_when: Sequence[str] = ()
    project: str = ""  # the project to which the skill is confined, if any
    instincts: Mapping[str, str] = field(default_factory=dict)  # each instinct's relative path, by id
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name.replace("-", " ").capitalize()

    @property
    def situations(self) -> list[str]:
        given = self.when or [step.when for step in self.steps]
        return list(dict.fromkeys(_situation(text) for text in given if text.strip()))


def path_of(kind: str, name: str) -> str:
    """Return the file's path below a scope's folder."""
    return f"skills/{name}/SKILL.md" if kind == "skill" else f"{kind}s/{name}.md"


def render(kind: str, draft: Draft) -> str:
    if not draft.steps:
        raise ValueError(f"the {kind} {draft.name} has no steps")
    links = [f"[{key}]({quote(path)})" for key, path in draft.instincts.items()]
    exclusions = ["When none of the above applies.", "When the person asks for something else."]
    exclusions += [f"Outside the project {one_line(draft.project)}."] if draft.project else []
    body = resources.fill(
        f"{kind}.md",
        title=draft.title,
        when=_bullets(map(_capital, draft.situations or ["when the person asks for it"])),
        when_not=_bullets(exclusions),
        steps="\n".join(_item(f"{n}. ", _step(step)) for n, step in enumerate(draft.steps, 1)),
        cautions=_section("Cautions", draft.cautions),
        example=draft.example.strip() or _example(draft),
        done_when=_bullets(draft.done_when or ["Every step whose situation arose has been carried out."]),
        sources=_section("Learned from", links),
    )
    return f"{_frontmatter(kind, draft)}\n{_RUN_ON_LOAD.sub(_disarmed, body).rstrip()}\n"


def _disarmed(found: re.Match[str]) -> str:
    return " ! " if found.string.endswith("```", 0, found.start()) else "! "


def _frontmatter(kind: str, draft: Draft) -> str:
    """Render the frontmatter in block style, the only style that the Agent Skills validator reads."""
    own = {"origin": draft.origin, "instincts": " ".join(draft.instincts), **draft.metadata}
    use = f"Use {'; '.join(draft.situations)}." if draft.situations else draft.steps[0].action
    description = one_line(f"{draft.title}. {use}", _LONGEST_DESCRIPTION)
    lines = [
        *([] if kind == "command" else [f"name: {quoted(draft.name)}"]),
        f"description: {quoted(description)}",
        "metadata:",
        *(f"  {yaml12.dump_key(key)}: {quoted(value)}" for key, value in own.items() if value),
    ]
    return "\n".join(["---", *lines, "---", ""])


def _situation(text: str) -> str:
    line = one_line(text).rstrip(".。:：")
    if _CONDITION.match(line):
        return line[0].lower() + line[1:]
    return f"when {line}" if line[:1].isascii() else line


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _step(step: Step) -> str:
    action = step.action.strip()
    if not step.when.strip():
        return action
    gap = "\n\n" if "\n" in action else " "
    return f"{_capital(_situation(step.when))}:{gap}{action}"


def _example(draft: Draft) -> str:
    step = draft.steps[0]
    situation = _situation(step.when) if step.when.strip() else next(iter(draft.situations), "when asked")
    return f"{_capital(situation)}, start with step 1:\n\n{indent(step.action.strip(), '> ', lambda _: True)}"


def _item(marker: str, text: str) -> str:
    """Render a list item. The text is indented, so that a list or a code fence in it stays inside."""
    return marker + indent(text, " " * len(marker)).lstrip() + "\n" * ("\n" in text)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(_item("- ", item) for item in items)


def _section(title: str, items: Sequence[str]) -> str:
    return f"\n## {title}\n\n{_bullets(items)}\n" if items else ""
