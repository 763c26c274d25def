"""Choosing where a lesson goes, and changing that choice or the wording as the reviewer asks."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.instructions.files import main_file
from ecc_git.instructions.generated import is_generated
from ecc_git.instructions.rules import loaded_rules, statements_in
from ecc_git.kinds.instincts.paths import checked_paths
from ecc_git.kinds.skills import placement
from ecc_git.kinds.skills.discovery import Skill, Target, all_skills, find_skill, use_times
from ecc_git.kinds.skills.edit import read_text
from ecc_git.kinds.skills.editor import is_locked
from ecc_git.kinds.skills.record import check_new_name
from ecc_git.proposals.proposal import FileEdit, NewFact, NewInstinct, NewSkill, Proposal, Routing
from ecc_git.proposals.skills import name_after
from ecc_git.records.document import split
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, gist, is_stated_by
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import terms

_SKILL_SCORE = 3
_CONVENTION_DOMAINS = ("code-style", "file-patterns", "architecture", "tooling", "testing", "naming", "terms")
_OURS = re.compile(
    r"\b(we|our|this (repo|repository|project|codebase))\b|我们|这个项目|本项目|这个仓库", re.IGNORECASE
)
_MINE = re.compile(r"\bI (prefer|like|want|hate)\b|我喜欢|我习惯", re.IGNORECASE)

_HINTS = {"scope", "section", "replaces", "guard"}


class Router:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._loaded: dict[tuple[str, str], dict[str, str]] = {}

    @cached_property
    def skills(self) -> list[Skill]:
        return all_skills(self.workspace)

    @cached_property
    def uses(self) -> Counter[str]:
        return Counter({name: len(times) for name, times in use_times(self.workspace.store).items()})

    def route(self, proposal: Proposal) -> None:
        self.clear(proposal)
        asked, file = proposal.hint("target"), self._instruction_file(proposal)
        if proposal.paths:  # only an instinct can be confined to some files
            return self._compare(proposal, self._loaded_statements(proposal))
        if asked == "fact":
            proposal.change = NewFact()
        if asked in ("fact", "instinct"):
            return
        self._compare(proposal, self._loaded_statements(proposal))
        if asked == "project-file" and not file:
            proposal.routing.note = "The project has no CLAUDE.md or AGENTS.md, so this became an instinct."
            return
        skill, doubt = (None, "") if asked else self._skill_for(proposal)
        if skill and file and _is_convention(proposal, stated=True) and not (doubt or proposal.hint("skill")):
            doubt = f"Is this about the skill {skill.name}, or about the whole project (--to project-file)?"
        if skill:
            self.to_file(proposal, skill.target)
        elif file and (asked == "project-file" or _is_convention(proposal)):
            self.to_file(proposal, file)
        proposal.routing.doubt = doubt or proposal.routing.doubt
        if (wanted := proposal.hint("skill")) and not proposal.skill:
            cause = "was not used, since a `target` was given" if asked else "was not found"
            proposal.routing.note = f"The skill {wanted} {cause}, so this goes to {proposal.target}."

    def redirect(self, proposal: Proposal, where: str) -> None:
        """Send the proposal where the reviewer says. No later signal changes that choice."""
        self.clear(proposal)
        place, _, new_name = where.partition(":")
        if where in ("project-file", "CLAUDE.md", "AGENTS.md"):
            self.to_file(proposal, self._named_file(proposal, where), insist=True)
        elif where == "fact":
            proposal.change = NewFact()
        elif place == "new-skill" or where == "skill":
            if new_name:
                check_new_name(new_name)
            topic = proposal.trigger.removeprefix("when ") or proposal.rule
            proposal.change = NewSkill(new_name or name_after(topic, "lesson"))
        elif where != "instinct":
            self.to_file(proposal, self._named_skill(where.removeprefix("skill:")).target, insist=True)
        proposal.routing.chosen_by_reviewer = True

    def _named_file(self, proposal: Proposal, where: str) -> Target:
        file = self._instruction_file(proposal) if where == "project-file" else Target("project", where)
        if file and proposal.home.worktree and Path(proposal.home.worktree, file.path).is_file():
            return file
        hint = "Create CLAUDE.md or AGENTS.md first."
        raise EccError("not-found", "The project has no such instruction file.", hint)

    def _named_skill(self, name: str) -> Skill:
        if skill := find_skill(self.skills, name):
            return skill
        hint = "Give instinct, fact, project-file, new-skill:NAME, or a name from `ecc-git skill list`."
        raise EccError("not-found", f"No skill is called {name}.", hint)

    def to_file(self, proposal: Proposal, target: Target, insist: bool = False) -> None:
        file = target.locate(self.workspace.store.root, proposal.home.worktree)
        text = read_text(file) or ""
        if not target.skill and is_generated(text):
            if insist:
                hint = "Add the rule to the file that it is made from, or keep it with --to instinct."
                raise EccError("generated", f"{target.name} says that a program generates it.", hint)
            proposal.routing.note = f"{target.name} is generated by a program, so this became an instinct."
            return
        locked = is_locked(self.workspace, target, text) and not insist
        if locked and not target.skill:
            if proposal.hint("target"):
                proposal.routing.note = f"{target.name} is locked against edits, so this became an instinct."
            return
        section = proposal.hint("section").lstrip("# ") or placement.fitting_section(
            text, proposal.rule, proposal.trigger, proposal.domain
        )
        is_new = not placement.Outline(text).section(section)
        label, replaces = _shown(target, file), proposal.hint("replaces")
        proposal.change = FileEdit(target, str(file), label, section, is_new, replaces, overlay=locked)
        proposal.order = -self.uses[target.skill]
        if target.skill:
            self._compare(proposal, dict.fromkeys(placement.Outline(text).statements(), target.name))
        else:
            self._compare(proposal, self._loaded_statements(proposal))

    def _loaded_statements(self, proposal: Proposal) -> dict[str, str]:
        """Return what the instruction files tell the host in which the lesson was said."""
        key = proposal.home.worktree, proposal.hint("host")
        if key not in self._loaded:
            rules = reversed(loaded_rules(*key))  # so that the first file to say a thing is named
            self._loaded[key] = {text: rule.file.name for rule in rules for text in statements_in(rule.text)}
        return self._loaded[key]

    def _compare(self, proposal: Proposal, said: dict[str, str]) -> None:
        if name := next((name for text, name in said.items() if is_stated_by(text, proposal.rule)), None):
            proposal.routing.known = f"{name} says it already"
            return
        opposite = next((text for text in said if contradicts(text, proposal.rule)), None)
        if opposite and not proposal.hint("replaces"):
            line = one_line(opposite, 80)
            proposal.routing.doubt = f'{said[opposite]} says "{line}". It stays, unless you give --replaces.'

    def clear(self, proposal: Proposal) -> None:
        if not isinstance(proposal.change, NewInstinct):
            proposal.change = NewInstinct()
        proposal.routing = Routing(proposal.routing.signals, proposal.routing.chosen_by_reviewer)
        proposal.order = 0

    def _instruction_file(self, proposal: Proposal) -> Target | None:
        name = main_file(proposal.home.worktree, proposal.hint("host"))
        return Target("project", name) if name else None

    def _skill_for(self, proposal: Proposal) -> tuple[Skill | None, str]:
        if named := proposal.hint("skill"):
            skill = find_skill(self.skills, named)
            if not skill:
                return None, f"No skill is called {named}. Should this be an instinct?"
            return _with_role(skill, proposal), ""
        if proposal.score < _SKILL_SCORE:
            return None, ""
        names = (name for signal in proposal.signals for name in signal.hints.get("active", "").split())
        found = (find_skill(self.skills, name) for name in dict.fromkeys(names))
        active = [skill for skill in found if skill and skill.name != "autoskill"]
        fit = {skill: _fit(skill, proposal) for skill in active}
        fitting = sorted((skill for skill in active if fit[skill] >= 2), key=lambda skill: -fit[skill])
        if len(fitting) > 1:
            listed = ", ".join(skill.name for skill in fitting)
            return fitting[0], f"This fits several skills: {listed}. Which is meant (--to NAME)?"
        if fitting:
            return _with_role(fitting[0], proposal), ""
        running = next((skill for skill in active if find_skill([skill], proposal.hint("running"))), None)
        if running and proposal.scope != "global" and not _is_convention(proposal, stated=True):
            doubt = f"It was said while {running.name} ran. Is it about that, or general (--to instinct)?"
            return running, doubt
        return None, ""


def _fit(skill: Skill, proposal: Proposal) -> int:
    """Score how well a lesson fits a skill. Words in the skill's header count more than those in its body."""
    text = read_text(skill.file) or ""
    header = split(text)[0] or ""
    own = gist(proposal.rule) | gist(proposal.trigger) | (set(terms(proposal.rule)) & set(terms(skill.name)))
    named = any(skill.name in signal.quote for signal in proposal.signals)
    return 4 * named + len(own & set(terms(f"{skill.name} {header}"))) + len(own & set(terms(text)))


