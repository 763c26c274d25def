"""Writing the reading requests. The same messages and the same store give the same text."""

import json
import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ecc_git.core import clock, resources
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.reading import known
from ecc_git.model.call import request_text
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest

MESSAGES_BUDGET = 100_000  # bytes of messages in one request
_LESSONS_BUDGET, _FILES_BUDGET, _PROPOSALS_BUDGET, _CANDIDATES_BUDGET = 16_000, 12_000, 10_000, 6_000


class Request(NamedTuple):
    id: str
    said: list[Prompt]  # the message numbered N is said[N - 1]
    data: str

    @property
    def text(self) -> str:
        return request_text(instructions(), self.data)


def instructions() -> str:
    return resources.template("reading-request.md")


def split(said: Sequence[Prompt]) -> Iterator[list[Prompt]]:
    """Divide messages among as few requests as will hold them, about evenly."""
    sizes = [len("".join(_message_lines(0, prompt)).encode()) for prompt in said]
    share = sum(sizes) / math.ceil(sum(sizes) / MESSAGES_BUDGET) if said else 0
    part: list[Prompt] = []
    filled = 0
    for prompt, size in zip(said, sizes, strict=True):
        part.append(prompt)
        filled += size
        if filled >= share:
            yield part
            part, filled = [], 0
    if part:
        yield part


def build(workspace: Workspace, said: list[Prompt], proposals: Collection[Proposal]) -> Request:
    waiting = known.waiting_proposals(workspace, proposals, said)
    sections = (
        ("Known lessons", known.stored_lessons(workspace), _LESSONS_BUDGET),
        ("Rules in the project's instruction files", known.file_rules(workspace), _FILES_BUDGET),
        ("Proposals that wait for review", waiting, _PROPOSALS_BUDGET),
        ("Earlier candidates", known.candidates(workspace, proposals), _CANDIDATES_BUDGET),
    )
    lines = []
    for title, items, budget in sections:
        listed = [item.line for item in known.shortlist(items, said, budget)]
        lines += [f"## {title}", *(listed or ["(none)"]), ""]
    body = "\n".join([*lines, "## Messages", *_sessions(said)])
    name = digest(body, said[0].key, length=8)
    data = f"# Request {name}\n\n{body}\n\n# End of request {name}. Answer with the JSON object."
    return Request(name, said, data)


def _sessions(said: Sequence[Prompt]) -> Iterator[str]:
    by_session = groupby(enumerate(said, 1), key=lambda item: item[1].message.session)
    for session_number, (_, group) in enumerate(by_session, 1):
        messages = list(group)
        began = messages[0][1].message.time
        yield f"\n### Session {session_number}" + (f", {clock.stamp(began)[:10]}" if began else "")
        for number, prompt in messages:
            yield from _message_lines(number, prompt)


def _message_lines(number: int, prompt: Prompt) -> Iterator[str]:
    """Each text is a JSON string, so that nothing in it can pass for a line of the request."""
    if prompt.before:
        yield f"agent: {json.dumps(prompt.before, ensure_ascii=False)}"
    yield f"[{number}] {json.dumps(prompt.message.text.strip(), ensure_ascii=False)}"
