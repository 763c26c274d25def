"""Reducing an error line to what stays the same from one run to the next.

The tool hook uses this, so it imports nothing.
"""

GAP = "…"  # stands for a path, a number or a time

_PUNCTUATION = "\"'`‘’“”()[]{}<>.,:;!?*=-#" + GAP
_QUOTES = "\"'`‘“"
_NO_QUOTES = str.maketrans(dict.fromkeys(_QUOTES, " "))
_SHELL_WORDS = frozenset(("bash", "zsh", "sh", "dash", "line"))  # as in "bash: line 1: "
_FILE_ENDINGS = """
    c cc cjs cpp cs css ex exs go h hpp html java js jsx kt log md mjs php py rb rs scss sql svelte swift
    tf tmp ts tsx txt vue
"""
_ENDINGS = frozenset(_FILE_ENDINGS.split())
_SHORTEST_HASH, _SHORTEST_KEY = 7, 10
_LONGEST_LINE = 1000


def without_colour(text: str) -> str:
    first, *rest = text.replace("\x1b(B", "").split("\x1b[")
    return first + "".join(piece.lstrip("0123456789;?")[1:] for piece in rest)


def is_source_file(word: str) -> bool:
    name, _, ending = word.rpartition(".")
    return bool(name) and ending in _ENDINGS


def generalised(line: str) -> str:
    """Put a gap for each path, number and time, and drop the tags that a task or test runner puts first."""
    words = line[:_LONGEST_LINE].split()
    while words and (words[0] == "E" or words[0][0] + words[0][-1] == "[]"):
        del words[0]
    kept: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        if not _varies(word, before):
            kept.append(word)
        elif kept[-1:] != [GAP]:
            kept.append(GAP)
    return " ".join(kept)


def signature(line: str) -> str:
    """Return the lasting words of a line, which are equal whenever the same error appears."""
    pieces = generalised(line).lower().translate(_NO_QUOTES).split()
    words = [word for word in (piece.strip(_PUNCTUATION) for piece in pieces) if word]
    while words and words[0] in _SHELL_WORDS:
        del words[0]
    return " ".join(words)


def cue_of(error: str) -> str:
    """Return a word that an output must hold, in lower case, if the error appears in it."""
    return max(signature(error).split(), key=len, default="")


def appears(error: str, output: str) -> bool:
    wanted, cue = f" {signature(error)} ", cue_of(error)
    lines = (line for line in without_colour(output).splitlines() if cue in line.lower())
    if error.endswith(GAP):  # a few common words, such as "Diff in …", are an error only before a path
        lines = (line for line in lines if error in generalised(line))
    return bool(cue) and any(wanted in f" {signature(line)} " for line in lines)


def _varies(word: str, before: str) -> bool:
    bare = word.strip(_PUNCTUATION)
    name, *after_colons = bare.replace("(", ":").split(":")
    if is_source_file(name) or any(part[:1].isdigit() for part in after_colons):
        return True
    if "/" in bare or "\\" in bare:  # a quoted name with a slash, such as '@prisma/client', is a module
        return word[0] not in _QUOTES or word[1:].startswith(("/", "./", "../", "~")) or ":" in bare
    if bare[:1].isdigit():
        return not before.strip(_PUNCTUATION).upper().startswith("HTTP")
    stem = bare.rstrip("0123456789")
    if len(bare) >= _SHORTEST_KEY and "[" not in bare and any(char.isdigit() for char in stem):
        return True  # an id, or a key that the program repeats
    is_hex = len(bare) >= _SHORTEST_HASH and not bare.strip("0123456789abcdef-")
    return is_hex and not bare.isalpha()
