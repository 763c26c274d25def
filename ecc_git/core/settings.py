"""The table of settings, and their values. A value set on this machine overrides the store's shared value."""

from ecc_git.core.errors import EccError
from ecc_git.core.files import read_bytes
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import StrPath, local

FORMAT = 1  # the newest store format that this version reads, and the format that it writes
FILE = "settings.json"
UNREADABLE = "(unreadable)"  # the only key of a manifest that cannot be read; its value says why
SHARED, MACHINE = "shared", "machine"

# name: (default, where it may be set, meaning). A machine setting is never read from a commit.
SETTINGS: dict[str, tuple[object, str, str]] = {
    "context.budget": (9000, SHARED, "Bytes of context over all layers; 9,000 at most."),
    "context.prompt_lessons": (5, SHARED, "Most lessons added for one prompt."),
    "edits.locked": ("", SHARED, "Skills and files that are never edited: globs, with commas."),
    "observer.enabled": (True, MACHINE, "Run the background pass by itself."),
    "observer.min_observations_to_analyze": (20, MACHINE, "Observations before a pass in mid-session."),
    "observer.run_interval_minutes": (5, MACHINE, "Minutes before a pass in mid-session."),
    "observer.time_limit_seconds": (600, MACHINE, "When a pass is stopped."),
    "review.auto_apply_instincts": (False, MACHINE, "Let the pass apply instincts without review."),
    "search.semantic": (True, MACHINE, "Use the model of the [semantic] extra, once it is downloaded."),
    "search.model": ("Xenova/all-MiniLM-L6-v2", MACHINE, "The model's name on Hugging Face, or a folder."),
    "memory.daily_notes": (True, SHARED, "Write a daily note for each project."),
    "insights.profiles": (True, SHARED, "Commit a short profile of each piece of work."),
    "feedback.ask": (False, MACHINE, "Ask for feedback after a task."),
    "alerts.urgent": (75, SHARED, "The score of an URGENT pattern."),
    "alerts.stable": (70, SHARED, "The score of a STABLE pattern."),
    "alerts.trend": (60, SHARED, "The score of a TREND."),
    "alerts.growth_percent": (150, SHARED, "The growth of a TREND on the period before."),
    "alerts.playbook": (60, SHARED, "The score from which a pattern is worth a playbook."),
    "sync.automatic": (False, MACHINE, "Sync in the background when a session starts, and after a pass."),
    "model.backend": ("off", MACHINE, "off, command, or the name of a host."),
    "model.command": ("", MACHINE, "The command, or the path of the host's program."),
    "model.name": ("", MACHINE, "The model. Empty means a mid-size one; default, the client's own."),
    "model.timeout_seconds": (180, MACHINE, "When a call of the model is stopped."),
    "model.daily_calls": (20, MACHINE, "Most calls of the model in a day."),
}
_SHARED_NAMES = {name for name, (_, level, _) in SETTINGS.items() if level == SHARED}
HIGHEST = {"context.budget": 9000}  # a host cuts off what is much longer
# What cannot be read may have been an opt-out, so it counts as one.
_CLOSED = {name: False for name, (default, _, _) in SETTINGS.items() if isinstance(default, bool)} | {
    "model.backend": "off",
    "edits.locked": "*",
}


def read_settings(store: StrPath, manifest: JsonObject | None = None) -> JsonObject:
    """Return every setting. While a settings file is unreadable, all that can be turned off is off."""
    values = {name: setting[0] for name, setting in SETTINGS.items()}
    for name, value in (manifest or {}).items():
        if name in _SHARED_NAMES:
            values[name] = value if is_valid(name, value) else _CLOSED.get(name, values[name])
    try:
        values |= {name: value for name, value in read_local(store).items() if name in SETTINGS}
    except EccError:
        return values | _CLOSED
    return values | _CLOSED if UNREADABLE in (manifest or {}) else values


def read_local(store: StrPath) -> JsonObject:
    """Return the values that were set on this machine, or raise an error that names the faulty line."""
    path = local(store, FILE)
    try:
        data = read_bytes(path)
        values = {} if data is None else json.loads(data)
    except OSError as error:
        raise _unreadable(f"{path}:1: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise _unreadable(f"{path}:{getattr(error, 'lineno', 1)}: this is not valid JSON") from None
    if not isinstance(values, dict):
        raise _unreadable(f"{path}:1: this is not a JSON object")
    for name, value in values.items():
        if not is_valid(name, value) and (fault := _fault(name, value)):
            line = (data or b"").partition(name.encode(errors="replace"))[0].count(b"\n") + 1
            raise _unreadable(f"{path}:{line}: {fault}")
    return values


def _fault(name: str, value: object) -> str:
    """Say what is wrong with a local setting. A name unlike any of ours may be a later version's."""
    if name in SETTINGS:
        return f"{json.dumps(value)[:40]} is not a valid value for {name}"
    from difflib import get_close_matches

    near = get_close_matches(name.lower(), SETTINGS, 1, cutoff=0.9)
    return f"{name} is not a setting, but {near[0]} is" if near else ""


def unreadable(store: StrPath, manifest: JsonObject | None = None) -> EccError | None:
    """Return the error of a settings file that cannot be read, or None if both can."""
    if reason := (manifest or {}).get(UNREADABLE):
        return _unreadable(reason, "Correct that line, then run `ecc-git save`.")
    try:
        read_local(store)
    except EccError as error:
        return error
    return None


def _unreadable(
    reason: str, hint: str = "Correct that line, or delete the file to get the defaults."
) -> EccError:
    message = f"{reason}. Until it is fixed, nothing is learned, committed or sent in the background."
    return EccError("unreadable-settings", message, hint)


def ignored(manifest: JsonObject) -> list[str]:
    """Return the names in a manifest that have no effect. They are no error: a later version may add them."""
    names = (name for name in manifest if name not in ("format", "epoch", "purges", UNREADABLE))
    return [name for name in names if name not in _SHARED_NAMES or not is_valid(name, manifest[name])]


def is_valid(name: str, value: object) -> bool:
    if name not in SETTINGS or type(value) is not type(SETTINGS[name][0]):
        return False
    return not isinstance(value, int) or 0 <= value <= HIGHEST.get(name, 1 << 31)
