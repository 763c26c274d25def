"""Match commands and paths against a guard's patterns. The hook uses this, so it imports nothing."""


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


def _matches_parts(pattern: list[str], parts: list[str], any_run: str) -> bool:
    reached = {0}  # how many parts the pattern so far can have taken
    for piece in pattern:
        if piece == any_run:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and matches_word(piece, parts[at])}
        if not reached:
            return False
    return len(parts) in reached
