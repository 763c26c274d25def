"""Turning bytes into text. The store, the hosts' files and the programs that we run all use UTF-8."""


def decode(data: bytes) -> str:
    """Decode text that will only be read. A byte order mark is dropped, and an invalid byte is replaced."""
    return data.decode(errors="replace").removeprefix("\ufeff")


def decode_exactly(data: bytes) -> str:
    """Decode text that will be edited, so that `encode_exactly` gives back every other byte."""
    return data.decode(errors="surrogateescape")


def encode_exactly(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def encode(text: str) -> bytes:
    """Encode text from outside. JSON and file names can hold half a surrogate pair, which becomes `?`."""
    return text.encode(errors="replace")


def well_formed(text: str) -> str:
    return encode(text).decode()
