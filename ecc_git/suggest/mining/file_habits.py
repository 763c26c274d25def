"""Habits in files: the naming conventions behind renames, and files that change together."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from ecc_git.suggest.mining.sighting import Sighting, listed, seen
from ecc_git.suggest.mining.steps import Change, Move, Step, Turn

_STYLES = (
    ("snake_case", re.compile(r"[a-z\d]+(_[a-z\d]+)+")),
    ("kebab-case", re.compile(r"[a-z\d]+(-[a-z\d]+)+")),
    ("camelCase", re.compile(r"[a-z][a-z\d]*([A-Z][a-z\d]+)+")),
    ("PascalCase", re.compile(r"([A-Z][a-z\d]+)+")),
    ("UPPER_CASE", re.compile(r"[A-Z\d]+(_[A-Z\d]+)*")),
    ("lower case", re.compile(r"[a-z\d]+")),
)
_NAME = re.compile(r"((?:test|spec)[_-])?(.[^.]*?)((?:[_-](?:test|spec))?\..+)")

_SWEEP = 6  # a request that changes more files ties no two of them together
# Tests, lock files and notes go with any change.
_ANY_WORK = re.compile(
    r"(^|/)(tests?|__tests__|spec)/|(^|/)test_|[._](test|spec)\.|[.-]lock(\.\w+)?$|go\.sum$"
    r"|(^|/)(\.gitignore|(README|CLAUDE|AGENTS|TODO|PLAN)\.md)$"
)
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|swift|cs|[ch](pp)?|cc|vue|svelte|s?css|html)$")


def conventions(steps: Sequence[Step]) -> Iterator[Sighting]:
    counted = set()  # a rename that is asked for and then carried out is one rename
    for step in steps:
        if isinstance(step, Move):
            for sighting in _conventions(step):
                if (mark := (sighting.key, posixpath.basename(step.old))) not in counted:
                    counted.add(mark)
                    yield sighting


def _conventions(move: Move) -> Iterator[Sighting]:
    (old_folder, old_name), (folder, name) = posixpath.split(move.old), posixpath.split(move.new)
    old, new = _NAME.fullmatch(old_name), _NAME.fullmatch(name)
    if not old or not new or _letters(old[2]) != _letters(new[2]):
        return  # a new name for a new meaning follows no convention
    old_shape, shape = (f"{parts[1] or ''}*{parts[3]}" for parts in (old, new))
    rules = []
    if folder and folder != old_folder:
        rules.append((("folder", shape, folder), shape, f"Put new `{shape}` files in `{folder}/`."))
    if shape != old_shape:
        action = f"Name such files `{shape}`, not `{old_shape}`."
        rules.append((("shape", old_shape, shape), old_shape, action))
    style = next((style for style, pattern in _STYLES if pattern.fullmatch(new[2])), None)
    if style and old[2] != new[2]:
        ending = f"*{posixpath.splitext(name)[1]}"
        rules.append((("style", ending, style), ending, f"Name `{ending}` files in {style}."))
    for parts, files, action in rules:
        yield seen("naming", parts, f"when creating a `{files}` file", action, "code-style", move.skill)


def _letters(stem: str) -> str:
    return re.sub(r"[ _-]", "", stem).lower()


def companions(steps: Sequence[Step]) -> Iterator[Sighting]:
    requests = [changed for changed in _requests(steps) if len(changed) <= _SWEEP]
    new = {step.path for step in steps if isinstance(step, Change) and step.is_new}
    alone = Counter(path for changed in requests for path in changed)
    pairs = [(pair, changed[pair[0]]) for changed in requests for pair in combinations(sorted(changed), 2)]
    both = Counter(pair for pair, _ in pairs)
    for pair, skill in pairs:
        is_usual = 2 * both[pair] > max(alone[path] for path in pair)
        if is_usual and new.isdisjoint(pair) and not _is_obvious(*pair):
            yield seen("files", pair, *wording(pair), "workflow", skill)


def wording(paths: Sequence[str]) -> tuple[str, str]:
    trigger = "when changing " + " or ".join(f"`{path}`" for path in paths)
    return trigger, f"Keep {listed(paths)} in step: they usually change together."


def _requests(steps: Sequence[Step]) -> Iterator[dict[str, str]]:
    """Yield, for each request of the person, the files changed and the skill in use for each."""
    changed: dict[str, str] = {}
    for step in steps:
        if isinstance(step, Turn):
            yield changed
            changed = {}
        elif isinstance(step, Change) and step.path:
            changed[step.path] = step.skill
    yield changed


def _is_obvious(first: str, second: str) -> bool:
    if _ANY_WORK.search(first) or _ANY_WORK.search(second):
        return True
    # Neighbouring source files change together for as long as one feature is in the works.
    outer, inner = sorted(f"{posixpath.dirname(path)}/" for path in (first, second))
    return inner.startswith(outer) and all(map(_CODE.search, (first, second)))
