"""Find credentials by their context, and tell their values from placeholders, paths, code and prose."""

from ecc_git.core.lazy import re

REDACTED = "[REDACTED]"
Finding = tuple[int, int, str]  # where a credential starts and ends, and its label; never its value


def placed_secrets(text: str) -> list[Finding]:
    lowered = text.lower()
    return [
        *_authorization_headers(text, lowered),
        *_logins(text),
        *_named_values(text, lowered),
        *_stated_values(text, lowered),
    ]


_LOGINS = (
    ("password in a URL", "://", "@", r"""://[^\s/:@"'\\]*+:([^\s/"'\\]+)@"""),
    ("password", "curl ", ":", r""" (?:-u ?|--user[ =])\\?["']?[\w.@-]{0,64}+:([^\s"'`\\]+)"""),
    ("password", "mysql", " -p", r"""mysql\w{0,8} [^\n|;&]{0,120}?(?<= )-p\\?["']?([^\s"'`\\]+)"""),
    ("password", "sshpass", " -p", r"""sshpass -p ?\\?["']?([^\s"'`\\]+)"""),
    ("password", "redis-cli", " -a", r"""redis-cli (?:[^\n|;&]{0,120}? )?-a \\?["']?([^\s"'`\\]+)"""),
    ("password", "http", " -a ", r"""\bhttps? (?:-\S{1,20} ){0,4}-a \\?["']?[\w.@-]{1,64}+:([^\s"'`\\]+)"""),
    ("password", "docker login", " -p", r"""docker login [^\n|;&]{0,120}?(?<= )-p \\?["']?([^\s"'`\\]+)"""),
)


def _logins(text: str) -> list[Finding]:
    return [
        (match.start(1), match.end(1), label)
        for label, cue, second_cue, pattern in _LOGINS
        if cue in text and second_cue in text
        for match in all_matches(pattern, text)
        # `-u 1000:1000` and `-p3306:3306` are ids and ports.
        if not _is_placeholder(match[1]) and (cue == "://" or not _is_small_number(match[1]))
    ]


def _is_small_number(value: str) -> bool:
    return all(part.isdigit() and len(part) <= 5 for part in value.split(":"))


def _authorization_headers(text: str, lowered: str) -> list[Finding]:
    matches = []
    if "bearer " in lowered:
        matches += all_matches(r"(?i)bearer +([\w.~+/-]{8,}=*)", text)
    if "authorization" in lowered:
        header = r"""(?i)authorization[\\"'\] :=,]{1,12}(?:basic|token|bot|apikey) +([\w.~+/-]{8,}=*)"""
        matches += all_matches(header, text)
    if "Basic " in text:
        matches += all_matches(r"Basic ([A-Za-z0-9+/]{10,}=+)", text)
    values = [(match.start(1), match[1].rstrip(".")) for match in matches]
    return [
        (start, start + len(value), "authorization header")
        for start, value in values
        if not _is_placeholder(value) and (_is_cryptic(value) or _is_case_noise(value))
    ]


_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_PASSWORD_WORDS = ("password", "passwd", "passphrase", "pwd", "pass")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_SEPARATORS = (":=", "=>", "=", ": str =", ": string =", ":** ", ":", ">")
_SECRET_KEY_KINDS = (
    *("api", "access", "secret", "private", "signing", "encryption", "auth", "account", "master"),
    *("license", "app", "client", "service", "subscription", "admin", "role"),
)
_HARMLESS_KINDS = (
    *("public", "publishable", "cache", "primary", "foreign", "sort", "partition", "idempotency"),
    *("storage", "page", "next", "continuation", "design", "gpg", "max", "by", "com"),
)
_SECRET_SUFFIXES = ("base", "value", "prod", "production", "dev", "staging", "test", "live", "old", "new")


def _named_values(text: str, lowered: str) -> list[Finding]:
    """Find secrets in `NAME=value`, `name: "value"`, `--name value` and `<name>value`."""
    found = []
    read_to = 0
    for position in _cue_positions(text, lowered):
        if position < read_to:
            continue
        name, name_end = _name_around(text, position)
        separator, value_start = _separator_at(text, name_end)
        label = _label_for(name) if _assigns(name, separator) else None
        if label is None:
            continue
        start, end, quoted = _value_at(text, value_start)
        read_to = start if quoted else end
        if name.startswith("<") and not text.startswith("</", end):
            continue  # `<password>` stands in for one
        literal = quoted or _is_shell_literal(name, separator, text[end : end + 3])
        if _is_secret_value(text[start:end], label, literal=literal, quoted=quoted):
            found.append((start, end, label))
    return found


