"""Turn the words of a directive into a clean, one-line instruction."""

import re
from collections.abc import Iterable

from ecc_git.detect.cues.markers import (
    HENCEFORTH,
    HENCEFORTH_ZH,
    IN_THIS_PROJECT,
    IN_THIS_PROJECT_ZH,
)
from ecc_git.detect.cues.patterns import is_chinese, mask, pattern
from ecc_git.detect.cues.vocabulary import IDENTIFIER, TOOL, WORK_VERB, WORK_VERBS

Edits = Iterable[tuple[re.Pattern[str], str]]

_ENGLISH_EDITS: Edits = (
    (pattern(r"[\s.!?,;:*-]+$|\s[:;]-?[()dp]$|\*\*(?=\w+\ )|(?<=\w)\*\*(?=\s)"), ""),
    (pattern(rf",?\s*(?:{HENCEFORTH}|{IN_THIS_PROJECT})(?!(?<=future)\ \w+s\b)"), ""),
    (pattern(r",?\s*\b(?:please|pls|plz|fucking|freaking|damn|goddamn|ffs|lol)\b"), ""),
    (pattern(r"\ (?:around\ |in\ )?(?:here|(?:ever\ )?again|any\ ?more|now|though)(?=[,;]|$|\ not\ )"), ""),
    (pattern(r"\ (?:last\ (?:week|month|year|sprint)|yesterday|recently|a\ while\ (?:ago|back))$"), ""),
    (pattern(r",?\ (?:and\ )?(?:remember\ to\ |always\ )?do\ (?:this|that)(?=\ after|\ before|\ every)"), ""),
    (pattern(r"\ (?=[,;])|(?<!not)\ allowed$"), ""),
    (pattern(r"^\s*(?:just|ever|(?:have|need)\ to)\ "), ""),
    (pattern(r"[,;]\ (?:just\ |we\ (?:want\ to\ )?)(?=use\ )"), "; "),
    (pattern(r"\bdon'?t\b"), "do not"),
    (pattern(r"\bdidnt\b"), "didn't"),
    (pattern(r"\bshouldn'?t\b"), "should not"),
    (pattern(r"(?<=\s)(?-i:i)(?=\s|'[a-z])"), "I"),
    (pattern(r"^\s+|[\s.!?,;:]+$"), ""),
)
# Only after a prohibition is a comma before a verb a splice, and not part of a list of steps.
_SPLICE = pattern(rf",\ (?=(?:always\ |only\ )?{WORK_VERB}\ (?!or\ |and\ ))(?![^,]*,?\ or\ )")
_SHOUTED_WORD = pattern(rf"\b(?:always|never|not|do|any|all|only|ever|no|{WORK_VERB})\b(?![-_./])")
_CHINESE_EDITS: Edits = (
    (pattern(r"^.{0,6}?(?:说[过了](?:多少|很多|好多|好?几)[次遍]了?|(?:说过|讲过|说了)了?)[，,：:\s]*"), ""),
    (pattern(rf"{HENCEFORTH_ZH}|{IN_THIS_PROJECT_ZH}(?!的)|能不能|可不可以|能否"), ""),
    (pattern(r"^(?:[\s，,：:]|不对|不是|还有|另外|但是?|那么?|所以|对了|请你?|麻烦你?|我?希望|你|我们|咱们|这[里边]|也|注意"
             r"|记住|记得|切记|(?:别|不要)忘[了记]|已经|现在|都(?=不|别))+"), ""),
    (pattern(r"(?:[\s。！!？?，,.~]|[好行]吗|可以吗|知道吗|[了啊呀哈哦吧啦嘛吗]|谢谢|就[行好]|即可)+$"), ""),
    (pattern(r"^我(?:个人)?(?:更|比较|还是|一般)?(?:喜欢|倾向于?|习惯|偏好)(?:使?用)?"), "优先使用"),
    (pattern(r"^我(?:个人)?(?:不太?喜欢|讨厌)你?"), "避免"),
    (pattern(r"^(?:项目|团队)?(?:都用|是?用的是|[改换]用|换成|改成|切换到|迁移到|用)(?!户)了?"), "使用"),
    (pattern(r"^(?:别|不要)再?|^不再?(?=使?用\s*[a-z`])"), "不要"),
    (pattern(r"(?<=[一-鿿])\s+(?=[一-鿿])|,\s*"), "，"),
)  # fmt: skip


