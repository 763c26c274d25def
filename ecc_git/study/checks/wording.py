"""Checks for wording that would mislead a later reader: references to the chat, and corrected claims."""

import re
from collections.abc import Iterator
from functools import cache

from ecc_git.records.problems import Fault
from ecc_git.study.markup import Sheet, is_empty
from ecc_git.study.vocabulary import LOG, QA, SUMMARIES

FILLERS = ("本单元为项目地图，不涉及技术误区", "本单元为概念层，无具体张量", "不涉及此方面")

_CHINESE = re.compile(
    r"同上(?<![不相共合协]同上)(?!下文|[游传限线层级市])|前文已(?:经)?(?:解释|说明|讲|述)|详见对应 ?unit"
    r"|见(?:之前|先前|前面|上面|刚才|上一[个条轮次])的?(?:回答|对话|讨论|解释|讲解|回复|消息)"
    r"|见 ?(?:chat(?![\w./-])|(?:聊天|对话)(?:记录|历史)?(?![框模类接函]))|见[上前]文(?![件档本])"
    r"|(?:聊天|对话)[中里]已?经?(?:解释|讲|说|回答)过|(?:聊天|对话)[中里]已经?(?:解释|讲|说|回答)"
    r"|如[上前]所述|刚才已?经?(?:解释|讲|说)过",
    re.ASCII,
)
_TOLD = r"(?:explained|discussed|said|mentioned|described|answered|covered|noted|stated|shown)"
_CHAT = r"(?:the |our |this )?(?:earlier |previous )?(?:chat|conversation)(?: history| log)?"
_ENDS = (
    r"(?=\s*(?:[,;:!?)|，。]|\.(?!\w)|$)| (?:above|earlier|for|and|before)\b)"  # "the chat handler" is code
)
_ENGLISH = re.compile(
    rf"\b(?:(?:see|refer to|same as) (?:the )?above{_ENDS}|(?:see|refer to|{_TOLD} in) {_CHAT}{_ENDS}"
    rf"|as (?:i |we )?(?:already |just )?{_TOLD} (?:above|earlier|before|previously){_ENDS}"
    rf"|as (?:previously|already|we) {_TOLD}{_ENDS}|already {_TOLD} (?:above|earlier)|ditto{_ENDS}"
    r"|(?:see|refer to|same as) (?:the |my |our )?(?:(?:previous|earlier|last|prior) "
    r"(?:answer|reply|explanation|discussion)|(?:answer|reply|explanation) above|corresponding unit))"
)
_ENGLISH_HINTS = ("see ", "refer to", "same as", "as ", "already", "chat", "conversation", "ditto")
_CODE_SPAN = re.compile(r"(?<![:：] )(?<!：)(`+)[^`]+\1")  # not one that is a field's whole value
_REFUTES = re.compile(
    r"[不非错误旧]|\b(?:not|never|wrong|mistaken|instead of|rather than)\b|n't", re.IGNORECASE
)


def chat_phrase(text: str) -> str:
    """Return the first phrase that refers the reader to a chat, such as "see above", or "" if none does."""
    text = (_CODE_SPAN.sub(" ", text) if "`" in text else text).lower()
    found = None if text.isascii() else _CHINESE.search(text)
    if not found and " " in text and any(hint in text for hint in _ENGLISH_HINTS):
        found = _ENGLISH.search(text)
    return found[0] if found else ""


def chat_faults(sheet: Sheet) -> Iterator[Fault]:
    """Report references to the chat.

    In a LOG only cards and corrections count. A learner's quote may refer back if it also says more.
    """
    numbers = range(sheet.body_start, len(sheet.lines))
    cards = (number for block in sheet.blocks("K") for number in range(block.line, block.end))
    quoted = _quoted_lines(sheet)
    phrase_in = cache(chat_phrase)  # most lines repeat
    for number in cards if sheet.file == LOG else numbers:
        line = sheet.prose[number]
        following = sheet.prose[number + 1] if number + 1 < len(sheet.prose) else ""
        phrase = phrase_in(line) or _wrapped_phrase(line, following)
        if phrase and len(quoted.get(number, "")) < 2 * len(phrase) + 12:
            yield _chat_fault(number + 1, phrase)
    for table, column in (("cards", "conclusion"), ("corrections", "canonical")) if sheet.file == LOG else ():
        for row in sheet.rows(table):
            if phrase := chat_phrase(row[column]):
                yield _chat_fault(row.line, phrase)


def _wrapped_phrase(line: str, following: str) -> str:
    """Return a reference to the chat that is split across two lines."""
    rest = following.strip()
    if not line or not rest[:1].isalpha():
        return ""
    phrase = chat_phrase(line.rstrip() + " " * rest[0].isascii() + rest)
    return phrase if phrase and not chat_phrase(rest) else ""


def _chat_fault(line: int, phrase: str) -> Fault:
    return Fault(line, f"`{phrase}` depends on a chat that the reader lacks", "write it out")


def _quoted_lines(sheet: Sheet) -> dict[int, str]:
    if sheet.file != QA:
        return {}
    quoted = {row.line - 1: row["text"] for row in (*sheet.rows("notes"), *sheet.rows("feedback"))}
    rows = {row["id"]: row for row in sheet.rows("questions")}
    for block in sheet.blocks("Q"):
        asked = block.fields["question"]
        quoted |= dict.fromkeys((block.line - 1, *range(*block.spans.get("question", (0, 0)))), asked)
        if block.id in rows:
            quoted[rows[block.id].line - 1] = asked
    return quoted


def retired_faults(sheet: Sheet, log: Sheet) -> Iterator[Fault]:
    """Report wording that a correction retired. A text that names the correction may quote it to deny it."""
    corrections = [row for row in log.rows("corrections") if not is_empty(row["stale_pattern"])]
    for line, text, links in _teaching(sheet) if corrections else ():
        for row in corrections:
            pattern = row["stale_pattern"].strip("`")
            if teaches(text, pattern, may_deny=row["id"] in links):
                yield Fault(line, f"`{pattern}` was retired by {row['id']}", "use its canonical wording")


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Match the phrase exactly, allowing line wraps."""
    return re.compile(r"\s+".join(map(re.escape, phrase.split())))


def teaches(text: str, pattern: str, may_deny: bool) -> bool:
    """Return whether the text has the phrase. With `may_deny`, a clause that refutes it does not count."""
    marked, count = phrase_pattern(pattern).subn("\0", text)
    if not count or not may_deny:
        return count > 0
    clauses = re.split(r"[。；，;,\n]|\. ", marked)
    return not all(_REFUTES.search(clause) for clause in clauses if "\0" in clause)


def _teaching(sheet: Sheet) -> Iterator[tuple[int, str, str]]:
    """Yield each text that is presented as true, with its line and the corrections that it names."""
    for block in sheet.blocks("Q"):
        if block.fields.status != "stale":
            links = block.fields["links"] + block.fields["changes"]
            for key in ("conclusion", "correct", "answer", "evidence"):
                yield block.line_of(key), block.fields[key], links
    for row in sheet.not_having("cards", "stale"):
        yield row.line, f"{row['conclusion']}\n{row['boundary']}", row["corrections"]
        if card := sheet.block(row["id"]):
            for key, value in card.fields.items():
                if key not in ("self_check", "mastery"):
                    yield card.line_of(key), value, card.fields["corrections"]
    for key in SUMMARIES:
        section = sheet.sections.get(key)
        for number in range(section.start, section.end) if section else ():
            if not re.search(r"[MC]-\d", sheet.prose[number]):  # such a line tells of the correction
                yield number + 1, sheet.prose[number], ""
