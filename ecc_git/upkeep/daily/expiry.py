"""After a week a daily note leaves, and what may last of it is proposed as facts."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import cast

from ecc_git.kinds.memory.daily import note_path, oldest_day
from ecc_git.proposals import inbox
from ecc_git.proposals.offers import fact_proposal
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Origin
from ecc_git.records.markdown import blocks
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.daily import gathered
from ecc_git.upkeep.daily.writing import PROMOTED, marks_of, tag
from ecc_git.upkeep.rounds import Round, Write


def expire_notes(round_: Round) -> Iterator[Write]:
    for workspace in round_.workspaces:
        notes = workspace.index.of_kind("daily", [workspace.project.id])
        days = {*gathered.read(workspace), *(row.id for row in notes)}
        for day in sorted(day for day in days if day < oldest_day()):
            path = note_path(workspace.project.id, day)
            if round_.may_change(path):
                round_.offer(promotions(workspace, day))
                if workspace.index.at(path):
                    yield partial(Transaction.delete, path=path)
                round_.afterwards.append(partial(gathered.remember, workspace, day, None))


def promotions(workspace: Workspace, day: str) -> list[Proposal]:
    """A day's preferences, facts, decisions and own text as facts, but for what was proposed already."""
    known = gathered.read(workspace).get(day, {})
    row = workspace.index.at(note_path(workspace.project.id, day))
    if not row and known.get("written"):  # a person deleted the note
        return []
    left_out = {*known.get("removed", ()), *known.get("written", ())}
    marks = {i.text: i.marks for i in gathered.items(known) if i.part in PROMOTED and i.text not in left_out}
    note = row.data if row else {}
    for text in (text for name in PROMOTED for text in note.get(name, ())):
        marks[text] = [mark.partition(":")[2] for mark in note["marks"] if mark.startswith(tag(text))]
    proposed = marks_of(workspace.store, inbox.waiting(workspace.store))
    reason, own_origin = f"From the daily note of {day}.", cast(Origin, row.origin if row else "observed")
    return [
        *(fact_proposal(workspace, text, reason) for text in marks if proposed.isdisjoint(marks[text])),
        *(fact_proposal(workspace, text, reason, own_origin) for text in _paragraphs(note.get("own", ""))),
    ]


def _paragraphs(text: str) -> list[str]:
    """List items too."""
    return [inline.content for start, inline in pairwise(blocks(text)) if start.type == "paragraph_open"]
