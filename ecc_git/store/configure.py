"""Changing a setting, on this machine or for every clone."""

from typing import Any

from ecc_git import files, settings
from ecc_git.errors import EccError
from ecc_git.locks import Lock
from ecc_git.store.store import Store

_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def known(name: str) -> str:
    if name not in settings.SETTINGS:
        raise EccError("bad-setting", f"There is no setting {name}.", "`ecc-git config list` shows them all.")
    return name


def parse(name: str, text: str) -> Any:
    default = settings.SETTINGS[known(name)][0]
    value: Any = text
    if isinstance(default, bool):
        value = _TRUTH.get(text.lower())
    elif isinstance(default, int):
        value = int(text) if text.isdecimal() else None
    if not settings.is_valid(name, value):
        wanted = "true or false" if isinstance(default, bool) else "a whole number, 0 or more"
        wanted = " or ".join(settings.CHOICES.get(name, [wanted]))
        raise EccError("bad-setting", f"{text!r} is no value for {name}.", f"Give {wanted}.")
    return value


def set_local(store: Store, name: str, value: Any) -> None:
    """None goes back to the shared or default value."""
    store.create()
    with Lock(store.local("settings.lock")):
        values = files.read_state(store.local(settings.FILE)) | {known(name): value}
        files.write_state(
            store.local(settings.FILE), {k: v for k, v in values.items() if v is not None}, sync=True
        )


def set_shared(store: Store, name: str, value: Any) -> str | None:
    import tomlkit

    if settings.SETTINGS[known(name)][1] != settings.SHARED:
        raise EccError(
            "bad-setting", f"{name} belongs to one machine, and is never committed.", "Omit --shared."
        )
    with store.transaction() as transaction:
        file = transaction.file("ecc-git.toml")
        manifest = tomlkit.parse(file.data if file else "")
        table, key = name.split(".")
        if value is None:
            manifest.get(table, {}).pop(key, None)
        else:
            manifest.setdefault(table, tomlkit.table())[key] = value
        transaction.write("ecc-git.toml", tomlkit.dumps(manifest))
        return transaction.commit(f"TX(store): set {name}")
