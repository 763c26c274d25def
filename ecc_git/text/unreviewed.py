"""Keep only what is plainly safe in text that is committed without review.

`secrets` removes what looks like a credential. This module works the other way round: a word stays only if
it is on a list or too short to be a secret. Because a password can be an ordinary word, a much shorter list
applies wherever the text names a credential.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache

from ecc_git.text import vocabulary
from ecc_git.text.quotes import cleaned
from ecc_git.text.secrets import REDACTED

MASK = "[…]"

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_BREAKS = r"\s，。：；！？、（）「」『』【】“”„«»‹›—→…"
# A token is a mask, a run of a script without spaces, or whatever else lies between two breaks.
_TOKEN = re.compile(rf"\[…\]|[{_UNSPACED}]+|(?:(?!\[…\])[^{_BREAKS}{_UNSPACED}])+")
_PUNCTUATION = "\"'`‘’‚()[]{}<>*_.,:;!?¿¡"
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(["'`])[^\n]{1,200}?\1(?![A-Za-z0-9])|[“„«‹‘「『][^\n]{1,200}?[”“»›’」』]"""
)
_NUMBER = re.compile(
    r"#\d{1,5}|v?\d{1,2}(?:\.\d{1,2}){1,2}|(?:19|20)\d\d-[01]\d-[0-3]\d|\d{1,3}(?:%|[a-z]{1,2})"
)
_COUNTED = re.compile(r"(?i)(?:\b(?:port|issue|pr|line|ticket|rfc)s? |端口[是为]? ?)$")
# After one of these, a value may follow with no link. Only one plain word stays there.
_LEADS_TO_VALUE = re.compile(r"(?i)(?<![a-z])(?:token|secret|key|pass|auth)\s+$")
_PASSWORD_FLAG = re.compile(r"(?<!\S)(?:-[apP]|--(?:auth|pass|secret|token|key)[\w-]*)\s+$")
_SHORT = 5  # an unknown word of more letters could be a password by itself
_MOST_JOINED = 3  # more words than this in one name could be a passphrase, as could three everyday words

# These words come up in much ordinary work, so they announce a value only together with a link such as "is".
# A space stands for any run of white space.
_ANNOUNCEMENT = (
    r"(?:(?<![a-z])(?:(?:log(?:ged|ging)?|sign)(?: |-)?(?:in|on|into)|authenticate|unlock|decrypt|ssh"
    r"|vault|wallet|connect to|credentials?|creds|wi-?fi"
    r"|(?:user(?:name)?|account|as) (?:admin|root))(?![a-z])[^\n]{0,60}?"
    r"|(?<![a-z])(?:secret|token|key|pass|pin|phrase|combination)(?: (?:for|of|to)(?: \S+){1,3}?)?)"
    r"(?: (?:is|are|was|with|using|as|/)(?= )|(?: )?[:=])"
    r"|(?<![a-z])(?:(?-i:PIN)|creds|credentials|api key"
    r"|(?:and|with|use|using) (?:the )?(?:pass|secret|token|key))(?= )"
    r"|_(?:pass|key|token|secret)(?= )|(?<![a-z])(?:bearer|seed(?: words| phrase)?|recovery words)(?=:? )"
    r"|(?<![a-z])user(?:name)? \S+ and(?= )|(?<![a-z])(?:admin|root)(?=[/:]\S)"
    r"|(?:密钥|秘钥|密鑰|令牌|验证码)(?:[是为為]|(?: )?[:：=])"
)
_ABOUT_PASSWORDS = re.compile(
    "的?(?:重置|错误|校验|验证|页面|输入框|强度|加密|登录|找回|功能|问题|流程|逻辑|的)+"
)


class _Verdict(Enum):
    SAFE = auto()
    DOUBTFUL = auto()  # short enough by itself, but several in a row could be a code that is typed in groups
    UNSAFE = auto()


