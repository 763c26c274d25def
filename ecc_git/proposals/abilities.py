"""Related signals that together describe a way of doing something: a new skill."""

import re
from collections import defaultdict
from dataclasses import replace

from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.routing import Router
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import gist
from ecc_git.text.digest import digest
from ecc_git.text.names import slug

SAID_ONCE = "said once, and not as a general rule"
_WORTH_ASKING, _CLEAR = 4, 7
_STEP = re.compile(
    r"\b(first|then|next|finally|afterwards|after that|step \d)\b|首先|先|然后|接着|最后", re.IGNORECASE
)


def gather(store: Store, proposals: dict[str, Proposal]) -> None:
    """Make one proposal of each such group, and hold its members back."""
    groups: dict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals.values():
        if topic := _topic(proposal):
            groups[digest("ability", proposal.project["id"], topic, length=8)].append(proposal)
    for name in [name for name, p in proposals.items() if "members" in p.change and name not in groups]:
        del proposals[name]
    for name, members in groups.items():
        earlier = proposals.pop(name, None)
        if len(members) < 2:
            continue
        skill = earlier if earlier and earlier.edited else _joined(store, name, members)
        if skill.score >= _WORTH_ASKING:
            proposals[name] = skill
            for member in members:
                member.held = f"part of the new skill in proposal {name}"


def _topic(proposal: Proposal) -> str:
    """Steps, and corrections that are no rule alone, are related by their skill or their trigger."""
    if (
        proposal.kind != "instinct"
        or proposal.change.keys() & {"fixed", "redirected"}
        or proposal.hint("target")
    ):
        return ""
    if proposal.held not in ("", SAID_ONCE) or proposal.rivals or proposal.supersedes:
        return ""
    is_part = proposal.held or _STEP.search(proposal.rule)
    return proposal.hint("skill") or (" ".join(sorted(gist(proposal.trigger))) if is_part else "")


def _joined(store: Store, name: str, members: list[Proposal]) -> Proposal:
    steps, first = [member.rule for member in members], members[0]
    skill = replace(
        first,
        id=name,
        rule=" ".join(steps),
        signals=[signal for member in members for signal in member.signals],
        updated=max(member.updated for member in members),
        held="",
        question="",
        change={"fixed": True, "members": [member.id for member in members], "steps": steps},
    )
    skill.change["reason"] = f"{len(members)} related signals that fit no skill in use."
    named = first.hint("skill") and slug(first.hint("skill"), 40, ascii_only=True)
    Router(Workspace(store, first.home)).to_new_skill(skill, named)
    if skill.score < _CLEAR:
        skill.question = "Is this worth a skill of its own, or an instinct (--to instinct)?"
    return skill
