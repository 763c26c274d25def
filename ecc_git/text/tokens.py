"""Turn text in any script into the terms that search and similarity compare."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain

# Snowball knows neither irregular forms nor programmers' abbreviations.
_FULL_FORMS = dict(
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

STOP_WORDS = frozenset(
    """a about above after again ahead all already also always am an and another any anything are aren as at
    be because been before being below between both but by can cannot cant could couldn d did didn do does
    doesn doesnt doing don done dont down during each either else etc even ever every few for from get gets
    getting going got had has have having he hello her here hers hey hi him his how i if im in instead
    into is isn it its just let lets ll m may maybe me might more most much must my need needs needing never
    no nor not now of off oh ok okay on once one ones only onto or other our ours out over own per please pls
    rather re really s same shall she should shouldn so some something still such sure t than thank thanks
    that thats the their them then there these they this those through to too under until up us use used
    uses using ve very via want wants was wasn way we well were what whats when whenever where whether which
    while who why will with without would wouldn yeah yep yes yet you your yours
    不要 使用 一个 这个 那个 我们 你们 可以 需要 应该 以后 总是 始终 时候 进行 什么 怎么
    一下 好的 继续 而不 不是
    """.split()  # noqa: SIM905
)
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_CJK_PARTICLES = "的了吗呢吧啊请"
_CJK_FILLERS = frozenset("用是在和与或都要把就也我你时别不而")
_LONGEST = 40


def stem(word: str) -> str:
    """Return the stem of a lower-case word. A stem need not be a word itself."""
    found = _snowball()(_FULL_FORMS.get(word, word))
    # Snowball cuts "alias" to "alia" but "aliases" to "alias", and leaves "sdks" and "gpus" whole.
    return found[:-1] if len(found) > 3 and found.endswith("s") and not found.endswith("ss") else found


@cache
def _snowball() -> Callable[[str], str]:
    """Load the stemmer on first use, because a tool event may import the standard library only."""
    from Stemmer import Stemmer

    stem_word: Callable[[str], str] = Stemmer("english", maxCacheSize=0).stemWord
    return stem_word


def terms(text: str) -> list[str]:
    """Return the stems of the meaningful words, in order. CJK text gives overlapping character pairs."""
    return list(chain.from_iterable(map(_terms_of, words(text))))


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> list[str]:
    if is_cjk(word):
        return _pairs(word)
    return [stem(part) for part in _with_parts(word) if part not in STOP_WORDS and len(part) <= _LONGEST]


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """Return the Jaccard similarity of two sets of terms, from 0 to 1."""
    return len(first & second) / (len(first | second) or 1)


def words(text: str) -> list[str]:
    if "++" in text or "#" in text:
        text = re.sub(r"\b[Cc](\+\+|#)", lambda found: "csharp " if found[1] == "#" else "cpp ", text)
    if text.isascii():  # spares the hook the cost of compiling the wide classes
        return re.findall(r"[A-Za-z0-9]+", text)
    return re.findall(f"[{_CJK}]+|[^\\W_{_CJK}]+", _unaccented(text))


def is_cjk(word: str) -> bool:
    return word[0] >= "\u3040" and re.match(f"[{_CJK}]", word) is not None


def _unaccented(text: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


def _with_parts(word: str) -> list[str]:
    """Return a word in lower case, followed by its parts if it is in camel case."""
    whole = word.casefold()
    if word[1:] == whole[1:] or word.isupper() or not word.isascii():
        return [whole]
    parts = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z0-9]+", word)
    return [whole, *(part.lower() for part in parts)] if len(parts) > 1 else [whole]


def _pairs(run: str) -> list[str]:
    pairs: list[str] = []
    for piece in re.split(f"[{_CJK_PARTICLES}]", run):
        if len(piece) == 1 and piece not in _CJK_FILLERS:
            pairs.append(piece)
        for pair in map(str.__add__, piece, piece[1:]):
            if pair not in STOP_WORDS and not _CJK_FILLERS.issuperset(pair):
                pairs.append(pair)
    return pairs
