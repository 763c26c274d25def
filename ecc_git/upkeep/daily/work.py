"""The plain facts of a session's work: its branches, its commits and the files that it edited.

A commit's subject is read from the agent's own command or from git, so that no tool's output can supply one.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecc_git.core import git
from ecc_git.sessions.events import Event, ToolCall, ToolResult
from ecc_git.sessions.project import worktree_holding
from ecc_git.sessions.tool_calls import Touched
from ecc_git.text import shell
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

_COMMITTED = re.compile(r"^\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,}\] ", re.MULTILINE)
_HERE_DOCUMENT = re.compile(r"\bcommit\b[^\n]*<<-?\s*\S+[^\n]*\n\s*([^\n]+)")
_MESSAGE_FLAG = re.compile(r"-[a-z]*m|--message")
_NEW_BRANCH_FLAGS = {"checkout": ("-b", "-B"), "switch": ("-c", "-C")}
_BRANCH = re.compile(r"(?!HEAD$)\w[\w./-]*")
_TRUNKS = ("main", "master")  # only worth naming where something was changed
_LONGEST_SCRIPT, _MOST_COMMITS = 20_000, 200


class Deed(NamedTuple):
    time: float
    part: str  # of the note
    text: str


def deeds(events: Sequence[Event], worktree: str, first_branch: str) -> Iterator[Deed]:
    """Yield what the calls that passed did. The session began on `first_branch`, which may be unknown."""
    results = {event.id: event for event in events if isinstance(event, ToolResult)}
    branch = first_branch
    for call in (event for event in events if isinstance(event, ToolCall)):
        if not call.time or not (result := results.get(call.id)):
            continue
        script = str(call.input.get("command", ""))
        found = [("files", path) for path in _edited(call, script, worktree)] if result.ok else []
        for verb, arguments in _git_commands(
            script[:_LONGEST_SCRIPT] if call.tool == "Bash" else "", worktree
        ):
            # A commit stands even if a later command of its script failed.
            if verb == "commit" and ((printed := _COMMITTED.search(result.output)) or result.ok):
                branch = printed[1] if printed else branch
                found.append(("commits", _subject(arguments, script)))
            elif verb in _NEW_BRANCH_FLAGS and result.ok and "--" not in arguments:
                branch = _after(arguments, [flag in _NEW_BRANCH_FLAGS[verb] for flag in arguments])
        if (found or branch not in _TRUNKS) and _BRANCH.fullmatch(branch):
            found.append(("branches", branch))
        yield from (Deed(call.time, part, one_line(cleaned(text))) for part, text in found if text)


def commits_between(worktree: str, start: float, end: float) -> Iterator[Deed]:
    """Yield the commits that the person authored on a local branch in this span, the oldest first."""
    if not (email := git.ask(worktree, "config", "user.email")):
        return
    chosen = "--branches", "--no-merges", "--fixed-strings", f"--author=<{email}>", f"--since=@{start:.0f}"
    shown = f"--max-count={_MOST_COMMITS}", "--no-show-signature", "--format=%at %s"
    for line in reversed((git.ask(worktree, "log", *chosen, *shown) or "").splitlines()):
        moment, _, subject = line.partition(" ")
        if moment.isdigit() and start < int(moment) <= end and subject:
            yield Deed(int(moment), "commits", one_line(cleaned(subject)))


def _edited(call: ToolCall, script: str, worktree: str) -> list[str]:
    """Return the project's files that an editing tool or a patch wrote."""
    if call.tool == "Bash" and "*** Begin Patch" not in script:
        return []
    file = str(call.input.get("file_path") or call.input.get("notebook_path") or "")
    return [p for p in Touched(call.tool, script, file, worktree, worktree).paths if not os.path.isabs(p)]


def _git_commands(script: str, worktree: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the verb and arguments of each git command, except in a scratch repository or another project."""
    folder = worktree
    for words in shell.commands(script) if "git" in script else ():
        if words[0] in ("cd", "pushd"):
            folder = _moved(folder, words[-1] if words[1:] else "~")
        elif shell.program(words) == "git" and "--dry-run" not in words:
            rest, place = words[1:], folder
            while rest[:1] in (["-C"], ["-c"]) and rest[1:]:
                place, rest = _moved(place, rest[1]) if rest[0] == "-C" else place, rest[2:]
            if rest and (place == worktree or _is_in_project(place, worktree)):
                yield rest[0], rest[1:]


def _moved(folder: str, name: str) -> str:
    """Return the folder that a `cd` leads to, or "" if that is known only at run time."""
    if name == "-" or "$" in name or "`" in name:
        return ""
    return os.path.join(folder, os.path.expanduser(name))


def _is_in_project(folder: str, worktree: str) -> bool:
    is_known = os.path.isabs(folder) and "\0" not in folder
    return is_known and bool(worktree_holding(os.path.join(os.path.realpath(folder), ".git"), worktree))


def _subject(arguments: list[str], script: str) -> str:
    message = _after(arguments, [bool(_MESSAGE_FLAG.fullmatch(word)) for word in arguments])
    if message and not message.startswith("$"):
        return message.strip().partition("\n")[0]
    document = _HERE_DOCUMENT.search(script[:_LONGEST_SCRIPT])
    return document[1] if document else ""


def _after(arguments: list[str], is_flag: list[bool]) -> str:
    """Return the word that follows the first of the flags, or an empty string."""
    return next((word for word, follows in zip(arguments[1:], is_flag, strict=False) if follows), "")