def _inflections(verb: str) -> tuple[str, ...]:
    stems = (verb, verb.removesuffix("e"), verb + verb[-1])
    return tuple(stem + ending for stem in stems for ending in ("ing", "ed"))


_BASE_FORMS = {
    form: verb
    for verb in (*WORK_VERBS.split(), "do", "be", "go", "forget", "break", "show", "get", "mess", "agree")
    for form in _inflections(verb)
} | {"wrote": "write", "kept": "keep", "ran": "run", "made": "make", "left": "leave", "lying": "lie"}


def english_instruction(template: str, body: str, condition: str) -> str:
    """Fill a frame's template with the rest of the clause, after its condition if it has one."""
    body = _edit(_lower_shouting(" ".join(body.split())), _ENGLISH_EDITS)
    text = _fill(template, body)
    if text.startswith(("Never", "Do not", "Avoid")):
        text = _edit(text, [(_SPLICE, "; ")])
    if text.count("(") < text.count(")"):
        text = text.removesuffix(")")
    if condition:
        text = f"{_edit(_lower_shouting(condition), _ENGLISH_EDITS)}, {_lower_first(text)}"
    return _upper_first(text) + "."


def english_placement(thing: str, place: str, condition: str) -> str:
    """Make "Put hooks in lib/" of "Hooks live in lib/"."""
    return english_instruction("Put {}", _lower_first(thing) + place, condition)


def chinese_instruction(clauses: str) -> str:
    return _edit(" ".join(clauses.split()), _CHINESE_EDITS) + "。"


def with_alternative(rule: str, alternative: str) -> str:
    """Join a rule and the sentence that gives its other half."""
    if is_chinese(rule):
        return f"{rule.removesuffix('。')}，{alternative.removesuffix('.').removesuffix('。')}。"
    return f"{rule.removesuffix('.')}; {_lower_first(alternative)}"


def _fill(template: str, body: str) -> str:
    if template in ("{}", "Always {}", "Never {}", "Do not {}") and re.match(r"be \w+ing\b", body):
        template, body = template.replace("{}", "{verb}"), body.removeprefix("be ")
    if "{verb}" not in template:
        return template.replace("{}", body)
    word, _, rest = body.partition(" ")
    verb = _BASE_FORMS.get(word.lower(), word)
    if verb.endswith("ing") and template.startswith("Do not"):
        # A verb that we cannot conjugate keeps its form.
        return f"Avoid {body}"
    return template.replace("{verb}", f"{verb} {rest}".strip())


def _edit(text: str, edits: Edits) -> str:
    """Apply each substitution outside code spans and quotations."""
    for target, replacement in edits:
        for found in reversed(list(target.finditer(mask(text)))):
            text = text[: found.start()] + replacement + text[found.end() :]
    return text


def _lower_shouting(text: str) -> str:
    masked = mask(text)
    shouted = masked.isupper() and " " in masked
    for word in re.finditer(
        r"\S+" if shouted else r"^\S+|\b(?:ALWAYS|NEVER|NOT|ANY|ALL|ONLY|EVER)\b", masked
    ):
        is_prose = not IDENTIFIER.search(word[0]) if shouted else _SHOUTED_WORD.fullmatch(word[0])
        if is_prose and word[0].isascii():
            text = text[: word.start()] + word[0].lower() + text[word.end() :]
    return text


def _upper_first(text: str) -> str:
    word = text.partition(" ")[0]
    return text if IDENTIFIER.search(word) or TOOL.fullmatch(word) else text[:1].upper() + text[1:]


def _lower_first(text: str) -> str:
    word = text.partition(" ")[0]
    return text[0].lower() + text[1:] if word.istitle() and not IDENTIFIER.search(word) else text
