"""Likeness of meaning, once `semantic setup` has fetched a model. Until then every answer is empty.

Importing this is cheap: the model's libraries load only when they are about to be used.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.index.reader import Index, Row

if TYPE_CHECKING:
    from ecc_git.store.index.vectors import Vectors
    from ecc_git.text.similarity import Pair

Settings = Mapping[str, Any]

MODELS = "models.json"  # by name, the folder of each model that was set up and the file of its vectors
# The extra was removed, the model's files are gone, or the disk is read-only: words still work.
UNUSABLE = (ImportError, EccError, OSError, sqlite3.Error)


def near(
    index: Index, settings: Settings, text: str, scopes: Sequence[str], kind: str, least: float = 0.85
) -> list[Row]:
    """Return the records that mean much the same as `text`, closest first. Opposites are close too."""
    if not is_on(index, settings):
        return []
    rows = index.visible(kind, scopes)
    found = zip(cosines(index, settings, text, [text_of(r.cue, r.text) for r in rows]), rows, strict=True)
    close = [(-cosine, row.path, row) for cosine, row in found if cosine is not None and cosine >= least]
    return [row for _, _, row in sorted(close)]


def cosines(index: Index, settings: Settings, query: str, texts: Sequence[str]) -> list[float | None]:
    """Return how close each text is to `query`, or None where the model cannot tell."""
    try:
        if texts and is_on(index, settings):
            return open_vectors(index, settings).cosines(query, texts)
    except UNUSABLE:
        pass
    return [None] * len(texts)


def pairs(index: Index, settings: Settings, texts: Mapping[str, str], least: float) -> list[Pair]:
    try:
        return open_vectors(index, settings).pairs(texts, least) if is_on(index, settings) else []
    except UNUSABLE:
        return []


def text_of(cue: str, text: str) -> str:
    """Return the text by which a record is embedded."""
    return f"{cue}: {text}" if cue else text


def is_on(index: Index, settings: Settings) -> bool:
    return bool(settings["search.semantic"]) and is_set_up(index, settings)


def is_set_up(index: Index, settings: Settings) -> bool:
    return _entry(index, settings) is not None


def open_vectors(index: Index, settings: Settings) -> Vectors:
    from ecc_git.store.index.vectors import Vectors

    folder, cache = _entry(index, settings) or ("", "")
    return Vectors(Path(folder), Path(index.file).with_name(cache))


def _entry(index: Index, settings: Settings) -> tuple[str, str] | None:
    models = files.read_state(Path(index.file).with_name(MODELS)) if index.file else {}
    match models.get(settings["search.model"]):
        case {"folder": str(folder), "vectors": str(cache)}:
            return folder, cache
    return None
