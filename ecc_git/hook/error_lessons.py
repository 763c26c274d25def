"""Giving a lesson with an `error` when that error appears in the output of a command."""

from ecc_git.core.lazy import JsonObject
from ecc_git.hook.call import Call
from ecc_git.hook.file_lessons import give_once
from ecc_git.text import shell
from ecc_git.text.error_lines import appears

_HEADING = "Approved lessons for the error in this command's output (ecc-git):"
# These print what a file holds, so an error in their output has not just happened.
_READING = "awk bat cat cd cut echo ecc-git find grep head jq less ls nl printf rg sed sort tail uniq wc"
_READERS = frozenset(_READING.split())
_READING_VERBS = frozenset(("blame", "diff", "grep", "log", "show"))  # of git


def give(call: Call, lessons: list[JsonObject]) -> None:
    if call.event == "PostToolUse" and all(map(_only_reads, shell.commands(call.argument("command")))):
        return
    # The lesson may have come with a prompt long before, so its error is counted apart.
    reader = f"{call.string('agent_id')[:200]}:error:"
    unseen = [lesson for lesson in lessons if reader + lesson["id"] not in call.state.shown]
    output = call.output
    if due := [lesson for lesson in unseen if appears(lesson["error"], output)]:
        give_once(call, due, reader, _HEADING, known=[])


def _only_reads(words: list[str]) -> bool:
    if words[0] == "git":  # its own options may stand before the verb
        return not _READING_VERBS.isdisjoint(words[1:4])
    return shell.program(words) in _READERS or words[:3] in (["gh", "pr", "diff"], ["gh", "pr", "view"])
