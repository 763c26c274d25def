"""Finding ids and Step numbers in text."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Three digits or more, so that K-means, C-3 and U-2 are words. ASCII boundaries, since in Chinese an id
# stands right against the letters around it. The other branches pass over paths, anchors and joined words.
_ID = re.compile(
    r"\b((?:TX|Q|K|M|C|U|R|SRC|EXP|CMP|FB|NOTE)-\d{3,}|(?:NODE|RUN|UNIT)-\w+(?:[.-]\w+)*)\b"
    r"|\b(?:[A-Za-z_]\w*[/#.-])+\w*|#\w+",
    re.ASCII,
)
_SHORT_ID = re.compile(r"(?:TX|Q|K|M|C|SRC)-\d+")
_STEP = re.compile(r"(?:(?:微|micro)? ?step ?)?(\d{1,9}(?:\.\d+)*)", re.IGNORECASE)


def ids_in(text: str, *prefixes: str) -> list[str]:
    """Return the ids in a text, once each and in order. A short id such as Q-1 counts only on its own."""
    if "-" not in text:
        return []
    found = [text] if _SHORT_ID.fullmatch(text) else dict.fromkeys(_ID.findall(text))
    return [name for name in found if name and (not prefixes or name.partition("-")[0] in prefixes)]


def highest_id(ids: Iterable[str]) -> str:
    return max(ids, key=lambda name: (len(name), name), default="none")


def step_in(text: str) -> str:
    """Return the Step number that a text starts with: 4.2 for `Step 4.2 / NODE-001`, and 4 for `4.x`."""
    found = _STEP.match(text)
    return found[1] if found else ""


def step_number(text: str) -> str:
    """Return the top-level number of a Step or micro Step: 4 for 4.2."""
    return step_in(text).partition(".")[0]


@lru_cache(maxsize=1024)
def step_of(micro_step: str, steps: tuple[str, ...]) -> str:
    """Return the Step that micro Step 4.2 belongs to: 4.2, else 4 or 4.x, else an open-ended one like 3+."""
    if micro_step in steps:
        return micro_step
    numbered, number = {step_in(step): step for step in sorted(steps, reverse=True)}, step_in(micro_step)
    while "." in number and number not in numbered:
        number = number.rpartition(".")[0]
    if not number or number in numbered:
        return numbered[number] if number else ""
    earlier = [step for step in steps if step_in(step) and int(step_number(step)) <= int(number)]
    last = max(earlier, key=lambda step: int(step_number(step)), default="")
    return last if last.endswith("+") else ""
