"""Split what a person typed into sentences, leaving out what they pasted."""

import re
from collections.abc import Iterator

from ecc_git.text.pasted import LIST_MARK, pasted_lines

_FENCE = re.compile(r"`{3,}|~{3,}")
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
    lines = list(_lines_outside_fences(text))
    for (offset, raw), is_pasted in zip(lines, pasted_lines([raw for _, raw in lines]), strict=True):
        line = raw.lstrip()
        offset += len(raw) - len(line)
        mark = LIST_MARK.match(line)
        body = line[mark.end() :] if mark else line
        if not body or is_pasted:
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
    """Yield each line with its offset and indentation; a fenced line comes as a bare quotation mark."""
    fence = ""
    offset = 0
    for raw in text.splitlines(keepends=True):
        line = raw.strip()
        if fence:
            if line.startswith(fence) or line.endswith(fence):
                fence = ""
            line = ">"
        elif (mark := _FENCE.search(line)) and _opens_fence(line, mark):
            fence, line = mark[0], line[: mark.start()].rstrip()
        yield offset, raw[: len(raw) - len(raw.lstrip())] + line
        offset += len(raw)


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
