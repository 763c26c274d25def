"""Search by meaning: setting it up, and comparing texts. Until it is set up, every answer is empty.

Importing this is cheap: the model's libraries load only when they are about to be used.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.index.reader import Index, Row, slots
from ecc_git.text.digest import digest

if TYPE_CHECKING:
    from ecc_git.store.index.vectors import Progress, Vectors
    from ecc_git.text.similarity import Pair

Settings = Mapping[str, Any]

MODELS = "models.json"  # by name, the folder of each model that was set up and the file of its vectors
# The extra was removed, the model's files are gone, or the disk is read-only: words still work.
UNUSABLE = (ImportError, EccError, OSError, sqlite3.Error)

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_NO_EXTRA = "The [semantic] extra is not installed."
_INSTALL = "Reinstall with it, as `pipx install --force '.[semantic]'` does in a checkout."
_SET_UP = "Run `ecc-git semantic setup`."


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
    with suppress(*UNUSABLE):
        if texts and is_on(index, settings):
            return open_vectors(index, settings).cosines(query, texts)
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
    return bool(settings["search.semantic"]) and _entry(index, settings) is not None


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


class Status(NamedTuple):
    active: bool
    model: str
    texts: int
    embedded: int = 0
    problem: str = ""
    hint: str = ""


def set_up(index: Index, settings: Settings, kinds: Sequence[str], progress: Progress) -> None:
    """Fetch the model, embed every record, and drop the vectors of texts that are gone."""
    if not _has_extra():
        raise EccError("no-extra", _NO_EXTRA, _INSTALL)
    if not index.file:
        raise EccError("read-only", "The store cannot be written to.", "Check its disk and permissions.")
    from ecc_git.store.index.vectors import Vectors, fetch

    name, local = settings["search.model"], Path(index.file).parent
    folder = fetch(name)
    cache = f"vectors-{_version(folder)}.sqlite"
    vectors = Vectors(folder, local / cache)
    models = files.read_state(local / MODELS) | {name: {"folder": str(folder), "vectors": cache}}
    files.write_state(local / MODELS, models)
    texts = _texts(index, kinds)
    vectors.keep_only(texts)
    vectors.add(vectors.missing(texts), progress)


def status(index: Index, settings: Settings, kinds: Sequence[str]) -> Status:
    texts = _texts(index, kinds)
    off = Status(False, settings["search.model"], len(texts))
    if not _has_extra():
        return off._replace(problem=_NO_EXTRA, hint=_INSTALL)
    if not settings["search.semantic"]:
        hint = "Run `ecc-git config set search.semantic true`."
        return off._replace(problem="It is turned off.", hint=hint)
    if _entry(index, settings) is None:
        return off._replace(problem=f"{off.model} is not set up for this store.", hint=_SET_UP)
    try:
        missing = len(open_vectors(index, settings).missing(texts))
    except UNUSABLE as error:
        return off._replace(problem=getattr(error, "message", str(error)), hint=_SET_UP)
    return off._replace(active=True, embedded=len(texts) - missing, hint=_SET_UP if missing else "")


def _has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _texts(index: Index, kinds: Sequence[str]) -> list[str]:
    rows = index.db.execute(f"SELECT cue, text FROM records WHERE kind IN ({slots(kinds)})", kinds)
    return list(dict.fromkeys(text_of(*row) for row in rows))


def _version(folder: Path) -> str:
    """Return a hash that changes with the weights, so that the vectors of two models never mix."""
    stats = [path.stat() for path in sorted([*folder.glob("model.onnx"), *folder.glob("onnx/model.onnx")])]
    return digest(str(folder), *(f"{stat.st_size} {stat.st_mtime}" for stat in stats))
