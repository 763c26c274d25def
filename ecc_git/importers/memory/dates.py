"""Find the date that a note was written, in the spellings of headings, file names and frontmatter."""

import calendar
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from ecc_git.core import clock

# A note is as old as its last change, so those keys come first.
_KEYS = (
    *("modified", "lastmodified", "modifiedat", "updated", "lastupdated", "updatedat"),
    *("date", "created", "createdat", "timestamp", "time"),
)
_NO_LETTER = re.compile(r"[\W_]")
_LATEST = 4e9  # A larger timestamp is not in seconds.
# A line for each month, in English, German, French, Spanish, Portuguese and Italian.
_MONTH_NAMES = """jan january januar janvier enero janeiro gennaio
    feb february februar février febrero fevereiro febbraio
    mar march märz mars marzo março
    apr april avril abril aprile
    may mai mayo maio maggio
    jun june juni juin junio junho giugno
    jul july juli juillet julio julho luglio
    aug august août agosto
    sep sept september septembre septiembre setembro settembre
    oct october oktober octobre octubre outubro ottobre
    nov november novembre noviembre novembro
    dec december dezember décembre diciembre dezembro dicembre"""
_MONTHS = {name: month for month, line in enumerate(_MONTH_NAMES.split("\n"), 1) for name in line.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_YEAR, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
_TIME = (
    r"(?:(?:T|,? |,? at )(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)(?: ?[ap]m| UTC)?)?"
)
_SPELLINGS = [
    re.compile(rf"(?<![a-z0-9.]){_WEEKDAY}{spelling}{_TIME}(?![a-z0-9]|[-./]\d)", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}(?P<gap>[-/._ ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
        rf"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either){_YEAR}",
        rf"{_DAY}[-_ ](?:of |de )?{_MONTH},?[-_ ](?:de )?{_YEAR}",
        rf"{_MONTH}[-_ ]{_DAY},?[-_ ]{_YEAR}",
        rf"{_MONTH},?[-_ ]{_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)",
    )
]
_CUE = (
    r"(?:(?:last )?(?:updated|modified|verified|reviewed|checked)|added|noted|learned|written|created|date"
    r"|as of|(?:最后)?更新(?:时间|日期|于)?|日期)(?: on)?"
)
_ONLY_A_CUE = re.compile(rf"[\W_]*(?:{_CUE})?[\W_]*", re.IGNORECASE)
_OPENS = re.compile(rf"[*_\[(]*(?:(?:{_CUE}|on):? )?", re.IGNORECASE)
_OPENS_BRACKET = re.compile(rf"[(\[（](?:{_CUE}:? ?)?$", re.IGNORECASE)
_ENDS_IN_A_CUE = re.compile(rf"(?:[.;。；]|\s[—–-])\s*[*_]*{_CUE}[:：]?[*_]* ?$", re.IGNORECASE)
# In "2025-03-14 is the deadline", the date is what the sentence is about.
_LOG_ENTRY = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日? (?!(?:is|was|will)\b|是)")
_LONGEST_LINE = 400


class Dated(NamedTuple):
    """A date in a text, and the text on either side of it."""

    moment: float
    before: str
    after: str
    doubt: str = ""  # the date as it is written, if its day and month could be swapped

    @property
    def stands_alone(self) -> bool:
        """Whether the text says only when it was written, as "Last updated: 4 May 2024" does."""
        return bool(_ONLY_A_CUE.fullmatch(self.before + self.after))

    @property
    def warning(self) -> str:
        taken = clock.stamp(self.moment)[:10]
        return f"{self.doubt} could be day or month first, and the earlier date, {taken}, was taken"


def stamp_of(value: object) -> str | None:
    """Return a field's time as the store writes it, or None if the field holds no time."""
    if isinstance(value, int | float):
        moment: float | None = value / 1000 if value > 100 * _LATEST else value
    else:
        moment = clock.parse(value) if value else None
    return clock.stamp(moment) if moment and 0 < moment < _LATEST else None


def date_in(text: str) -> Dated | None:
    """Return the date in a short text. A date in the future is a plan, not the time of writing."""
    text = text[:_LONGEST_LINE].replace("\xa0", " ")
    if not re.search(r"(?:19|20)\d\d", text):
        return None
    for spelling in _SPELLINGS:
        if (found := spelling.search(text)) and (readings := _readings(found.groupdict())):
            # Of two readings the earlier is taken, so that a note never passes for newer than it is.
            doubt = found[0] if len(readings) > 1 else ""
            dated = Dated(min(readings), text[: found.start()], text[found.end() :], doubt)
            return dated if dated.moment <= clock.now() + clock.DAY else None
    return None


def _readings(parts: dict[str, Any]) -> set[float]:
    name, day = parts["month"].lower(), int(parts.get("day") or 1)
    month = int(name) if name.isdigit() else _MONTHS.get(name, 0)
    orders = [(month, day), (day, month)] if parts.get("either") in ("-", "/") else [(month, day)]
    readings = set()
    for order in orders:
        with suppress(ValueError):
            date = datetime(int(parts["year"]), *order)
            exact = clock.parse(f"{date:%Y-%m-%d}T{parts['time']}") if parts["time"] else None
            # The later midnight falls on that day both in UTC, as it is stored, and here, as it is shown.
            readings.add(exact or max(calendar.timegm(date.timetuple()), time.mktime(date.timetuple())))
    return readings


def date_of_note(text: str) -> Dated | None:
    """Return a date that opens a note, or ends its first line as an aside. Any other is what it tells."""
    dated = date_in(text.partition("\n")[0])
    if not dated:
        return None
    is_set_off = re.match(r"[*_]*\s*[\]):：,|–—-]|[*_]+\s|\s+[A-Z]", dated.after)
    opens = _OPENS.fullmatch(dated.before) and (is_set_off or _LOG_ENTRY.match(text))
    closes = _OPENS_BRACKET.search(dated.before) and re.match(r"[)\]）][*_]*(?::|\W*$)", dated.after)
    is_signed = _ENDS_IN_A_CUE.search(dated.before) and not re.search(r"[^\W_]", dated.after)
    return dated if opens or closes or is_signed else None


def date_field(fields: Mapping[str, Any]) -> Any:
    """Return the value of the key that dates a record, or None if it has no such key."""
    values = {_NO_LETTER.sub("", str(key).lower()): value for key, value in fields.items()}
    return next((values[key] for key in _KEYS if key in values and values[key] not in (None, "")), None)


def date_of_value(value: object) -> Dated | None:
    if value is None:
        return None
    if dated := date_in(str(value)):
        return dated
    if re.fullmatch(r"\d{9,13}(?:\.\d+)?", str(value)):
        moment = clock.parse(stamp_of(float(str(value))))
    else:
        moment = clock.parse(stamp_of(str(value)))
    return Dated(moment, "", "") if moment else None