def _with_role(skill: Skill, proposal: Proposal) -> Skill:
    said = set(terms(" ".join([proposal.rule, *(signal.quote for signal in proposal.signals)])))
    named = [role for role in skill.roles if set(terms(role)) <= said]
    return (skill.role(named[0]) if len(named) == 1 else None) or skill


def _is_convention(proposal: Proposal, stated: bool = False) -> bool:
    quotes = " ".join(signal.quote for signal in proposal.signals)
    if proposal.scope == "global" or proposal.mined or _MINE.search(quotes):
        return False
    return bool(_OURS.search(quotes)) or (not stated and proposal.domain in _CONVENTION_DOMAINS)


def _shown(target: Target, file: Path | None) -> str:
    if target.root == "project" or file is None:
        return target.path
    return f"~/{file.relative_to(Path.home()).as_posix()}" if file.is_relative_to(Path.home()) else str(file)


class Amendment(NamedTuple):
    """The reviewer's changes. None leaves a value as it is, and an empty trigger means "always"."""

    rule: str | None = None
    trigger: str | None = None
    domain: str | None = None
    scope: str | None = None
    to: str | None = None
    section: str | None = None
    replaces: str | None = None
    overlay: bool = False
    guard: str | None = None  # the mode of the drafted guard, or "none"
    paths: str | None = None  # globs with commas, or empty for all files


