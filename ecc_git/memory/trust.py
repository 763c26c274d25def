"""How far a fact is trusted. Standard library only, for the hook."""

from ecc_git.clock import DAY

CATEGORIES = ("user-preference", "environment", "project", "technical", "general")
START, HIDDEN_BELOW = 0.5, 0.3
HELPFUL, UNHELPFUL = "helpful", "unhelpful"
_STEPS = {HELPFUL: 0.05, UNHELPFUL: -0.1}
_OLD_DAYS = 30


def moved(trust: float, event: str) -> float:
    return round(min(1.0, max(0.0, trust + _STEPS.get(event, 0))), 4)


def rank_factor(trust: float, confirmed: float | None, now: float) -> float:
    """Multiplies a match's score. Age takes 1% a day of a tenth of it, so it never hides a fact."""
    freshness: float = 0.99 ** max(0.0, (now - (confirmed or now)) // DAY)
    return (0.75 + trust / 2) * (0.9 + freshness / 10)


def age(confirmed: float | None, now: float) -> str:
    """Empty for a recent fact."""
    days = int((now - (confirmed or now)) // DAY)
    return f"{days} days old" if days >= _OLD_DAYS else ""
