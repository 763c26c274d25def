"""Proposing a new skill, command or agent.

Repeated tasks, mined workflows, proven playbooks and clusters of instincts each hand over a `SkillDraft`.
This module finds it a free name, renders its file and makes the proposal.
"""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count

from ecc_git.core.locations import scope_folder
from ecc_git.kinds.skills import generate
from ecc_git.kinds.skills.discovery import all_skills
from ecc_git.proposals import inbox, offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id, slug
from ecc_git.text.phrases import counted

KINDS = ("skill", "command", "agent")
_LONGEST_NAME = 40


@dataclass(frozen=True, kw_only=True)
class SkillDraft(generate.Draft):
    key: str  # drafts with the same key are one proposal, which is not made again after a decision
    reason: str
    scope: str
    kind: str = "skill"
    topic: str = ""  # the words to name it after
    source: str = "procedure"  # starts the name if the topic has no Latin letter
    name: str = ""  # in place of a topic, a name that was claimed from `Names` beforehand
    origin: str = "observed"
    members: Sequence[Row] = ()  # the instincts that it is made of
    worded: str = ""  # the id of the item that a model worded it from


class Names:
    """The names in use in `scopes`, or in the whole store, by skills outside it and by waiting proposals.

    All kinds share one pool, since a host lists skills and commands under the same slash.
    """

    def __init__(self, workspace: Workspace, scopes: Sequence[str] | None = None) -> None:
        self.taken = {row.id.lower() for kind in KINDS for row in workspace.index.of_kind(kind, scopes)}
        self.taken |= {skill.name.lower() for skill in all_skills(workspace)}
        waiting = [p for p in inbox.load(workspace.store).values() if p.whole_files and p.kind in KINDS]
        self._proposed = {name_in(p): p.id for p in waiting if p.scope_id in workspace.scopes}
        self._numbers: dict[str, count[int]] = {}

    def claim(self, stem: str, sparing: Collection[str] = ()) -> str:
        """Reserve and return the stem, with a number added if the stem is taken.

        `sparing` holds the ids of the proposals that the new one replaces, whose names it may have.
        """
        name = stem
        while not (self._is_free(name, sparing) and is_legal_id(name)):
            name = f"{stem}-{next(self._numbers.setdefault(stem, count(2)))}"
        self.taken.add(name)
        return name

    def _is_free(self, name: str, sparing: Collection[str]) -> bool:
        return name not in self.taken and (name not in self._proposed or self._proposed[name] in sparing)


def name_in(proposal: Proposal) -> str:
    """Return the name of the skill, command or agent that a proposal of whole files adds."""
    return posixpath.basename(proposal.target.removesuffix("/SKILL.md").removesuffix(".md"))


def name_after(topic: str, prefix: str) -> str:
    """Make a skill's name from some words. Hosts accept only ASCII, so other scripts get a hash."""
    if re.search("[A-Za-z]", topic):
        return slug(topic, _LONGEST_NAME, ascii_only=True)
    return f"{prefix}-{digest(topic, length=6)}"


def propose_skill(workspace: Workspace, draft: SkillDraft) -> Proposal:
    """Return the proposal that adds the draft to the store, for `Intake.offer`."""
    kind, scope = draft.kind, draft.scope
    own, stem = [offers.mark_of(kind, draft.key)[:8]], name_after(draft.topic, draft.source)
    name = draft.name or Names(workspace, workspace.scopes).claim(stem, sparing=own)
    path = f"{scope_folder(scope)}/{generate.path_of(kind, name)}"
    links = {row.id: posixpath.relpath(row.path, posixpath.dirname(path)) for row in draft.members}
    text = generate.render(kind, replace(draft, name=name, instincts=links))
    verb = f"Evolve {counted(len(links), 'instinct')} into" if links else "Add"
    return offers.of_files(
        workspace,
        kind,
        {path: text},
        key=draft.key,
        summary=f"{verb} the {kind} {name}",
        reason=draft.reason,
        evolves=sorted(links),
        worded=draft.worded,
    )
