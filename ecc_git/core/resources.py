"""The schemas and templates: inside the wheel, or beside the package in a checkout."""

from functools import cache
from pathlib import Path
from string import Template

_PACKAGE = Path(__file__).parents[1]
_DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent
SCHEMAS = _DATA / "schemas"
TEMPLATES = _DATA / "templates"


@cache
def template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def fill(name: str, /, **values: str) -> str:
    return Template(template(name)).substitute(values)
