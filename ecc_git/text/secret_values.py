"""Read a value from text, and tell a credential from a placeholder, a path, code or prose."""

from ecc_git.core.lazy import re

REDACTED = "[REDACTED]"
Finding = tuple[int, int, str]  # where a credential starts and ends, and its label; never its value


# `,`, `;` and `&` belong to a value unless another setting follows.
_BARE_VALUE = r"(?:[!#-%(-+\--:=-\[\]-_a-~\xc0-\xff]|[,;&](?![\w &-]{0,32}[=:&]))*+"


def value_at(text: str, start: int) -> tuple[int, int, bool]:
    """Return the start and end of the value at `start`, inside any quotes, and whether it is quoted."""
    head = text[start : start + 8]
    opening = head[: len(head) - len(head.lstrip("\\")) + 1]
    if opening.endswith(('"', "'", "`")):
        start += len(opening)
        end = _closing_quote(text, start, opening)
        if end is not None:
            return start, end, True
    bare = re.compile(_BARE_VALUE, re.ASCII).match(text, start)
    return start, start + len(bare[0].rstrip(".,;:)}>") if bare else ""), False


def _closing_quote(text: str, start: int, quote: str) -> int | None:
    end = text.find(quote, start)
    while end > start and text[end - 1] == "\\" and end - start < 256:
        end = text.find(quote, end + 1)
    return None if end < 0 or text.find("\n", start, end) >= 0 else end


_STAND_INS = frozenset(
    """your my here example sample placeholder dummy fake mock test todo tbd changeme change replace
    redacted hidden masked password passwd pass pwd pw secret token key apikey api value string str
    none null nil undefined true false yes no on off required optional empty unset foo bar baz env
    postgres root admin user username flag flags option options argument stdin prompt include omit""".split()  # noqa: SIM905
)
_PROSE_WORDS = frozenset(
    "a an and the is are be must not to of for in or at with please enter invalid wrong".split()  # noqa: SIM905
)
_TECHNICAL_TERMS = (
    *("oauth", "auth0", "base32", "base58", "base64", "sha1", "sha2", "sha3", "sha5", "md5", "argon2"),
    *("pbkdf2", "bcrypt", "aes", "rsa", "hs256", "rs256", "es256", "ed25519", "x509", "utf", "uint"),
    *("int32", "int64", "bytes", "uuid", "1password", "varchar", "2fa"),
)
_REFERENCE_STARTS = (
    *("<", "{", "[", "(", "%(", "%s", "#{", "${", "$(", "\\", "--", "./", "../", "~/", "@/", "&"),
    *("http://", "https://", "op://", "arn:", "env:", "env(", "vault:", "file:"),
)


def is_secret_value(value: str, label: str, *, literal: bool, quoted: bool) -> bool:
    if len(value) < (4 if label == "password" else 6) or is_placeholder(value):
        return False
    if " " in value:
        words = value.lower().split()
        is_phrase = value.isascii() and value[0].isalnum() and "\\" not in value
        return label == "password" and is_phrase and (_STAND_INS | _PROSE_WORDS).isdisjoint(words)
    if not quoted and _is_code(value):
        return False
    if label == "credential":
        return len(value) >= 8 and (is_cryptic(value) or is_case_noise(value))
    if literal:
        return any(character.isascii() and character.isalnum() for character in value)
    return len(value) >= 6 and (is_cryptic(value) or (label == "password" and value.isdigit()))


def is_placeholder(value: str) -> bool:
    lowered = value.lower()
    if value.startswith(_REFERENCE_STARTS) or holds_any(
        value, (REDACTED[:-1], "...", "…", "***", "${", "{{")
    ):
        return True
    if _is_variable(value) or _is_path(value) or (len(value) < 20 and lowered.startswith(_TECHNICAL_TERMS)):
        return True
    words = _words(value)
    if not words or not words[-1].strip("xX•"):
        return True
    # `your-api-key` and `dbPassword` name a secret; `my-secret-9f3k` is one.
    return all(_is_word(word) for word in words) and any(word.lower() in _STAND_INS for word in words)


def _words(value: str) -> list[str]:
    """Split a name that is in snake, kebab, dotted or camel case."""
    parts = value.replace("_", " ").replace("-", " ").replace(".", " ").replace("/", " ").split()
    if len(parts) == 1 and value.isalpha() and not value.isupper() and not is_case_noise(value):
        return "".join(" " + letter if letter.isupper() else letter for letter in value).split()
    return parts


def _is_variable(value: str) -> bool:
    name = value.lstrip("$%").rstrip("%").removeprefix("env:")
    if value.startswith(("$", "%")):
        return name.isdigit() or (name.isidentifier() and (name.isupper() or not is_cryptic(name)))
    return "_" in name and name.isupper() and name.isidentifier() and not is_generated(name)


def _is_path(value: str) -> bool:
    if value[1:3] in (":\\", ":/") or value.endswith((".pem", ".json", ".txt", ".key", ".env", ".md")):
        return True
    # Base64 can start with a slash too, but does not go on with a lower-case word.
    first = value.removeprefix("/").partition("/")[0]
    is_folder = first.removeprefix(".").isalpha() and (first.islower() or first == "Users")
    return "/" in value and is_folder and not is_case_noise(value)


def _is_code(value: str) -> bool:
    """Say whether a value is a call, a subscript or an attribute: `getpass()`, `keys[0]`, `self.key`."""
    head = value.replace("[", "(").partition("(")[0]
    names = head.replace("?.", ".").replace("::", ".").replace("->", ".").rstrip("!").split(".")
    if not all(name.isidentifier() and len(name) <= 32 for name in names):
        return False
    return len(names) > 1 or head != value


def is_cryptic(value: str) -> bool:
    """Say whether a value looks random: letters mixed with digits or symbols, or long mixed case."""
    if not value.isascii() and not any(character.isdigit() for character in value):
        return False
    parts = value.replace("_", "-").replace(".", "-").replace("/", "-").rstrip("!?*").split("-")
    if len(value) >= 16 and is_case_noise(value):
        return True
    mixed = any(len(part) >= 5 and not part.isalpha() and not part.isdigit() for part in parts)
    numbered = any(part.isdigit() and len(part) >= 3 for part in parts[1:]) and parts[0].isalpha()
    return (mixed or numbered) and any(character.isalpha() for character in value)


def is_case_noise(value: str) -> bool:
    """Say whether the case changes more often than it does in camelCase."""
    letters = [letter.isupper() for letter in value[:64] if letter.isalpha()]
    changes = sum(letters[index] != letters[index - 1] for index in range(1, len(letters)))
    return len(letters) >= 8 and changes > 0.3 * len(letters) and sum(letters) > 0.3 * len(letters)


def is_generated(body: str) -> bool:
    """Tell a token's body from `your-key-goes-here`, `xxxx` and `learn-pipeline-v2`."""
    parts = body.replace("_", "-").replace("/", "-").split("-")
    if not max(parts, key=len).strip("xX"):
        return False
    return any(len(part) >= 16 or (len(part) >= 6 and not _is_word(part)) for part in parts)


def _is_word(text: str) -> bool:
    return text.isalpha() and (text.isupper() or text[1:] == text[1:].lower())


def all_matches(pattern: str, text: str) -> "list[re.Match[str]]":
    return list(re.finditer(pattern, text, re.ASCII))


def holds_any(text: str, cues: tuple[str, ...]) -> bool:
    return any(cue in text for cue in cues)
