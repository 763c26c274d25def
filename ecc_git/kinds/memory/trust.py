"""How far a fact is trusted. Standard library only, for the hook."""

from ecc_git.core.clock import DAY

CATEGORIES = ("user-preference", "environment", "project", "technical", "general")
START, HIDDEN_BELOW = 0.5, 0.3
HELPFUL, UNHELPFUL = "helpful", "unhelpful"
_STEPS = {HELPFUL: 0.05, UNHELPFUL: -0.1}
_OLD_DAYS = 30


def moved(trust: float, event: str) -> float:
    return round(min(1.0, max(0.0, trust + _STEPS.get(event, 0))), 4)


def age_days(confirmed: float | None, now: float) -> int | None:
    return max(0, int((now - confirmed) // DAY)) if confirmed else None


def rank_factor(trust: float, confirmed: float | None, now: float) -> float:
    """Multiplies a match's score. Age takes 1% a day of a tenth of it, so it never hides a fact."""
    freshness = 0.99 ** (age_days(confirmed, now) or 0)
    return (0.75 + trust / 2) * (0.9 + freshness / 10)


def age_note(days: int | None) -> str:
    """Empty for a recent fact."""
    return f"{days} days old" if days and days >= _OLD_DAYS else ""
