"""Words so common in requests to an agent that sharing one says little about the subject."""

# Stems, as `terms` gives them, so that the hook need not compute them.
_STEMS = frozenset(
    """
    actual add answ back best bet big bit cal cas chang check clos cod com continu cool correct
    creat day different end exampl explain fil fin find finish first fix follow giv fiv four go one ten
    good great help
    idea issu keep kind know last lik lin list littl long look lot mak mani mean mov nam new next
    nic numb old open part peopl perfect person plac plan point problem proceed project put quest
    quick read reason right run say see seem set short show simpl smal sort sound start step stop
    tak task tel thing think thre tim todai top try turn two updat wait word work writ wrong 今天 代码
    修改 帮我 文件 添加 现在 看看 问题 项目
    """.split()  # noqa: SIM905
)


def is_everyday(term: str) -> bool:
    return term in _STEMS or (term.isascii() and (len(term) == 1 or term.isdigit()))
