"""Moving instincts between scopes: promoting them to global, and merging one project into another."""

from collections import defaultdict
from itertools import chain, combinations
from statistics import fmean

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.editing import instinct_path
from ecc_git.kinds.instincts.record import trigger_field
from ecc_git.records.document import Document
from ecc_git.records.kind import LESSON
from ecc_git.store import objects, registry
from ecc_git.store.evidence import events_of, stated_now
from ecc_git.store.index.reader import Index, Row
from ecc_git.store.messages import ORIGIN
from ecc_git.store.projects import project_path
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, gist, same_advice, situated
from ecc_git.text.phrases import one_line

LEAST_PROJECTS = 2
LEAST_MEAN = 0.8


def candidates(index: Index, now: float) -> list[list[Row]]:
    """Return the copies of each instinct that several projects hold with a high mean confidence."""
    found = []
    for group in _alike([row for row in index.of_kind("instinct") if row.scope != GLOBAL]):
        projects = {frozenset(index.scopes([row.scope])) for row in group}
        mean = round(fmean(effective(row.weight, row.decays_from, now) for row in group), 6)
        if len(projects) >= LEAST_PROJECTS and mean >= LEAST_MEAN and not _global_namesake(index, group):
            found.append(_best_first(group))
    return sorted(found, key=lambda group: group[0].id)


def copies_of(workspace: Workspace, instinct_id: str) -> list[Row]:
    """Return this project's instinct, then the instincts of the same id in other projects."""
    row = workspace.find(instinct_id, "instinct")
    if _global_namesake(workspace.index, [row]):
        remove = "Remove one of the two with `ecc-git instinct remove`."
        hint = "There is nothing to do." if row.scope == GLOBAL else remove
        raise EccError("already-global", f"{row.id} is global already.", hint)
    others = [other for other in workspace.index.named(row.id) if other.kind == "instinct" and other != row]
    return [row, *_best_first(others)]


def clash(group: list[Row]) -> str | None:
    for first, second in combinations(group, 2):
        if contradicts(first.text, second.text):
            return f'"{one_line(first.text, 80)}" contradicts "{one_line(second.text, 80)}"'
    return None


def refuse_clash(group: list[Row]) -> None:
    if reason := clash(group):
        hint = "Edit or remove one of them, or leave each in its project."
        raise EccError("contradiction", f"{group[0].id} cannot be promoted: {reason}.", hint)


def promote(workspace: Workspace, group: list[Row]) -> str | None:
    """Promote the copies of an instinct in one commit, which git sees as a move of the first copy."""
    refuse_clash(group)
    with workspace.store.transaction() as transaction:
        path = instinct_path(transaction, GLOBAL, group[0].id)
        if transaction.file(path):
            raise EccError("already-global", f"{path} exists already.", "See `ecc-git status`.")
        document = transaction.document(group[0].path).with_fields(_pooled(workspace.index, group))
        transaction.write(path, _with_other_wordings(workspace, document, group).text)
        for row in group:
            transaction.delete(row.path)
        return transaction.commit(f"{LESSON}: promote {group[0].id} to global", [(ORIGIN, "user")])


def _pooled(index: Index, group: list[Row]) -> dict[str, object]:
    """Return the fields of the promoted instinct, with the mean confidence of its copies.

    The mean is dated to the earliest copy, and lists the events that it includes. So an event that another
    machine recorded before it heard of the promotion still counts.
    """
    fields: dict[str, object] = {
        "scope": GLOBAL,
        "promoted_from": sorted({row.scope for row in group}),
        "promoted_date": clock.stamp(),
    }
    if len(group) > 1:
        stated = [row.data["stated"] for row in group]
        fields |= {
            "confidence": round(fmean(row.weight for row in group), 4),
            "confidence_at": None if None in stated else clock.stamp(min(stated)),
            "counted": sorted({event.id for row in group for event in events_of(index, row)}) or None,
            "seen_in_projects": len({row.scope for row in group}),
        }
        if "paths" in group[0].data:  # the promoted instinct holds wherever one of its copies did
            each = [row.data.get("paths", []) for row in group]
            fields["paths"] = list(dict.fromkeys(chain(*each))) if all(each) else None
    return fields


