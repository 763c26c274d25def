"""The full description of a proposal, for the review's details view and for `ecc-git show`."""

from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.cli.output import Part, diff_lines
from ecc_git.cli.review.selection import Item
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.proposals import commit, guards
from ecc_git.proposals.commit import Preview
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.store import Store
from ecc_git.text.phrases import one_line

_MAX_CAUGHT = 5


class Details(NamedTuple):
    lines: list[Part]
    texts: dict[str, tuple[str, str]]  # the old and new text of each file, by path


def describe(store: Store, item: Item) -> Details:
    lines: list[Part] = [(item.proposal.rule, "title")]
    lines += [(f"{mark} {text}", "warn") for mark, text in item.cautions]
    try:
        preview = commit.preview(store, item.proposal)
    except EccError as error:
        lines.append((f"This proposal cannot be applied as it is. {error.message} {error.hint}", "bad"))
        preview = Preview({})
    rows = [*_target_rows(item, preview), *_guard_rows(store, item.proposal)]
    lines += [*_quotes(item), "", *(f"{label}: {text}" for label, text in rows if text)]
    for path, (old, new) in preview.texts.items():
        lines += ["", *diff_lines(path, old, new)]
    return Details(lines, preview.texts)


def _quotes(item: Item) -> Iterator[Part]:
    for signal in item.summary["signals"]:
        if signal["quote"]:
            moment = clock.parse(signal["time"])
            yield ""
            yield clock.local_date(moment) if moment else "Undated", "name"
            if signal["before"]:
                yield f"  Agent: {one_line(signal['before'])}", "dim"
            yield f'  {"You" if signal["verified"] else "Unverified"}: "{one_line(signal["quote"])}"'


def _target_rows(item: Item, preview: Preview) -> Iterator[tuple[str, str | None]]:
    proposal, summary = item.proposal, item.summary
    if summary.get("file"):
        yield "File", proposal.target + (", as an overlay" if summary.get("overlay") else "")
        yield "Repository", summary.get("repository")
        yield "Section", f"{summary['section']} ({'new' if summary.get('new_section') else 'existing'})"
        yield "Current text", preview.current or "(none)"
        yield "Proposed text", preview.proposed
    else:
        yield "Target", proposal.target
        yield "Applies", proposal.trigger or ("always" if proposal.kind == "instinct" else "")
    yield "Note", summary["note"]
    yield "Same lines as", ", ".join(summary["overlaps"])
    yield "Why", proposal.reason
    yield "Proposal", f"{proposal.id}, {proposal.level}, from {summary['project']['name']}, {item.how_often}"


def _guard_rows(store: Store, proposal: Proposal) -> Iterator[tuple[str, str]]:
    if not proposal.guard:
        return
    project = None if proposal.scope == "global" else proposal.home
    caught = guards.would_have_caught(store, project, proposal.guard).most_common(_MAX_CAUGHT)
    yield "Guard", guards.described(proposal.guard)
    for call in [f"{call} ({count}x)" for call, count in caught] or ["no recorded call"]:
        yield "Would have caught", call
