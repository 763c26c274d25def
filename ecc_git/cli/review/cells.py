"""Fitting text into a terminal's cells, of which a Chinese character takes two."""

from prompt_toolkit.utils import get_cwidth

from ecc_git.cli.output import printable

_ELLIPSIS = "..."


def width_of(text: str) -> int:
    # By character, as the renderer counts. Its cache would also keep every whole text that it was given.
    return sum(map(get_cwidth, text))


def cut(text: str, width: int) -> str:
    """One printable line of at most this width."""
    text = printable(text).replace("\n", " ").replace("\t", " ")
    if _fitting(text, width) == len(text):
        return text
    return text[: _fitting(text, width - len(_ELLIPSIS))].rstrip() + _ELLIPSIS[: max(0, width)]


def padded(text: str, width: int) -> str:
    text = cut(text, width)
    return text + " " * (width - width_of(text))


def wrapped(text: str, width: int) -> list[str]:
    """Printable lines, broken at spaces where there are any. Each keeps the indent of its first line."""
    lines = []
    for rest in printable(text).expandtabs(4).split("\n"):
        indent = " " * min(len(rest) - len(rest.lstrip(" ")), width // 4)
        while (end := max(len(indent) + 1, _fitting(rest, width))) < len(rest):
            space = rest.rfind(" ", end // 2 + 1, end + 1)
            end = space if space > len(indent) else end
            lines.append(rest[:end])
            rest = indent + rest[end:].lstrip(" ")
        lines.append(rest)
    return lines


def _fitting(text: str, width: int) -> int:
    """How many characters from the start of the text fit."""
    for count, character in enumerate(text):
        width -= get_cwidth(character)
        if width < 0:
            return count
    return len(text)
