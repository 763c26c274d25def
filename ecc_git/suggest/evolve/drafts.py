"""Drafting the file of one cluster, from a model's wording or else by quoting its members."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ecc_git.kinds.skills.generate import Step
from ecc_git.proposals.skills import SkillDraft
from ecc_git.proposals.worded import Worded
from ecc_git.records import markdown
from ecc_git.records.document import parse
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve.clusters import Cluster
from ecc_git.text import advice
from ecc_git.text.phrases import comparable, one_line
from ecc_git.text.quotes import plain
from ecc_git.text.tokens import terms

_CONDITION = re.compile(r"(?i)(?:when|whenever|before|after|while|if)\b")


def quoting(workspace: Workspace, cluster: Cluster, name: str) -> SkillDraft:
    draft = _draft(workspace, cluster, cluster.members, _quoted_steps(cluster.members))
    return replace(draft, name=name, reason=f"{draft.reason} It quotes them, since no model has worded it.")


def from_wording(workspace: Workspace, cluster: Cluster, worded: Worded, kind: str, name: str) -> SkillDraft:
    """Draft the file from checked steps. A member that gave no step is left out, and stays in the context.

    A member that lost only some of its steps is quoted, since the file would hide the advice that it lacks.
    """
    cited = {key for step in worded.steps for key in step.sources}
    members = [row for row in cluster.members if row.id in cited]
    quoted = [row for row in members if row.id in worded.cut_short]
    steps = [step for step in worded.steps if not worded.cut_short.issuperset(step.sources)]
    draft = _draft(workspace, cluster, members, steps + _quoted_steps(quoted))
    reason = f"{draft.reason} {worded.remark}"
    left = [row for row in cluster.members if row.id not in cited]
    for label, rows in (("Quoted instead", quoted), ("Left as instincts", left)):
        reason += f" {label}: {', '.join(row.id for row in rows)}." if rows else ""
    return replace(
        draft, kind=kind, name=name, description=worded.description, reason=reason, worded=cluster.id
    )


def _draft(workspace: Workspace, cluster: Cluster, members: list[Row], steps: list[Step]) -> SkillDraft:
    ids = one_line(", ".join(sorted(row.id for row in members)), 300)
    said = plain(" ".join(step.action for step in steps))
    examples = (_example(workspace, row) for row in members)
    return SkillDraft(
        key=cluster.key,
        reason=f"Made of {ids}, at a mean confidence of {cluster.confidence:.2f}.",
        scope=cluster.scope,
        kind=cluster.kinds[0],
        members=members,
        steps=steps,
        when=[row.cue for row in members],
        example=next((text for text in examples if text and plain(text) not in said), ""),
    )


def _quoted_steps(members: Sequence[Row]) -> list[Step]:
    """Give each action once, under its own trigger. Of near copies, the fullest stands for all."""
    copies: list[list[Row]] = []
    for row in sorted(members, key=lambda row: -len(row.text)):
        if same := next((own for own in copies if advice.covers(own[0].text, row.text)), None):
            same.append(row)
        else:
            copies.append([row])
    under: dict[str, list[Step]] = {"": []}  # what always applies comes first, so no trigger stands above it
    for own in sorted(copies, key=lambda own: min(map(members.index, own))):
        triggers = {comparable(row.cue): re.sub("^When ", "when ", row.cue.rstrip(".。")) for row in own}
        when = "" if "" in triggers else "; or ".join(triggers.values())
        when = "" if _restates(own[0].text, when) else when
        steps = under.setdefault(comparable(when), [])
        steps.append(Step(own[0].text, steps[0].when if steps else when, tuple(row.id for row in own)))
    return [step for steps in under.values() for step in steps]


def _restates(action: str, trigger: str) -> bool:
    """Tell whether the action opens with a condition of its own, and holds every term of the trigger."""
    return bool(_CONDITION.match(action)) and set(terms(trigger)) <= set(terms(action))


def _example(workspace: Workspace, row: Row) -> str:
    file = objects.read(objects.tree_of(workspace.store.repo, workspace.store.head), row.path)
    body = parse(file.text).body if file else ""
    section = markdown.find_section(body, "Example", "Examples")
    return markdown.content(body, section) if section else ""