def _cue_positions(text: str, lowered: str) -> list[int]:
    # "key" and "token" are in most tool output, and compiling a pattern for them costs a millisecond.
    if len(lowered) != len(text):
        lowered = text.replace("İ", "I").lower()
    positions = []
    for cue in _NAME_CUES:
        position = -1
        while (position := lowered.find(cue, position + 1)) >= 0:
            positions.append(position)
    return sorted(positions)


def _name_around(text: str, position: int) -> tuple[str, int]:
    """Return the name that contains a position, and the offset at which the name ends."""
    before, after = text[max(0, position - 48) : position], text[position : position + 40]
    end = position + len(after) - len(after.lstrip(_NAME_CHARACTERS))
    outside = before.rstrip(_NAME_CHARACTERS)
    start = before[len(outside) :]
    if outside.endswith("\\"):
        start = start[1:]
    elif outside.endswith("<"):
        start = "<" + start
    elif not start and outside.lower().endswith(("api ", "access ", "secret ")):
        start = outside.split()[-1].lower() + "_"
    return start + text[position:end], end


def _separator_at(text: str, name_end: int) -> tuple[str, int]:
    """Return the separator after a name, with its spaces, and the offset at which the value starts."""
    window = text[name_end : name_end + 80]
    after_name = window.lstrip("\\\"']`*")
    rest = after_name.lstrip(" \t")
    if rest.startswith(_SEPARATORS) and not rest.startswith(("==", "::")):
        rest = rest.removeprefix(next(filter(rest.startswith, _SEPARATORS))).lstrip(" \t")
    return after_name[: len(after_name) - len(rest)], name_end + len(window) - len(rest)


def _assigns(name: str, separator: str) -> bool:
    if not separator:
        return False
    if separator.isspace():
        return name.startswith("--") and not name.startswith(("--no-", "--ask-", "--with-"))
    return separator.strip() != ">" or name.startswith("<")


def _label_for(name: str) -> str | None:
    """Return the kind of secret that a name implies, or None if it implies none."""
    words = name.lower().strip("<-_").replace("-", "_").split("_")
    if len(words) > 1 and (words[-1].isdigit() or words[-1] in _SECRET_SUFFIXES):
        words.pop()
    joined = "".join(words)
    for word in (*_PASSWORD_WORDS, "secret", "token", "credential", "key", "auth", "authorization"):
        if joined.endswith(word):
            kind = joined.removesuffix(word)
            break
    else:
        return None
    if word in ("pass", "pwd"):
        # Tests pass, compilers have passes, and PWD is a folder.
        is_setting = kind.endswith(("db", "user", "admin", "smtp", "mail")) or (kind and name.isupper())
        return "password" if is_setting and not kind.endswith(_HARMLESS_KINDS) else "credential"
    if word in _PASSWORD_WORDS:
        return "password"
    if kind.endswith(_HARMLESS_KINDS):
        return None
    if word == "key":
        if kind.endswith(_SECRET_KEY_KINDS):
            return "API key"
        return "credential" if kind and name.isupper() else None
    if word == "token":
        return "access token" if kind else "credential"
    return "secret" if word == "secret" else "credential"


def _is_shell_literal(name: str, separator: str, following: str) -> bool:
    """Say whether an unquoted word here is the value itself, and not a variable, a type or prose."""
    ends_here = following[:1] in ("", "\n", "\r", "\\", '"', "'", "`", "<") or following.startswith(" -")
    if separator == "=":
        return name.isupper() or name.startswith("-")
    return ends_here and (name.startswith(("--", "<")) or (name.isupper() and "_" in name))


_STATED = (
    (
        "password",
        ("password", "passphrase"),
        r"(?i)pass(?:word|phrase)(?: (?:for|of|to|on)(?: \S{1,40}){1,3}?)?",
    ),
    ("credential", ("token", "secret", "key"), r"(?i)(?:token|secret|(?:api|access|secret)[ _]?key)"),
)
_STATED_IN_CHINESE = (
    ("password", ("密码", "密碼", "口令", r"\u5bc6\u7801")),
    ("credential", ("密钥", "秘钥", "密鑰", "令牌")),
)
_CHINESE_IS = r" ?(?:就?是|[改设]?[为為成]|:|=|\\u662f|\\uff1a)?:? *"


def _stated_values(text: str, lowered: str) -> list[Finding]:
    """Find secrets stated in a sentence, such as "my password is …" or "密码是…"."""
    patterns = [
        (label, noun + r" (?:is|was)(?: now)?:? +")
        for label, cues, noun in _STATED
        if (" is" in lowered or " was" in lowered) and _is_stated(lowered, cues)
    ]
    patterns += [
        (label, re.escape(noun) + _CHINESE_IS)
        for label, nouns in _STATED_IN_CHINESE
        for noun in nouns
        if noun in text
    ]
    found = []
    for label, pattern in patterns:
        read_to = 0
        for match in all_matches(pattern, text):
            if match.end() >= read_to:
                start, read_to, quoted = _value_at(text, match.end())
                value = text[start:read_to]
                if _is_secret_value(value, label, literal=quoted and " " not in value, quoted=quoted):
                    found.append((start, read_to, label))
    return found


