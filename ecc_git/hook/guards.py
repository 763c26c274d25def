"""Stepping in before a tool call that a lesson forbids, or that changes what agents are taught."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hook.call import Call

_MOST_WARNINGS = 5

# Whatever is not listed needs the person, so a new command is safe by default.
_WITHOUT_ASKING = (
    "context", "doctor", "evolve", "log", "proposals", "propose", "search", "show", "status", "validate",
    "config get", "config list", "observer status", "projects list", "skill diff", "skill list", "team list",
    "memory about", "memory cache", "memory list", "memory stats", "session", "task",
    "audit", "completion", "dashboard", "help", "impact", "semantic status", "why",
    "study", "feedback", "match", "insights distill", "memory daily --request",
    "memory daily --from-json",
    "insights alerts", "insights full", "insights patterns", "insights profile", "insights signals",
)  # fmt: skip
# These take in or rewrite whole records, or write wherever they are told to.
_ALWAYS_ASKING = ("study export", "study import", "study migrate")
_HARMLESS_FLAGS = ("--help", "-h", "--version", "--dry-run")
_RUNNERS = ("uv", "uvx", "pipx", "poetry", "pdm", "npx", "git")
_NAMES = ("ecc-git", "git-ecc", "ecc_git", "ecc_git.cli.main", "ecc-git-hook", "ecc_git.hook")
_GIT_WRITES = (
    "am", "checkout", "cherry-pick", "commit", "merge", "pull", "push", "rebase", "reset", "revert", "switch",
    "update-ref",
)  # fmt: skip


def enforce(call: Call, guards: list[JsonObject]) -> None:
    """Apply the lessons' guards. A guard never grants a permission, and fails open."""
    for guard in (guard for guard in guards if call.touched.matches(guard["commands"], guard["paths"])):
        lesson = f"{guard['lesson']} [ecc-git: {guard['id']}]"
        reason = f"This goes against a lesson that the person approved: {lesson}"
        is_due = call.takes_tool_context if guard["mode"] == "warn" else call.event == "PreToolUse"
        if not is_due:
            continue
        if guard["mode"] != "warn":
            call.stop_tool(guard["mode"], reason)
        elif len(call.context) < _MOST_WARNINGS:
            call.context.append(reason)
        call.log("guard", id=guard["id"], mode=guard["mode"])


def ask_the_person(call: Call) -> None:
    if what := _needs_approval(call):
        why = "can change or share what agents are taught, so it needs the person's own yes."
        call.stop_tool("ask", f"ecc-git: {what} {why}")


def _needs_approval(call: Call) -> str:
    """Return a description of what the tool call needs approval for, or "" if it needs none."""
    if call.tool.startswith("mcp__"):
        ours = "ecc-git" in call.tool.replace("_", "-") and call.tool.endswith("__apply")
        return "`apply`" if ours and not call.host.confirms_mcp_writes(call.payload) else ""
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
    """Return the arguments that a shell command gives to ecc-git, or None if it runs something else."""
    if name in _NAMES:
        return ["hook"] if name.endswith("hook") else words[1:]
    if name in _RUNNERS or name.startswith("python"):
        takes_a_value = ("--from", "--with", "--spec", "add", "-m" if name == "git" else "")
        for position, word in enumerate(words[1:], 1):
            ours = word == "ecc" if name == "git" else word.rpartition("/")[2].removeprefix("-m") in _NAMES
            runs = name in ("git", "uvx") or {"run", "-m"} & {*words[:position], word[:2]}
            if ours and runs and words[position - 1] not in takes_a_value:
                return ["hook"] if word.endswith("hook") else words[position + 1 :]
    return None


def _is_harmless(arguments: list[str]) -> bool:
    while arguments and arguments[0].startswith("--store"):
        arguments = arguments[1 if "=" in arguments[0] else 2 :]
    arguments = [word for word in arguments if word != "--json"]
    writes_a_file = any(word.partition("=")[0] == "--output" for word in arguments)
    listed = _is_among(arguments, _WITHOUT_ASKING) and not _is_among(arguments, _ALWAYS_ASKING)
    if arguments in ([], ["projects"]) or (listed and not writes_a_file):
        return True
    # After an option, the flag could be that option's value; after `--`, an argument.
    before = ["", *arguments]
    flagged = (before[n] for n, word in enumerate(arguments) if word in _HARMLESS_FLAGS)
    switches = ("--all", "--high", "--json", "--yes", "--force")  # these take no value
    return "--" not in arguments and any(not word.startswith("-") or word in switches for word in flagged)


def _is_among(arguments: list[str], names: tuple[str, ...]) -> bool:
    return any(arguments[: len(name.split())] == name.split() for name in names)
