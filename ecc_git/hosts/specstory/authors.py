"""Whose words an exported session holds. Teammates commit such files, so only git can tell."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ecc_git.core import git, utf8
from ecc_git.hosts.specstory.folders import FOLDER

_UNKNOWN = "an unknown author"
_LOG = ("log", "--all", "--reflog", "--reverse", "--topo-order", "--no-show-signature", "--root", "-M")
_EVERY_HISTORY = f":(top,glob)**/{FOLDER.as_posix()}/*"  # the folder may have been moved
_COMMIT = "\x01"


class Authors:
    """Asks git once for each folder."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, set[str]] | None] = {}

    def others(self, paths: Iterable[Path]) -> str:
        """Name who else may have written these files. Return "" if they are known to be the person's own."""
        names: set[str] = set()
        for path in (Path(os.path.realpath(path)) for path in paths):
            if path.parent not in self._folders:
                self._folders[path.parent] = _others_by_file(path.parent)
            if (known := self._folders[path.parent]) is None:
                names.add(_UNKNOWN)
            elif path.name in known:
                names |= known[path.name]
            elif any(known.values()):  # it may be a teammate's file under a new name
                names |= known.get(git.ask(path.parent, "hash-object", "--", path.name) or "", set())
        return " and ".join(sorted(names - {_UNKNOWN} or names))


def _others_by_file(folder: Path) -> dict[str, set[str]] | None:
    """Return the other authors by file name and by blob id, or None if nothing vouches for the folder."""
    if folder.parts[-2:] != FOLDER.parts:  # SpecStory did not write it here, so someone handed it over
        return None
    layout = ("-z", "--raw", "--no-abbrev", f"--format={_COMMIT}%P|%an <%ae>")
    try:
        log = git.run(folder, *_LOG, *layout, "--", _EVERY_HISTORY)
    except git.GitFailed:
        return None
    own_address = _address(git.ask(folder, "var", "GIT_AUTHOR_IDENT") or "")
    is_shallow = git.ask(folder, "rev-parse", "--is-shallow-repository") == "true"
    others: dict[str, set[str]] = defaultdict(set)
    author: set[str] = set()
    fields = iter(git.split(log))
    for field in (field.lstrip("\n") for field in fields):
        if field.startswith(_COMMIT):
            parents, _, name = utf8.well_formed(field[1:]).partition("|")
            author = set() if own_address and _address(name) == own_address else {name}
            if is_shallow and not parents:  # this commit seems to add every file that came before it
                author = {_UNKNOWN}
        elif field:
            *_, blob, status = field.split()
            earlier = others[os.path.basename(next(fields))] if status[0] in "RC" else set()
            file_name = os.path.basename(next(fields))
            others[file_name] |= author | earlier
            if status != "D":
                others[file_name] |= others[blob]
                others[blob] |= others[file_name]
    # The log shows no files for a merge, so a committed file can be missing from it.
    committed = git.ask(folder, "ls-tree", "-z", "--name-only", "HEAD") or ""
    return {name: {_UNKNOWN} for name in committed.split("\0")} | others


def _address(identity: str) -> str:
    return identity.partition("<")[2].partition(">")[0].casefold()
