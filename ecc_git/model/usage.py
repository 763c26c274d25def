"""How many calls this machine made to the model, and how much text they sent."""

from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.core.files import read_state, write_state
from ecc_git.core.locations import local
from ecc_git.core.locks import Lock

_FILE = "model-calls.json"


class Usage(NamedTuple):
    calls: int
    characters: int


def last_week(store_root: Path) -> Usage:
    """Add up today and the six days before it."""
    days = _usage_by_day(store_root).values()
    return Usage(sum(day.calls for day in days), sum(day.characters for day in days))


def count_call(store_root: Path, characters: int, daily_cap: int) -> bool:
    """Count a call before it is made, as a failed call may cost too. Return False if the cap is reached."""
    with Lock(local(store_root, "model-calls.lock")):
        days = _usage_by_day(store_root)
        today = max(days)
        if days[today].calls >= daily_cap:
            return False
        days[today] = Usage(days[today].calls + 1, days[today].characters + characters)
        state = {day: used._asdict() for day, used in days.items() if used.calls}
        write_state(local(store_root, _FILE), state)
    return True


def _usage_by_day(store_root: Path) -> dict[str, Usage]:
    state, today = read_state(local(store_root, _FILE)), date.fromisoformat(clock.local_date(clock.now()))
    week = (str(today - timedelta(days=age)) for age in range(7))
    return {day: _read_day(state.get(day)) for day in week}


def _read_day(entry: object) -> Usage:
    match entry:
        case {"calls": int(calls), "characters": int(characters)}:
            return Usage(calls, characters)
        case int(calls):  # the first release counted only calls
            return Usage(calls, 0)
    return Usage(0, 0)
