"""Mining tool calls for habits. A session gives sightings, and a sighting in several sessions is a habit."""

from collections.abc import Sequence

from ecc_git.sessions.events import Event
from ecc_git.suggest.mining.command_habits import fixes, preferences, workflows
from ecc_git.suggest.mining.file_habits import companions, conventions
from ecc_git.suggest.mining.recurrence import recurring
from ecc_git.suggest.mining.sighting import Habit, Sighting, tallied
from ecc_git.suggest.mining.steps import read_steps

__all__ = ["Habit", "Sighting", "recurring", "sightings"]


def sightings(events: Sequence[Event], root: str) -> list[Sighting]:
    """Return the sightings of one session, each key once. `root` is the project's folder."""
    steps = read_steps(events, root)
    miners = (fixes, preferences, conventions, workflows, companions)
    return [sighting for miner in miners for sighting in tallied(miner(steps))]
