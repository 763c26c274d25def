"""Input that could not be saved. It stays on this machine, redacted, until it is retried or discarded."""

from pathlib import Path
from typing import Any, TypedDict

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.store import Store
from ecc_git.study.ledger import Study
from ecc_git.text.digest import digest
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.secrets import redact


class UnsavedInput(TypedDict):
    operation: str
    input: dict[str, Any]
    reasons: list[str]


def waiting(store: Store, study: Study) -> list[UnsavedInput]:
    """Return the unsaved inputs of a study, oldest first."""
    return list(files.read_state(_file(store, study)).get("inputs", []))


def require_none(store: Store, study: Study) -> None:
    if kept := waiting(store, study):
        message = f"The input of `{kept[0]['operation']}` is still unsaved, so teaching cannot continue."
        raise EccError("unsaved-input", message, "Run `ecc-git study retry` or `ecc-git study discard`.")


def add(store: Store, study: Study, new: UnsavedInput, replaces_oldest: bool) -> None:
    """Keep an input that failed to save. An identical input is kept only once."""
    inputs, new = waiting(store, study), _redacted(new)
    if replaces_oldest:
        inputs[:1] = [new]
    elif not any((old["operation"], old["input"]) == (new["operation"], new["input"]) for old in inputs):
        inputs.append(new)
    keep(store, study, inputs)


def keep(store: Store, study: Study, inputs: list[UnsavedInput]) -> None:
    if inputs:
        files.write_state(_file(store, study), {"inputs": _redacted(inputs)}, sync=True)
    else:
        files.remove(_file(store, study))


def _file(store: Store, study: Study) -> Path:
    return store.local("unsaved", f"{digest(study.folder)}.json")


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(strip_hidden(value)) if isinstance(value, str) else value