def _with_other_wordings(workspace: Workspace, document: Document, group: list[Row]) -> Document:
    others = [
        f"- {workspace.scope_name(row.scope)}, {trigger_field(row.cue)}: {one_line(row.text)}"
        for row in group[1:]
        if (row.cue, row.text) != (group[0].cue, group[0].text)
    ]
    section = "\n".join(["", "## In other projects", "", *others, ""]).replace("\n", document.newline)
    gap = "" if document.body.endswith("\n") else document.newline
    return document.with_body(document.body + gap + section) if others else document


def _alike(rows: list[Row]) -> list[list[Row]]:
    """Group the instincts that have the same id, or plainly give the same advice."""
    by_id: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_id[row.id.lower()].append(row)
    by_gist: dict[frozenset[str], list[list[Row]]] = defaultdict(list)
    several_projects = len({row.scope for row in rows}) > 1
    for _, copies in sorted(by_id.items()) if several_projects else []:
        advice = situated(copies[0].text, copies[0].cue)
        groups = by_gist[gist(advice)]
        same = next((g for g in groups[:20] if same_advice(situated(g[0].text, g[0].cue), advice)), None)
        if same:
            same += copies
        else:
            groups.append(copies)
    return [group for groups in by_gist.values() for group in groups if len(group) > 1]


def _best_first(group: list[Row]) -> list[Row]:
    return sorted(group, key=lambda row: (-row.weight, row.origin != "user", row.path))


def _global_namesake(index: Index, group: list[Row]) -> bool:
    return any(index.find("instinct", row.id, [GLOBAL]) for row in group)


def merge_projects(
    store: Store, source: registry.Listed, into: registry.Listed
) -> tuple[str | None, list[str]]:
    """Return the commit, and the new ids of the instincts whose ids the other project had taken."""
    if source.id == into.id:
        raise EccError("same-project", "A project cannot be merged into itself.", "Name two projects.")
    renamed = []
    with store.transaction() as transaction:
        for path in objects.files_under(transaction.tree, scope_folder(source.id)):
            row = store.index.at(path)
            if row and row.kind == "instinct":
                renamed += _move_instinct(transaction, row, into)
            elif path != project_path(source.id):
                _move_file(transaction, path, path.replace(source.id, into.id, 1))
            transaction.delete(path)
        registry.tie_for_merge(transaction, source, into)
        return transaction.commit(f"{LESSON}: merge the project {source.name} into {into.name}"), renamed


def _move_instinct(transaction: Transaction, row: Row, into: registry.Listed) -> list[str]:
    index = transaction.store.index
    document, name = transaction.document(row.path), row.id
    labels = {"project_id": into.id, "project_name": into.name}
    fields: dict[str, object] = {key: value for key, value in labels.items() if key in document.fields}
    if namesake := index.find("instinct", row.id, [into.id]):
        # The evidence of both now stands under one id, so each value is stated anew.
        same = same_advice(namesake.text, row.text)
        weight = max(row.weight, namesake.weight) if same else namesake.weight
        kept = {"confidence": weight} | stated_now(index, row.id)
        transaction.write(namesake.path, transaction.document(namesake.path).with_fields(kept).text)
        if same:
            return []
        name = f"{row.id[:100]}-{row.scope}"
        fields |= {"id": name, "confidence": row.weight} | stated_now(index, name)
    transaction.write(instinct_path(transaction, into.id, name), document.with_fields(fields).text)
    return [name] if name != row.id else []


def _move_file(transaction: Transaction, path: str, target: str) -> None:
    if transaction.file(target) not in (None, transaction.file(path)):
        hint = "Rename or remove one of the two in the store, then `ecc-git save`."
        raise EccError("conflict", f"{path} and {target} differ.", hint)
    transaction.put(target, transaction.file(path), checked=False)
