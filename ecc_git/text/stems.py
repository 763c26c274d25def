"""A light English stemmer: forms of one word get one key, which need not be a word."""

_VOWELS = frozenset("aeiouy")
_IRREGULAR = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "ran:run wrote:write written:write built:build made:make broke:break broken:break took:take "
        "taken:take kept:keep sent:send found:find chose:choose chosen:choose bought:buy went:go "
        "gave:give given:give told:tell thought:think met:meet won:win children:child indices:index "
        "docs:document doc:document config:configure configs:configure repo:repository "
        "repos:repository deps:dependency dep:dependency dir:directory dirs:directory arg:argument "
        "args:argument param:parameter params:parameter db:database env:environment var:variable "
        "vars:variable func:function auth:authentication ts:typescript js:javascript py:python"
    ).split()
)
_DERIVED = (
    ("ization", "iz"),
    ("ification", "ifi"),
    ("ation", ""),
    ("ator", ""),
    ("ate", ""),
    ("ment", ""),
    ("ness", ""),
    ("ity", ""),
    ("ion", ""),
    ("ency", ""),
    ("ence", ""),
    ("ure", ""),
    ("ly", ""),
    ("er", ""),
)


def stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    if len(word) <= 3 or not word.isalpha():
        return word
    word = _underived(_underived(_uninflected(word)))
    if len(word) > 3 and word[-1] == word[-2] and word[-1] not in _VOWELS:
        word = word[:-1]
    if len(word) > 3 and word.endswith("e"):
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word.endswith("y") else word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and len(base) >= 3 and not _VOWELS.isdisjoint(base) and not word.endswith("eed"):
            return base + "e" if base.endswith(("at", "ur")) else base
    return word


def _underived(word: str) -> str:
    for ending, replacement in _DERIVED:
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            return word[: -len(ending)] + replacement
    return word