def masked(text: str, context: str = "") -> str:
    """Replace whatever could be a credential with `MASK`.

    `context` is the text around an excerpt, which may say that the excerpt holds a password.
    """
    text = cleaned(text).replace(REDACTED, MASK)
    guarded_from = _guarded_from(text, context)
    text = text[:guarded_from] + _QUOTED.sub(MASK, text[guarded_from:])
    tokens = list(_TOKEN.finditer(text))
    verdicts = [_judge(token, guarded_from) for token in tokens]
    pieces: list[str] = []
    copied_to = 0
    for number, token in enumerate(tokens):
        around = verdicts[max(0, number - 1) : number + 2]
        is_grouped = verdicts[number] is _Verdict.DOUBTFUL and around.count(_Verdict.DOUBTFUL) > 1
        if verdicts[number] is _Verdict.UNSAFE or is_grouped:
            pieces += [text[copied_to : token.start()], _mask_of(token[0], token.start() >= guarded_from)]
            copied_to = token.end()
    return re.sub(r"\[…\](?:[^\S\n]*\[…\])+", MASK, "".join(pieces) + text[copied_to:])


def masked_sentence(sentences: Sequence[str], position: int) -> str:
    """Mask one sentence of a message. The sentence before or after it may be what names the password."""
    return masked(sentences[position], " ".join(sentences[max(0, position - 1) : position + 2]))


def is_plainly_safe(text: str) -> bool:
    return MASK not in masked(text)


def is_plainly_safe_branch(name: str) -> bool:
    """Judge a branch's name. Many joined words are no passphrase there if one of them is about software."""

    def spelled(piece: str) -> str:
        parts = re.split("[-_]", piece)
        is_a_title = any(len(part) > 2 and vocabulary.is_about_software(part.lower()) for part in parts)
        return " ".join(parts) if is_a_title else piece

    return cleaned(name) == name and all(is_plainly_safe(spelled(piece)) for piece in name.split("/"))


def _guarded_from(text: str, context: str) -> int:
    """Return the offset from which only the short list applies, which is the end if nothing calls for it."""
    if _names_password(text) or _names_password(context):
        return 0
    announced = _announcement().search(text)
    return announced.end() if announced else len(text)


def _judge(token: re.Match[str], guarded_from: int) -> _Verdict:
    word = token[0].strip(_PUNCTUATION)
    if token[0] == MASK or (len(token[0]) <= 3 and not any(map(str.isalnum, token[0]))):
        return _Verdict.SAFE
    if token.start() >= guarded_from:
        return _Verdict.SAFE if _is_safe_when_guarded(word) else _Verdict.UNSAFE
    before = token.string[max(0, token.start() - 24) : token.start()]
    if _PASSWORD_FLAG.search(before) and not _is_safe_when_guarded(word):
        return _Verdict.UNSAFE
    if _LEADS_TO_VALUE.search(before) and not (word.isalpha() and word.islower()) and not _is_unspaced(word):
        return _Verdict.SAFE if _is_safe_when_guarded(word) else _Verdict.UNSAFE
    if word.isdigit() and len(word) <= 5 and _COUNTED.search(before):
        return _Verdict.SAFE
    return _judge_word(word) if word else _Verdict.UNSAFE


def _is_safe_when_guarded(word: str) -> bool:
    if _is_unspaced(word):
        return _mask_of(word, True) == word
    lowered = re.sub("['’](?:s|t|re|ll|ve)$", "", word.lower())
    if not lowered.isalpha() or not _has_usual_case(word):
        return False
    is_noun = lowered.removesuffix("s") in ("password", "passphrase", "pin", "key", "token", "credential")
    return is_noun or vocabulary.is_safe_near_credential(lowered)


@lru_cache(maxsize=50_000)
def _judge_word(word: str) -> _Verdict:
    if _is_unspaced(word) or _NUMBER.fullmatch(word) or (len(word) <= 2 and word.isalnum()):
        return _Verdict.SAFE
    unknown, is_file = [], re.search(r"\.[a-z]{1,4}$", word) is not None
    if not is_file and _looks_like_passphrase(word):
        return _Verdict.UNSAFE
    for name in re.split(r"[/\\.:,]+|\(\)", re.sub(r"^[@#~$]|\+\+$|#$", "", word)):
        parts = [part for piece in re.split("[-_'’]", name) for part in _parts_of(piece)]
        if len(parts) > _MOST_JOINED and not is_file:
            return _Verdict.UNSAFE
        unknown += [part for part in parts if not _is_word(part)]
    rest = "".join(unknown)
    if not rest:
        return _Verdict.SAFE
    if rest.isalpha() and len(rest) <= _SHORT and all(map(_has_usual_case, unknown)):
        return _Verdict.DOUBTFUL if len(word) > 3 and rest == word else _Verdict.SAFE
    is_small = len(rest) <= (2 if rest != word else 3 if rest.isdigit() else 4)  # "step-2", "404" and "i18n"
    return _Verdict.DOUBTFUL if rest.isalnum() and is_small else _Verdict.UNSAFE


