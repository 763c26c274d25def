"""Split what a person typed into sentences, leaving out what they pasted."""

import re
from collections.abc import Iterator
from itertools import groupby

LIST_MARK = re.compile(r"(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d{1,3}[.)]\s+|\d{1,3}[、）]\s*|#{1,6}\s+)")
# A line of a program's report, whose plain sentences may run on over the next lines.
_REPORT = re.compile(
    r"""
      \[?\d{4}[-/]\d\d[-/]\d\d[T\s]\d | \[?\d\d:\d\d:\d\d            # timestamps
    | [A-Z][a-z]{2}\ {1,2}\d{1,2}\ \d\d:\d\d:\d\d | time="?\d{4}- | level=\w
    | \[(?:[\w@/.-]{1,40}\ )?(?i:trace|debug|info|warn|warning|error|fatal|notice|deprecation|violation)\]
    | \[[a-z][\w.-]{0,40}:[\w:./-]{1,80}\]\s | \(node:\d+\) | <[wei]>\s | \#\#\[\w{1,20}\]
    | (?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|PASSED|DEPRECATION|DEPRECATED|NOTICE)\b
    | (?:error|warning|warn|fatal|hint|help|remote|panic)(?:\[\w{1,20}\]|\ TS\d+)?:\s
    | (?:warning|warn|error|info)(?:\ {1,3}-\s|\ "?[\w@/.-]{1,80}(?:@\d|\ >\ ))
    | npm\ (?:ERR!|WARN|warn|error|notice) | E\ {3}
    | (?:Deprecation\ [Ww]arning|Warning|Deprecated|Notice|Caused\ by)(?:\ \[[\w-]{1,40}\])?:\s
    | (?:Uncaught\ (?:\(in\ promise\)\ )?|API\ )?[\w.]{0,80}(?:Error|Exception|[a-z]Warning):
    | Traceback\ \( | File\ " | at\ (?:async\ |new\ )?[^\s(]{1,200}(?:\ ?\(.{0,300})?:\d+(?::\d+)?\)?$
    | at\ (?:async\ |new\ )?[\w.$<>]{1,200}\ \((?:index\ \d+|<anonymous>|native)\)$
    | [\w./\\:-]{1,300}:\d+(?::\d+:?|:)(?:\s|$)                      # compiler and linter positions
    | [\w./\\-]{1,300}\(\d+,\d+\):\s | \d+:\d+\s+(?i:error|warning):?\s
    | [\w.-]{1,100}\.\w{1,4}(?:\?[\w=&.-]{1,80})?:\d+\ (?:\[|Uncaught|Warning|Error|Failed|GET\ |POST\ )
    | (?:GET|POST|PUT|PATCH|DELETE)\ \S{1,300}\ (?:[1-5]\d\d\b|net::) | \d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\ -\s
    | (?:⚠\ufe0f?|❌|🚨)\s*(?i:warning|error|deprecat\w{2,3})\b | [⚠ℹ](?!\ufe0f) | [✖⨯]
    """,
    re.VERBOSE,
)
# A line that is pasted, and says nothing about the lines around it.
_EXCERPT = re.compile(
    r"""
      [>❯➜⎿⏺+|✓✔✗✘●\u2500-\u257f] | \$\s | //|/\* | @@\s | diff\ --git   # quotes, prompts, boxes, diffs
    | commit\ [0-9a-f]{40}\b | Author:\ [^<]{1,100}<\S{1,100}>$ | Date:\ {3}\w   # git's log
    | \d{1,6}\s*[|│→](?:\s|$) | PS\ [A-Z]:\\
    | (?:\([\w.-]{1,40}\)\ )?[\w.-]{1,40}@[\w.-]{1,60}[:\ ]\S{0,200}\ ?[$%]\s
    | "[^"]{1,80}":\s | [}\])][;,]?$
    """,
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", ");", "};", "*/")
_OUTPUT = r"(?:warnings?|errors?|notices?|logs?|output|traceback|stack\ ?trace|exception|message|banner)"
# The end of a line that announces a paste.
_ANNOUNCEMENT = re.compile(
    rf"""
      (?:\b(?:got|gets?|getting|see|seeing|saw|here(?:['’]s|\ is|\ are)?|shows?|gives?|gave|throws?)
         \ (?:\w+\ ){{0,2}}?(?:this|these|the|an?)\ (?:\w+\ ){{0,2}}{_OUTPUT}\b[^.:!?]{{0,60}}
       | \b(?:it|ci|build|console|terminal|linter|compiler|{_OUTPUT})\ (?:says|said|prints|printed|reads)
       | ^(?:the\ )?(?:\w+\ )?(?:output|logs?|traceback|stack\ ?trace)
       | (?:报错|警告|日志|错误)(?:信息|内容|详情)?如下 | 报错 | 错误详情
      )\s?[:：]$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PERSONAL = re.compile(
    r"\bI\b|^i\b|(?i:\b(?:my|we|our|let['’]?s|(?:can|could|did) you|from now on|fix (?:it|this|that))\b)|\?$"
    r"|[\u3040-\u9fff\uac00-\ud7af]"
)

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


def pasted_lines(lines: list[str]) -> Iterator[bool]:
    """Say for each line whether it was pasted. The lines keep their indentation."""
    paragraphs = [list(group) for _, group in groupby(lines, key=lambda line: not line.strip())]
    last = max((number for number, group in enumerate(paragraphs) if group[0].strip()), default=0)
    is_announced = follows_paste = False
    for number, paragraph in enumerate(paragraphs):
        if not paragraph[0].strip():
            yield from (False for _ in paragraph)
            continue
        goes_on = follows_paste and paragraph[0].startswith(("  ", "\t"))
        flags = list(_in_paragraph(paragraph, is_announced or goes_on, is_set_apart=number < last))
        is_announced, follows_paste = _announces(paragraph[-1]), flags[-1]
        yield from flags


def _in_paragraph(lines: list[str], is_announced: bool, is_set_apart: bool) -> Iterator[bool]:
    """Say for each line of a paragraph whether it was pasted. A person may type right under a paste."""
    bodies = [_body(line) for line in lines]
    reports = [bool(_REPORT.match(body)) for body in bodies]
    last_report = max((number for number, is_report in enumerate(reports) if is_report), default=-1)
    report_indent: int | None = None
    is_set_apart = is_set_apart or is_announced
    for number, (line, body) in enumerate(zip(lines, bodies, strict=True)):
        indent = len(line) - len(line.lstrip())
        is_excerpt = bool(_EXCERPT.match(body)) or body.endswith(_CODE_ENDINGS)
        is_plain = not is_excerpt and body == line.strip()  # a list under a heading is the person's
        if reports[number] or (is_announced and is_plain and not _PERSONAL.search(body)):
            report_indent = indent if report_indent is None else min(indent, report_indent)
        elif report_indent is not None and not is_excerpt:
            runs_on = (number < last_report or is_set_apart) and not body[:1].islower()
            if indent <= report_indent and (not runs_on or _PERSONAL.search(body)):
                report_indent = None
        is_pasted = is_excerpt or report_indent is not None
        # In the last paragraph the paste has often been taken out already, and the person's words follow.
        is_announced = is_set_apart and not is_pasted and _announces(line)
        yield is_pasted


def _body(line: str) -> str:
    line = line.strip()
    return line[mark.end() :] if (mark := LIST_MARK.match(line)) else line


def _announces(line: str) -> bool:
    line = line.strip()
    return line.endswith((":", "：")) and bool(_ANNOUNCEMENT.search(line[-200:]))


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
