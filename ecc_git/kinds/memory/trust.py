"""A fact's trust and age, and how they affect its rank. The hook imports this, so it uses no library."""

from ecc_git.core.clock import DAY

CATEGORIES = ("user-preference", "environment", "project", "technical", "general")
START, HIDDEN_BELOW = 0.5, 0.3
HELPFUL, UNHELPFUL = "helpful", "unhelpful"
_STEPS = {HELPFUL: 0.05, UNHELPFUL: -0.1}
_OLD_DAYS = 30


def after_event(trust: float, event: str) -> float:
    return round(min(1.0, max(0.0, trust + _STEPS.get(event, 0))), 4)


def age_days(confirmed: float | None, now: float) -> int | None:
    return max(0, int((now - confirmed) // DAY)) if confirmed else None


def rank_factor(trust: float, confirmed: float | None, now: float) -> float:
    """Return the multiplier of a match's score. Age affects only a tenth of it, and so never hides a fact."""
    freshness = 0.99 ** (age_days(confirmed, now) or 0)
    return (0.75 + trust / 2) * (0.9 + freshness / 10)


def age_note(days: int | None) -> str:
    """Return a note such as "45 days old", or an empty string for a recent fact."""
    return f"{days} days old" if days and days >= _OLD_DAYS else ""