def _looks_like_passphrase(word: str) -> bool:
    """Say whether a name joins three words that are not about software, or a word and a number."""
    parts = [part for piece in re.split("[-_.]", word) for part in _parts_of(piece)]
    if len(parts) == 2 and parts[1].isdigit():
        return parts[0].istitle() and len(parts[0]) > 3 and not vocabulary.is_about_software(parts[0].lower())
    is_joined = len(parts) >= _MOST_JOINED and all(part.isascii() and part.isalpha() for part in parts)
    return is_joined and not any(vocabulary.is_about_software(part.lower()) for part in parts)


def _parts_of(piece: str) -> list[str]:
    """Split a name in camel case, unless it is known as it stands, as "GitHub" is."""
    if not (piece.isascii() and piece.isalpha()) or vocabulary.is_known(piece.lower()):
        return [piece] if piece else []
    parts = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", piece)
    has_a_word = any(len(part) > 3 and _is_word(part) for part in parts)
    return parts if has_a_word and all(len(part) > 1 for part in parts) else [piece]


def _is_word(part: str) -> bool:
    if part.isascii():
        return vocabulary.is_known(part.lower())
    # There is no list for other alphabets, but generated credentials are in ASCII.
    is_letters = all(unicodedata.category(character)[0] in "LM" for character in part)
    return is_letters and _has_usual_case(part)


def _has_usual_case(word: str) -> bool:
    return word.removesuffix("s").isupper() or word[1:] == word[1:].lower()


def _is_unspaced(word: str) -> bool:
    return re.match(f"[{_UNSPACED}]", word) is not None


def _mask_of(token: str, is_guarded: bool) -> str:
    """Return what replaces an unsafe token. A path keeps its safe names, and a clause its closing mark."""
    if _is_unspaced(token):
        if not (noun := _password_nouns().search(token)):
            return MASK
        return token if _ABOUT_PASSWORDS.fullmatch(token, noun.end()) else _up_to(noun)
    body = token.rstrip(".,;:")
    path = re.fullmatch(r"[`@(]?([\w./-]+)(\.[a-z]{1,4})[`)]?", body)
    if path and not is_guarded and "/" in body:
        names = (name if _judge_word(name) is _Verdict.SAFE else MASK for name in path[1].split("/"))
        return "/".join(names) + path[2] + token[len(body) :]
    return MASK + token[len(body) :][:1]


def _up_to(noun: re.Match[str]) -> str:
    """Keep a run of Chinese or the like as far as its word for a password."""
    return noun.string[: noun.end()] + (MASK if noun.string[noun.end() :] else "")


def _names_password(text: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[\s_]+", " ", text)
    return _password_nouns().search(_folded(spaced)) is not None


def _folded(text: str) -> str:
    """Drop case, accents and the difference between wide and narrow letters."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return unicodedata.normalize("NFC", bare)


@cache
def _announcement() -> re.Pattern[str]:
    return re.compile(_ANNOUNCEMENT.replace(" ", r"\s++"), re.IGNORECASE)


@cache
def _password_nouns() -> re.Pattern[str]:
    patterns = []
    for entry in vocabulary.listed("passwords"):
        noun = re.escape(_folded(entry.rstrip("*").replace("_", " ")))
        is_unmistakable = _is_unspaced(entry) or (entry.endswith("*") and len(entry) > 6)
        ending = "" if entry.endswith("*") else "(?![a-zа-я])"
        patterns.append(noun if is_unmistakable else f"{noun}(?<![a-zа-я]{noun}){ending}")
    return re.compile("|".join(patterns))
