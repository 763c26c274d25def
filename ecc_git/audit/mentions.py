"""The paths and the tasks (package scripts, make targets and the like) that an instruction file names."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ecc_git.audit.tasks import Call, calls_in
from ecc_git.text import shell

_SHELLS = {"", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "powershell", "text", "txt"}
_FENCE = re.compile(r"[\s>]*(?:[-*] +)?(`{3,}|~{3,})\s*([^`\s]*)[^`]*$")
_HIDDEN = re.compile(r"(?s)\A---[ \t]*\r?\n.*?\n---|<!--.*?-->|<example>.*?</example>")
_URL = re.compile(r"\[[^\]\n]*\]\(\w+://[^)\s]*\)|\w+://[^\s`]+")
_SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\[[^\]\n]*\]\(<?([^)\s>#]+)[^)]*\)")
_WORD = re.compile(r"[^\s`\"'|,;=→—“”，。、：（）]+")
_PATH = re.compile(r"(?:\.{0,2}/)?[\w.(\[][\w.+@()\[\]/-]*")
_FILE_NAME = re.compile(r".*\.[A-Za-z]\w{0,9}|[A-Z]\w+file")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;](?=\s)|。")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_WRITERS = {"touch", "mkdir", "rm", "rmdir", "mv", "tee", "echo", "curl", "wget", "git", "docker"}

# These words, anywhere in a sentence, show that its writer knows that something is gone.
_GONE = re.compile(
    r"(?i)\b(?:removed|deleted|renamed|retired|dropped|replaced|replaces|superseded|formerly|former"
    r"|previously|no longer|used to|is gone|are gone|obsolete|moved (?:to|from|into|out)|(?:migrated|ported"
    r"|extracted|split) from|(?:not|n't|never) (?:yet )?(?:exists?|have)|if (?:it )?(?:exists|present)"
    r"|(?:if|when|unless) .{0,30}(?:exists?|present|missing)|(?:when|where) present|re-?(?:create|introduce)"
    r"|generated|git-?ignored|untracked|not (?:committed|tracked)|optional|planned|git history)\b"
)
# These words, shortly before a name, make the name an example or something that need not exist.
_NOT_A_CLAIM = re.compile(
    r"(?i)(?:\b(?:e\.g\.|for example|for instance|examples?\b|such as)[^)]*"
    r"|\b(?:creates?|creating|generates?|writes?|produces?|emits?|outputs?|saves?|delete|remove)"
    r"\b(?:\W+\w+){0,4}"
    r"|\b(?:no|not|never|don't|avoid|instead of|rather than)(?: (?:use|run|add|commit|a|an|the|any))*"
    r"|\b(?:old|legacy|new|was|named|called|add an?))\W*$"
)
_EXAMPLE_HEADING = re.compile(r"(?i)\b(?:examples?|changelog|history|recent changes|removed|deprecated)\b")


class Mention(NamedTuple):
    line: int
    written: str
    name: str  # the path or the task's name
    folder: str  # where an earlier `cd` went, or empty
    section: str  # the text from the last heading to this line
    call: Call | None = None  # None for a path


def mentions_in(text: str) -> Iterator[Mention]:
    """Yield what the text names as if it exists."""
    lines = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
    fence = language = folder = heading = lead = ""
    section_start = 0
    for index, line in enumerate(lines):
        mark = _FENCE.match(line)
        if mark and (not fence or (mark[1].startswith(fence) and not mark[2])):
            fence, language, folder = "" if fence else mark[1], mark[2].lower(), ""
            continue
        if not fence and re.match(r"#+\s", line):
            heading, section_start, lead = line, index, ""
        elif not fence and line.strip() and not _ITEM.match(line):
            lead = _without_names(line) if line.rstrip("* \r").endswith(":") else ""
        if _EXAMPLE_HEADING.search(heading) or _is_excused(lead, ""):
            continue
        place = Mention(index + 1, "", "", folder, "\n".join(lines[section_start : index + 1][-80:]))
        if not fence:
            yield from _in_prose(lines, index, place._replace(folder=""))
        elif language in _SHELLS and not _GONE.search(_without_names(line)):
            found, folder = _in_command(line.strip().removeprefix("$ "), place)
            yield from found


def _in_prose(lines: list[str], index: int, place: Mention) -> Iterator[Mention]:
    line = _URL.sub(" ", lines[index][:4000])
    above = lines[index - 1] if index and _runs_on(lines[index - 1], line) else ""
    below = lines[index + 1] if index + 1 < len(lines) and _runs_on(line, lines[index + 1]) else ""
    for start, end, mention in _candidates(line, place):
        before = _SENTENCE_END.split(_without_names(f"{above} {line[:start]}"))[-1]
        after = _SENTENCE_END.split(_without_names(f"{line[end:]} {below}"))[0]
        if not _is_excused(before, after):
            yield mention


def _candidates(line: str, place: Mention) -> Iterator[tuple[int, int, Mention]]:
    """Yield the names in a line's links, code spans and plain words, each with its start and end."""
    for link in _LINK.finditer(line):
        yield link.start(), link.end(), place._replace(written=link[1], name=unquote(link[1]))
    line = _LINK.sub(lambda found: " " * len(found[0]), line)
    for span in _SPAN.finditer(line):
        yield from ((span.start(), span.end(), found) for found in _in_command(span[1], place)[0])
    line = _SPAN.sub(lambda found: " " * len(found[0]), line)
    for word in _WORD.finditer(line):
        path = _path_in(re.sub(r"^\(?\*\*(?!/)|(?<!/)\*\*\W*$", "", word[0]))
        if _FILE_NAME.fullmatch(path) or path.endswith("/") or path.count("/") > 1:
            yield word.start(), word.end(), place._replace(written=path, name=path)
    # Without code marks, "make sure" and "just run" are English.
    for command in re.finditer(r"\b(?:npm|pnpm|yarn|bun) (?:run )?[\w:-]*\w|(?<=[Rr]un )make [\w-]+", line):
        yield from ((command.start(), command.end(), found) for found in _in_command(command[0], place)[0])


