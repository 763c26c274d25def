"""Validate frontmatter against the JSON Schema of its kind."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import jsonschema_rs

from ecc_git.core.resources import SCHEMAS


@cache
def _load(name: str) -> tuple[dict[str, Any], Any]:
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    return schema, jsonschema_rs.Draft7Validator(schema)


def violations(name: str, value: Any) -> Iterator[tuple[str, str, str]]:
    """Yield (key, what is wrong, how to fix it) for each invalid key, never quoting the value."""
    schema, validator = _load(name)
    if validator.is_valid(value):
        return
    if not isinstance(value, dict):
        yield "", "this is not a set of keys", f"see {name}.schema.json"
        return
    described = schema["properties"]
    for key in schema.get("required", ()):
        if key not in value:
            yield key, f"`{key}` is missing", f"add {described[key]['description']}"
    bad = {str(error.instance_path[0]) for error in validator.iter_errors(value) if error.instance_path}
    for key in sorted(bad):
        patterns = schema.get("patternProperties", {}).items()
        rule = described.get(key) or next((rule for start, rule in patterns if re.search(start, key)), None)
        fix = f"write {rule['description']}" if rule else f"see {name}.schema.json"
        yield key, f"`{key}` is not valid", fix
