"""Finding the JSON object in what a model wrote."""

import json
import re
from typing import Any

from ecc_git.model.errors import invalid_output

Json = dict[str, Any]

_AFTER_FENCE = re.compile(r"^```\w*\s*(?=[{\[])", re.MULTILINE)
_BEFORE_JSON = re.compile(r'(?=(\[\s*)?\{\s*["}])')


def read_answer(output: str) -> Json:
    """Read the object in the output, which may stand in a code fence or between sentences."""
    # Only one start is tried: further in, an item of a broken answer would pass for the whole answer.
    start = _AFTER_FENCE.search(output) or _BEFORE_JSON.search(output)
    try:
        answer, _ = json.JSONDecoder().raw_decode(output, start.end() if start else 0)
        # Half a surrogate pair can be neither checked nor stored, so it becomes a question mark.
        answer = json.loads(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        raise invalid_output("is not JSON") from None
    if not isinstance(answer, dict):
        raise invalid_output("is not a JSON object")
    return answer
