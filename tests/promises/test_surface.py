"""Commands, flags, settings, tools, the Python API and JSON fields may be added, and never taken away."""

import click
import pytest

from tests.promises import surface, tour
from tests.support.commands import all_commands

# What outside programs were told from the start. No tool rewrites these.
FIELDS = {
    "(failure)": "error.code error.message error.hint",
    "init": "store",
    "propose": "proposals messages.text messages.kind",
    "proposals": "proposals.id proposals.kind proposals.summary proposals.score proposals.level"
    " proposals.target proposals.origin",
    "apply": "applied.id applied.record applied.commit",
    "reject": "rejected",
    "revert": "reverted",
    "validate": "problems.path problems.line problems.message",
    "status": "project.id project.name instincts.id instincts.scope instincts.trigger instincts.action"
    " instincts.domain instincts.origin instincts.confidence instincts.effective_confidence instincts.path",
    "context": "text stable relevant",
    "search": "results.id results.kind results.text results.score",
    "instinct add": "id commit",
    "instinct edit": "commit",
    "instinct confirm": "confidence",
    "instinct contradict": "confidence",
    "import": "added updated skipped.source skipped.reason",
    "evolve": "clusters.kind clusters.name clusters.instincts duplicates",
    "skill reapply": "restored conflicts",
    "sync": "conflicts",
    "share": "branch url",
    "memory add": "id",
    "memory import": "added",
    "task start": "id",
    "task step": "id",
    "task done": "id",
    "insights signals": "feedback_rate cancel_rate health",
    "insights patterns": "patterns.name patterns.frequency patterns.score",
    "study ready": "ready blockers",
    "study check": "problems",
}
# These need a download or a second whole study. `mcp` answers through its tools.
UNTOURED = {"mcp", "semantic setup", "study decline"}


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    return tour.take(tmp_path_factory.mktemp("tour"))


def test_every_promise_holds(fields):
    """One test, since each parallel worker that took a part of it would repeat the tour."""
    assert surface.promised()
    assert surface.broken(surface.promised(), surface.current(fields)) == []

    missing = {command: set(names.split()) - fields[command] for command, names in FIELDS.items()}
    assert {command: names for command, names in missing.items() if names} == {}

    answering = {
        words
        for words, command in all_commands().items()
        if not isinstance(command, click.Group) and any("--json" in p.opts for p in command.params)
    }
    assert answering - set(fields) - UNTOURED == set(), "Run each of these in tests/promises/tour.py."


BEFORE = {"command a", "command a: --x", "command a: --y", "command a: --y (required)"}


@pytest.mark.parametrize(
    ("now", "problems"),
    [
        (BEFORE | {"command a: --z"}, []),
        (BEFORE | {"command b", "command b: --z", "command b: --z (required)"}, []),
        (BEFORE - {"command a: --y (required)"}, []),
        (BEFORE - {"command a: --x"}, ["gone: command a: --x"]),
        (BEFORE | {"command a: --x (required)"}, ["new: command a: --x (required)"]),
        (BEFORE | {"command a: --z", "command a: --z (required)"}, ["new: command a: --z (required)"]),
    ],
)
def test_only_a_loss_or_a_new_demand_breaks_a_promise(now, problems):
    assert surface.broken(BEFORE, now) == problems
