"""Moving all of one project's knowledge into another."""

from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.instincts.editing import instinct_path
from ecc_git.records.kind import LESSON
from ecc_git.store import objects, registry
from ecc_git.store.evidence import stated_now
from ecc_git.store.index.reader import Row
from ecc_git.store.projects import project_path
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.text.advice import same_advice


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
        kept = {"confidence": max(row.weight, namesake.weight) if same else namesake.weight} | stated_now(
            index, row.id
        )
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
