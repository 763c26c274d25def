"""Adding lessons to the agent's context: at a session's start, for a prompt, and when a skill loads."""

import os
import sqlite3

from ecc_git.context.assemble import Context
from ecc_git.context.layers import joined, used
from ecc_git.context.stable import overlay_text
from ecc_git.core import clock
from ecc_git.core.locations import local, read_head
from ecc_git.core.settings import read_settings
from ecc_git.hook import notices
from ecc_git.hook.call import Call
from ecc_git.instructions.files import loaded_text
from ecc_git.sessions import checkouts
from ecc_git.sessions.typed import typed_text
from ecc_git.store.index import reader
from ecc_git.text.digest import digest
from ecc_git.text.phrases import counted

INVITATION = (
    "When the person states a lasting preference or corrects how you work, report it with ecc-git's"
    " `propose` tool (or `ecc-git propose --from-json -`), quoting their own words."
    " It waits for their review, so never apply it without their clear yes."
)
_OVERLAY_LIMIT = 2500


def speak(call: Call) -> None:
    """Add the context and the notices that are due at this event."""
    if call.payload.get("agent_id") and not call.skill:
        return
    if call.event == "SessionStart":
        call.state.restart()
        checkouts.remember(call.store, call.project)
        if read_settings(call.store)["sync.automatic"]:
            from ecc_git.core.processes import sync_in_background

            sync_in_background(call.store)
    prompt = typed_text(call.string("prompt")[:100_000])
    if call.event == "Stop":
        notices.ask_for_feedback(call)
    elif index := _fresh_index(call.store):
        try:
            _inject(call, index, prompt)
        except sqlite3.DatabaseError:
            os.utime(local(call.store, reader.FILE))  # breaks its seal, so that the next call checks it
            raise
        finally:
            index.db.close()
    if call.event == "UserPromptSubmit":
        notices.remind(call, prompt)
    if not call.tool:
        notices.give_due(call)


def _inject(call: Call, index: reader.Index, prompt: str) -> None:
    scopes = index.with_teams(index.scopes(checkouts.known_ids(call.store, call.project)))
    if call.skill:
        overlay, rows = overlay_text(index, scopes, call.skill)
        if rows:
            call.context.append(overlay[:_OVERLAY_LIMIT].rpartition("]")[0] + "]")
            call.log("shown", ids=[row.id for row in rows], matched=[])
    if call.event == "PostToolUse":
        return
    loaded = loaded_text(call.project.worktree, call.host.name)
    context = Context(index, scopes, read_settings(call.store, index.manifest), call.now, loaded)
    if call.event == "SessionStart":
        _at_start(call, context)
    else:
        _for_prompt(call, context, prompt)


def _at_start(call: Call, context: Context) -> None:
    stable, waiting = context.stable(), len(notices.waiting_proposals(call))
    # What varies comes last, so that the provider's prompt cache holds for all before it.
    review = f" {counted(waiting, 'proposal')} waiting for the person's review." if waiting else ""
    current = context.current(stable)
    today = f"Today is {clock.local_date(call.now)}.{review}"
    call.context += filter(None, [INVITATION, stable.text, joined(current), today])
    call.state.shown, call.state.spent = [row.id for row in stable.rows], used(stable.layers + current)
    call.log("shown", ids=call.state.shown, matched=[], stable=digest(stable.text))


def _for_prompt(call: Call, context: Context, prompt: str) -> None:
    state = call.state
    addition = context.for_prompt(prompt, state.shown + state.offered, state.spent)
    new = [row.id for row in addition.layer.rows]
    call.context += filter(None, [addition.layer.text, addition.playbook.layer.text])
    state.shown += new
    if matched := [row.id for row in addition.matched if row.id in state.shown]:
        call.log("shown", ids=new, matched=matched)
    if addition.playbook.key:
        state.offered.append(addition.playbook.key)
    if addition.playbook.in_use:
        call.log("playbook", id=addition.playbook.in_use)


def _fresh_index(store: str) -> reader.Index | None:
    """Return the index if it is at HEAD, or soon will be. A stale index could show a reverted lesson."""
    if index := _open_if_fresh(store):
        return index
    from ecc_git.hook.freshness import wait_for_refresh

    wait_for_refresh(store)
    return _open_if_fresh(store)


def _open_if_fresh(store: str) -> reader.Index | None:
    if not reader.is_sealed(path := local(store, reader.FILE)):
        return None
    try:
        index = reader.Index(sqlite3.connect(path, timeout=0.5))
    except sqlite3.OperationalError:  # a refresh is at work
        return None
    if index.is_at(read_head(store)):
        return index
    index.db.close()
    return None
