"""Proposing a fact as soon as the person asks for it to be remembered, so that a search finds it."""

from ecc_git.hook.call import Call
from ecc_git.kinds.memory.statements import statements_to_keep
from ecc_git.sessions.observations import FIELD_LIMIT
from ecc_git.sessions.typed import typed_text

_SECONDS = 5


def propose_at_once(call: Call) -> None:
    """Have a child propose the prompt's facts, and wait briefly. A slower child finishes by itself."""
    if not statements_to_keep(typed_text(call.string("prompt"))[:FIELD_LIMIT]):
        return
    import subprocess  # not at the top: a prompt that merely has the word "remember" is spared its cost
    from contextlib import suppress

    from ecc_git.core.processes import detach, own_command

    where = f"--store={call.store}", f"--folder={call.project.worktree or '/'}"
    with suppress(subprocess.TimeoutExpired):  # the background pass makes up for a child that fails
        detach(own_command("observer", "facts", *where, f"--session={call.session}")).wait(_SECONDS)
