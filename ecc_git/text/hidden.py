"""Find characters that a model reads and a reviewer cannot see.

The hook uses this module, so it imports only `re`.
"""

import re

_Ranges = tuple[tuple[int, int], ...]

# Unicode's controls and default-ignorable code points, less tab, LF and CR.
_INVISIBLE: _Ranges = (
    (0x0000, 0x0008),
    (0x000B, 0x000C),
    (0x000E, 0x001F),
    (0x007F, 0x009F),
    (0x00AD, 0x00AD),  # soft hyphen
    (0x034F, 0x034F),  # grapheme joiner
    (0x061C, 0x061C),  # Arabic letter mark
    (0x115F, 0x1160),  # Hangul fillers
    (0x17B4, 0x17B5),  # Khmer inherent vowels
    (0x180B, 0x180F),  # Mongolian selectors
    (0x200B, 0x200F),  # zero-width characters, direction marks
    (0x202A, 0x202E),  # bidi embeddings and overrides
    (0x2060, 0x206F),  # word joiner, invisible operators, bidi isolates
    (0x3164, 0x3164),  # Hangul filler
    (0xFE00, 0xFE0F),  # variation selectors
    (0xFEFF, 0xFEFF),  # byte order mark
    (0xFFA0, 0xFFA0),  # Hangul filler
    (0xFFF0, 0xFFFB),  # annotation marks
    (0x1BCA0, 0x1BCA3),  # shorthand controls
    (0x1D173, 0x1D17A),  # musical controls
    (0xE0000, 0xE0FFF),  # tags, more variation selectors
)
_EMOJI: _Ranges = ((0x2190, 0x21FF), (0x2300, 0x23FF), (0x25A0, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF))
_IDEOGRAPHS: _Ranges = ((0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_MONGOLIAN: _Ranges = ((0x1820, 0x18AA),)
_RIGHT_TO_LEFT: _Ranges = ((0x0590, 0x061B), (0x061D, 0x08FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))
# Beside those: the scripts of India, Tibetan, Myanmar and Khmer.
_JOINING: _Ranges = (*_RIGHT_TO_LEFT, *_MONGOLIAN, (0x0900, 0x0DFF), (0x0F00, 0x109F), (0x1780, 0x17D3))

_ZWNJ, _ZWJ = "\u200c", "\u200d"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
# Only these flags are drawn. Any other run of tags after a black flag could spell a message.
_TAG_FLAGS = tuple(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)
_PLAIN = frozenset(["\t", "\n", "\r", *map(chr, range(32, 127))])


def find_hidden(text: str) -> list[tuple[int, str]]:
    """Return the offset and name ("U+202E") of each invisible character that the text does not need."""
    suspects = "".join(sorted(char for char in set(text) - _PLAIN if _within(char, _INVISIBLE)))
    if not suspects:
        return []
    return [
        (match.start(), f"U+{ord(match[0]):04X}")
        for match in re.finditer(f"[{suspects}]", text)
        if not _is_needed(text, match.start())
    ]


def strip_hidden(text: str) -> str:
    """Remove the characters that `find_hidden` reports."""
    hidden = dict(find_hidden(text))
    return "".join(char for offset, char in enumerate(text) if offset not in hidden) if hidden else text


def _within(char: str, ranges: _Ranges) -> bool:
    code = ord(char) if char else -1
    return any(low <= code <= high for low, high in ranges)


def _is_visible(char: str) -> bool:
    return bool(char) and not _within(char, _INVISIBLE)


def _is_needed(text: str, offset: int) -> bool:
    """Say whether an invisible character is part of the spelling of an emoji or of a script."""
    char, before, after = text[offset], text[offset - 1 : offset], text[offset + 1 : offset + 2]
    if char == "\ufeff":
        return offset == 0
    if char == _ZWJ and _joins_emoji(text, offset):
        return True
    if char in (_ZWNJ, _ZWJ):
        return any(_within(side, _JOINING) and _is_visible(side) for side in (before, after))
    if char in _DIRECTION_MARKS:
        # A mark often sits beyond the space or punctuation that follows a right-to-left word.
        nearby = text[max(0, offset - 3) : offset + 4]
        return (offset == 0 or _is_visible(before)) and any(_within(near, _RIGHT_TO_LEFT) for near in nearby)
    if "\U000e0020" <= char <= "\U000e007f":
        return any(flag in text[max(0, offset - 6) : offset + 6] for flag in _TAG_FLAGS)
    return _selects_variant(char, before, after)


def _joins_emoji(text: str, offset: int) -> bool:
    before = text[max(0, offset - 2) : offset].removesuffix("\ufe0f")[-1:]
    return _within(before, _EMOJI) and _within(text[offset + 1 : offset + 2], _EMOJI)


def _selects_variant(char: str, before: str, after: str) -> bool:
    """Say whether a selector follows a character that has variants. A run of selectors hides data."""
    if "\ufe00" <= char <= "\ufe0f":
        is_keycap = before != "" and before in "0123456789#*" and after == "\u20e3"
        return is_keycap or (_is_visible(before) and not before.isascii())
    if "\U000e0100" <= char <= "\U000e01ef":
        return _within(before, _IDEOGRAPHS)
    return "\u180b" <= char <= "\u180f" and _within(before, _MONGOLIAN)
