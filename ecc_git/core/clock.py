"""Time as seconds since the epoch. `ECC_GIT_NOW` pins it."""

import os
import time

from ecc_git.core.errors import EccError

DAY = 86_400
WEEK = 7 * DAY


def now() -> float:
    pinned = os.environ.get("ECC_GIT_NOW")
    if not pinned:
        return time.time()
    moment = parse(pinned)
    if moment is None:
        raise EccError(
            "bad-clock",
            f"ECC_GIT_NOW is not an ISO 8601 time: {pinned!r}",
            "Write it like 2026-01-31T09:00:00Z, or unset it.",
        )
    return moment


def parse(text: object) -> float | None:
    """Parse an ISO 8601 date or time, as UTC if it has no zone. Return None if it is invalid."""
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(str(text).strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


def stamp(moment: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now() if moment is None else moment))


def local_date(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
