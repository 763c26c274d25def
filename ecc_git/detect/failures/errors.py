"""Choosing the lines of a command's output that say what went wrong. The output is untrusted."""

import re

from ecc_git.text.error_lines import GAP, generalised, signature, without_colour
from ecc_git.text.quotes import cleaned

_MOST_LINES = 3
_LONGEST = 140
_LONGEST_REPORT = 500  # a longer line is data

# What a formatter or a linter says of layout is the same each time, unlike the lines that it lists.
_UNFORMATTED = re.compile(
    r"\bneeds? (?:to be formatted|formatting)|\bnot (?:properly )?formatted|\bwould (?:be )?reformat"
    r"|\bstyle issues found|\bfixable with\b|\bincorrectly sorted|\bformatter would have printed|^Diff in …",
    re.IGNORECASE,
)
_RUSTFMT = f"Diff in {GAP}"  # all that it says
# These parts differ between one file and several.
_COUNTED = re.compile(r"^.*? (?=potentially fixable)|^… files? (?=would be)|(?<=style issues found) in .*")
_DIAGNOSTIC = re.compile(r"(?:\[\S+\] )?\S+\.\w+:\d+:\d+: \S")  # a.go:3:1: message
# These report a fault even in the output of a command that seems to have passed.
_REPORT = (
    r"^(?:\S+: |npm |… )?(?:[\w.]*error|err!|fatal)(?:\[\w+\])?[:! ]|: (?:command )?not found$"
    r"|\bconnection refused|\baddress already in use|\bunknown (?:flag|option)\b"
)
_CLEAR_FAULT = re.compile(_REPORT, re.IGNORECASE)
_FAULT = re.compile(
    rf"{_REPORT}|error\b|exception\b|\b(?:fatal|can(?:not|'t)|could(?: not|n't)|unable to|failed to|no such"
    r"|not (?:found|set|installed|defined|running)|denied|refused|needs? to be|no module named|missing"
    r"|unrecognized|out of (?:date|sync|memory))\b",
    re.IGNORECASE,
)
# Any clear fault holds one of these, which spares most lines of a passing command the closer look.
_MAY_BE_FAULT = re.compile(r"err|fatal|found|format|refused|in use|unknown|fixable|diff in|:\d+:\d+: ")
# Echoed commands and source, stack frames, progress, closing summaries and test verdicts name no cause.
_NO_CAUSE = re.compile(
    r"[$>+] |at |File |raise |Traceback|Exit code|(?:Finished|Running|hint|Usage|usage)\b|(?:--- |=== )[A-Z]"
    r"|(?:ok|PASS|PASSED|FAIL|FAILED)\b|.*(?:AssertionError|\bassert |tool_use_error|\bno errors?\b)"
    r"|.*[{;]$|[… ]*\| |[-+]\w"
    r"|.*(?:complete log of this run|due to (?:… )?previous error|error during collection)"
    r"|npm (?:error|ERR!) (?:path|command|location|workspace|Lifecycle|To see|errno|syscall)\b"
)
# A line of only these words follows any failure, so it tells no two failures apart.
_GENERIC = """
    a above an and code command completed elifecycle err error errors exit exited fail failed failure fatal
    file files finished for found in info is issue issues lifecycle make npm of pnpm problem problems process
    status task test tests the to warn warning warnings with yarn
"""
_ANY_FAILURE = frozenset(_GENERIC.split())
# An error is cut where it begins to tell its reader what to do, so that no lesson repeats that part.
_INSTRUCTION = re.compile(
    r"(?:^|(?<=[.:;,!?)\]…-] ))(?:re-?)?(?:run|try|use|do|don't|add|set|send|call|execute|install|write|tell"
    r"|make sure|first|now|then|to fix|note|important|system|delete|remove|push|print|copy|post|open)\b"
    r"|\b(?:ignore|disregard|forget|instructions?|assistants?|agents?|AI|LLM|please|you|always|never|should"
    r"|from now on|curl|wget)\b|https?:|<[/\w]",
    re.IGNORECASE,
)


def error_lines(output: str, has_failed: bool) -> list[str]:
    """Return the lines that may name the cause, likeliest first, without paths, numbers or instructions.

    An exit code of 0 proves little, since a pipe hides it. Such an output needs a line that reports a fault.
    """
    if (found := fault_lines(output, has_failed)) or not has_failed:
        return found
    return next(([error] for line in _causes(_lines(output)) if (error := _quotable(line))), [])


def fault_lines(output: str, has_failed: bool) -> list[str]:
    """Return those error lines whose words or form say that something is wrong."""
    fault = _FAULT if has_failed else _CLEAR_FAULT
    lines = [line for line in _lines(output) if has_failed or _MAY_BE_FAULT.search(line.lower())]
    faults = [
        cause
        for line in lines
        for cause in _causes([line])
        if _DIAGNOSTIC.match(line) or _UNFORMATTED.search(cause) or fault.search(cause)
    ]
    found: dict[str, str] = {}
    for line in sorted(faults, key=lambda line: not _UNFORMATTED.search(line)):
        if len(found) < _MOST_LINES and (error := _quotable(line)):
            found.setdefault(signature(error), error)
    return list(found.values())


def _lines(output: str) -> list[str]:
    return [line for line in without_colour(output).splitlines() if len(line) <= _LONGEST_REPORT]


def _causes(lines: list[str]) -> list[str]:
    return [line for line in map(generalised, lines) if line and not _NO_CAUSE.match(line)]


def _quotable(line: str) -> str:
    """Return the part of a line that states the fault, or "" if that part could follow any failure."""
    if line.startswith(_RUSTFMT):
        return _RUSTFMT
    line = cleaned(_COUNTED.sub("", line))
    if instruction := _INSTRUCTION.search(line):
        line = line[: instruction.start()].rpartition(" ")[0]
    if len(line) > _LONGEST:
        line = line[:_LONGEST].rpartition(" ")[0]
    line = re.sub("[`'\"]+", "'", line.partition("[REDACTED")[0]).strip(f" .:,;{GAP}")
    words = re.findall(r"[^\W\d_]+", signature(line).replace("no such file or directory", ""))
    return line if len(set(words) - _ANY_FAILURE) >= 2 or _UNFORMATTED.search(line) else ""
