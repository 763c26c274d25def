"""What a model or an agent has judged on this machine, so that no question is paid for twice.

A verdict is kept under a hash of the text that it is about, so an edited text is judged afresh. No text is
kept, and losing the file only means asking again.
"""

from collections.abc import Mapping

from ecc_git.core import files
from ecc_git.core.locks import Lock
from ecc_git.store.store import Store
from ecc_git.text.digest import digest

NOT_WORTH = "not-worth"  # the reader saw no use in a file for the item
UNUSABLE = "unusable"  # the model's answer left the item out, or none of its steps held
_STATE = "verdicts.json"
_MOST_KEPT = 200_000


def id_for(mark: str, tasks: int) -> str:
    """Return the id of an item that is made of tasks. It is judged afresh each time they have doubled."""
    return digest(mark, str(tasks.bit_length()), length=8)


def load(store: Store) -> dict[str, str]:
    state = files.read_state(store.local(_STATE))
    return {key: verdict for key, verdict in state.items() if isinstance(verdict, str)}


def remember(store: Store, verdicts: Mapping[str, str]) -> None:
    if verdicts:
        with Lock(store.local("verdicts.lock")):
            kept = list((load(store) | dict(verdicts)).items())[-_MOST_KEPT:]
            files.write_state(store.local(_STATE), dict(kept))