def _is_stated(lowered: str, nouns: tuple[str, ...]) -> bool:
    links = (" is", " was", " for ", " of ", " to ", " on ")
    return any(noun + link in lowered for noun in nouns if noun in lowered for link in links)


# `,`, `;` and `&` belong to a value unless another setting follows.
_BARE_VALUE = r"(?:[!#-%(-+\--:=-\[\]-_a-~\xc0-\xff]|[,;&](?![\w &-]{0,32}[=:&]))*+"


def _value_at(text: str, start: int) -> tuple[int, int, bool]:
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
    *("int32", "int64", "bytes", "uuid", "1password", "varchar", "2fa", "erc20", "erc721"),
)
_REFERENCE_STARTS = (
    *("<", "{", "[", "(", "%(", "%s", "#{", "${", "$(", "\\", "--", "./", "../", "~/", "@/", "&"),
    *("http://", "https://", "op://", "arn:", "env:", "env(", "vault:", "file:"),
)


def _is_secret_value(value: str, label: str, *, literal: bool, quoted: bool) -> bool:
    if len(value) < (4 if label == "password" else 6) or _is_placeholder(value):
        return False
    if " " in value:
        words = value.lower().split()
        is_phrase = value.isascii() and value[0].isalnum() and "\\" not in value
        return label == "password" and is_phrase and (_STAND_INS | _PROSE_WORDS).isdisjoint(words)
    if not quoted and _is_code(value):
        return False
    if label == "credential":
        return len(value) >= 8 and (_is_cryptic(value) or _is_case_noise(value))
    if literal:
        return any(character.isascii() and character.isalnum() for character in value)
    return len(value) >= 6 and (_is_cryptic(value) or (label == "password" and value.isdigit()))


def _is_placeholder(value: str) -> bool:
    lowered = value.lower()
    marks = (REDACTED[:-1], "...", "…", "***", "${", "{{")
    if value.startswith(_REFERENCE_STARTS) or any(mark in value for mark in marks):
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
    if len(parts) == 1 and value.isalpha() and not value.isupper() and not _is_case_noise(value):
        return "".join(" " + letter if letter.isupper() else letter for letter in value).split()
    return parts


def _is_variable(value: str) -> bool:
    name = value.lstrip("$%").rstrip("%").removeprefix("env:")
    if value.startswith(("$", "%")):
        return name.isdigit() or (name.isidentifier() and (name.isupper() or not _is_cryptic(name)))
    return "_" in name and name.isupper() and name.isidentifier() and not is_generated(name)


def _is_path(value: str) -> bool:
    if value[1:3] in (":\\", ":/") or value.endswith((".pem", ".json", ".txt", ".key", ".env", ".md")):
        return True
    # Base64 can start with a slash too, but does not go on with a lower-case word.
    first = value.removeprefix("/").partition("/")[0]
    is_folder = first.removeprefix(".").isalpha() and (first.islower() or first == "Users")
    return "/" in value and is_folder and not _is_case_noise(value)


def _is_code(value: str) -> bool:
    """Say whether a value is a call, a subscript or an attribute: `getpass()`, `keys[0]`, `self.key`."""
    head = value.replace("[", "(").replace("{", "(").partition("(")[0]
    if "->" in head:
        head = head.removeprefix("$")
    names = (
        head.replace(".#", ".")
        .replace("?.", ".")
        .replace("::", ".")
        .replace("->", ".")
        .rstrip("!")
        .split(".")
    )
    opens_arguments = value.endswith(("(", "{"))  # a long name before these is a function or a type
    if not all(name.isidentifier() and (len(name) <= 32 or opens_arguments) for name in names):
        return False
    if "{" in value and len(names) == 1 and not opens_arguments:
        return False
    return len(names) > 1 or head != value


def _is_cryptic(value: str) -> bool:
    """Say whether a value looks random: letters mixed with digits or symbols, or long mixed case."""
    if not value.isascii() and not any(character.isdigit() for character in value):
        return False
    parts = value.replace("_", "-").replace(".", "-").replace("/", "-").rstrip("!?*").split("-")
    if len(value) >= 16 and _is_case_noise(value):
        return True
    mixed = any(len(part) >= 5 and not part.isalpha() and not part.isdigit() for part in parts)
    numbered = any(part.isdigit() and len(part) >= 3 for part in parts[1:]) and parts[0].isalpha()
    return (mixed or numbered) and any(character.isalpha() for character in value)


def _is_case_noise(value: str) -> bool:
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
