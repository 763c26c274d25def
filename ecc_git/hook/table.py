"""Finding the guards and lessons that may bear on a tool call, in the file of `store/tool_table.py`."""

from ecc_git.core.files import read_bytes
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import local, read_head
from ecc_git.hook.call import Call


def candidates(call: Call) -> list[JsonObject]:
    """Return the entries that apply in this project, and whose cue the call's command or files hold."""
    if not (call.file or call.argument("command")) or not (lines := _current(call.store)):
        return []
    by_command, by_path, _, rest = lines
    if not rest:
        return []
    numbers = _cued(by_command, call.touched.script)
    if call.touched.may_have_files:
        cues = json.loads(by_path.rstrip(b","))
        numbers |= {number for cue in call.touched.cued(list(cues)) for number in cues[cue]}
    return _entries(call, numbers, rest)


def for_output(call: Call) -> list[JsonObject]:
    """Return the lessons for errors that apply in this project, and whose cue the call's output holds."""
    if not (output := call.output) or not (lines := _current(call.store)) or not lines[-1]:
        return []
    return _entries(call, _cued(lines[2], output.lower()), lines[-1])


def _entries(call: Call, numbers: set[int], rest: bytes) -> list[JsonObject]:
    if not numbers:
        return []
    from ecc_git.sessions.checkouts import known_ids

    ids, entries = set(known_ids(call.store, call.project)), rest.split(b"\n")
    found = (json.loads(entries[number].rstrip(b",")) for number in sorted(numbers))
    return [e for e in found if ids.isdisjoint(e["except"]) and not (e["in"] and ids.isdisjoint(e["in"]))]


def _cued(line: bytes, text: str) -> set[int]:
    cues = json.loads(line.rstrip(b",")) if text else {}
    return {number for cue in cues if cue in text for number in cues[cue]}


def _current(store: str) -> list[bytes]:
    """Return the table at HEAD. That of an older commit is ignored, as a lesson may have been reverted."""
    if lines := _read_if_fresh(store):
        return lines
    from ecc_git.hook.freshness import wait_for_refresh

    wait_for_refresh(store)
    return _read_if_fresh(store)


def _read_if_fresh(store: str) -> list[bytes]:
    """Return the cues for commands, for paths and for errors, and all the entries, still unparsed."""
    data = read_bytes(local(store, "guards.json")) or b""
    if not (data.startswith(f'[\n"2 {read_head(store)}",\n'.encode()) and data.endswith(b"\n]")):
        return []
    *cues, rest = data.split(b"\n", 5)[2:]
    return [*cues, b"" if rest == b"]" else rest]
