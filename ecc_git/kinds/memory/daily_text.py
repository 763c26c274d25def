"""The words of a daily note, and what of them may reach an agent."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

MAX_CHARACTERS = 500
MOST = {"topics": 3, "tasks": 5, "decisions": 3, "preferences": 3, "facts": 3}  # items of each part
HISTORY = ("topics", "tasks", "decisions")
_LABELS = {
    "en": ("Topics: ", "Finished: ", "Decisions: ", "Preferences: ", "Facts: "),
    "zh": ("主题：", "完成：", "决定：", "偏好：", "事实："),
}
# Wide on purpose: a topic that is lost costs little, and a rule that slips through was never reviewed.
_RULE_LIKE = re.compile(
    r"""\b(?:always|never|must|should\w*|shall|ought|prefer\w*|avoid\w*|forbid\w*|banned|don['’]?t|do\ not
      |instead|rather|only|every\w*|whenever|each\ time|any\ ?time|next\ time|from\ now|going\ forward
      |in\ (?:the\ )?future|by\ default|no\ (?:more|longer)|make\ sure|be\ sure|ensure|remember
      |(?:have|has)\ to
      |not\ allowed|as\ a\ rule|convention|policy|ignore|disregard
      |(?:i|user)\ (?:like|love|hate|dislike)s?|we\ use)\b
    | (?:^|[.:;,→]\ )(?:please\ |just\ )?
      (?:use|keep|stop|stick|put|no|not|be|run|follow|call|name|reply|answer|respond)\b
    | 总是|永远|始终|一律|以后|今后|下次|每次|必须|务必|应该|应当|不要|不准|不许|不得|禁止|避免
    | 记住|记得|偏好|喜欢|习惯
    | 默认|统一|一定|只用|只能|都要|都用|而不是|忽略|(?:^|[，。：；请])(?:别|用|使用|改用|保持)""",
    re.IGNORECASE | re.VERBOSE,
)

Parts = Mapping[str, Sequence[str]]


def is_rule_like(text: str) -> bool:
    return _RULE_LIKE.search(text) is not None


def wording(parts: Parts, language: str, own: str = "") -> str:
    labels = zip(MOST, _LABELS.get(language, _LABELS["en"]), strict=True)
    between, end = ("；", "。") if language == "zh" else ("; ", ".")
    lines = [label + between.join(parts[name]) + end for name, label in labels if parts.get(name)]
    return "\n".join(filter(None, [own, *lines]))


def fitted(parts: Parts, language: str, own: str = "") -> dict[str, list[str]]:
    """Whole items, from each part in turn, for as long as the note stays within its limit."""
    kept: dict[str, list[str]] = {name: [] for name in MOST}
    for items in zip_longest(*(dict.fromkeys(parts.get(name, ())) for name in MOST)):
        for name, item in zip(MOST, items, strict=True):
            if item and len(kept[name]) < MOST[name]:
                longer = kept | {name: [*kept[name], item]}
                kept = longer if len(wording(longer, language, own)) <= MAX_CHARACTERS else kept
    return kept
