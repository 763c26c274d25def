"""Give a note the subject that it stood under, as in "Staging database: Safe to wipe"."""

import re
from collections.abc import Iterable
from itertools import dropwhile

from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.memory.dates import date_in
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import terms

_LONGEST = 160
# A label says only that notes follow if it has a word of the first kind, and none but words of these two.
_NOTES = """memory memories note notes fact facts misc miscellaneous general other overview summary learnings
    learned remember preferences knowledge readme untitled journal"""
_FILLERS = """my our the some a few of to and things key important project auto long short term claude code
    agent user daily session index list md technical environment lessons export exported here are"""
_CHINESE = re.compile(
    r"(?:我的|项目|用户|长期|短期|每日|环境|技术|工作)*(?:记忆|笔记|备忘录?|偏好|事实|知识|其他|日志|概述)(?:索引)?"
)
_PLAIN_NAMES = re.compile(
    r"index|topics|list|export|backup|import|input|data|items|out|old|new|stdin|copy|\w?|tmp\w*"
)
_MEMORY = (
    r"(?:(?:project|auto|long[- ]term|claude(?: code)?|agent|working)[- ])*memory(?:\.md| index| notes)?"
)
_OWN_NAME = re.compile(
    rf"^{_MEMORY}(?:\s*[—–:|-]|\s+for)\s+|[\s—–:|-]+{_MEMORY}$|[\s—–:|-]*项目记忆(?:索引)?$", re.I
)
# Beside a date, these words say only that this is the record of that day.
_DIARY = re.compile(
    r"\b(?:(?:work ?)?log|diary|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|(?:周|星期)[一二三四五六日天]|(?:工作日?|每日)?(?:日志|记录)|工作日",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:no|not|never|don'?ts?)\b", re.IGNORECASE)  # Search ignores these words.


def label(text: str) -> str:
    """Return a heading or a lead-in without its markup. One that is only a date gives no label."""
    text = one_line(re.sub(r"^##+", "", text.replace("**", ""))).rstrip(":： ")
    if wrapped := re.fullmatch(r"(\*|__?)(.+?):?\1", text):
        text = wrapped[2]
    dated = date_in(text)
    if dated and (dated.stands_alone or is_generic(_DIARY.sub(" notes ", f"{dated.before} {dated.after}"))):
        return ""
    return one_line(re.sub(r"^\d+[.)]\s+", "", text).removesuffix("."), _LONGEST)


def is_generic(text: str) -> bool:
    """Return whether a label names a kind of note, as "Project notes" does, and no subject."""
    words = re.findall(r"[^\W_]+", text.lower())
    if not words or category_named(" ".join(words)) or _CHINESE.fullmatch("".join(words)):
        return True
    telling = set(words) - set(_FILLERS.split())
    return bool(telling) and telling <= set(_NOTES.split())


def without_own_name(title: str) -> str:
    """Return what an index's title says besides being one: "Shop" for "Shop: Project Memory"."""
    return title if is_generic(title) else _OWN_NAME.sub("", title)


def name_label(name: str) -> str:
    """Return the name of a file or a folder as words, or nothing if it names no subject."""
    if dated := date_in(name):
        name = f"{dated.before} {dated.after}"
    # Claude Code starts a file's name with its type.
    name = re.sub(r"^(?:feedback|project|reference|user)_|\(\d+\)$", "", name)
    words = one_line(re.sub(r"[-_]+", " ", name))
    unnumbered = re.sub(r"\d+", "", words).strip()
    return "" if is_generic(unnumbered) or _PLAIN_NAMES.fullmatch(unnumbered.lower()) else words


def adds_to(name: str, text: str) -> bool:
    """Return whether a file's name has a word that a text lacks."""
    text = f"{text[:2000]} {_NOTES}"
    return not set(terms(name)) <= set(terms(text)) or bool(
        _NEGATION.search(name) and not _NEGATION.search(text)
    )


def mentions(text: str, subject: str) -> bool:
    return not set(terms(subject)).isdisjoint(terms(text[:2000]))


def with_subject(labels: Iterable[str], text: str) -> str:
    """Put the labels before a text, outermost first. Below a subject, even "Memory" or "User" tells."""
    kept = {one.casefold(): one for one in dropwhile(is_generic, labels) if one}
    if not kept:
        return text
    gap = "\n" if re.match(r"```|~~~|[-*+>|] |\d+[.)] ", text) else " "
    return f"{' > '.join(kept.values())}:{gap}{text}"
