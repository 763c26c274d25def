"""Reduce the forms of an English word to one stem, with Snowball."""

from collections.abc import Callable
from functools import cache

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
