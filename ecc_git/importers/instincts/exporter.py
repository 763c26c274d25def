"""The `export` command: write one file that ECC can read and that `import` restores without loss."""

import os
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.importers.instincts.content import escape_rules, with_action_section
from ecc_git.importers.instincts.splitter import EXPORTED_BY, EXPORTER
from ecc_git.kinds.instincts.editing import scope_fields
from ecc_git.kinds.instincts.portable import portable
from ecc_git.kinds.instincts.record import trigger_field
from ecc_git.records.document import parse, render
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_SYSTEM_FOLDERS = (
    *("/etc", "/usr", "/bin", "/sbin", "/proc", "/sys", "/private/etc"),
    *(f"{root}/{name}" for root in ("/var", "/private/var") for name in ("log", "run", "lib", "spool")),
)


def select(workspace: Workspace, choice: str | None, domain: str | None, least: float) -> list[Row]:
    rows = workspace.index.visible("instinct", workspace.scopes_for(choice))
    chosen = [row for row in rows if domain in (None, row.topic) and row.weight >= least]
    if not chosen:
        hint = "`ecc-git status` shows the instincts that apply here."
        raise EccError("nothing-to-export", "No instinct matches.", hint)
    return sorted(chosen, key=lambda row: row.id)


def export_text(workspace: Workspace, rows: list[Row]) -> str:
    """Render the instincts as one text. It holds no date, so the same instincts give the same bytes."""
    store, index = workspace.store, workspace.index
    tree = objects.tree_of(store.repo, index.meta["head"])
    labels = {scope: scope_fields(workspace, scope) for scope in {row.scope for row in rows}}
    records = []
    for row in store.progress(rows, "Exporting"):
        if file := objects.read(tree, row.path):
            document = portable(parse(file.text), row, index)
            first = {"id": row.id, "trigger": trigger_field(row.cue), "confidence": row.weight}
            rest = {key: value for key, value in document.fields.items() if key not in labels[row.scope]}
            fields = first | rest | first | labels[row.scope] | {EXPORTED_BY: EXPORTER}
            body = with_action_section(fields, document.body.lstrip("\n").rstrip())
            records.append(render(fields, escape_rules(body)))
    return "\n".join([f"# {counted(len(records), 'instinct')}, exported by ecc-git\n", *records])


def write(name: str, text: str) -> Path:
    path = Path(os.path.realpath(os.path.expanduser(name)))
    if name.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
        raise EccError("bad-output", f"{name} is not a regular file.", "Name the file to write.")
    at_home = path.is_relative_to(Path.home()) and Path.home() != Path("/")
    if not at_home and any(map(path.is_relative_to, _SYSTEM_FOLDERS)):
        raise EccError("bad-output", f"{name} is in a system folder.", "Name a file in a folder of your own.")
    files.replace(path, text.encode())
    return path
