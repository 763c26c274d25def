"""Reading a wording request, and writing the parts of an answer to it."""

import json

from tests.support.model import Model


def items(request):
    """Return the data lines of a request, which follow the example answer that ends its instructions."""
    return [json.loads(line) for line in request.splitlines() if line.startswith("{")][1:]


def step(text, *sources):
    return {"text": text, "from": list(sources)}


def calls(model: Model):
    return [path.read_text("utf-8") for path in sorted(model.folder.glob("*.request"))]
