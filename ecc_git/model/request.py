"""One request to a model, as every back end takes it."""

from pathlib import Path
from typing import NamedTuple

from ecc_git.model.answers import Json

CLIENTS_CHOICE = "default"  # the `model.name` that leaves the choice of a model to the client


class Request(NamedTuple):
    program: list[str]
    model_name: str
    instructions: str
    text: str  # already redacted
    schema: Json
    seconds: float
    folder: Path  # private, and deleted after the call
