"""Format text for messages and commit subjects."""


def one_line(text: str, limit: int | None = None) -> str:
    """Collapse white space, and shorten the text to `limit` characters with an ellipsis."""
    line = " ".join(text.split())
    if limit is None or len(line) <= limit:
        return line
    cut = line[: limit - 3]
    return (cut.rsplit(" ", 1)[0] if " " in cut[limit // 2 :] else cut) + "..."


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def comparable(text: str) -> str:
    """Return a rule without the differences of case, spacing and final full stop."""
    return " ".join(text.casefold().split()).rstrip(".。")


def listed_as_code(names: list[str]) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
