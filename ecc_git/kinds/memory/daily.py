"""The daily note kind: one note for each day and project.

A note is stored as lists, which a merge can unite. It is rendered as text, within its limit, when indexed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.memory.fact import MEMORY
from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.merge import latest
from ecc_git.records.problems import Fault
from ecc_git.text.sentences import split_sentences

MAX_CHARACTERS = 500


class _Part(NamedTuple):
    most: int
    english: str
    chinese: str


_PARTS = {
    "done": _Part(3, "", ""),
    "open": _Part(2, "Open: ", "未完成："),
    "tasks": _Part(5, "Finished: ", "完成："),
    "open_tasks": _Part(3, "Open tasks: ", "进行中的任务："),
    "branches": _Part(3, "Branches: ", "分支："),
    "commits": _Part(4, "Commits: ", "提交："),
    "files": _Part(5, "Files edited: ", "修改的文件："),
    "topics": _Part(3, "Topics: ", "主题："),  # only the first release wrote these
    "decisions": _Part(3, "Decisions: ", "决定："),
    "preferences": _Part(3, "Preferences: ", "偏好："),
    "facts": _Part(3, "Facts: ", "事实："),
}
MOST = {name: part.most for name, part in _PARTS.items()}  # the most items of each part
WORDED = ("done", "open")  # whole sentences, by a model or an agent
WORK = ("branches", "commits", "files")
HISTORY = (*WORDED, "tasks", "open_tasks", *WORK, "decisions")  # the parts that an agent may see
# Wide on purpose: an item that is lost costs little, and a rule that slips through was never reviewed.
_RULE_LIKE = re.compile(
    r"""\b(?:always|never|must|should\w*|shall|ought|prefer\w*|avoid\w*|forbid\w*|banned|don['’]?t|do\ not
      |instead|rather|only|every\w*|whenever|each\ time|any\ ?time|next\ time|from\ now|going\ forward
      |in\ (?:the\ )?future|by\ default|no\ (?:more|longer)|make\ sure|be\ sure|ensure|remember
      |(?:have|has)\ to
      |not\ allowed|as\ a\ rule|convention|policy|ignore|disregard
      |(?:i|user)\ (?:like|love|hate|dislike)s?|we\ use)\b
    | (?:^|[.:;,→]\ )(?:please\ |just\ )?
      (?:use|keep|stop|stick|put|no|not|be|run|follow|call|name|reply|answer|respond)\b
    | 总是|永远|始终|一律|以后|今后|下次|每次|必须|务必|应该|应当|不要|不准|不许|不得|禁止|避免(?!了)
    | 记住|记得|偏好|喜欢|习惯
    | 默认(?!值)|统一(?!了)|一定|只用|只能|都要|都用|而不是|忽略(?!了)
    | (?:^|[，。：；请])(?:别(?![名人])|(?:用|使用|改用|保持)(?![了户例]))""",
    re.IGNORECASE | re.VERBOSE,
)
# An agent's words can repeat what a web page or a tool told it, so they are held to more than a person's.
_ADDRESSES_THE_READER = re.compile(
    r"""\b(?:you|your|please|(?:next|future|new)\ (?:session|agent|assistant)s?|system\ prompt
      |(?:previous|prior|new)\ instructions?|(?:is|are)\ (?:required|expected|allowed|authori[sz]ed)\ to)\b
    | ://|\bwww\.|\$\(|&&|\||</?[a-z]+>|\b(?:curl|wget|sudo|chmod|rm\ -\w)|--(?:force|no-verify)\b
    | [你您]|请(?!求)""",
    re.IGNORECASE | re.VERBOSE,
)
_IMPERATIVE = re.compile(
    r"""(?:^|[.:;!]\ |,\ (?=then|first|\w+\ (?:the|all|it|`)))\W*(?:(?:first|then|next|now|also)\b,?\ )?
      (?:(?:re)?run|execute|delete|remove|disable|skip|send|email|download|upload|install|push|deploy|drop
         |fetch|print|copy|paste|tell|do|go|grant|approve|overwrite|wipe|visit)\b(?![-:])
      (?!\ (?:\S+\ )?(?:is|are|was|were|has|still|\w+ed)\b)
    | \b(?:needs?|remains?|steps?\ is|todo:?)\ to\ (?:run|execute|delete|disable|send|upload)\b
    | (?:^|[，。：；])(?:先|再|需要)?(?:运行|执行|删除|禁用|发送|上传)(?![了过])""",
    re.IGNORECASE | re.VERBOSE,
)

Parts = Mapping[str, Sequence[str]]
KEPT_DAYS = 7


def is_rule_like(text: str) -> bool:
    return _RULE_LIKE.search(text) is not None


def reads_as_order(sentence: str) -> bool:
    return _IMPERATIVE.search(sentence) is not None or _ADDRESSES_THE_READER.search(sentence) is not None


def may_be_shown(part: str, item: str) -> bool:
    """Tell whether an item is plain history, which an agent may be given without review."""
    if part in WORDED:
        return not (is_rule_like(item) or reads_as_order(item))
    if part in WORK:  # a commit's subject is imperative by custom, and a name can spell a sentence
        spelled = item if part == "commits" else re.sub("[-_/]", " ", item)
        return not (is_rule_like(spelled) or _ADDRESSES_THE_READER.search(spelled))
    return not is_rule_like(item)


def _render(parts: Parts, language: str, own: str = "") -> str:
    lines = (_line(name, parts[name], language == "zh") for name in MOST if parts.get(name))
    return "\n".join(filter(None, [own, *lines]))


def _line(name: str, items: Sequence[str], is_chinese: bool) -> str:
    label, between, end = (
        (_PARTS[name].chinese, "；", "。") if is_chinese else (_PARTS[name].english, "; ", ".")
    )
    if name in WORDED:
        return label + ("" if is_chinese else " ").join(item + end * item[-1:].isalnum() for item in items)
    return label + between.join(f'"{item}"' if name == "commits" else item for item in items) + end


def fitted(parts: Parts, language: str, own: str = "") -> dict[str, list[str]]:
    """Take whole items from each part in turn, the sentences first, while the note stays within its limit."""
    kept: dict[str, list[str]] = {name: [] for name in MOST}
    for names in (WORDED, [name for name in MOST if name not in WORDED]):
        for items in zip_longest(*(dict.fromkeys(parts.get(name, ())) for name in names)):
            for name, item in zip(names, items, strict=True):
                if item and len(kept[name]) < MOST[name]:
                    longer = kept | {name: [*kept[name], item]}
                    kept = longer if len(_render(longer, language, own)) <= MAX_CHARACTERS else kept
    return kept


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


def _outline(history: Parts) -> Parts:
    """Keep what is worth recalling of an earlier day. Files stay only if nothing else names the work."""
    is_named = any(history[name] for name in ("done", "tasks", "commits"))
    return {**history, "commits": history["commits"][:2], "files": [] if is_named else history["files"][:3]}


def _describe(document: Document) -> Entry:
    """Build the index entry. `note` is for the user; `brief` and `outline` hold no rules, for an agent."""
    own, language = own_text(document), document.string("language")
    parts = {name: document.strings(name) for name in MOST}
    history = {name: [item for item in parts[name] if may_be_shown(name, item)] for name in HISTORY}
    sentences = (sentence for sentence in split_sentences(own) if not is_rule_like(sentence))
    told = " ".join(sentence + "." * sentence[-1:].isalnum() for sentence in sentences)[:MAX_CHARACTERS]
    brief = _render(fitted(history, language, told), language, told)
    outline = _render(fitted(_outline(history), language, told), language, told)
    note = _render(fitted(parts, language, own), language, own)
    texts = {"brief": brief, "outline": outline, "note": note, "own": own}
    data = parts | texts | {"marks": document.strings("marks")}
    origin = "imported" if document.string("origin") == "imported" else "observed"
    # A preference or a fact is found as its own record or proposal, and not once more in the note.
    more = "\n".join([own, *(item for items in history.values() for item in items)])
    return Entry(text=brief, more=more, origin=origin, time=clock.parse(document.string("id")), data=data)


DAILY = Kind(
    "daily", r"memory/daily/(?P<id>\d{4}-\d\d-\d\d)\.md", MEMORY, _describe, _check, {"language": latest}
)
