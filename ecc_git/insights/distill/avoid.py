"""Proposing rules about what to avoid, from the notes on badly rated tasks or from their steps."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ecc_git.insights.distill.candidate import Candidate, lesson, mark
from ecc_git.kinds.tasks.runs import Run, TaskKind
from ecc_git.proposals.known import stored_neighbours
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers
from ecc_git.text.phrases import one_line

NO_ALTERNATIVE = "No alternative was stated. What should be done instead (--action)?"
_LONGEST_NOTE, _LEAST_RUNS = 600, 2
_CLAUSE_END = r"(?<=[;；。!！,，])\s*(?![\d\s])|(?<=[.:])\s+|\s[-–—]+\s|\n"
_ADVISES = (
    r"(?i)\b(?:should(?! ?n[o'’]?t| never)|ought to|next time|from now on|in future|better to)\b"
    r"|\binstead\b(?! of)"
    r"|^(?:(?:so|and|but|just|please|always|only|first) )*(?:use|run|ask|check|read|keep|write|put|add|make"
    r"|prefer|try|take|start|call|pin|filter|include|verify|confirm|wait|stick|back up|split|group|sort)\b"
    r"(?! (?:was|were|is|are|of|failed|broke|took|did|\w+ (?:failed|broke))\b)"
    r"|(?<!不)应该|(?<!不)应当|改用|改成|下次|以后|最好|^请|^要|^先|^用(?![了错户])"
)
_ONLY_FORBIDS = r"(?i)^(?:next time,? |please |下次|以后|请)*(?:don['’]?t|do not|never|avoid|stop|不要|别)"
_LEAD_IN = r"(?i)(?:next time|from now on|in future|instead|下次|以后)[,，:]?"


def split_note(note: str) -> tuple[str, str]:
    """Split a note into what went wrong and what to do instead, at the first clause that gives advice."""
    starts = [0, *(found.end() for found in re.finditer(_CLAUSE_END, note))]
    for start, end in zip(starts, [*starts[1:], len(note)], strict=True):
        clause = note[start:end].strip()
        judged = note[start:].strip() if re.fullmatch(_LEAD_IN, clause) else clause
        if re.search(_ADVISES, judged) and not re.match(_ONLY_FORBIDS, judged):
            return _bare(note[:start]), _bare(note[start:])
    return _bare(note), ""


def avoid_rule(wrong: str, instead: str) -> str:
    parts = [f"Avoid what went wrong before: {_bare(wrong)}."] if wrong else []
    if instead := _bare(instead):
        said = "instead" in instead.lower() or not wrong
        parts.append(f"{instead[:1].upper()}{instead[1:]}." if said else f"Instead: {instead}.")
    return " ".join(parts)


def _bare(text: str) -> str:
    return one_line(text).strip(" ;；。.!！,，:–—").removesuffix(" -")


def from_notes(workspace: Workspace, found: Sequence[Run], kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
    """Yield a rule for each note on a badly rated task, latest first. Equal notes share one mark."""
    subjects = {run.path: kind.name for kind in kinds if not kind.is_tag for run in kind.runs if run.note}
    for run in reversed(found):
        if run.rating == "bad" and _bare(run.note):
            marks = [mark(workspace, "avoid", _bare(run.note).casefold())]
            subject = subjects.get(run.path) or one_line(run.summary, 80)
            yield Candidate("avoid", marks, partial(_from_note, workspace, run, subject))


def _from_note(workspace: Workspace, run: Run, subject: str) -> Proposal | None:
    note = one_line(run.note, _LONGEST_NOTE)
    wrong, instead = split_note(note)
    rule, reason = avoid_rule(wrong, instead), f"The task {run.id} was rated bad, with this note."
    stored = stored_neighbours(workspace, note)
    if any(row.text == rule or (instead and covers(row.text, instead)) for row in stored):
        return None
    proposal = lesson(workspace, rule, subject, reason)
    proposal.signals[0].quote, proposal.signals[0].session = note, run.session
    if not instead:
        proposal.question = NO_ALTERNATIVE
    elif clashing := [row for row in stored if contradicts(row.text, instead)]:
        proposal.supersedes = [row.path for row in clashing]
        proposal.question = f"This contradicts {', '.join(r.id for r in clashing)}. Should it take its place?"
    return proposal


def from_steps(workspace: Workspace, kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
    """Yield a rule where a step separates all the bad runs without a note from all the good runs."""
    for kind in kinds:
        bad = [set(run.steps) for run in kind.runs if run.rating == "bad" and run.steps and not run.note]
        good = [set(run.steps) for run in kind.runs if run.rating == "good" and run.steps]
        if min(len(bad), len(good)) < _LEAST_RUNS:
            continue
        skipped, extra = set.intersection(*good) - set.union(*bad), set.intersection(*bad) - set.union(*good)
        if skipped or extra:
            marks = [mark(workspace, "avoid-step", step) for step in sorted(skipped | extra)]
            why = f"This parts {len(bad)} tasks rated bad, with no note, from {len(good)} rated good."
            yield Candidate("avoid", marks, partial(_from_steps, workspace, kind.name, skipped, extra, why))


def _from_steps(workspace: Workspace, kind: str, skipped: set[str], extra: set[str], why: str) -> Proposal:
    parts = [f"Avoid {_quoted(extra)}, which only the runs rated bad had."] if extra else []
    parts += [f"Include {_quoted(skipped)}, which the runs rated bad left out."] if skipped else []
    proposal = lesson(workspace, " ".join(parts), kind, why)
    proposal.question = "No note says that this was the cause. Was it?" if skipped else NO_ALTERNATIVE
    return proposal


def _quoted(steps: set[str]) -> str:
    return " and ".join(f'"{step}"' for step in sorted(steps))
