"""Running the validators on a store's files, on staged content and on loose files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.records.document import has_frontmatter, parse, split
from ecc_git.records.kind import Kinds, Place
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Fault, Problem
from ecc_git.records.validate import LINK_MODE, MAX_FILE_BYTES, clashes, inspect, inspect_as
from ecc_git.store import leftovers
from ecc_git.store.store import Store


class Staged(NamedTuple):
    path: str
    mode: int
    is_new: bool
    data: bytes | None  # None for a deletion


def _ask(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git on the index that is being committed. `commit -a` and `commit PATH` use a temporary one."""
    index = os.environ.get("GIT_INDEX_FILE")
    git_dir = git.ask(root, "rev-parse", "--absolute-git-dir") if index else None
    ours = index and git_dir and Path(index).resolve().parent == Path(git_dir).resolve()
    env = git.environment(**({"GIT_INDEX_FILE": os.path.abspath(index)} if index and ours else {}))
    return git.run(root, *arguments, stdin=stdin, env=env)


def staged_changes(root: Path) -> list[Staged]:
    fields = git.split(_ask(root, "diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev"))
    rows = [(header.split(), path) for header, path in zip(fields[::2], fields[1::2], strict=True)]
    rows = [(header, path) for header, path in rows if header[1] != "160000" and header[4] != "U"]
    blobs = _blobs(root, [header[3] for header, _ in rows if header[4] != "D"])
    return [
        Staged(path, int(header[1], 8), header[4] == "A", None if header[4] == "D" else next(blobs))
        for header, path in rows
    ]


def staged_paths(root: Path) -> list[str]:
    return git.split(_ask(root, "ls-files", "-z"))


def _blobs(root: Path, names: list[str]) -> Iterator[bytes]:
    output, position = git.run(root, "cat-file", "--batch", stdin="\n".join([*names, ""]).encode()), 0
    for _ in names:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[2])
        yield output[start:end]
        position = end + 1


def stale_index(root: Path, changes: list[Staged]) -> Iterator[Problem]:
    """Report a git index that would undo a save, as when the save landed while `git commit` started."""
    if leftovers.journal_path(root).exists():
        yield Problem(".git/index", 1, "a save is not finished; run `ecc-git status`, then commit again")
    unlike_disk = [change.path for change in changes if files.read_bytes(root / change.path) != change.data]
    for path in unlike_disk:
        at_head = git.ask(root, "rev-parse", "-q", "--verify", f"HEAD:{path}")
        if at_head == git.ask(root, "hash-object", "--no-filters", "--", path):
            what = "git's index is stale: it would change a file that is the same on disk and at HEAD"
            yield Problem(path, 1, f"{what}; run `git restore --staged -- {path}`")


def check_store(store: Store) -> list[Problem]:
    """Validate the store's files as they are on disk, committed or not."""
    if not store.exists:
        return []
    store.repair_git_index()
    listed = git.split(git.run(store.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    paths = sorted({path for path in listed if os.path.lexists(store.root / path)})
    checked = store.progress(paths, "Checking")
    problems = [problem for path in checked for problem in _in_store(store.kinds, store.root, path)]
    return problems + list(clashes(store.kinds, paths, []))


def check_paths(kinds: Kinds, paths: list[Path]) -> list[Problem]:
    problems: list[Problem] = []
    for path in (file for given in paths for file in files_under(given)):
        whole = Path(os.path.abspath(path))
        if root := next((folder for folder in whole.parents if (folder / MANIFEST).is_file()), None):
            found = _in_store(kinds, root, whole.relative_to(root).as_posix())
            problems += [problem._replace(path=str(path)) for problem in found]
        else:
            data = _read(path)
            problems += inspect_as(_guess(kinds, whole, data), str(path), data).problems
    return problems


def check_staged(kinds: Kinds, root: Path) -> list[Problem]:
    """Validate every staged file of a store, or only the staged records of another repository."""
    changes = staged_changes(root)
    written = [(change, change.data) for change in changes if change.data is not None]
    if not (root / MANIFEST).exists() and not (root / ".git" / "ecc").exists():
        places = (
            (_locate(kinds, root / change.path, change.path), change.path, data) for change, data in written
        )
        records = ((at, path, data) for at, path, data in places if at and not _is_plain_command(at, data))
        return [problem for record in records for problem in inspect_as(*record).problems]
    problems = list(stale_index(root, changes))
    for change, data in written:
        problems += inspect(kinds, change.path, data, change.mode).problems
    if any(change.path == MANIFEST and change.data is None for change in changes):
        message = f"the store needs this file; run `git checkout HEAD -- {MANIFEST}`"
        problems.append(Problem(MANIFEST, 1, message))
    if added := [change.path for change in changes if change.is_new]:
        problems += clashes(kinds, added, staged_paths(root))
    return problems


def _in_store(kinds: Kinds, root: Path, path: str) -> list[Problem]:
    if (root / path).is_symlink():
        return inspect(kinds, path, b"", LINK_MODE).problems
    return inspect(kinds, path, _read(root / path)).problems if (root / path).is_file() else []


def files_under(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise EccError("not-found", f"{path} does not exist.", "Check the path.")
    if not path.is_dir():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        yield from (Path(folder, name) for name in sorted(names) if Path(folder, name).is_file())


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def skill_folder(file: Path) -> Path | None:
    """Return the folder of the skill that a file belongs to. It is relative if the file's path is."""
    for folder in Path(os.path.abspath(file)).parents:
        if os.path.isfile(folder / "SKILL.md"):
            return folder if file.is_absolute() else Path(os.path.relpath(folder))
        if os.path.exists(folder / ".git"):
            break
    return None


def _locate(kinds: Kinds, file: Path, path: str) -> Place | None:
    """Tell a file's kind. Any SKILL.md is a skill, and a skill's `agents/` and `commands/` are plain."""
    if file.name == "SKILL.md":
        return kinds.locate_loose(f"skills/{file.parent.name}/SKILL.md")
    place = kinds.locate_loose(path)
    return None if place and place.kind.name in ("agent", "command") and skill_folder(file) else place


def _is_plain_command(place: Place, data: bytes) -> bool:
    """Return whether a file is a slash command without a description, which only a store requires."""
    header = split(utf8.decode(data))[0] if place.kind.name == "command" else "description:"
    return "description:" not in (header or "")


def _guess(kinds: Kinds, path: Path, data: bytes) -> Place | None:
    """Tell the kind of a file outside any store from its path, or else from its frontmatter keys."""
    text = utf8.decode(data)
    if place := _locate(kinds, path, path.as_posix()):
        return None if _is_plain_command(place, data) else place
    try:
        is_instinct = has_frontmatter(text) and not {"trigger", "confidence"}.isdisjoint(parse(text).fields)
    except Fault:
        is_instinct = True  # the validator then reports the broken frontmatter
    return kinds.locate_loose(f"instincts/{path.stem}.md") if is_instinct else None