def _in_command(script: str, place: Mention) -> tuple[list[Mention], str]:
    """Return the names in a line of shell, and the folder that the shell is in afterwards."""
    found: list[Mention] = []
    folder = place.folder
    if re.search(r"[├└│]", script):  # A drawn tree gives names without their folders.
        return found, folder
    script = re.sub(r"(?:^|\s)#.*|(?:\s>>?|\s-o|--out\S*)[ =]*\S+|\w+://\S+", " ", script)
    is_one_word = len(script.split()) == 1
    for words in [script.split()] if is_one_word else shell.commands(re.sub(r"<[\w -]+>", "*", script)):
        here = place._replace(folder=folder)
        for call in calls_in(words):
            pattern = rf"\b{re.escape(call.program)}\s[^&;|]*?(?<![\w:-]){re.escape(call.name)}(?![\w:-])"
            if written := re.search(pattern, script):
                found.append(here._replace(written=written[0], name=call.name, call=call))
        arguments = words[:-1] if words[0] == "cp" else [] if words[0] in _WRITERS else words
        for path in (_path_in(word.rpartition("=")[2]) for word in arguments):
            if path and path in script and ("/" in path or _FILE_NAME.fullmatch(path) or words[0] == "cd"):
                found.append(here._replace(written=path, name=path))
        if words[0] == "cd" and len(words) > 1:
            folder = posixpath.join(folder, words[1]) if words[1].startswith("..") else words[1]
    return found, "" if script.lstrip().startswith("(") else folder


def _path_in(word: str) -> str:
    """Return a word without its punctuation and line number, or nothing if it cannot be a path."""
    word = re.sub(r"(?::[\w:.()-]*|#[\w-]*|/\.\.\.)$", "", word.lstrip("(")).rstrip(".!?:)")
    return word if _PATH.fullmatch(word) and re.search(r"[^\W\d]", word) else ""


def _runs_on(line: str, following: str) -> bool:
    return not _ITEM.match(following) and not any(re.match(r"\s*[#|]", text) for text in (line, following))


def _without_names(text: str) -> str:
    return re.sub(r"`[^`]*`|[\w.-]*/[\w./-]*\w", " X ", text)


def _is_excused(before: str, after: str) -> bool:
    return bool(_GONE.search(f"{before} X {after}") or _NOT_A_CLAIM.search(before[-200:]))
