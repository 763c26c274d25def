"""Check and make ids that are legal file names on every common system."""

import re
import unicodedata

from ecc_git.text.digest import digest

MAX_ID_BYTES = 128
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def is_legal_id(name: str) -> bool:
    return (
        re.fullmatch(r"[^\W_][\w.-]*", name) is not None
        and len(name.encode()) <= MAX_ID_BYTES
        and ".." not in name
        and not name.endswith(".")
        and not _RESERVED.fullmatch(name)
        and unicodedata.is_normalized("NFC", name)
    )


def is_portable(part: str) -> bool:
    """Say whether one part of a path can exist on Linux, macOS and Windows alike."""
    return not (
        re.search(r'[<>:"\\|?*\x00-\x1f\udc80-\udcff]|[. ]$|^$', part)
        or _RESERVED.fullmatch(part)
        or part.casefold() in (".git", "git~1")
        or len(part.encode()) > 255
    )


def slug(text: str, length: int = 48, *, ascii_only: bool = False) -> str:
    """Return a legal id made of the first words of `text`, at most `length` bytes long."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", text).lower())
    name = ""
    for word in re.findall(r"[a-z0-9]+" if ascii_only else r"[^\W_]+", plain):
        longer = f"{name}-{word}" if name else word.encode()[:length].decode(errors="ignore")
        if len(longer.encode()) > length:
            break
        name = longer
    return name if is_legal_id(name) else f"{name or 'lesson'}-{digest(text, length=6)}"
