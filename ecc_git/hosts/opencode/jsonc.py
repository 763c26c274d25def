"""Editing JSON that may hold comments and trailing commas, as OpenCode's settings may."""

import re

from ecc_git.hosts.setup.json_text import JsonText

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])", re.DOTALL)


class JsoncText(JsonText):
    """`source` is the real text. In `text`, which the base class reads, spaces stand for what JSON lacks."""

    def __init__(self, source: str) -> None:
        if not _blanked(source).strip("\ufeff \t\r\n"):
            source += "\n{}\n" if source.strip("\ufeff \t\r\n") else "{}\n"
        self.source = source
        super().__init__(_blanked(source))

    def _splice(self, start: int, end: int, new: str) -> None:
        """Replace a span, but keep the comments in it."""
        old = self.source[start:end]
        if comments := [found for found in _COMMENT.finditer(old) if found[1]]:
            kept = "".join(old[len(old[: found.start()].rstrip()) : found.end()] for found in comments)
            ending = old[len(old.rstrip()) :]
            if comments[-1][1].startswith("//") and "\n" not in ending:
                ending = self._newline
            new = new.rstrip() + kept + ending
        self.source = self.source[:start] + new + self.source[end:]
        self.text = _blanked(self.source)


def _blanked(source: str) -> str:
    for pattern in (_COMMENT, _TRAILING_COMMA):
        source = pattern.sub(
            lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], source
        )
    return source
