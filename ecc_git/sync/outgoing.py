"""Preparing a record for a team: at the team's path, and without what is personal."""

import os
import re
from typing import NamedTuple

from pygit2 import Tree

from ecc_git.core import resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.portable import for_a_team, without_why
from ecc_git.records import markdown
from ecc_git.records.document import parse, render
from ecc_git.records.kind import WHY
from ecc_git.records.problems import Invalid
from ecc_git.records.validate import inspect
from ecc_git.sessions import checkouts
from ecc_git.store import objects
from ecc_git.store.index.reader import Row
from ecc_git.store.objects import File
from ecc_git.store.workspace import Workspace

_STARTS, _ENDS = r"(?:(?<![\w.~/-])|(?<=file://))", r"(?![\w-]|\.\w)"
_ANY_HOME = re.compile(_STARTS + r"(?:/home/|/Users/|[A-Z]:\\{1,2}Users\\{1,2})[\w-]+(?:\.[\w-]+)*")
_SESSION = re.compile(r"(?i)\b(session(?:[ _]id)?):? `?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`?")


class Outgoing(NamedTuple):
    kind: str
    id: str
    scope: str  # in the team's store
    path: str  # of the record itself
    files: dict[str, File | None]  # None removes a file that the skill no longer has
    warnings: list[str]


def find(workspace: Workspace, record_id: str) -> Row:
    row = workspace.find(record_id)
    if not workspace.store.kinds.by_name[row.kind].shareable:
        hint = "Share instincts, playbooks, skills, commands and agents."
        raise EccError("not-shareable", f"{record_id} is of the kind {row.kind}, which stays with you.", hint)
    return row


def prepare(workspace: Workspace, row: Row, base: Tree | None, commit: str | None = None) -> Outgoing:
    """Prepare a record as it is now, or as it was at a commit of the person's own store."""
    store = workspace.store
    scope = _current_scope(workspace, row.scope)
    own = objects.tree_of(store.repo, commit or store.head)
    path = _path_in_team(workspace, row, scope, base)
    mine, theirs = (name.removesuffix("/SKILL.md") for name in (row.path, path))
    files: dict[str, File | None] = dict.fromkeys(objects.files_under(base, theirs))
    folders, warnings = local_folders(workspace, row.scope), []
    for name in dict.fromkeys([row.path, *objects.files_under(own, mine)]):
        if file := objects.read(own, name):
            target = theirs + name.removeprefix(mine)
            if name == row.path:
                file = _record(workspace, row, scope, file)
            files[target] = _scrubbed(file, folders, is_record=name == row.path)
            if files[target] != file:
                warnings.append(f"{target}: paths or session ids were taken out. Check that it still holds.")
    return Outgoing(row.kind, row.id, scope, path, files, warnings)


def remote_of(workspace: Workspace, scope: str) -> str:
    if scope == workspace.project.id:
        return workspace.project.remote
    described = workspace.index.find("project", scope, [scope])
    return next(iter(described.data["remotes"]), "") if described else ""


def project_file(scope: str, remote: str) -> File:
    """Return a project.md that is the same from every member, so that two pull requests merge."""
    name = re.split(r"[/:\\]", remote.partition("?")[0].rstrip("/"))[-1].lower().removesuffix(".git")
    fields: dict[str, object] = {"id": scope, "name": name or scope, "remotes": [], "former_ids": []}
    return File(render(fields, resources.template("project.md")).encode())


def _current_scope(workspace: Workspace, scope: str) -> str:
    """Return the id that a project has today, by which teammates know it."""
    if scope == GLOBAL:
        return scope
    if scope in workspace.scopes:
        return workspace.project.id
    heirs = (row.scope for row in workspace.index.of_kind("project") if scope in row.data["former_ids"])
    return min(heirs, default=scope)


def _path_in_team(workspace: Workspace, row: Row, scope: str, base: Tree | None) -> str:
    """Return the record's path in the team's store, which may hold it already in another shard."""
    inside = row.path.removeprefix(f"{scope_folder(row.scope)}/")
    folder = f"{scope_folder(scope)}/{inside.partition('/')[0]}"
    for path in objects.files_under(base, folder):
        if row.id in path and (place := workspace.store.kinds.locate(path)) and place.id == row.id:
            return path
    return f"{scope_folder(scope)}/{inside}"


def _record(workspace: Workspace, row: Row, scope: str, file: File) -> File:
    if problems := inspect(workspace.store.kinds, row.path, *file).problems:
        raise Invalid(problems, "Nothing was sent. Fix the file by hand, then `ecc-git save`.")
    document = parse(file.data.decode())
    if not workspace.store.kinds.by_name[row.kind].host_loaded:
        document = for_a_team(document, row, workspace.index)
        if "project_id" in document.fields and scope != GLOBAL:
            document = document.with_fields({"project_id": scope})
    elif markdown.find_section(document.body, WHY):
        document = document.with_body(f"\n{without_why(document.body)}\n")
    return file._replace(data=document.text.encode())


def local_folders(workspace: Workspace, scope: str) -> list[tuple[str, str]]:
    """Return this machine's folders, the longest first, each with the text that replaces it."""
    project = workspace.project
    roots = [project.root, project.worktree, *checkouts.roots_of(workspace.store.root, scope)]
    folders = {**dict.fromkeys(roots, "."), os.path.expanduser("~"): "~"}
    return sorted((item for item in folders.items() if len(item[0]) > 1), key=lambda item: -len(item[0]))


def _scrubbed(file: File, folders: list[tuple[str, str]], is_record: bool) -> File:
    try:
        text = file.data.decode()
    except UnicodeDecodeError:
        return file
    return file._replace(data=scrub(text, folders, is_record).encode())


def scrub(text: str, folders: list[tuple[str, str]], is_record: bool = True) -> str:
    """Take this machine's folders out of a text, and out of a record also any home folder and session id."""
    for folder, short in folders:
        text = re.sub(_STARTS + re.escape(folder) + _ENDS, short, text)
    if is_record:  # it may have been written on another machine; a script's /home/app is meant as it is
        text = _SESSION.sub(r"\1", _ANY_HOME.sub("~", text))
    return text
