"""Finding and replacing a leaked secret in all its spellings: escaped, encoded, in an id or cut short."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from urllib.parse import quote

from ecc_git.core import utf8
from ecc_git.text.names import slug

SHORTEST = 8
MARKER = re.compile(rb"(redacted(?:-ii+)?)")
_ELLIPSIS = b"..."
_SHORTEST_CUT_ID = 40
_OTHER_ENCODINGS = ("cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


def marker_for(epoch: int) -> bytes:
    """Return the word that replaces a secret in this epoch.

    The word is legal in an id, in YAML and in JSON. Each epoch has its own, so renamed records never clash.
    """
    return b"redacted" + (b"-" + b"i" * epoch if epoch > 1 else b"")


def reports_secret(problem: str) -> bool:
    """Return whether a validator's message comes from the secret scan. The index keeps only the message."""
    return "looks like a secret" in problem


class Leak:
    def __init__(self) -> None:
        self.markers: dict[bytes, bytes] = {}  # by spelling, in lower case
        self._cut_short: dict[bytes, bytes] = {}  # a prefix and an ellipsis, as in a long commit subject
        self._slugs: dict[str, bytes] = {}

    def add(self, secret: bytes, marker: bytes) -> None:
        if secret.lower() in self.markers:
            return
        text = utf8.decode_exactly(secret)
        spellings = {text, text.lower(), " ".join(text.split()), text.replace("'", "''")}
        spellings |= {text.replace("\r\n", "\n").replace("\n", end) for end in ("\n", "\r\n")}
        for spelling, encoding in product(spellings, _OTHER_ENCODINGS):
            with suppress(UnicodeError):  # the encoding lacks one of its characters
                if len(spelling) >= SHORTEST:
                    encoded = utf8.decode(marker).encode(encoding)
                    self.markers.setdefault(spelling.encode(encoding).lower(), encoded)
        for _ in range(2):  # a log holds JSON within JSON
            spellings |= {json.dumps(s, ensure_ascii=only)[1:-1] for s in spellings for only in (True, False)}
        as_id = slug(utf8.decode(secret), 128)
        self._slugs[as_id] = marker
        for spelling in (*spellings, quote(secret, safe=""), as_id):
            if len(data := utf8.encode_exactly(spelling).lower()) >= SHORTEST:
                self.markers.setdefault(data, marker)
        for end in range(SHORTEST, min(len(secret), 200)):
            self._cut_short[secret[:end].lower() + _ELLIPSIS] = marker

    def add_cut_ids(self, names: Iterable[str]) -> None:
        """Also match the start of the secret at the end of these names, since long ids are truncated."""
        stems = {re.sub(r"(-\d{1,2})?(\.md)?$", "", name) for name in names}
        for whole, marker in self._slugs.items():
            for stem in (stem for stem in stems if whole[:SHORTEST] in stem and whole not in stem):
                part = stem[stem.index(whole[:SHORTEST]) :]
                next_word = whole[len(part) :].lstrip("-").partition("-")[0]
                if whole.startswith(part) and len(stem) + len(next_word) >= _SHORTEST_CUT_ID:
                    self.markers.setdefault(part.encode(), marker)

    def is_in(self, data: bytes) -> bool:
        return bool(self._found(data))

    def scrub(self, data: bytes) -> bytes:
        found = self._found(data)
        if not found:
            return data
        pattern = b"|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        return re.sub(pattern, lambda match: found[match[0].lower()], data, flags=re.IGNORECASE)

    def scrub_name(self, name: str) -> str:
        return os.fsdecode(self.scrub(os.fsencode(name)))

    def _found(self, data: bytes) -> dict[bytes, bytes]:
        lowered = data.lower()
        wanted = self.markers | self._cut_short if _ELLIPSIS in data else self.markers
        return {spelling: marker for spelling, marker in wanted.items() if spelling in lowered}


def replaced_in(old: bytes, new: bytes) -> list[tuple[bytes, bytes]]:
    """Return the (secret, marker) pairs that turn `old` into `new`, or none if anything else differs."""
    first, *rest = MARKER.split(new)
    if not rest or not old.startswith(first):
        return []
    position, pairs = len(first), []
    for number, (marker, kept) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
        is_last = number * 2 == len(rest)
        end = len(old) - len(kept) if is_last else old.find(kept, position + SHORTEST)
        if end < position + SHORTEST or not old.startswith(kept, end):
            return []
        pairs.append((old[position:end], marker))
        position = end + len(kept)
    return [(text, marker) for text, marker in pairs if not MARKER.search(text)]
