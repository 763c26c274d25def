"""Measuring how full the context is, and proposing merges, removals and pointers that would make room."""

from collections.abc import Iterator
from typing import Any

from ecc_git.context.explain import whole_context
from ecc_git.context.layers import fact_line, pointer_line
from ecc_git.context.wording import size
from ecc_git.core import clock
from ecc_git.kinds.memory import likeness
from ecc_git.kinds.memory.statements import why_passing
from ecc_git.kinds.memory.trust import HIDDEN_BELOW
from ecc_git.proposals import offers
from ecc_git.proposals.intake import spent_marks
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.document import parse
from ecc_git.store.index.queries import key_facts
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line
from ecc_git.text.similarity import similar_pairs, vectors

CROWDED, AIM = 0.7, 0.5
_LEAST_COSINE = 0.4
_MOST = 50  # proposals of each sort at a time, which is as many as anyone reviews


def stats(workspace: Workspace) -> dict[str, Any]:
    """Return the context's use of its budget. `share` counts key facts left out, so it can exceed 1."""
    context, index, scopes = whole_context(workspace), workspace.index, workspace.scopes
    layers = {
        name: {"size": layer["size"], "shown": len(layer["ids"])}
        for name, layer in context["layers"].items()
        if name not in ("prompt", "playbook")
    }
    used, shown = sum(layer["size"] for layer in layers.values()), set(context["stable"])
    left_out = (row for row in key_facts(index, scopes, clock.now()) if row.id not in shown)
    waiting = sum(size(fact_line(row)) for row in left_out)
    share = round((used + waiting) / max(1, context["budget"]), 3)
    kinds = ("instinct", "fact", "daily", "task", "skill")
    return {
        "budget": context["budget"],
        "used": used,
        "left_out_size": waiting,
        "share": share,
        "crowded": share > CROWDED,
        "layers": layers,
        "stored": {kind: sum(n for at, n in index.counts(kind).items() if at in scopes) for kind in kinds},
    }


def duplicates(workspace: Workspace) -> list[Proposal]:
    """Propose merging the near-duplicates among the project's own facts. Global facts are checked apart."""
    facts = {row.path: row for row in workspace.index.of_kind("fact", [workspace.project.id])}
    return list(_merges(workspace, facts, set(), duplicates_only=True))


def proposals(workspace: Workspace) -> list[Proposal]:
    facts = {row.path: row for row in workspace.index.visible("fact", workspace.scopes)}
    gone: set[str] = set()
    found = list(_merges(workspace, facts, gone, duplicates_only=False))
    if not (use := stats(workspace))["crowded"]:
        return found
    for row in [row for row in facts.values() if row.path not in gone and _why_stale(row)][:_MOST]:
        gone.add(row.path)
        found.append(_proposal(workspace, {row.path: None}, f"Forget {_named(row)}", _why_stale(row)))
    return found + _pointers(workspace, use, gone)


def _merges(
    workspace: Workspace, facts: dict[str, Row], gone: set[str], duplicates_only: bool
) -> Iterator[Proposal]:
    texts = {path: row.text for path, row in facts.items() if "aliases" not in row.data}
    kept: set[str] = set()
    decided = spent_marks(workspace.store)
    for pair in similar_pairs(vectors(texts), _LEAST_COSINE):
        rows = facts[pair.first], facts[pair.second]
        if len(gone) >= _MOST or gone & {pair.first, pair.second} or rows[0].scope != rows[1].scope:
            continue
        how = likeness.relation(rows[0].text, rows[1].text)
        if how == likeness.Relation.NEAR:
            old, new = sorted(rows, key=lambda r: (r.weight >= HIDDEN_BELOW, len(r.text), r.weight, r.id))
            summary, reason = f"Merge {_named(old)} into {new.id}", f"{_named(new)} says the same."
            keys: list[str] = [key for key in ("entities", "tags") if key in old.data]
            carried = {key: list(dict.fromkeys(new.data.get(key, []) + old.data[key])) for key in keys}
        elif how and not duplicates_only and rows[0].decays_from != rows[1].decays_from:
            old, new = sorted(rows, key=lambda row: row.decays_from or 0)
            summary, reason = f"Forget {_named(old)}", f"The later {_named(new)} contradicts it."
            carried = {}
        else:
            continue
        # The fact that stays is part of the proposal, which thus cannot be applied once that one is gone.
        stays = _with_fields(workspace, new, carried)
        proposal = _proposal(workspace, {old.path: None, new.path: stays}, summary, reason)
        if old.path not in kept and decided.isdisjoint(proposal.marks):
            gone.add(old.path)
            kept.add(new.path)
            yield proposal


def _why_stale(row: Row) -> str:
    if row.weight < HIDDEN_BELOW:
        return f"Its trust has fallen to {row.weight:g}."
    is_old = clock.now() - (row.decays_from or 0) > clock.WEEK
    return f"It is out of date: {reason}." if is_old and (reason := why_passing(row.text)) else ""


def _pointers(workspace: Workspace, use: dict[str, Any], gone: set[str]) -> list[Proposal]:
    """Propose showing the least trusted and longest key facts as pointers, until the context fits its aim."""
    facts = key_facts(workspace.index, workspace.scopes, clock.now())
    excess = use["used"] + use["left_out_size"] - AIM * use["budget"]
    excess -= sum(size(fact_line(row)) for row in facts if row.path in gone)
    pointer_room = max(0, use["budget"] // 5 - use["layers"]["pointers"]["size"])
    files: dict[str, str | None] = {}
    for row in sorted(facts, key=lambda row: (row.weight, -len(row.text), row.id)):
        if excess >= 0 and row.path not in gone:
            cost = min(pointer_room, size(pointer_line(row)))
            pointer_room -= cost
            excess -= size(fact_line(row)) - cost
            files[row.path] = _with_fields(workspace, row, {"pointer": True})
    summary = f"Show {counted(len(files), 'key fact')} as short pointers"
    reason = f"The context needs {use['share']:.0%} of its budget. A prompt still gets the whole fact."
    return [_proposal(workspace, files, summary, reason)] if files else []


def _with_fields(workspace: Workspace, row: Row, fields: dict[str, Any]) -> str:
    return parse(workspace.store.read(row.path)).with_fields(fields).text


def _named(row: Row) -> str:
    return f'{row.id} ("{one_line(row.text, 60)}")'


def _proposal(workspace: Workspace, files: dict[str, str | None], summary: str, reason: str) -> Proposal:
    key = " ".join([summary, *sorted(files)])
    return offers.of_files(workspace, "fact", files, key=key, summary=summary, reason=reason)
