"""Editing JSON that holds comments, which Gemini allows in its settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.hosts.setup.json_text import JsonText
from ecc_git.hosts.setup.plan import Editor, settings_text

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)


def _blanked(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)


class CommentedJson(JsonText):
    """`text` has spaces in place of the comments. Each edit of it is repeated in `commented`."""

    def __init__(self, text: str) -> None:
        blanked = _blanked(text)
        super().__init__(blanked)
        self.commented = text if self.text == blanked else self.text
        if self.text != blanked and text != blanked:  # the file holds nothing but comments
            self.commented = self.text + text
            self.text = _blanked(self.commented)

    def _splice(self, start: int, end: int, new: str) -> None:
        if self.commented[start:end] != self.text[start:end]:
            # The comments that follow the replaced JSON stay as they are, and those within it move out.
            end = start + len(self.text[start:end].rstrip())
            found = _STRING_OR_COMMENT.finditer(self.commented, start, end)
            new = new.rstrip() + "".join(f" {match[1]}{self._newline}" for match in found if match[1])
        self.commented = self.commented[:start] + new + self.commented[end:]
        self.text = _blanked(self.commented)


class _SharedEditor(Editor):
    document: CommentedJson

    @contextmanager
    def editing(self, path: Path) -> Iterator[JsonText]:
        yield self.document


@contextmanager
def one_change(editor: Editor, path: Path) -> Iterator[Editor]:
    """Give an editor whose edits of this file keep its comments, and are planned as a single change."""
    shared, name = _SharedEditor(*editor), editor.receipt.name(path)
    with settings_text(path) as text:
        document = shared.document = CommentedJson(text)
        before = document.commented
        yield shared
    if document.commented != before:
        if path.exists() and before != text:
            editor.receipt.blank[name] = text
        has_comments = document.commented != document.text
        as_found = CommentedJson(str(editor.receipt.blank.get(name, ""))).commented
        is_empty = not document.data and (not has_comments or document.commented == as_found)
        editor.save(path, document.commented, is_empty)
