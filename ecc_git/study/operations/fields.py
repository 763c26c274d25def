"""Declaring an operation and its fields, from which its command, help and input checks are made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.study.ledger.draft import Draft
from ecc_git.text.phrases import one_line

Values = dict[str, Any]  # the JSON input of an operation
Apply = Callable[[Draft, Values], str]  # changes the draft and returns a summary in the study's language


class Field(NamedTuple):
    name: str
    help: str
    required: bool = False  # unless `id` names an entry that is there already
    choices: Sequence[str] = ()
    each: Sequence["Field"] = ()  # makes it a list of objects with these fields, which only JSON can give

    def __str__(self) -> str:
        shape = f" [{'|'.join(self.choices)}]" if self.choices else ""
        inner = f" A list of objects with: {', '.join(map(_marked, self.each))}." if self.each else ""
        return f"{_marked(self)}{shape}: {self.help}{inner}"


class Operation(NamedTuple):
    name: str
    help: str
    example: str  # the flags of an example command
    fields: Sequence[Field]
    apply: Apply
    teaches: bool = False  # if so, it is refused while any input is unsaved

    def described(self) -> str:
        return "\n".join([f"Fields of {self.name} (* is required):", *(f"  {f}" for f in self.fields)])

    def checked(self, given: Mapping[str, Any]) -> Values:
        """Validate an input and return its values as text, without the empty ones."""
        values = _tidied(self.fields, given)
        if faults := list(_faults(self.fields, values)):
            hint = self.described() if self.fields else f"{self.name} takes no fields."
            raise EccError("bad-input", "; ".join(faults) + ".", hint, fields=list(map(str, self.fields)))
        return values


def operation(
    name: str, example: str = "", *fields: Field, teaches: bool = False
) -> Callable[[Apply], Operation]:
    """Declare a function as an operation. Its docstring becomes the operation's help."""
    return lambda apply: Operation(name, one_line(apply.__doc__ or ""), example, fields, apply, teaches)


def need(name: str, help: str, choices: Sequence[str] = ()) -> Field:
    return Field(name, help, True, choices)


def may(name: str, help: str, choices: Sequence[str] = ()) -> Field:
    return Field(name, help, False, choices)


def _marked(field: Field) -> str:
    return field.name + "*" * field.required


def _tidied(fields: Sequence[Field], given: Mapping[str, Any]) -> Values:
    inner = {field.name: field.each for field in fields}
    values = {}
    for written, value in given.items():
        name = written.replace("-", "_")
        if inner.get(name) and isinstance(value, list):
            value = [_tidied(inner[name], item) if isinstance(item, dict) else item for item in value]
        elif isinstance(value, list) and all(isinstance(item, str | int) for item in value):
            value = ", ".join(map(str, value))
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, str | int | float):
            value = utf8.well_formed(str(value)).strip()
        if value not in (None, "", []):
            values[name] = value
    return values


def _faults(fields: Sequence[Field], values: Values, where: str = "") -> Iterator[str]:
    known = {field.name: field for field in fields}
    yield from (f"{where}{name} is not a field" for name in values if name not in known)
    updates = "id" in values and "id" in known and not known["id"].required
    for name, field in known.items():
        value = values.get(name)
        if value is None:
            if field.required and not updates:
                yield f"{where}{name} is missing"
        elif field.each:
            if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
                yield f"{name} must be a list of objects"
                continue
            for number, item in enumerate(value):
                yield from _faults(field.each, item, f"{name}[{number}].")
        elif not isinstance(value, str):
            yield f"{where}{name} must be text"
        elif field.choices and value not in field.choices:
            yield f"{where}{name} must be one of {', '.join(field.choices)}"
