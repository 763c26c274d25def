"""The dashboard's HTML page, which embeds its style, script and data and may load nothing else."""

import base64
import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import jinja2

from ecc_git.core import files, resources
from ecc_git.core.errors import EccError
from ecc_git.store.store import Store
from ecc_git.text.hidden import find_hidden

FILE = "dashboard.html"
_SCRIPTS = ("elements", "lessons", "timeline", "panels", "studies", "audit", "main")


def render(data: dict[str, Any]) -> str:
    style = resources.template("dashboard/style.css")
    script = "\n".join(resources.template(f"dashboard/{name}.js") for name in _SCRIPTS)
    # Without a `<`, no text can end the element that holds it, or open a comment there.
    encoded = json.dumps(_revealed(data), separators=(",", ":")).replace("<", "\\u003c")
    page: jinja2.Template = jinja2.Template(resources.template("dashboard/page.html"), autoescape=True)
    return page.render(
        style=style, script=script, data=encoded, style_hash=_hash(style), script_hash=_hash(script)
    )


def write(store: Store, page: str, output: Path | None = None) -> Path:
    try:
        path = output or _usual_place(store)
        if path.exists() and not path.is_file():  # replacing would remove a device or a pipe
            raise OSError(0, "it is not a regular file")
        files.replace(path, page.encode(), files.PRIVATE, sync=False)
    except OSError as error:
        message = f"Could not write {output or FILE}: {error.strerror}."
        raise EccError("cannot-write", message, "Name another file with --output.") from None
    return path.absolute()


def _usual_place(store: Store) -> Path:
    if store.exists:
        return store.local(FILE)
    # Local state lies in `.git`, and making that folder would leave half a store.
    descriptor, name = tempfile.mkstemp(prefix="ecc-git-dashboard-", suffix=".html")
    os.close(descriptor)
    return Path(name)


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _revealed(value: Any) -> Any:
    """Replace escape codes and bidi controls by their names, so that they neither hide nor reorder text."""
    if isinstance(value, dict):
        return {key: _revealed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_revealed(item) for item in value]
    if not isinstance(value, str) or (value.isascii() and value.isprintable()):
        return value
    names = dict(find_hidden(value))
    return "".join(f"[{names[at]}]" if at in names else c for at, c in enumerate(value)) if names else value
