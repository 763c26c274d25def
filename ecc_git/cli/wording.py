"""The options with which the agent in the session answers a command's request in place of a model."""

from typing import BinaryIO

import click

from ecc_git.cli import options as shared
from ecc_git.cli.options import Action
from ecc_git.cli.output import say
from ecc_git.core.lazy import JsonObject
from ecc_git.model.wording import ANSWER_LIMIT, agent_answer

_OPTIONS = (
    shared.no_model,
    shared.request,
    click.option("--from-json", "answer", type=click.File("rb"), help="Read an agent's answer; - is stdin."),
)


def options(function: Action) -> Action:
    """Give a command the arguments `no_model`, `request` and `answer`."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def read_answer(name: str, request: bool, answer: BinaryIO | None) -> JsonObject | None:
    """Return the checked answer that `--from-json` names, or None without that option."""
    if request and answer:
        raise click.UsageError("Run --request first, then give the answer to --from-json.")
    return agent_answer(name, answer.read(ANSWER_LIMIT + 1)) if answer else None


def show_requests(requests: list[str], command: str, why_none: str) -> None:
    for text in requests:
        say(text)
    if requests:
        say(f"Give each answer to `ecc-git {command} --from-json -`.", err=True)
    else:
        say(f"There is no request, since {why_none}.", err=True)


def show_faults(result: JsonObject) -> None:
    """Print the items of an answer that gave no proposal, and what else went wrong with the request."""
    for item in result["skipped"]:
        say((f"Skipped {item['id']}: ", "dim"), item["reason"])
    for notice in result["notices"]:
        say((notice, "warn"))
