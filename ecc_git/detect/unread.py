"""Which past sessions nothing has learned from, so that `status` and `review` can offer to read them."""

from collections.abc import Iterable
from pathlib import Path

from ecc_git.core import clock, files
from ecc_git.hosts.specstory import folders
from ecc_git.hosts.transcripts import is_top_level, modified_at, stem_of, transcript_files
from ecc_git.sessions.project import identify, working_folder
from ecc_git.store.store import Store
from ecc_git.text.digest import digest
from ecc_git.text.phrases import counted

OFFERED_DAYS = 90
_STATE, _ASKED = "history.json", "history-asked.json"


def note_read(store: Store, transcripts: Iterable[Path], by_model: bool) -> None:
    """Note that these transcripts have been read, or passed over on purpose."""
    _note(store, map(_key, transcripts), by_model)


def note_asked(store: Store, transcripts: Iterable[Path], requests: list[str]) -> None:
    """Note that these transcripts count as read once an agent has answered all of these requests."""
    _wait_for(store, list(map(_key, transcripts)), requests)


def note_answered(store: Store, request: str) -> None:
    asked = files.read_state(store.local(_ASKED))
    if request in asked.get("requests", ()):
        _wait_for(store, asked.get("transcripts", []), [one for one in asked["requests"] if one != request])


def _wait_for(store: Store, names: list[str], requests: list[str]) -> None:
    if requests:
        files.write_state(store.local(_ASKED), {"transcripts": names, "requests": requests})
    else:
        _note(store, names, by_model=True)
        files.remove(store.local(_ASKED))


def _note(store: Store, names: Iterable[str], by_model: bool) -> None:
    state = files.read_state(store.local(_STATE))
    if (updated := state | {name: by_model or state.get(name, False) for name in names}) != state:
        files.write_state(store.local(_STATE), updated)


def unread_sessions(store: Store) -> int:
    """Count the recent transcripts that were never read, or only without the model that is now on."""
    state, model_is_on = files.read_state(store.local(_STATE)), store.settings["model.backend"] != "off"
    recorded = {name.removesuffix(".json") for name in files.names_in(store.local("sessions"))}
    count = 0
    for path, host in transcript_files().items():
        by_model = state.get(_key(path))
        is_read = by_model or (by_model is False and not model_is_on)
        # The hook knows a session by its id, with which the name of its transcript ends.
        if not is_read and digest(stem_of(path).partition(".")[0][-36:]) not in recorded:
            if not _is_recent(path):
                break
            count += is_top_level(path, host)
    read = {name for name, by_model in state.items() if by_model or not model_is_on}
    exports = folders.files_of(identify(working_folder()))
    if any(digest(path.name) not in read for path in exports):
        from ecc_git.detect import exported  # It is slow to import, and few projects have exports.

        count += exported.count_unread(exports, read, recorded, clock.now() - OFFERED_DAYS * clock.DAY)
    return count


def offer(count: int) -> str:
    command = f"`ecc-git propose --since {OFFERED_DAYS}d`"
    return f"ecc-git has not read {counted(count, 'past session')} yet. {command} looks for lessons there."


def _key(path: Path) -> str:
    """Return the key of a transcript in the state. The file name serves, unless all of a host's share it."""
    stem = stem_of(path)
    return digest(path.name if path.name.startswith(stem) else f"{stem}/{path.name}")


def _is_recent(path: Path) -> bool:
    try:
        return clock.now() - modified_at(path) < OFFERED_DAYS * clock.DAY
    except OSError:
        return False
