"""When a rule applies, what it is about and how far it reaches."""

import re
from dataclasses import dataclass
from typing import Literal

from ecc_git.detect.cues.markers import PROJECT_WIDE
from ecc_git.detect.cues.patterns import fold, is_chinese, mask, pattern, terms
from ecc_git.detect.cues.topics import Topic, topic_of
from ecc_git.detect.cues.vocabulary import WORK_VERB

Scope = Literal["project", "global"]


@dataclass(frozen=True)
class Facets:
    trigger: str
    domain: str
    scope: Scope


_OWN_CONDITION = pattern(
    r"""\b(?P<word>when(?:ever)?|(?:every|each|any)\ time|if|while|before|after)
        \ (?!possible|needed|necessary|so\b|not\b|in\ doubt|asked|i\ (?:tell|ask)(?:\ you)?(?:\ to)?\W*$)
        (?P<rest>(?:[^,;.]|\.(?=\w)){3,100}?)(?=[,;]|\.?$|\.\ )"""
)
_OWN_CONDITION_ZH = pattern(
    r"""(?:每次|每当|当|在|如果)?(?P<rest>[^，,。；]{2,30}?)
        (?:的时候 | (?<![同及临暂随超])时(?!间) | (?<![之以])[之以]?[前后](?![端台缀面]))"""
)
_EACH = pattern(r"(?:each|every|any)\ ")
_HAS_VERB = pattern(r"\w+ing\b|(?:you|we|i)\b")
_COMMANDING = pattern(
    rf"""^(?:(?:always|never|do\ not|don'?t|prefer|remember\ that|make\ sure|only|{WORK_VERB})\ )+
       | ^(?:不要|禁止|避免|始终|永远|优先|使?用)+"""
)
_EVERYWHERE = pattern(
    r"""\b(?:all|any|every)\ (?:of\ )?(?:my\ |our\ )?(?:projects?|repos?(?:itor(?:y|ies))?|codebases?)\b
      | \bacross\ projects\b | (?:所有|任何|每个|全部)的?(?:项目|仓库|专案)"""
)
_OURS = terms("we our here", "我们 咱们 团队")
_PATH = pattern(r"\w/[\w*.]|\w/(?:\s|$)|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|lock)\b")


def describe_rule(rule: str, quote: str = "") -> Facets:
    """Give a rule its trigger, domain and scope. The person's words, in `quote`, may set the scope."""
    topic = topic_of(rule)
    trigger = _chinese_trigger(rule, topic) if is_chinese(rule) else _english_trigger(rule, topic)
    return Facets(trigger, topic.domain if topic else "general", _scope(fold(rule), fold(quote), topic))


def _english_trigger(rule: str, topic: Topic | None) -> str:
    if condition := _OWN_CONDITION.search(mask(rule)):
        word, rest = condition["word"].lower(), rule[slice(*condition.span("rest"))]
        if word not in ("before", "after") or _HAS_VERB.match(rest):
            return f"when {rest}"
        if each := _EACH.match(rest):
            return f"when {'finishing' if word == 'after' else 'starting'} any {rest[each.end() :]}"
    if topic:
        return topic.trigger
    subject = re.split(r"[,;]|\.(?:\s|$)", _COMMANDING.sub("", rule.strip()), maxsplit=1)[0]
    return f"when working with {' '.join(subject.split()[:8]) or 'this project'}"


def _chinese_trigger(rule: str, topic: Topic | None) -> str:
    condition = _OWN_CONDITION_ZH.match(mask(rule))
    if condition and not _COMMANDING.match(condition["rest"]):
        return rule[slice(*condition.span("rest"))].strip() + "时"
    if topic:
        return topic.trigger_zh
    subject = re.split(r"[，,；。]", _COMMANDING.sub("", rule.strip()), maxsplit=1)[0]
    return f"涉及{subject[:20].strip()}时"


def _scope(rule: str, quote: str, topic: Topic | None) -> Scope:
    said = f"{rule}\n{quote}"
    if _EVERYWHERE.search(said):
        return "global"
    if PROJECT_WIDE.search(said) or _OURS.search(said) or _PATH.search(rule):
        return "project"
    return "global" if topic and topic.personal else "project"
