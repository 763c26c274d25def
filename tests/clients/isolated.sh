#!/bin/sh
# Run a command in a fresh network namespace (loopback only) with a wiped environment.
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
exec unshare $flags sh -c 'ip link set lo up && exec "$@"' sh \
    env -i PATH="$PATH" TMPDIR="${TMPDIR:-/tmp}" PYTHONPYCACHEPREFIX="${PYTHONPYCACHEPREFIX:-}" \
    CLAUDE_BIN="$CLAUDE_BIN" CODEX_BIN="$CODEX_BIN" GEMINI_BIN="$GEMINI_BIN" \
    COPILOT_BIN="$COPILOT_BIN" OPENCODE_BIN="$OPENCODE_BIN" "$@"