def apply_amendment(router: Router, proposal: Proposal, amendment: Amendment) -> None:
    if amendment.scope == "project" and proposal.project["id"] == GLOBAL:
        raise EccError("no-project", f"Proposal {proposal.id} came from no project.", "Keep it global.")
    if proposal.whole_files:
        message = f"Proposal {proposal.id} is a whole file, and cannot be reworded."
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError("not-editable", message, hint)
    given = {key: one_line(value) for key, value in amendment._asdict().items() if isinstance(value, str)}
    proposal.rule = given.get("rule") or proposal.rule
    proposal.trigger = given.get("trigger", proposal.trigger)
    proposal.domain = given.get("domain") or proposal.domain
    proposal.scope = given.get("scope") or proposal.scope
    proposal.edited = True
    proposal.amended.update({key: given[key] for key in given.keys() & _HINTS})
    if "paths" in given:
        proposal.amended["paths"] = ", ".join(checked_paths([given["paths"]], proposal.home.worktree))
    if proposal.paths and given.get("to", "instinct") not in ("", "instinct"):
        hint = 'Leave out --to, or make it hold for all files with --paths "".'
        raise EccError("has-paths", "A lesson for some files only is always an instinct.", hint)
    if where := given.get("to") or ("instinct" if proposal.paths and proposal.kind != "instinct" else ""):
        router.redirect(proposal, where)
    elif proposal.file and proposal.scope == GLOBAL and not proposal.skill:
        router.redirect(proposal, "instinct")  # a project's file cannot hold for every project
    elif file := proposal.file:  # plan the edit of the same file again
        router.clear(proposal)
        router.to_file(proposal, file, insist=proposal.routing.chosen_by_reviewer)
    if (amendment.section or amendment.replaces) and not proposal.edit:
        message = f"Proposal {proposal.id} edits no file, so it has no section and replaces no text."
        raise EccError("not-an-edit", message, "Name a skill or project-file with --to.")
    if amendment.overlay:
        if not (proposal.edit and proposal.skill):
            message = "Only an edit of a skill can be an overlay."
            raise EccError("not-a-skill", message, "Name the skill with --to.")
        proposal.edit.overlay = True
