"""The word lists by which instructions are compared: rival options, synonyms and filler."""

from typing import NamedTuple

from ecc_git.text.tokens import terms


class Choice(NamedTuple):
    """A set of rival `options`, such as tabs and spaces. Naming their `subject` adds no meaning."""

    words: str
    options: frozenset[str]
    subject: frozenset[str]


def _set(words: str) -> frozenset[str]:
    return frozenset(terms(words))


_PACKAGES = "install package dependency manage manager 安装 依赖 管理 装依"
CHOICES = [
    Choice(options, _set(options), _set(subject))
    for options, subject in (
        ("tabs spaces", "indent indentation character 缩进"),
        ("npm pnpm yarn bun", f"{_PACKAGES} node javascript"),
        ("pip uv poetry pipenv conda", f"{_PACKAGES} python"),
        ("jest vitest mocha", "test runner framework"),
        ("pytest unittest", "test runner framework python"),
        ("rebase merge", "git"),
        ("single double", "string"),
        ("relative absolute", ""),
        ("named default", ""),
        ("english chinese japanese german french spanish 中文 英文", "language"),
        ("snake camel kebab pascal snakecase camelcase pascalcase", "case"),
        ("eslint biome", "lint"),
        ("prettier biome", "format"),
        ("black ruff", "format python"),
        ("flake8 pylint ruff", "lint python"),
    )
]
EMPHASIS = _set(
    "prefer make ensure remember stick switch project repository codebase future forward time directly code"
    " everywhere"
)
CHINESE_EMPHASIS = "以后|今后|从现在起|记住|一律|始终|永远|总是|务必|一定要|一直|统一|使用|都|请|用"
# Adding or dropping these words does not change a rule.
FILLER = _set("suite branch statement block command tool library whole entire full source proper")
SYNONYMS = {
    term: terms(group)[0]
    for group in (
        "add write put include",
        "reply respond answer",
        "delete remove",
        "main master",
    )
    for term in terms(group)
}
# Two rules that differ only in a number contradict each other if it counts one of these.
MEASURES = _set(
    "space character chars column line length limit width version python node java port second timeout"
    " percent coverage 空格 字符"
)
# The words of a trigger that narrow where its action holds.
PLACES = _set(
    "python javascript typescript go golang rust java kotlin swift ruby php cpp csharp sql shell bash yaml"
    " json toml markdown html css makefile dockerfile frontend backend integration unit e2e"
)
