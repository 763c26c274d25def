"""A kind of task that went well often enough becomes a playbook."""

from collections.abc import Sequence

from ecc_git import clock
from ecc_git.index.reader import Row
from ecc_git.learning import offers
from ecc_git.learning.distil_offer import Candidate, mark
from ecc_git.learning.distil_shared import shared_keywords, shared_steps, typical
from ecc_git.learning.proposal import Proposal
from ecc_git.locations import scope_folder
from ecc_git.store.workspace import Workspace
from ecc_git.tasks.matching import HINTS, RECOMMENDS, keywords_of
from ecc_git.tasks.playbook import render_playbook
from ecc_git.tasks.runs import TaskKind
from ecc_git.tasks.subjects import name_of
from ecc_git.text.advice import overlap
from ecc_git.text.digest import digest
from ecc_git.text.names import slug

LATEST, LEAST_STEPS = 50, 2
TOO_FEW = "too few good ratings"


class Known:
    """What the playbooks in reach cover."""

    def __init__(self, playbooks: Sequence[Row]) -> None:
        self.kinds = {name for row in playbooks for name in (row.data["task_kind"], row.cue.casefold())}
        self.terms = [frozenset(row.data["terms"]) for row in playbooks]


def consider(workspace: Workspace, kind: TaskKind, known: Known, enough: bool) -> Candidate | str:
    """Or why the kind is not ready, which is empty when it has a playbook."""
    if kind.name in known.kinds:
        return ""
    if not enough:
        return TOO_FEW
    went_well = [run for run in kind.runs if run.succeeded][-LATEST:]
    requests = [run.summary for run in went_well]
    keywords = shared_keywords(requests)
    terms = keywords_of(" ".join(keywords))
    if any(overlap(terms, other) >= RECOMMENDS for other in known.terms):
        return ""
    if not terms or 2 * sum(overlap(terms, keywords_of(text)) >= HINTS for text in requests) <= len(requests):
        return "its requests share too few words to be matched"
    with_steps = [run.steps for run in went_well if run.steps]
    if len(steps := shared_steps(with_steps)) < LEAST_STEPS:
        return f"its successful runs share fewer than {LEAST_STEPS} steps"
    title = name_of(set(terms), typical(requests, keywords))
    # A kind's name and keywords drift as tasks come and go, so any one of these identifies it.
    names = [kind.name, " ".join(sorted(terms)), title, " ".join(run.id for run in went_well[:3])]
    return Candidate(
        "playbook",
        list(dict.fromkeys(mark(workspace, "playbook", name) for name in names)),
        lambda: _proposal(workspace, kind, title, keywords, steps, len(with_steps)),
    )


def _proposal(
    workspace: Workspace,
    kind: TaskKind,
    title: str,
    keywords: list[str],
    steps: list[tuple[str, int]],
    of: int,
) -> Proposal:
    name = slug(title)
    if workspace.index.named(name, teams_too=True):
        name += f"-{digest(workspace.project.id, kind.name, length=4)}"
    good, succeeded = (sum(run.rating == "good" for run in kind.runs), sum(r.succeeded for r in kind.runs))
    fields = {
        "id": name,
        "title": title[:1].upper() + title[1:],
        "keywords": keywords,
        "task_kind": kind.name,
        "origin": "observed",
        "created": clock.stamp(),
        "runs": succeeded,
        "good": good,
    }
    reason = f'Of {len(kind.runs)} "{kind.name}" tasks, {succeeded} succeeded and {good} were rated good.'
    counts = [f"- Step {number}: in {count} of {of} runs" for number, (_, count) in enumerate(steps, 1)]
    text = render_playbook(fields, [step for step, _ in steps], "\n".join([reason, "", *counts]))
    files: dict[str, str | None] = {f"{scope_folder(workspace.project.id)}/playbooks/{name}.md": text}
    summary = f"Add the playbook {name}"
    return offers.of_files(workspace, "playbook", files, key=name, summary=summary, reason=reason)
