"""Classifying a statement by its words: its category, whether it lasts, and whether to remember it."""

import re
from itertools import zip_longest

from ecc_git.text.sentences import split_sentences

_CATEGORY_CUES = {
    "user-preference": r"\b(prefer\w*|favou?rite|(I|user) (like|love|hate|dislike)s?|my (name|time ?zone))\b"
    "|喜欢|偏好|习惯|讨厌|我叫",
    "project": r"\b(project|repo|repository|codebase|release|deadline|sprint|roadmap)s?\b|项目|仓库|代码库",
    "environment": r"\b(port|host|server|machine|laptop|path|installed|shell|staging|macos|linux|windows)\b"
    "|端口|服务器|路径|环境|电脑|机器|命令|工具",
    "technical": r"\b(api|architecture|algorithm|database|schema|protocol|library|framework|cache)s?\b"
    "|技术|架构|模型|算法|数据库|接口",
}
_PASSING = (
    (
        r"\b(is|are|am|['’]m)\s+(still\s+|now\s+|currently\s+)?"
        r"(running|failing|passing|building|compiling|loading|deploying|installing|downloading|pending"
        r"|restarting|in progress|down)\W*$"
        r"|\b(builds?|CI|tests?|pipeline|checks?|main) (is|are) (still |now |currently )?(red|green)\W*$"
        r"|\bI(['’]m| am) (currently |now |still )?(debugging|waiting|fixing|about to)\b"
        r"|正在(运行|跑|执行|构建|编译|部署|调试|下载|安装|等)|(运行|构建|进行|部署|编译)中\W*$|还在(跑|运行)",
        "it tells of something in progress",
    ),
    (
        r"\b(right now|at the moment|just now|just (finished|started|ran|failed))\b|刚才|刚刚|此刻",
        "it holds only for the moment",
    ),
)
_KEEP = re.compile(
    r"""(?:^|,\ (?=and\ |also\ |but\ |please\ ))
      (?:(?:please|also|and|but|oh|ok|okay|btw|just|so|hey|i\ (?:want|need)\ you\ to)[,\s]+){0,3}
      (?P<polite>(?:can|could|will|would)\ you\ (?:please\ )?)?
      (?: (?:remember|memori[sz]e|keep\ in\ mind|bear\ in\ mind|don['’]?t\ forget|make\ a\ note)
          (?: (?:\ this|\ that)?(?:\ for\ (?:later|next\ time))?\s*[:,] | \ that\b(?!\ for(?:\ \S+){1,3}$)
            | (?P<bare>(?=\ (?!(?:to|when|how|what|why|where|if|this|that|it)\b))) )
        | (?:save|add|commit)\ (?:this\ )?to\ (?:your\ )?memory\s*(?:[:,]|that\b)
        | (?:for\ future\ reference|for\ the\ record|note\ to\ self|note\ for\ (?:later|next\ time))[,:]? )
    | ^(?:另外|还有|对了|還有|對了)?[，,]?(?:[请請]你?|[帮幫]我|你要|麻烦你?){0,2}
      (?:[记記]住(?![了没沒])|[记記]一下|[记記]下[来來]?|[别別]忘了|下次[记記][得住]|(?P<bare_zh>[记記]得))
    | ^(?=下次(?!再说|再聊|见|.*吧\W*$)|我的?偏好|偏好)""",
    re.IGNORECASE | re.VERBOSE,
)
# The request follows what is to be kept, in the same sentence or as the next one.
_KEEP_AFTER = re.compile(
    r"""(?:^|\s*[,;，；]\s*|\ [-–—]\ )
      (?: (?:(?:so|please)\ ){0,2}(?:remember\ (?:this|that|it)|keep\ (?:this|that)\ in\ mind)
          (?:\ for\ (?:later|next\ time))?(?:,?\ please)?
        | [请請]?(?:[帮幫]我)?[记記](?:住了?|一下|下[来來]) )[.!。！]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(r"(?:[?？]|[吗呢嗎][。!！]?)$")
_STATES = re.compile(
    r"^(?!(?:make|use|keep|check|ensure|run|put|add|you|it|that)\b)"
    r"[\w./'-]+(?: [\w./'-]+){0,5}? (?:is|are|was|has|lives?|runs|owns|uses|listens|expires)\b"
    r"|^we (?:use|run|host|deploy|have)\b(?!.*\b(?:not|instead|rather)\b).*(?:\d| (?:in|on|at|to) )"
    r"|(?<![总而不还就])是|位[于於]|运行在|部署在|负责|叫|(?:[器库庫务務境志件档口站]|[a-z] ?)在",
    re.IGNORECASE,
)
_NAMES_A_THING = re.compile(r"(?:the|my|our|this|its)\b", re.IGNORECASE)
# "Remember the error we saw" recalls something, and does not say anything about it.
_RECALLS = re.compile(r"(?:the|our)(?: \S+){1,3}? (?:that |which |where )?(?:we|i|you|from)\b", re.I)
_OWN_WORDS = re.compile(r"(?:the|my|our|I|we)\b", re.IGNORECASE)
_ORDERS = re.compile(
    r"\b(always|never|must|should|don['’]?t|do not|have to|needs? to)\b|不要|必须|总是|一律|禁止|应该",
    re.IGNORECASE,
)


def category_of(text: str) -> str:
    return next((name for name, cues in _CATEGORY_CUES.items() if re.search(cues, text, re.I)), "general")


def why_passing(text: str) -> str:
    """Return why a text describes only passing state, or an empty string if it may last."""
    return next((reason for cues, reason in _PASSING if re.search(cues, text.strip(), re.I)), "")


def statements_to_keep(message: str) -> list[tuple[str, str]]:
    """Return each sentence that holds something to be remembered, with the text to remember."""
    found = []
    sentences = split_sentences(message)
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        text = _before_request(sentence, following) or _after_request(sentence)
        if len(text.split()) >= 3 or (not text.isascii() and len(text) >= 5):
            found.append((sentence, text))
    return found


def _after_request(sentence: str) -> str:
    """Return what follows "remember that". A less certain request counts only before a plain statement."""
    if not (cue := _KEEP.search(sentence)):
        return ""
    text = sentence[cue.end() :].lstrip(" ,:，：")
    if cue["polite"]:
        text = text.rstrip("?")
    elif _QUESTION.search(sentence):
        return ""
    is_bare = cue["bare"] is not None
    if is_bare and _RECALLS.match(text) and not _STATES.search(text):
        return ""
    is_doubtful = cue["polite"] or cue["bare_zh"] or cue.start() or (is_bare and not _OWN_WORDS.match(text))
    return "" if is_doubtful and not _is_plain_statement(text) else text


def _before_request(sentence: str, following: str) -> str:
    """Return the statement that "remember this" follows."""
    if cue := _KEEP_AFTER.search(sentence):
        text = sentence[: cue.start()]
    else:
        text = sentence if _KEEP_AFTER.match(following) and not _KEEP.search(sentence) else ""
    return text if _is_plain_statement(text) and not _QUESTION.search(text) else ""


def _is_plain_statement(text: str) -> bool:
    return bool(_STATES.search(text)) and not _ORDERS.search(text)


def is_statement(text: str) -> bool:
    """Return whether a text says how things are, rather than what to do."""
    return bool(_NAMES_A_THING.match(text) or _STATES.search(text)) and not _ORDERS.search(text)
