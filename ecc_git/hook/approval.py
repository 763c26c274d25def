"""The agent cannot approve itself: before it runs a command that changes behaviour, the person is asked."""

from __future__ import annotations

import os

from ecc_git.hook.call import Call

# Whatever is not listed needs the person, so a new command is safe by default.
_WITHOUT_ASKING = (
    "context", "doctor", "evolve", "log", "proposals", "propose", "search", "show", "status", "validate",
    "config get", "config list", "observer status", "projects list", "skill diff", "skill list", "team list",
    "memory about", "memory cache", "memory list", "memory stats", "session", "task",
    "completion", "dashboard", "help", "impact", "semantic status", "why",
    "study", "feedback", "match",
    "insights alerts", "insights full", "insights patterns", "insights profile", "insights signals",
)  # fmt: skip
# These take in or rewrite whole records, or write wherever they are told to.
_ASKING_ALL_THE_SAME = ("study export", "study import", "study migrate")
_HARMLESS_FLAGS = ("--help", "-h", "--version", "--dry-run")
_RUNNERS = ("uv", "uvx", "pipx", "poetry", "pdm", "npx", "git")
_NAMES = ("ecc-git", "git-ecc", "ecc_git", "ecc_git.cli.main", "ecc-git-hook", "ecc_git.hook")
_GIT_WRITES = (
    "am", "checkout", "cherry-pick", "commit", "merge", "pull", "push", "rebase", "reset", "revert", "switch",
    "update-ref",
)  # fmt: skip


def ask_the_person(call: Call) -> None:
    if what := _needs_approval(call):
        call.stop_tool(
            "ask",
            f"ecc-git: {what} can change or share what agents are taught, so it needs the person's own yes.",
        )


def _needs_approval(call: Call) -> str:
    if call.tool.startswith("mcp__"):
        ours = "ecc-git" in call.tool.replace("_", "-") and call.tool.endswith("__apply")
        # Codex asks by the tool's annotation, unless it was told never to ask.
        codex_asks = call.host == "codex" and call.string("permission_mode") != "bypassPermissions"
        return "`apply`" if ours and not codex_asks else ""
    if call.tool != "Read" and call.argument("file_path").startswith(os.path.join(call.store, ".git", "")):
        return "editing its local state"
    script = call.argument("command") if call.tool != "apply_patch" else ""
    in_store = call.store in script or "ecc-git/store" in script or "ECC_GIT_STORE" in script
    in_store = in_store or (call.string("cwd") + os.sep).startswith(call.store + os.sep)
    if "ecc" not in script and not (in_store and "git" in script):
        return ""
    from ecc_git.text.shell import commands, program

    for words in commands(script):
        if (arguments := _our_arguments(program(words), words)) is not None:
            if not _is_harmless(arguments):
                return f"`{' '.join(['ecc-git', *arguments])[:200]}`"
        elif in_store and program(words) == "git" and any(word in _GIT_WRITES for word in words):
            return "git in the store"
    return ""


def _our_arguments(name: str, words: list[str]) -> list[str] | None:
    if name in _NAMES:
        return ["hook"] if name.endswith("hook") else words[1:]
    if name in _RUNNERS or name.startswith("python"):
        for position, word in enumerate(words[1:], 1):
            ours = word == "ecc" if name == "git" else word.rpartition("/")[2].removeprefix("-m") in _NAMES
            runs = name in ("git", "uvx") or {"run", "-m"} & {*words[:position], word[:2]}
            if (
                ours
                and runs
                and words[position - 1] not in ("--from", "--with", "--spec", "add", "-m" * (name == "git"))
            ):
                return ["hook"] if word.endswith("hook") else words[position + 1 :]
    return None


def _is_harmless(arguments: list[str]) -> bool:
    while arguments and arguments[0].startswith("--store"):
        arguments = arguments[1 if "=" in arguments[0] else 2 :]
    arguments = [word for word in arguments if word != "--json"]
    writes_a_file = any(word.partition("=")[0] == "--output" for word in arguments)
    listed = _is_among(arguments, _WITHOUT_ASKING) and not _is_among(arguments, _ASKING_ALL_THE_SAME)
    if arguments in ([], ["projects"]) or (listed and not writes_a_file):
        return True
    # After an option, the flag could be that option's value; after `--`, an argument.
    before = ["", *arguments]
    flagged = (before[n] for n, word in enumerate(arguments) if word in _HARMLESS_FLAGS)
    takes_no_value = ("--all", "--high", "--json", "--yes", "--force")
    return "--" not in arguments and any(
        not word.startswith("-") or word in takes_no_value for word in flagged
    )


def _is_among(arguments: list[str], names: tuple[str, ...]) -> bool:
    return any(arguments[: len(name.split())] == name.split() for name in names)
