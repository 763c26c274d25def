"""The daily note kind: one note for each day and project.

A note is stored as lists, which a merge can unite. It is rendered as text, within its limit, when indexed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from ecc_git.core import clock
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.memory.fact import MEMORY
from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.merge import latest
from ecc_git.records.problems import Fault
from ecc_git.text.sentences import split_sentences

MAX_CHARACTERS = 500
MOST = {"topics": 3, "tasks": 5, "decisions": 3, "preferences": 3, "facts": 3}  # the most items of each part
HISTORY = ("topics", "tasks", "decisions")  # the parts that an agent may see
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
KEPT_DAYS = 7


def is_rule_like(text: str) -> bool:
    return _RULE_LIKE.search(text) is not None


def _render(parts: Parts, language: str, own: str = "") -> str:
    labels = zip(MOST, _LABELS.get(language, _LABELS["en"]), strict=True)
    between, end = ("；", "。") if language == "zh" else ("; ", ".")
    lines = [label + between.join(parts[name]) + end for name, label in labels if parts.get(name)]
    return "\n".join(filter(None, [own, *lines]))


def fitted(parts: Parts, language: str, own: str = "") -> dict[str, list[str]]:
    """Take whole items from each part in turn, for as long as the note stays within its limit."""
    kept: dict[str, list[str]] = {name: [] for name in MOST}
    for items in zip_longest(*(dict.fromkeys(parts.get(name, ())) for name in MOST)):
        for name, item in zip(MOST, items, strict=True):
            if item and len(kept[name]) < MOST[name]:
                longer = kept | {name: [*kept[name], item]}
                kept = longer if len(_render(longer, language, own)) <= MAX_CHARACTERS else kept
    return kept


def safe_parts(parts: Parts) -> dict[str, list[str]]:
    """Keep what may be committed without review. A topic is masked, and any other item is kept only whole."""
    from ecc_git.text.unreviewed import is_plainly_safe, masked  # Reading a note does not need this.

    kept = {name: list(filter(is_plainly_safe, items)) for name, items in parts.items() if name != "topics"}
    topics = map(masked, parts.get("topics", ()))
    return kept | {"topics": [topic for topic in topics if any(map(str.isalpha, topic))]}


def note_path(scope: str, day: str) -> str:
    return f"{scope_folder(scope)}/memory/daily/{day}.md"


def oldest_day() -> str:
    """Return the first day whose note is still kept."""
    return clock.local_date(clock.now() - KEPT_DAYS * clock.DAY)


def own_text(document: Document) -> str:
    return re.sub(r"<!--.*?-->", "", document.body, flags=re.DOTALL).strip()


def _check(document: Document, day: str) -> Iterator[Fault]:
    if len(own_text(document)) > MAX_CHARACTERS:
        problem = f"the note passes the limit of {MAX_CHARACTERS} characters"
        yield Fault(document.body_line, problem, "shorten it")


def _describe(document: Document) -> Entry:
    """Build the index entry. An agent may see `brief`, which holds no rules; `note` is for the user."""
    own, language = own_text(document), document.string("language")
    parts = {name: document.strings(name) for name in MOST}
    history = {name: [item for item in parts[name] if not is_rule_like(item)] for name in HISTORY}
    sentences = (sentence for sentence in split_sentences(own) if not is_rule_like(sentence))
    told = " ".join(sentence + "." * sentence[-1:].isalnum() for sentence in sentences)[:MAX_CHARACTERS]
    brief = _render(fitted(history, language, told), language, told)
    note = _render(fitted(parts, language, own), language, own)
    data = parts | {"brief": brief, "note": note, "own": own, "marks": document.strings("marks")}
    origin = "imported" if document.string("origin") == "imported" else "observed"
    return Entry(text=brief, more=note, origin=origin, time=clock.parse(document.string("id")), data=data)


DAILY = Kind(
    "daily", r"memory/daily/(?P<id>\d{4}-\d\d-\d\d)\.md", MEMORY, _describe, _check, {"language": latest}
)
