"""Match commands and paths against globs. The hook uses this, so it imports nothing at its start."""

MOST_ALTERNATIVES = 256


def matches_word(pattern: str, word: str) -> bool:
    """Match a word, where `*` is any run of characters and nothing else is special, not even `[id]`."""
    first, *rest = pattern.split("*")
    if not rest:
        return pattern == word
    position, end = len(first), len(word) - len(rest[-1])
    if position > end or not word.startswith(first) or not word.endswith(rest[-1]):
        return False
    for piece in rest[:-1]:
        if (position := word.find(piece, position, end)) < 0:
            return False
        position += len(piece)
    return True


def matches_command(pattern: list[str], words: list[str]) -> bool:
    """Match a command's words, where a lone `*` is any number of words. The program's folder is ignored."""
    name = words[0] if "/" in pattern[0] else words[0].replace("\\", "/").rpartition("/")[2]
    return _matches_parts(pattern, [name, *words[1:]], "*")


def matches_path(pattern: str, path: str) -> bool:
    """Match as .gitignore does: `**` is any number of folders, and a bare name matches in any folder."""
    parts = pattern.removeprefix("./").strip("/").split("/")
    anywhere = ["**"] * ("/" not in pattern.rstrip("/"))
    return _matches_parts([*anywhere, *parts, "**"], path.strip("/").split("/"), "**")


def lies_in(pattern: str, folder: str) -> bool:
    """Tell whether a pattern names a place inside this folder, as `src/gen/**` does for `src`."""
    return pattern.removeprefix("./").lstrip("/").startswith(f"{folder}/")


def covers(globs: list[str], path: str) -> bool:
    """Tell whether a lesson's globs cover a file of the project.

    They follow .gitignore, with `?`, `[a-z]` and `!` for an exception, and also take `{a,b}`.
    """
    for glob in reversed(globs):  # the last match decides
        for pattern in alternatives(glob.removeprefix("!")):
            anywhere = ["**"] * ("/" not in pattern.rstrip("/"))
            parts = pattern.removeprefix("./").strip("/").split("/")
            inside = ["*"] * (pattern.endswith("/") or parts[-1] == "**")
            if _matches_parts([*anywhere, *parts, *inside, "**"], path.split("/"), "**", classes=True):
                return not glob.startswith("!")
    return False


def alternatives(glob: str) -> list[str]:
    """Expand the braces of a glob: `*.{c,h}` gives `*.c` and `*.h`. It stops past `MOST_ALTERNATIVES`."""
    done: dict[str, None] = {}
    waiting = [glob]
    for _ in range(16 * MOST_ALTERNATIVES):
        if not waiting or len(done) > MOST_ALTERNATIVES:
            break
        pattern = waiting.pop()
        head, closed, tail = pattern.partition("}")
        start, opened, choices = head.rpartition("{")
        if opened and closed and "," in choices:
            waiting += [start + choice + tail for choice in reversed(choices.split(","))]
        elif opened and closed:  # braces without a comma are part of a name, as in `{{project}}`
            waiting.append(f"{start}\0{choices}\1{tail}")
        else:
            done[pattern.replace("\0", "{").replace("\1", "}")] = None
    return list(done)


def split_globs(text: str) -> list[str]:
    """Split a list of globs at the commas that stand outside braces."""
    globs: list[str] = []
    for piece in text.split(","):
        if globs and globs[-1].count("{") > globs[-1].count("}"):
            globs[-1] += f",{piece.strip()}"
        else:
            globs.append(piece.strip())
    return [glob for glob in globs if glob]


def literal_part(pattern: str) -> str:
    """Return the longest text that every path matching this pattern must hold."""
    before, _, rest = pattern.removeprefix("./").partition("[")
    plain = f"{before}*{rest.rpartition(']')[2]}".replace("?", "*").replace("\\", "*")
    return max((piece.strip("/") for piece in plain.split("*")), key=len)


def _matches_name(pattern: str, name: str) -> bool:
    """Match one part of a path. Brackets also match themselves, for folders such as `[id]`."""
    if matches_word(pattern, name):
        return True
    if not any(mark in pattern for mark in "?[\\"):
        return False
    import re
    from fnmatch import fnmatchcase

    escaped = re.sub(r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], pattern)
    return fnmatchcase(name, escaped.replace("[^", "[!"))


def _matches_parts(pattern: list[str], parts: list[str], any_run: str, classes: bool = False) -> bool:
    matches = _matches_name if classes else matches_word
    reached = {0}  # how many parts the pattern so far can have taken
    for piece in pattern:
        if piece == any_run:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and matches(piece, parts[at])}
        if not reached:
            return False
    return len(parts) in reached
