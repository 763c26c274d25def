"""How evidence and time move an instinct's confidence. Standard library only, for the hook."""

from ecc_git.core.clock import WEEK

FLOOR, CEILING = 0.3, 0.9
APPROVED = 0.7  # where a reviewed rule starts, and from where it is shown in every session
STAYS_STABLE = 0.6
WEEKLY_DECAY = 0.02

CONFIRM, CONTRADICT, UNCONTESTED = "confirm", "contradict", "uncontested"
# event: (step, the bound at which that step stops)
_STEPS = {CONFIRM: (0.05, CEILING), CONTRADICT: (-0.1, FLOOR), UNCONTESTED: (0.05, APPROVED)}


def moved(confidence: float, event: str) -> float:
    """Return the confidence after an event. A value past the bound, as an imported one can be, stays."""
    step, bound = _STEPS.get(event, (0, confidence))
    if step > 0:
        return round(max(confidence, min(confidence + step, bound)), 4)
    return round(min(confidence, max(confidence + step, bound)), 4)


def effective(confidence: float, decays_from: float | None, now: float) -> float:
    """Return the confidence after decay."""
    if decays_from is None or confidence <= FLOOR or now - decays_from < WEEK:
        return confidence
    return round(max(FLOOR, confidence - WEEKLY_DECAY * ((now - decays_from) // WEEK)), 4)


def stable_until(confidence: float, decays_from: float | None) -> float:
    """Return the time at which decay takes an instinct out of every session's context."""
    if confidence < APPROVED:
        return 0
    if decays_from is None:
        return float("inf")
    return decays_from + WEEK * (int(round((confidence - STAYS_STABLE) / WEEKLY_DECAY, 6)) + 1)


def of_sightings(count: int) -> float:
    """Return the first confidence of a lesson that was observed this many times."""
    return 0.5 if count <= 5 else 0.7 if count <= 10 else 0.85
