"""Asking the agent to report a prompt that looks like a correction or a standing rule.

The agent reads the prompt and judges it, so a few word checks are enough, and a false alarm costs one line.
"""

from ecc_git.context.assemble import HOST_CAP
from ecc_git.context.wording import size
from ecc_git.hook.call import Call

REMINDER = (
    "ecc-git: if this message corrects you or states a rule that should last, report it before the turn ends"
    " with the `propose` tool (or `ecc-git propose --from-json -`), quoting their words."
)
_MOST_IN_A_SESSION = 3
_LONGEST_PROMPT, _MOST_LINES = 1200, 12  # beyond these, a prompt is mostly a paste or a specification
_PASTED_STARTS = (">", "$ ", "[", "{", "|", "#", "//", "error", "warning", "warn ", "npm ", "fatal:", "hint:")

# These count anywhere in a sentence. Apostrophes are left out, as they often are in a prompt.
_PHRASES = (
    *("always", "never", "from now on", "going forward", "in the future", "next time", "every time"),
    *("whenever", "remember", "prefer", "instead", "rather than", "make sure to", "please use", "we use"),
    *("i told you", "i said", "i asked", "didnt ask", "you keep", "you forgot", "you didnt", "you did not"),
    *("why did you", "why are you", "you should", "shouldnt", "dont use", "do not use", "dont want"),
)
# These count only where they open a clause: "don't push" is an order, and "it doesn't stop" is not.
_OPENERS = ("dont", "do not", "stop", "avoid", "not", "no", "nope", "wrong", "thats not", "thats wrong")
_FILLERS = ("please", "and", "but", "also", "just", "so", "ok", "-", "*")
_NOT_ORDERS = ("never mind", "dont worry", "dont we", "not sure", "not working", "no problem", "no worries")
_CHINESE = (
    *("以后", "今后", "下次", "每次都要", "总是", "永远", "始终", "一律", "记住", "必须", "请使用", "请用"),
    *("不要", "不用", "别再", "禁止", "不许", "不准", "不应该", "不对，", "而不是", "我说过", "用中文"),
)


def remind(call: Call, prompt: str) -> None:
    if not call.recording or not looks_like_a_lesson(prompt):
        return
    has_room = sum(size(text) + 2 for text in [*call.context, REMINDER]) <= HOST_CAP
    if (
        call.state.reminders < _MOST_IN_A_SESSION
        and has_room
        and not (call.is_scripted or call.is_unattended)
    ):
        call.context.append(REMINDER)
        call.state.reminders += 1


def looks_like_a_lesson(typed: str) -> bool:
    text = _own_prose(typed)
    if len(text) > _LONGEST_PROMPT or text.count("\n") >= _MOST_LINES:
        return False
    return any(word in text for word in _CHINESE) or any(map(_has_cue, _clauses(text)))


def _own_prose(typed: str) -> str:
    """Return the text in lower case, without code blocks or lines that look quoted or machine-printed."""
    lines = "\n".join(typed.lower().split("```")[::2]).splitlines()
    return "\n".join(line for line in lines if line and not line.startswith((*_PASTED_STARTS, "  ", "\t")))


def _clauses(text: str) -> list[str]:
    marks = dict.fromkeys(".,;:!?()，。；！？", "\n") | dict.fromkeys("'’", "")
    return text.replace(" - ", "\n").translate(str.maketrans(marks)).splitlines()


def _has_cue(clause: str) -> bool:
    words = clause.split()
    padded = f" {' '.join(words)} "
    opening = " ".join(word for word in words if word not in _FILLERS) + " "
    if any(f" {phrase} " in padded for phrase in _NOT_ORDERS):
        return False
    return any(f" {phrase} " in padded for phrase in _PHRASES) or any(
        opening.startswith(f"{opener} ") for opener in _OPENERS
    )
