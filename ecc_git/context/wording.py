"""How an instinct is put to an agent. A tool event uses this, so it does not import the index."""

from collections.abc import Sequence

from ecc_git.core import utf8
from ecc_git.text.phrases import one_line

LONGEST = 1200
WHEN_RELEVANT = 0.5
_FORCE = ((0.9, "Core rule"), (0.7, "Apply"), (WHEN_RELEVANT, "When relevant"), (0.0, "Suggestion"))


def instinct_line(
    name: str, text: str, trigger: str, source: str, confidence: float, paths: Sequence[str] = ()
) -> str:
    force = next(word for least, word in _FORCE if confidence >= least)
    text, notes = one_line(text), [name, *filter(None, [source])]
    if len(text) > LONGEST:
        text = one_line(text, LONGEST // 2)
        notes.append(f"the rest: `ecc-git show {name}`")
    where = f", in {one_line(', '.join(paths), 200)}" if paths else ""
    when = f", {one_line(trigger, 300)}" if trigger else ""
    return f"- {force}{where}{when}: {text} [{'; '.join(notes)}]"


def size(text: str) -> int:
    """Return what a line costs. Hosts cap by UTF-16 units or by tokens, and UTF-8 bytes bound both."""
    return len(utf8.encode(text)) + 1
