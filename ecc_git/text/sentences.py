"""Split what a person typed into sentences, leaving out what they pasted."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"`{3,}|~{3,}")
_LIST_MARK = re.compile(r"(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d{1,3}[.)]\s+|\d{1,3}[、）]\s*|#{1,6}\s+)")
_PASTED_LINE = re.compile(
    r"""
      [>❯➜⎿│├└┌+|✓✔✗✘●] | \$\s | //|/\* | @@\s | diff\ --git       # quotes, prompts, trees, diffs
    | \[?\d{4}[-/]\d\d[-/]\d\d[T\s]\d | \[?\d\d:\d\d:\d\d            # timestamps
    | \[(?i:trace|debug|info|warn|warning|error|fatal)\]
    | (?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|PASSED)\b
    | (?:error|warning|fatal|hint|help|remote|panic)(?:\[\w{1,20}\]|\ TS\d+)?:\s
    | npm\ (?:ERR!|WARN|warn|error) | E\ {3} | Warning:\s
    | [\w.]{0,80}(?:Error|Exception|[a-z]Warning):
    | Traceback\ \( | File\ " | at\ [^\s(]{1,200}(?:\ ?\(.{0,300})?:\d+(?::\d+)?\)?$
    | [\w./\\:-]{1,300}:\d+(?::\d+:?|:)(?:\s|$)                      # compiler and linter positions
    | \d+:\d+\s+(?:error|warning)\s
    | "[^"]{1,80}":\s | [}\])][;,]?$
    """,
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", ");", "};", "*/")
# Spans come first, so that the stops inside them are stepped over. Their bounds keep the scan linear.
_SPAN_OR_STOP = re.compile(
    r"""
      `[^`]{1,300}` | "[^"]{1,120}" | “[^“”]{1,120}” | 「[^「」]{1,120}」
    | \b(?i:e\.g|i\.e|eg|ie|vs|cf|incl|approx|mr|mrs|dr)\. | \betc\.(?=\s+[a-z])
    | (?P<stop>[。！？]+[”」）]* | (?<![.!?\s])[.!?]++[)"']*+(?=\s|$) | (?<=\s)[!?]++(?=\s|$)
       | (?<=[一-鿿])[.!?]++(?=[一-鿿]))
    """,
    re.VERBOSE,
)
_WRAPPED_LENGTH = 60


def split_sentences(text: str) -> list[str]:
    """Return the sentences and list items of `text`, each a verbatim slice of it.

    Fenced code, quoted lines and lines that look like program output are left out.
    """
    return [sentence for start, end in _passages(text) for sentence in _sentences(text[start:end])]


def _passages(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each line of prose, or of the lines of a hard-wrapped paragraph."""
    start = end = 0
    wrapped = False
    for offset, line in _lines_outside_fences(text):
        mark = _LIST_MARK.match(line)
        body = line[mark.end() :] if mark else line
        if not body or _PASTED_LINE.match(body) or body.endswith(_CODE_ENDINGS):
            wrapped = False
            continue
        if not (wrapped and not mark and body[0].islower()):
            yield start, end
            start = offset + len(line) - len(body)
        end = offset + len(line)
        wrapped = _is_wrapped(line)
    yield start, end


def _is_wrapped(line: str) -> bool:
    # People also end a thought with a bare newline, so only a line that cannot end there runs on.
    last_word = line.rsplit(None, 1)[-1]
    dangling = {"a", "an", "the", "of", "and", "or", "to", "in", "for", "with", "use", "not", "than"}
    return len(line) >= _WRAPPED_LENGTH and (last_word in dangling or line.endswith(","))


def _lines_outside_fences(text: str) -> Iterator[tuple[int, str]]:
    """Yield each stripped line with its offset; a fenced line comes as an empty one."""
    fence = ""
    offset = 0
    for raw in text.splitlines(keepends=True):
        line = raw.strip()
        start = offset + len(raw) - len(raw.lstrip())
        offset += len(raw)
        if fence:
            if line.startswith(fence) or line.endswith(fence):
                fence = ""
            line = ""
        elif (mark := _FENCE.search(line)) and _opens_fence(line, mark):
            fence, line = mark[0], line[: mark.start()].rstrip()
        yield start, line


def _opens_fence(line: str, mark: re.Match[str]) -> bool:
    rest = line[mark.end() :]
    if mark.start() == 0:
        return mark[0] not in rest
    return mark[0][0] == "`" and (not rest or rest.isalnum())


def _sentences(passage: str) -> Iterator[str]:
    ends = [match.end() for match in _SPAN_OR_STOP.finditer(passage) if match["stop"]]
    for start, end in zip([0, *ends], [*ends, len(passage)], strict=True):
        if sentence := passage[start:end].strip():
            yield sentence
