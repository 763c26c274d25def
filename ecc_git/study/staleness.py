"""Finding the entries of a study whose cited lines have changed since the code was pinned."""

from collections.abc import Iterator
from typing import Any

from ecc_git.core.errors import EccError
from ecc_git.store.workspace import Workspace
from ecc_git.study import citations, ledger, markup, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.citations import Change
from ecc_git.study.markup import Sheet
from ecc_git.study.references import ids_in


def report(workspace: Workspace, study: ledger.Study) -> dict[str, Any]:
    """List the entries whose cited lines changed (`stale`), and those whose lines only moved (`moved`)."""
    root, files = ledger.project_root(workspace), ledger.read(workspace, study)
    log, qa = markup.read(files.log, words.LOG), markup.read(files.qa, words.QA)
    pinned = citations.Pinned(root, log.front["commit"])
    if not pinned.code.pinned:
        message = f"The study's revision ({pinned.revision or 'none is pinned'}) is not in {root}."
        hint = "Fetch that commit. An `uncommitted:` revision can be read only on the machine that pinned it."
        raise EccError("unknown-revision", message, hint)
    sources = dict(_sources(log, pinned))
    found = [("evidence", name, changes) for name, changes in sources.items()]
    for kind, name, text in _entries(log, qa):
        through = [
            *ids_in(text, "SRC"),
            *(r["id"] for r in log.rows("evidence") if name in ids_in(r["supports"])),
        ]
        found.append(
            (kind, name, pinned.changed(text) + [c for source in through for c in sources.get(source, [])])
        )
    result: dict[str, Any] = {"study": study.name, "revision": pinned.revision, "stale": [], "moved": []}
    for kind, name, changes in found:
        if changes:
            group = "moved" if all(change.kind == "moved" for change in changes) else "stale"
            result[group].append(
                {"id": name, "kind": kind, "changes": [c._asdict() for c in dict.fromkeys(changes)]}
            )
    return result


def _sources(log: Sheet, pinned: citations.Pinned) -> Iterator[tuple[str, list[Change]]]:
    """Yield the changes for each evidence row, judged from its own revision if it names one."""
    versions = {pinned.revision: pinned}
    for row in log.rows("evidence"):
        version = row["version"] if revisions.is_fixed(row["version"]) else pinned.revision
        own = versions.setdefault(version, citations.Pinned(pinned.root, version))
        yield row["id"], (own if own.code.pinned else pinned).changed(row["location"])


def _entries(log: Sheet, qa: Sheet) -> Iterator[tuple[str, str, str]]:
    for card in log.blocks("K"):
        row = log.row("cards", card.id) or markup.Row()
        yield "card", card.id, "\n".join([*card.fields.values(), row["evidence"]])
    for answer in qa.blocks("Q"):
        yield "answer", answer.id, "\n".join(text for key, text in answer.fields.items() if key != "question")
    for row in log.rows("corrections"):
        yield "correction", row["id"], f"{row['canonical']}\n{row['evidence']}"
