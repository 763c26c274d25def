"""Stand-ins for two modules that would cost the prompt hook half an interpreter start-up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any, NamedTuple
else:
    import _sqlite3 as sqlite3  # the same classes, without the adapters that import datetime
    from collections import namedtuple

    Any = object

    class _NamedTupleType(type):
        def __new__(cls, name, bases, members):
            if not bases:
                return super().__new__(cls, name, bases, members)
            fields = list(type(name, (), dict(members)).__annotations__)
            defaults = [members.pop(field) for field in fields if field in members]
            return type(name, (namedtuple(name, fields, defaults=defaults),), {**members, "__slots__": ()})

    class NamedTuple(metaclass=_NamedTupleType):
        """Declares a named tuple as `typing.NamedTuple` does."""


__all__ = ["Any", "NamedTuple", "sqlite3"]
