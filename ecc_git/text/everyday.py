"""Words so common in requests to an agent that sharing one says little about the subject."""

from functools import cache

from ecc_git.text.tokens import stem

_WORDS = """
    actually add answer back best better big bit call case change check close code come continue cool correct
    create day different end example explain file find fine finish first fix five follow four give go good
    great help idea issue keep kind know last like line list little long look lot make many mean move name
    new next nice number old one open part people perfect person place plan point problem proceed project
    put question quick read reason right run say see seem set short show simple small sort sound start step
    stop take task tell ten thing think three time today top try turn two update wait word work write wrong
    今天 代码 修改 帮我 文件 添加 现在 看看 问题 项目
"""


def is_everyday(term: str) -> bool:
    return term in _stems() or (term.isascii() and (len(term) == 1 or term.isdigit()))


@cache
def _stems() -> frozenset[str]:
    return frozenset(map(stem, _WORDS.split()))
