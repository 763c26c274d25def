"""Changing a setting, on this machine or for every clone."""

from difflib import get_close_matches
from typing import Any

from ecc_git.core import files, settings
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.hosts.table import MODEL_BACKENDS
from ecc_git.records.manifest import MANIFEST, with_setting
from ecc_git.records.problems import Fault, Invalid, Problem
from ecc_git.store.store import Store

_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def known(name: str) -> str:
    if name not in settings.SETTINGS:
        near = get_close_matches(name, settings.SETTINGS, 1)
        hint = f"Did you mean {near[0]}?" if near else "`ecc-git config list` shows them all."
        raise EccError("bad-setting", f"There is no setting {name}.", hint)
    return name


def parse(name: str, text: str) -> Any:
    default = settings.SETTINGS[known(name)][0]
    value: Any = text
    if isinstance(default, bool):
        value = _TRUTH.get(text.lower())
    elif isinstance(default, int):
        value = int(text) if text.isdecimal() else None
    choices = ("off", *MODEL_BACKENDS) if name == "model.backend" else ()
    if not settings.is_valid(name, value) or (choices and value not in choices):
        reach = f"from 0 to {settings.HIGHEST[name]}" if name in settings.HIGHEST else "0 or more"
        wanted = "true or false" if isinstance(default, bool) else f"a whole number, {reach}"
        wanted = f"one of {', '.join(choices)}" if choices else wanted
        raise EccError("bad-setting", f"{text!r} is not a valid value for {name}.", f"Give {wanted}.")
    return value


def set_local(store: Store, name: str, value: Any) -> None:
    """Change a setting on this machine. None restores the shared or default value."""
    store.create()
    with Lock(store.local("settings.lock")):
        values = settings.read_local(store.root) | {known(name): value}
        kept = {key: value for key, value in values.items() if value is not None}
        files.write_state(store.local(settings.FILE), kept, sync=True)


def set_shared(store: Store, name: str, value: Any) -> str | None:
    if settings.SETTINGS[known(name)][1] != settings.SHARED:
        message = f"{name} belongs to one machine, and is never committed."
        raise EccError("bad-setting", message, "Omit --shared.")
    with store.transaction() as transaction:
        file = transaction.file(MANIFEST)
        try:
            transaction.write(MANIFEST, with_setting(file.data if file else b"", name, value))
        except Fault as fault:
            raise Invalid([Problem(MANIFEST, fault.line, str(fault))]) from None
        return transaction.commit(f"TX(store): set {name}")
