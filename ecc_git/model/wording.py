"""A request to word or judge something, which the person's model or the agent in the session answers.

A request named NAME has its instructions in `templates/NAME-request.md`, and the shape of its answer in
`schemas/NAME-answer.schema.json`. Either reader is given the same text, and is held to the same schema.
"""

import json
from typing import Any, NamedTuple

import jsonschema_rs

from ecc_git.core import resources, utf8
from ecc_git.core.errors import EccError
from ecc_git.core.lazy import JsonObject
from ecc_git.model import call
from ecc_git.store.store import Store
from ecc_git.text.phrases import one_line

ANSWER_LIMIT = 32 << 20


class WordingRequest(NamedTuple):
    name: str
    data: str

    @property
    def text(self) -> str:
        """The whole request with its secrets removed, as an agent is shown it."""
        return call.request_text(self._instructions(), self.data)

    def ask(self, store: Store, deadline: float | None = None) -> JsonObject:
        """Return the model's answer, which fits the schema, or raise `ModelUnavailable`."""
        instructions, schema = self._instructions(), _schema(self.name)
        return call.ask(store.root, store.settings, instructions, self.data, schema, deadline=deadline)

    def _instructions(self) -> str:
        return resources.template(f"{self.name}-request.md")


def data_line(**fields: object) -> str:
    """Write one item of a request's data. As JSON, its text cannot pass for a heading or another item."""
    return json.dumps(fields, ensure_ascii=False)


def parse_answer(data: bytes) -> Any:
    """Parse the JSON that an agent gives to `--from-json`, or raise `ValueError` with the cause."""
    if len(data) > ANSWER_LIMIT:
        raise ValueError(f"The input passes the limit of {ANSWER_LIMIT >> 20} MiB.")
    try:
        # Half a surrogate pair can be neither checked nor stored, so it becomes a question mark.
        return json.loads(utf8.well_formed(json.dumps(json.loads(data), ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The input is not JSON: {error}.") from None


def agent_answer(name: str, given: bytes | JsonObject) -> JsonObject:
    """Return an agent's answer to the request of this name, or refuse it with the fault's place."""
    hint = "Nothing was saved. Answer with one JSON object, in the form that the request shows."
    try:
        answer: JsonObject = parse_answer(given) if isinstance(given, bytes) else given
    except ValueError as error:
        raise EccError("bad-answer", str(error), hint) from None
    for fault in jsonschema_rs.Draft7Validator(_schema(name)).iter_errors(answer):
        place = "/".join(map(str, fault.instance_path)) or "its top level"
        raise EccError("bad-answer", f"The answer is wrong at {place}: {one_line(fault.message, 200)}.", hint)
    return answer


def _schema(name: str) -> JsonObject:
    schema: JsonObject = json.loads((resources.SCHEMAS / f"{name}-answer.schema.json").read_bytes())
    return schema
