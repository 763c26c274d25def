"""Writing the reading requests. The same messages and the same store give the same text."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ecc_git.core import clock, resources
from ecc_git.detect.failures.log import Failure
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.reading import failures
from ecc_git.hosts.table import HOSTS
from ecc_git.instructions.generated import OWN_BLOCK
from ecc_git.instructions.rules import loaded_rules
from ecc_git.model.call import request_text
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import LinkKind
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import comparable, one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.tokens import terms

MESSAGES_BUDGET = 100_000  # bytes of messages in one request
_LESSONS_BUDGET, _FILES_BUDGET, _PROPOSALS_BUDGET, _CANDIDATES_BUDGET = 16_000, 12_000, 10_000, 6_000
_LONGEST = 240
_STORED_KINDS: tuple[LinkKind, ...] = ("instinct", "edit", "fact")


class Known(NamedTuple):
    id: str  # the name by which an answer refers to the item
    kind: LinkKind
    text: str
    trigger: str = ""
    file: str = ""

    @property
    def line(self) -> str:
        condition = f" ({one_line(self.trigger, 80)})" if self.trigger else ""
        return cleaned(f"{self.id}: {one_line(cleaned(self.text), _LONGEST)}{condition}")


class Request(NamedTuple):
    id: str
    said: list[Prompt]  # the message numbered N is said[N - 1]
    failures: Sequence[Failure]
    data: str

    @property
    def instructions(self) -> str:
        names = ["reading-request.md", *(["reading-failures.md"] if self.failures else [])]
        return "\n".join(map(resources.template, names))

    @property
    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = json.loads((resources.SCHEMAS / "reading-answer.schema.json").read_bytes())
        return failures.with_failures(schema) if self.failures else schema

    @property
    def text(self) -> str:
        return request_text(self.instructions, self.data)


def parts(said: Sequence[Prompt], failed: list[Failure]) -> list[tuple[list[Prompt], list[Failure]]]:
    """Return what each request holds. The failures go with the last messages, or else alone."""
    *first, last = list(split(said)) or [[]]
    return [*((part, []) for part in first), (last, failed)] if last or failed else []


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


def build(
    workspace: Workspace, said: list[Prompt], proposals: Collection[Proposal], failed: Sequence[Failure] = ()
) -> Request:
    waiting = waiting_proposals(workspace, proposals, said)
    sections = (
        ("Known lessons", stored_lessons(workspace), _LESSONS_BUDGET),
        ("Rules in the project's instruction files", file_rules(workspace), _FILES_BUDGET),
        ("Proposals that wait for review", waiting, _PROPOSALS_BUDGET),
        ("Earlier candidates", candidates(workspace, proposals), _CANDIDATES_BUDGET),
    )
    lines = []
    for title, items, budget in sections:
        listed = [item.line for item in shortlist(items, said, budget)]
        lines += [f"## {title}", *(listed or ["(none)"]), ""]
    body = "\n".join(
        [*lines, *failures.section(failed), "## Messages", *(_sessions(said) if said else ["(none)"])]
    )
    name = digest(body, (said or failed)[0].key, length=8)
    data = f"# Request {name}\n\n{body}\n\n# End of request {name}. Answer with the JSON object."
    return Request(name, said, failed, data)


def _sessions(said: Sequence[Prompt]) -> Iterator[str]:
    by_session = groupby(enumerate(said, 1), key=lambda item: item[1].message.session)
    for session_number, (_, group) in enumerate(by_session, 1):
        messages = list(group)
        began = messages[0][1].message.time
        yield f"\n### Session {session_number}" + (f", {clock.stamp(began)[:10]}" if began else "")
        for number, prompt in messages:
            yield from _message_lines(number, prompt)


def _message_lines(number: int, prompt: Prompt) -> Iterator[str]:
    """Yield a prompt's lines. Each text is a JSON string, so that it cannot pass for part of the request."""
    if prompt.before:
        yield f"agent: {json.dumps(prompt.before, ensure_ascii=False)}"
    yield f"[{number}] {json.dumps(prompt.message.text.strip(), ensure_ascii=False)}"


def stored_lessons(workspace: Workspace) -> list[Known]:
    return [
        Known(row.id, kind, row.text, row.cue if kind == "instinct" else "")
        for kind in _STORED_KINDS
        for row in sorted(workspace.index.visible(kind, workspace.reach), key=lambda row: row.id)
    ]


def file_rules(workspace: Workspace) -> list[Known]:
    """Return the rules that the hosts load from instruction files, except those that ecc-git added."""
    worktree = workspace.project.worktree
    learned = {comparable(row.text) for row in workspace.index.visible("edit", workspace.scopes)}
    rules: dict[str, Known] = {}
    for host in HOSTS:
        for rule in loaded_rules(worktree, host):
            # The person's own files stay on this machine, since a call of the model never sends them.
            is_known = rule.block == OWN_BLOCK or comparable(rule.text) in learned
            if not is_known and not rule.file.name.startswith(("~", "/")):
                name = f"file-{digest(rule.text, length=6)}"
                rules.setdefault(rule.text, Known(name, "file", rule.text, file=rule.file.name))
    return list(rules.values())


def waiting_proposals(
    workspace: Workspace, proposals: Iterable[Proposal], said: Sequence[Prompt]
) -> list[Known]:
    """Return the waiting proposals, except those that the cues drew from the prompts about to be judged."""
    keys = {prompt.key for prompt in said}
    return [
        Known(proposal.id, "proposal", proposal.rule, proposal.trigger)
        for proposal in _spoken(workspace, proposals)
        if not proposal.hold and not (proposal.is_quoted and all(s.message in keys for s in proposal.signals))
    ]


def candidates(workspace: Workspace, proposals: Iterable[Proposal]) -> list[Known]:
    """Return the lessons that a reader noticed before, but that the person has said only once."""
    return [
        Known(proposal.id, "proposal", proposal.rule)
        for proposal in _spoken(workspace, proposals)
        if proposal.hold is Hold.SAID_ONCE and not proposal.is_quoted
    ]


def _spoken(workspace: Workspace, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    """Yield the proposals in scope that come from the person's words, newest first."""
    scopes = workspace.scopes
    latest = sorted(proposals, key=lambda p: (-max((s.time for s in p.signals), default=0), p.rule))
    return (proposal for proposal in latest if not proposal.fixed and proposal.scope_id in scopes)


def shortlist(items: Sequence[Known], said: Sequence[Prompt], budget: int) -> list[Known]:
    """Return the items that fit in `budget` bytes, preferring those whose words one message shares."""
    if len(items) < budget and sum(len(item.line.encode()) + 1 for item in items) <= budget:
        return list(items)
    messages_by_term = defaultdict(list)
    for number, prompt in enumerate(said):
        for term in set(terms(prompt.message.text)):
            messages_by_term[term].append(number)
    own_terms = [sorted(set(terms(f"{item.text[:_LONGEST]} {item.trigger}"))) for item in items]
    holders = Counter(term for own in own_terms for term in own)

    def closeness(own: list[str]) -> float:
        shared: dict[int, float] = defaultdict(float)
        for term in own:
            for number in messages_by_term.get(term, ()):
                shared[number] += math.log(1 + len(items) / holders[term])
        return max(shared.values(), default=0) / math.sqrt(len(own) or 1)

    chosen = []
    for place in sorted(range(len(items)), key=lambda place: -closeness(own_terms[place])):
        budget -= len(items[place].line.encode()) + 1
        if budget < 0:
            break
        chosen.append(place)
    return [items[place] for place in sorted(chosen)]
