"""The `paths` of an instinct, which confine it to some files."""

from collections.abc import Iterable

from ecc_git.core.errors import EccError
from ecc_git.text.globs import MOST_ALTERNATIVES, alternatives, split_globs

_MOST_GLOBS, _LONGEST = 50, 300
_HINT = 'Give globs relative to the project, as in .gitignore: "src/api/**" or "*.{ts,tsx}".'


def checked_paths(given: Iterable[str], worktree: str = "") -> list[str]:
    """Return the globs that a person or a reader gave, or raise an error that names a faulty glob.

    Each text may list several globs with commas. A path inside `worktree` is made relative to it.
    """
    globs = [glob for text in given for glob in split_globs(text)]
    globs = [glob.removeprefix(worktree) if glob.startswith(f"{worktree}/") else glob for glob in globs]
    for glob in globs:
        if fault := _fault(glob):
            raise EccError("bad-glob", f"The glob {glob[:80]!r} {fault}.", _HINT)
    if len(globs) > _MOST_GLOBS:
        raise EccError("bad-glob", f"A lesson takes at most {_MOST_GLOBS} globs.", _HINT)
    if globs and all(glob.startswith("!") for glob in globs):
        raise EccError("bad-glob", "Exceptions alone match no file.", 'Put a glob such as "**" before them.')
    return list(dict.fromkeys(globs))


def stored_paths(field: object) -> list[str]:
    """Return the globs of a record. A field that holds anything else is another tool's, and is ignored."""
    items = field if isinstance(field, list) else [field]
    try:
        return checked_paths(map(str, items)) if all(isinstance(item, str) for item in items) else []
    except EccError:
        return []


def _fault(glob: str) -> str:
    pattern = glob.removeprefix("!")
    if len(glob) > _LONGEST or not glob.isprintable():
        return "is too long or holds a control character"
    if glob.count("{") != glob.count("}"):
        return "has an unmatched brace"
    if ".." in pattern.split("/") or pattern.startswith("~/") or pattern[1:3] in (":/", ":\\"):
        return "points outside the project"
    if not pattern.strip("./"):
        return "names no file"
    if len(alternatives(pattern)) > MOST_ALTERNATIVES:
        return f"has more than {MOST_ALTERNATIVES} alternatives"
    return ""
