import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.hook.recorder import closed_gate
from ecc_git.hosts.checks import Check, check_hosts
from ecc_git.proposals import inbox
from ecc_git.sessions import health
from ecc_git.store import damage, local_state, wiring
from ecc_git.store.index import reader
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_STYLES = {"ok": "good", "warning": "warn", "broken": "bad"}


def _when(note: dict[str, Any]) -> str:
    return clock.stamp(note["time"])


def _check_events(workspace: Workspace) -> Iterator[Check]:
    root = workspace.store.root
    if event := health.last(root, health.EVENT):
        yield Check("last event", "ok", f"{event['name']} from {event['host']} at {_when(event)}.")
    else:
        fix = "Start a new session of the host and send a prompt, then run doctor again."
        yield Check("last event", "warning", "The hook has never run.", fix)
    if error := health.last(root, health.ERROR):
        message = f"The hook failed at {_when(error)}: {error['message']}"
        fix = f"Fix the other checks first. The trace is in {workspace.store.local('health', 'error.json')}."
        if health.is_recent(error):
            yield Check("hook error", "warning", message, fix)
        else:
            yield Check("hook error", "ok", message)


def _check_recording(workspace: Workspace) -> Iterator[Check]:
    root = workspace.store.root
    dropped, event = health.last(root, health.GATE), health.last(root, health.EVENT)
    past = f" An event was last dropped at {_when(dropped)}, by {dropped['name']}." if dropped else ""
    if gate := closed_gate(root, workspace.project, {}):
        yield Check("recording", "warning", f"Recording is turned off here by {gate[0]}.{past}", gate[1])
    elif dropped and dropped["time"] >= event.get("time", 0):  # The host may have another environment.
        message = f"The latest event was dropped by {dropped['name']}, at {_when(dropped)}."
        yield Check("recording", "warning", message, f"If you have not done so yet: {dropped['fix']}")
    else:
        yield Check("recording", "ok", f"Recording is on.{past}")


def _check_background_pass(workspace: Workspace) -> Iterator[Check]:
    name, last = "background pass", health.last(workspace.store.root, health.PASS)
    if last and not last["ok"]:
        fix = "Run `ecc-git observer run`. Nothing was lost."
        yield Check(name, "broken", f"The last pass failed at {_when(last)}: {last['message']}", fix)
    elif not workspace.store.settings["observer.enabled"]:
        fix = "Run `ecc-git config set observer.enabled true`."
        yield Check(name, "warning", "The background pass is turned off.", fix)
    elif last.get("notices"):
        yield Check(name, "warning", " ".join(last["notices"]), "Fix that, then run `ecc-git observer run`.")
    else:
        yield Check(name, "ok", f"The last pass ran at {_when(last)}." if last else "No pass has run yet.")


def _check_proposals(workspace: Workspace) -> Iterator[Check]:
    _, unreadable = inbox.contents(workspace.store)
    for path, reason in unreadable:
        fix = "Repair that file, or delete it and run `ecc-git propose` on its session again."
        yield Check("proposals", "warning", f"{path} cannot be read: {reason}.", fix)
    if not unreadable:
        yield Check("proposals", "ok", "Every proposal can be read.")


def _check_index(workspace: Workspace) -> Iterator[Check]:
    store = workspace.store
    if store.head and os.access(store.local(reader.FILE), os.W_OK):
        os.utime(
            store.local(reader.FILE)
        )  # Without its seal, the index is checked whole, and rebuilt if need be.
        store.refresh_index()
    if problems := store.index.problems():
        message = "The index skips invalid records. The first is {}:{}: {}".format(*problems[0])
        fix = "`ecc-git validate` lists them. Fix them, then run `ecc-git save`."
        yield Check("index", "warning", message, fix)
    else:
        yield Check("index", "ok", "The index is intact and up to date.")


def _check_git_hooks(workspace: Workspace) -> Iterator[Check]:
    if stale := list(wiring.stale_parts(workspace.store.root)):
        message = f"Missing or out of date: {', '.join(stale)}."
        yield Check("git hooks", "broken", message, "Run `ecc-git init`.")
    else:
        yield Check("git hooks", "ok", "The store's hooks and merge driver are in place.")


def _check_settings(workspace: Workspace) -> Iterator[Check]:
    workspace.store.check_settings()
    yield from (
        Check("local state", "broken", *file) for file in local_state.damaged_files(workspace.store.root)
    )


def _check_git_state(workspace: Workspace) -> Iterator[Check]:
    for error in filter(None, (workspace.store.obstacle(), workspace.store.missing_history())):
        yield Check("git state", "warning", error.message, error.hint)


_STORE_CHECKS: dict[str, Callable[[Workspace], Iterator[Check]]] = {
    "settings": _check_settings,
    "git state": _check_git_state,
    "last event": _check_events,
    "recording": _check_recording,
    "background pass": _check_background_pass,
    "proposals": _check_proposals,
    "index": _check_index,
    "git hooks": _check_git_hooks,
}


def _check_store(workspace: Workspace) -> Iterator[Check]:
    root = workspace.store.root
    if not workspace.store.exists:
        fix = "Run `ecc-git init`, or name your store with --store."
        yield Check("store", "broken", f"There is no store at {root}.", fix)
        return
    try:
        if damaged := damage.git_file_error(root):
            raise damaged
        workspace.store.repair_git_index()
    except EccError as error:
        yield Check("store", "broken", error.message, error.hint)
        return
    if found := damage.first_found(root):
        yield Check("store", "broken", f"{root} is damaged. git fsck says: {found}", damage.HINT)
        return
    yield Check("store", "ok", str(root))
    for name, check in _STORE_CHECKS.items():
        try:
            yield from check(workspace)
        except EccError as error:
            yield Check(name, "broken", error.message, error.hint)
        except (OSError, sqlite3.DatabaseError) as error:
            yield Check(name, "broken", str(error), f"Check the permissions of {root}, and its index.")


def _show(result: Result) -> None:
    width = max(len(check["name"]) for check in result["checks"])
    for check in result["checks"]:
        status = (f"{check['status']:<9}", _STYLES[check["status"]])
        say(status, (f"{check['name']:<{width}}  ", "title"), check["message"])
        if check["fix"]:
            say(" " * (width + 11), ("Fix: ", "dim"), check["fix"])


@command(_show)
def doctor(workspace: Workspace) -> Result:
    """Check the agent's hooks, the recording and the store, and say how to fix each problem."""
    checks = [*check_hosts(workspace.store.root, workspace.project.worktree), *_check_store(workspace)]
    result = {"checks": [check._asdict() for check in checks]}
    if broken := [check for check in checks if check.status == "broken"]:
        if not options.wants_json():
            _show(result)
        message = f"{counted(len(broken), 'check')} failed: {', '.join(check.name for check in broken)}."
        raise EccError("unhealthy", message, broken[0].fix, **result)
    return result
