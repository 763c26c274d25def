"""Read and edit `ecc-git.toml`, which holds the store's format number and its shared settings."""

import re
import tomllib
from typing import Any

from ecc_git.records.lines import newline_of
from ecc_git.records.problems import Fault

MANIFEST = "ecc-git.toml"


def read_manifest(data: bytes) -> dict[str, Any]:
    """Return the manifest's values by dotted name, or raise Fault."""
    try:
        manifest = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise Fault(int(line[1]) if line else 1, "the TOML cannot be read", "correct this line") from None
    if type(manifest.get("format")) is not int:
        raise Fault(1, "`format` is missing", "add the line `format = 1`")
    flat: dict[str, Any] = {}
    for key, value in manifest.items():
        flat |= {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
    return {key: value for key, value in flat.items() if isinstance(value, str | int | float)}


def with_setting(data: bytes, name: str, value: Any) -> str:
    """Return the manifest's text with one setting changed, or removed if `value` is None. May raise Fault."""
    import tomlkit

    table, key = name.split(".")
    read_manifest(data)
    text = data.decode()
    plain = text.removeprefix("\ufeff")
    manifest = tomlkit.parse(plain.replace("\r\n", "\n"))
    if not isinstance(manifest.get(table, {}), dict):
        raise Fault(1, f"`{table}` is not a table", "remove that line, then `ecc-git save`")
    if value is None:
        manifest.get(table, {}).pop(key, None)
    else:
        manifest.setdefault(table, tomlkit.table())[key] = value
    return text.removesuffix(plain) + tomlkit.dumps(manifest).replace("\n", newline_of(text))
