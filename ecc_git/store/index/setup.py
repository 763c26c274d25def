"""Setting up search by meaning, and saying what is in use."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.index import meaning
from ecc_git.store.index.meaning import Settings
from ecc_git.store.index.reader import Index, slots
from ecc_git.text.digest import digest

if TYPE_CHECKING:
    from ecc_git.store.index.vectors import Progress

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_NO_EXTRA = "The [semantic] extra is not installed."
_INSTALL = "Reinstall with it, as `pipx install --force '.[semantic]'` does in a checkout."
_SET_UP = "Run `ecc-git semantic setup`."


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
    from ecc_git.store.index.model import fetch
    from ecc_git.store.index.vectors import Vectors

    name, local = settings["search.model"], Path(index.file).parent
    folder = fetch(name)
    cache = f"vectors-{_version(folder)}.sqlite"
    vectors = Vectors(folder, local / cache)
    models = files.read_state(local / meaning.MODELS) | {name: {"folder": str(folder), "vectors": cache}}
    files.write_state(local / meaning.MODELS, models)
    texts = _texts(index, kinds)
    vectors.keep_only(texts)
    vectors.add(vectors.missing(texts), progress)


def status(index: Index, settings: Settings, kinds: Sequence[str]) -> Status:
    texts = _texts(index, kinds)
    off = Status(False, settings["search.model"], len(texts))
    if not _has_extra():
        return off._replace(problem=_NO_EXTRA, hint=_INSTALL)
    if not settings["search.semantic"]:
        return off._replace(
            problem="It is turned off.", hint="Run `ecc-git config set search.semantic true`."
        )
    if not meaning.is_set_up(index, settings):
        return off._replace(problem=f"{off.model} is not set up for this store.", hint=_SET_UP)
    try:
        missing = len(meaning.open_vectors(index, settings).missing(texts))
    except meaning.UNUSABLE as error:
        return off._replace(problem=getattr(error, "message", str(error)), hint=_SET_UP)
    return off._replace(active=True, embedded=len(texts) - missing, hint=_SET_UP if missing else "")


def _has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _texts(index: Index, kinds: Sequence[str]) -> list[str]:
    rows = index.db.execute(f"SELECT cue, text FROM records WHERE kind IN ({slots(kinds)})", kinds)
    return list(dict.fromkeys(meaning.text_of(*row) for row in rows))


def _version(folder: Path) -> str:
    """Return a hash that changes with the weights, so that the vectors of two models never mix."""
    stats = [path.stat() for path in sorted([*folder.glob("model.onnx"), *folder.glob("onnx/model.onnx")])]
    return digest(str(folder), *(f"{stat.st_size} {stat.st_mtime}" for stat in stats))
