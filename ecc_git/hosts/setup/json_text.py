"""Editing a JSON file by splicing, so that removing what was added gives back the same bytes."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

Key = str | int
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int  # of its name, in an object
    value: int
    end: int


class JsonText:
    def __init__(self, text: str, allows_comments: bool = False) -> None:
        """Raise ValueError unless the text is blank or one JSON object."""
        self._allows_comments = allows_comments
        self.text = text if text.strip("\ufeff \t\r\n") else "{}\n"
        if not isinstance(self.data, dict):
            raise ValueError("it is not a JSON object")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self._step = indented[1] if indented else "  "

    @property
    def data(self) -> Any:
        return json.loads(self._plain.removeprefix("\ufeff"))

    @property
    def _plain(self) -> str:
        """Return the text with spaces in place of its comments, so that offsets stay the same."""
        return _without_comments(self.text) if self._allows_comments else self.text

    def get(self, *path: Key) -> Any:
        """Return the value at a path of keys, or None if it is absent."""
        value = self.data
        try:
            for key in path:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def put(self, *path: Key, value: object) -> None:
        """Set a value, making the containers above it. An index past the end appends."""
        *parent, key = path
        if self.get(*parent) is None:
            return self.put(*parent, value={key: value} if isinstance(key, str) else [value])
        start = self._find(parent)
        members, close = self._members(start)
        if old := _named(members, key):
            if self.get(*path) != value:
                self._splice(old.value, old.end, self._render(value, self._gap(old.start)))
            return None
        name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        if members:
            gap = self._gap(members[-1].start)
            return self._splice(members[-1].end, members[-1].end, f",{gap}{name}{self._render(value, gap)}")
        line = self.text[:start].rpartition("\n")[2]
        outer = self._newline + line[: len(line) - len(line.lstrip(" \t"))]
        gap = outer + self._step
        if self.text[start + 1 : close].strip():  # a comment
            return self._splice(start + 1, start + 1, f"{gap}{name}{self._render(value, gap)}")
        return self._splice(start + 1, close, f"{gap}{name}{self._render(value, gap)}{outer}")

    def remove(self, *path: Key) -> None:
        start = self._find(list(path[:-1]))
        members, close = self._members(start)
        if not (member := _named(members, path[-1])):
            return
        if place := members.index(member):
            self._splice(members[place - 1].end, member.end, "")
        elif len(members) > 1:
            self._splice(member.start, members[1].start, "")
        elif (self.text[start + 1 : member.start] + self.text[member.end : close]).strip():  # a comment
            is_first = not self.text[start + 1 : member.start].strip()
            self._splice(start + 1 if is_first else member.start, member.end, "")
        else:
            self._splice(start + 1, close, "")

    def _find(self, path: list[Key]) -> int:
        at = self._skip(0)
        for key in path:
            member = _named(self._members(at)[0], key)
            assert member
            at = member.value
        return at

    def _members(self, start: int) -> tuple[list[_Member], int]:
        """Return the members of the container that opens at `start`, and the offset where it closes."""
        members: list[_Member] = []
        at, text = self._skip(start + 1), self._plain
        while text[at] not in "]}":
            key, value = len(members), at
            if text[start] == "{":
                key, after = _DECODER.raw_decode(text, at)
                value = self._skip(self._skip(after) + 1)
            end = _DECODER.raw_decode(text, value)[1]
            members.append(_Member(key, at, value, end))
            at = self._skip(end)
            if text[at] == ",":
                at = self._skip(at + 1)
        return members, at

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self._plain, at)
        return space.end() if space else at

    def _gap(self, before: int) -> str:
        """Return the line break and indentation in front of a member."""
        gap = self.text[len(self.text[:before].rstrip()) : before]
        return self._newline + gap.rpartition("\n")[2] if "\n" in gap else gap

    def _render(self, value: object, gap: str) -> str:
        return json.dumps(value, indent=self._step if "\n" in gap else None).replace("\n", gap)

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]


@lru_cache(maxsize=1)
def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)


def _named(members: list[_Member], key: Key) -> _Member | None:
    """Return the last member with this key, since parsers let the last duplicate win."""
    return next((member for member in reversed(members) if member.key == key), None)
