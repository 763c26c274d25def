"""The convention behind a rename: where such files go, and how they are named."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from ecc_git.suggest.mining.sighting import Sighting, seen
from ecc_git.suggest.mining.steps import Move, Step

_STYLES = (
    ("snake_case", re.compile(r"[a-z\d]+(_[a-z\d]+)+")),
    ("kebab-case", re.compile(r"[a-z\d]+(-[a-z\d]+)+")),
    ("camelCase", re.compile(r"[a-z][a-z\d]*([A-Z][a-z\d]+)+")),
    ("PascalCase", re.compile(r"([A-Z][a-z\d]+)+")),
    ("UPPER_CASE", re.compile(r"[A-Z\d]+(_[A-Z\d]+)*")),
    ("lower case", re.compile(r"[a-z\d]+")),
)
_NAME = re.compile(r"((?:test|spec)[_-])?(.[^.]*?)((?:[_-](?:test|spec))?\..+)")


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
        rules.append(
            (("shape", old_shape, shape), old_shape, f"Name such files `{shape}`, not `{old_shape}`.")
        )
    style = next((style for style, pattern in _STYLES if pattern.fullmatch(new[2])), None)
    if style and old[2] != new[2]:
        ending = f"*{posixpath.splitext(name)[1]}"
        rules.append((("style", ending, style), ending, f"Name `{ending}` files in {style}."))
    for parts, files, action in rules:
        yield seen("naming", parts, f"when creating a `{files}` file", action, "code-style", move.skill)


def _letters(stem: str) -> str:
    return re.sub(r"[ _-]", "", stem).lower()
