"""The three files of a study, as kinds of record in the store.

Every commit and every index build uses these kinds, so they validate only the frontmatter. The rules for
the body span both ledger files and are in `checks`.
"""

from collections.abc import Callable

from ecc_git.core import clock
from ecc_git.records.document import Document
from ecc_git.records.kind import MEBIBYTE, Entry, Kind
from ecc_git.study import states
from ecc_git.text.phrases import one_line

FILES = LOG, QA, DOCUMENT = "PROJECT_STUDY_LOG.md", "PROJECT_STUDY_QA.md", "PROJECT_STUDY_DOCUMENT.md"
_SEARCHED_CHARACTERS = 20_000


def _describe_log(document: Document) -> Entry:
    """Build the index entry of a LOG. Its `brief` is the line shown in a session's context."""
    keys = ("current_step", "current_node_id", "interaction_state", "last_transaction_id")
    step, node, state, transaction = (one_line(document.string(key), 40) for key in keys)
    brief = "in an older schema. Next: `study migrate`"
    if state in states.NEXT:
        brief = f"Step {step}, {node}, {state} at {transaction}. Next: `study {states.NEXT[state][0]}`"
    bullets = (line for line in document.body.split("\n") if line.startswith("- "))
    said = "\n".join(line.replace("：", ": ").partition(": ")[2] for line in bullets)
    return Entry(
        text=f"Study of {one_line(document.string('project_name'), 80)}",
        more=said[:_SEARCHED_CHARACTERS],
        topic=state,
        time=clock.parse(document.string("created_at")),
        data={
            "brief": brief,
            "transaction": transaction,
            "updated": clock.parse(document.string("updated_at")) or 0,
        },
    )


def _kind(name: str, file: str, describe: Callable[[Document], Entry]) -> Kind:
    return Kind(
        name,
        rf"study/(?P<id>[^/]+)/{file.removesuffix('.md')}\.md",
        "TX(study)",
        describe,
        searchable=file == LOG,
        max_bytes=16 * MEBIBYTE,
        unit=FILES,
    )


STUDY = _kind("study", LOG, _describe_log)
STUDY_QA = _kind("study-qa", QA, lambda document: Entry())
STUDY_DOCUMENT = _kind(
    "study-document",
    DOCUMENT,
    lambda document: Entry(topic=document.string("status")),
)
