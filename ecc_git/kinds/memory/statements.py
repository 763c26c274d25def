"""Classifying a statement by its words: its category, whether it lasts, and whether to remember it."""

import re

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
    r"""^(?:(?:please|also|and|oh|ok|okay|btw|just|so)[,\s]+){0,3}
      (?: (?:remember|keep\ in\ mind|bear\ in\ mind|don['’]?t\ forget|make\ a\ note)
          (?:\ this\s*:|\ that\b|\s*[:,]|(?=\ (?:the|my|our|I|we)\b))
        | for\ future\ reference[,:]? | note\ for\ (?:later|next\ time)[,:]? )
    | ^(?:另外|还有|对了)?[，,]?(?:请你?|帮我|你要)?(?:记住(?![了没])|记一下|记下|别忘了|下次(?:记得|记住))
    | ^(?=下次(?!再说|再聊|见|.*吧\W*$)|我的?偏好|偏好)""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(r"(?:[?？]|[吗呢][。!！]?)$")
_STATES = re.compile(
    r"^(?:the|my|our|this|its|[\w./'-]+(?: [\w./'-]+){0,3}? (?:is|are|was|has|lives|runs|owns|uses))\b"
    r"|(?<![总而不还就])是|位于|运行在|部署在|负责|叫",
    re.IGNORECASE,
)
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
    """Return each sentence that asks for something to be remembered, with the text to remember."""
    found = []
    for sentence in split_sentences(message):
        if (cue := _KEEP.search(sentence)) and not _QUESTION.search(sentence):
            text = sentence[cue.end() :].lstrip(" ,:，：")
            if len(text.split()) >= 3 or (not text.isascii() and len(text) >= 5):
                found.append((sentence, text))
    return found


def is_statement(text: str) -> bool:
    """Return whether a text says how things are, rather than what to do."""
    return bool(_STATES.search(text)) and not _ORDERS.search(text)
