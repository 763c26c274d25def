"""What a rule is about, and how far it reaches."""

from dataclasses import dataclass
from typing import Literal

from ecc_git.detect.cues.markers import IN_THIS_PROJECT_ZH, THIS_PROJECT
from ecc_git.detect.cues.patterns import fold, pattern, terms
from ecc_git.detect.cues.topics import topic_of

Scope = Literal["project", "global"]


@dataclass(frozen=True)
class Facets:
    domain: str
    scope: Scope
    # Whether the words themselves confine the rule to this project: "in this repo", "our codebase".
    names_project: bool


_EVERYWHERE = pattern(
    r"""\b(?:all|any|every)\ (?:of\ )?(?:my\ |our\ )?(?:projects?|repos?(?:itor(?:y|ies))?|codebases?)\b
      | \bacross\ projects\b | (?:所有|任何|每个|全部)的?(?:项目|仓库|专案)"""
)
_NAMES_PROJECT = pattern(rf"\b{THIS_PROJECT} | {IN_THIS_PROJECT_ZH}")
_OURS = terms("we our here", "我们 咱们 团队")
_PATH = pattern(r"\w/[\w*.]|\w/(?:\s|$)|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|lock)\b")


def describe(sentence: str) -> Facets:
    """Give a sentence its domain and scope. It is global only if it says so or states a personal habit."""
    said = fold(sentence)
    topic = topic_of(said)
    domain = topic.domain if topic else "general"
    if _EVERYWHERE.search(said):
        return Facets(domain, "global", names_project=False)
    names_project = bool(_NAMES_PROJECT.search(said))
    is_habit = topic and topic.personal and not (names_project or _OURS.search(said) or _PATH.search(said))
    return Facets(domain, "global" if is_habit else "project", names_project)
