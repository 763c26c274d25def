"""How an edit has fared since it was made. A score is from 0 to 1, or None for too little data."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.sessions.observations import KEPT_DAYS

_LEAST_USES = 3
_HALF_LIFE = 30 * clock.DAY
_RECENT_WEEKS = 4


class Scores(NamedTuple):
    uses: int
    repeats: int
    effect: float | None  # the share of uses that did not need the correction again
    use: float | None  # the share of recent whole weeks in which the skill was used
    freshness: float  # halves with each month since the edit was made or last used


def score(created: float, uses: Sequence[float], repeats: Sequence[float]) -> Scores:
    now = clock.now()
    start = max(created, now - KEPT_DAYS * clock.DAY)  # older uses may have left the log
    since = [time for time in uses if start < time <= now]
    again = sum(time > start for time in repeats)
    weeks = min(_RECENT_WEEKS, int((now - created) // clock.WEEK))
    active = {int((now - time) // clock.WEEK) for time in since} & set(range(weeks))
    return Scores(
        len(since),
        again,
        round(max(0, 1 - again / len(since)), 2) if len(since) >= _LEAST_USES else None,
        # With no use on record at all, the hook may just not be installed.
        round(len(active) / weeks, 2) if weeks > 0 and uses else None,
        round(0.5 ** (max(0, now - max([created, *uses])) / _HALF_LIFE), 2),
    )
