"""Short messages from the hook: notices for the person, and a reminder to the agent to report a rule.

The agent judges the prompt, so a few word checks are enough for a reminder: a false alarm costs one line.
"""

import os
from collections.abc import Container

from ecc_git.context.assemble import HOST_CAP
from ecc_git.context.wording import size
from ecc_git.core import clock, files
from ecc_git.core.locations import local
from ecc_git.core.settings import read_settings
from ecc_git.hook.call import Call
from ecc_git.text.phrases import counted, one_line

ASK = "ecc-git: how did that go? Rate it with `ecc-git feedback good`, `bad` or `neutral`."
_FOR_THE_AGENT = "Notices for the person (ecc-git). Pass them on briefly; they ask nothing else of you:"
_PROPOSAL_DAYS = 30
_MOST_AT_ONCE, _LONGEST = 5, 400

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


def give_due(call: Call) -> None:
    """Give the notices that are due. Where the host shows none, the agent passes them on while it runs."""
    if call.is_unattended or (not call.host.shows_notices and call.event == "Stop"):
        return
    news = _proposal_notice(call)
    for_the_agent = [] if call.host.shows_notices else news
    room = HOST_CAP - sum(size(text) + 2 for text in [*call.context, _FOR_THE_AGENT, *for_the_agent])
    left = _background_notices(call, room) if call.event != "Stop" else []
    call.notices += news + left
    if for_the_agent or left:
        call.context.append("\n- ".join([_FOR_THE_AGENT, *for_the_agent, *left]))


def waiting_proposals(call: Call, known: Container[str] = ()) -> list[str]:
    """Return the file names of the proposals that await review, apart from the `known` names."""
    folder, oldest = local(call.store, "proposals"), call.now - _PROPOSAL_DAYS * clock.DAY
    names = (name for name in files.names_in(folder) if name.endswith(".json") and name not in known)
    return [name for name in names if files.read_state(os.path.join(folder, name)).get("updated", 0) > oldest]


def _proposal_notice(call: Call) -> list[str]:
    """Return the line that announces new proposals, at most once in a session."""
    path = local(call.store, "announced.json")
    if "proposals" in call.state.told or not (new := waiting_proposals(call, files.read_state(path))):
        return []
    files.write_state(path, dict.fromkeys(waiting_proposals(call)))
    call.state.told.append("proposals")
    return [f"ecc-git: {counted(len(new), 'new proposal')} to review. Run `ecc-git review`."]


def _background_notices(call: Call, room: int) -> list[str]:
    """Return the notices of the background pass that are due and fit in `room`. The rest stay due."""
    waiting = files.read_state(local(call.store, "notices", f"{call.project.id}.json"))
    path = local(call.store, "notices-given", f"{call.project.id}.json")
    given = files.read_state(path)
    texts: dict[str, str] = {}
    for key, notice in waiting.items():
        if len(texts) < _MOST_AT_ONCE and _is_due(call, notice, given.get(key)):
            text = one_line(notice["text"], _LONGEST)
            if size(text) + 2 <= room:
                texts[key], room = text, room - size(text) - 2
    if texts:
        files.write_state(path, given | dict.fromkeys(texts, call.now))
    return list(texts.values())


def _is_due(call: Call, notice: object, last_given: object) -> bool:
    if not isinstance(notice, dict) or not isinstance(notice.get("text"), str):
        return False
    if notice.get("when") != ("start" if call.event == "SessionStart" else "prompt"):
        return False
    if not isinstance(last_given, int | float):
        return True
    days = notice.get("repeat_days")
    return isinstance(days, int | float) and call.now - last_given >= days * clock.DAY


def ask_for_feedback(call: Call) -> None:
    is_wanted = call.recording and read_settings(call.store)["feedback.ask"]
    if is_wanted and not call.is_unattended and _turn_used_a_tool(call):
        call.notices.append(ASK)


def _turn_used_a_tool(call: Call) -> bool:
    """Tell from the log whether the turn used a tool, so that tool events need not track it."""
    marks = [
        event for event in call.latest_events() if event in ("prompt", "stop") or event.startswith("tool_")
    ]
    return len(marks) > 1 and marks[-2].startswith("tool_")  # the last is this Stop


def remind(call: Call, prompt: str) -> None:
    if not call.recording or not looks_like_a_lesson(prompt) or call.state.reminders >= _MOST_IN_A_SESSION:
        return
    has_room = sum(size(text) + 2 for text in [*call.context, REMINDER]) <= HOST_CAP
    if has_room and not (call.is_scripted or call.is_unattended):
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
    is_order = any(opening.startswith(f"{opener} ") for opener in _OPENERS)
    return is_order or any(f" {phrase} " in padded for phrase in _PHRASES)
