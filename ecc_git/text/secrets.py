"""Find and redact credentials.

The hook runs this on every tool call, so it imports only `re`, and a pattern is compiled only
after a substring test says that it can match. Scans stay linear: a pattern either fails within a
bounded distance or consumes what it has read.
"""

from __future__ import annotations

from ecc_git.lazy import re

ALLOW_MARKER = "ecc-git:allow-secret"
REDACTED = "[REDACTED]"


class Secret:
    """Where a credential is, and of what kind. It never holds the value."""

    __slots__ = ("end", "label", "start")

    def __init__(self, start: int, end: int, label: str) -> None:
        self.start = start
        self.end = end
        self.label = label

    def __repr__(self) -> str:
        return f"Secret({self.start}, {self.end}, {self.label!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash((self.start, self.end, self.label))


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and not overlapping."""
    lowered = text.lower()
    # Of two findings that start together, the one listed first gives the label.
    found = [
        *_private_keys(text),
        *_vendor_tokens(text),
        *_web_tokens(text),
        *_authorization_headers(text, lowered),
        *_logins(text),
        *_named_values(text, lowered),
        *_told_values(text, lowered),
    ]
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, secret.end)
        else:
            merged.append(secret)
    return merged


def redact(text: str) -> str:
    """`text` with each credential replaced by `[REDACTED]`."""
    # A replacement can uncover a neighbour. Text built to do that again and again is dropped whole.
    for _ in range(5):
        secrets = find_secrets(text)
        if not secrets:
            return text
        starts = [0, *(secret.end for secret in secrets)]
        ends = [*(secret.start for secret in secrets), len(text)]
        text = REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return REDACTED


def _matches(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(pattern, text, re.ASCII))


def _holds_any(text: str, cues: tuple[str, ...]) -> bool:
    return any(cue in text for cue in cues)


# Tokens that are known by their shape

# Label, prefixes, and the pattern of what follows a prefix.
_VENDORS = (
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    ("GitLab token", ("glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"), r"[\w-]{20,}(?:\.\w+){0,2}"),
    ("AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    ("Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xoxc-", "xapp-"), r"[\w-]{10,}"),
    ("Slack webhook", ("hooks.slack.com/services/",), r"[\w/]{24,}"),
    ("Discord webhook", ("discord.com/api/webhooks/",), r"[\w/-]{40,}"),
    ("Stripe key", ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"\w{16,}"),
    ("Anthropic key", ("sk-ant-",), r"[\w-]{16,}"),
    ("OpenAI key", ("sk-",), r"[\w-]{20,}"),
    ("Google key", ("AIza", "GOCSPX-", "ya29."), r"[\w-]{28,}"),
    ("npm token", ("npm_",), r"[A-Za-z0-9]{32,}"),
    ("PyPI token", ("pypi-Ag",), r"[\w-]{30,}"),
    ("Hugging Face token", ("hf_",), r"[A-Za-z0-9]{30,}"),
    ("Groq key", ("gsk_",), r"[A-Za-z0-9]{40,}"),
    ("SendGrid key", ("SG.",), r"[\w-]{20,24}\.[\w-]{30,}"),
    ("Docker token", ("dckr_pat_",), r"[\w-]{24,}"),
    ("DigitalOcean token", ("dop_v1_",), r"\w{40,}"),
    ("Shopify token", ("shpat_", "shpss_"), r"\w{32,}"),
    ("Vault token", ("hvs.",), r"[\w-]{24,}"),
    ("age key", ("AGE-SECRET-KEY-1",), r"\w{40,}"),
)


def _vendor_tokens(text: str) -> list[Secret]:
    return [
        Secret(match.start(), match.end(), label)
        for label, prefixes, rest in _VENDORS
        for prefix in prefixes
        if prefix in text
        for match in _matches(f"{re.escape(prefix)}({rest})", text)
        if _starts_word(text, match.start()) and _is_generated(match[1])
    ]


def _web_tokens(text: str) -> list[Secret]:
    if "eyJ" not in text:
        return []
    matches = _matches(r"eyJ[\w-]{8,}(\.[\w-]{8,}(?:\.[\w-]+){0,3})?", text)
    return [Secret(match.start(), match.end(), "JSON Web Token") for match in matches if match[1]]


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 6) : start]
    after_escape = before[-2:-1] == "\\" or before[-3:-2] == "%" or before.startswith("\\u")
    return after_escape or not (before[-1:].isascii() and before[-1:].isalnum())


def _is_generated(body: str) -> bool:
    """Tell a token's body from `your-key-goes-here`, `xxxx` and `learn-pipeline-v2`."""
    parts = body.replace("_", "-").replace("/", "-").split("-")
    if not max(parts, key=len).strip("xX"):
        return False
    return any(len(part) >= 16 or (len(part) >= 6 and not _is_word(part)) for part in parts)


def _is_word(text: str) -> bool:
    return text.isalpha() and (text.isupper() or text[1:] == text[1:].lower())


# Private keys

# What may part two lines of a key: white space, escaped newlines, quotes, a viewer's line numbers.
_KEY_GAP = r"""(?:[\s"',>#]|\\++[nrt"]?|\d{1,6}[\t→]|-(?!-)|\+\s)*+"""
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}+"
    rf"((?:{_KEY_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|MII[A-Za-z0-9+/=]*+))*+)"
    rf"((?:{_KEY_GAP}[A-Za-z0-9+/=]++(?=[\r\n\\\"]|\Z|\s?-----)){{0,2}}+)"
    rf"([.…]{{0,3}}{_KEY_GAP}-----END [A-Z0-9 ]{{0,40}}-----)?"
)
_KEY_FOOTER = r"-----END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINES_BACKWARDS = r"(?:\s|[nr]?\\)*+[A-Za-z0-9+/=]++(?:[\s\\]++(?:r\\++)?[A-Za-z0-9+/=]{40,}+)++"


def _private_keys(text: str) -> list[Secret]:
    if "PRIVATE KEY" not in text:
        return []
    # A header with no key after it is prose about keys.
    blocks = [match for match in _matches(_KEY_BLOCK, text) if match[1] or (match[2] and match[3])]
    return [Secret(block.start(), block.end(), "private key") for block in blocks] + _key_tails(text)


def _key_tails(text: str) -> list[Secret]:
    """Keys whose start is cut off, as `tail` prints them."""
    found = []
    floor = 0
    for footer in _matches(_KEY_FOOTER, text):
        if lines := re.match(_KEY_LINES_BACKWARDS, text[floor : footer.start()][::-1]):
            start = footer.start() - len(lines[0])
            splits_escape = text[start - 1 : start] == "\\"
            found.append(Secret(start + splits_escape, footer.end(), "private key"))
        floor = footer.end()
    return found


# Values that are known by where they stand

_LOGINS = (
    ("password in a URL", "://", "@", r"""://[^\s/:@"'\\]*+:([^\s/"'\\]+)@"""),
    ("password", "curl ", ":", r""" (?:-u ?|--user[ =])\\?["']?[\w.@-]{0,64}+:([^\s"'`\\]+)"""),
    ("password", "mysql", " -p", r"""mysql\w{0,8} [^\n|;&]{0,120}?(?<= )-p\\?["']?([^\s"'`\\]+)"""),
    ("password", "sshpass", " -p", r"""sshpass -p ?\\?["']?([^\s"'`\\]+)"""),
    ("password", "docker login", " -p", r"""docker login [^\n|;&]{0,120}?(?<= )-p \\?["']?([^\s"'`\\]+)"""),
)


def _logins(text: str) -> list[Secret]:
    return [
        Secret(match.start(1), match.end(1), label)
        for label, cue, second_cue, pattern in _LOGINS
        if cue in text and second_cue in text
        for match in _matches(pattern, text)
        # `-u 1000:1000` and `-p3306:3306` are ids and ports.
        if not _is_placeholder(match[1]) and (cue == "://" or not _is_small_number(match[1]))
    ]


def _is_small_number(value: str) -> bool:
    return all(part.isdigit() and len(part) <= 5 for part in value.split(":"))


def _authorization_headers(text: str, lowered: str) -> list[Secret]:
    matches = []
    if "bearer " in lowered:
        matches += _matches(r"(?i)bearer +([\w.~+/-]{8,}=*)", text)
    if "authorization" in lowered:
        header = r"""(?i)authorization[\\"'\] :=,]{1,12}(?:basic|token|bot|apikey) +([\w.~+/-]{8,}=*)"""
        matches += _matches(header, text)
    if "Basic " in text:
        matches += _matches(r"Basic ([A-Za-z0-9+/]{10,}=+)", text)
    values = [(match.start(1), match[1].rstrip(".")) for match in matches]
    return [
        Secret(start, start + len(value), "authorization header")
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


def _named_values(text: str, lowered: str) -> list[Secret]:
    """`NAME=value`, `name: "value"`, `--name value` and `<name>value`."""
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
            found.append(Secret(start, end, label))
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
    """The name that holds this position, and where it ends."""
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
    """What stands between a name and its value, with its spaces, and where the value starts."""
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
    """What a value of this name would be, or None if the name is that of nothing secret."""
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
    """Whether a bare word here is the value itself, and not a variable, a type or prose."""
    ends_here = following[:1] in ("", "\n", "\r", "\\", '"', "'", "`", "<") or following.startswith(" -")
    if separator == "=":
        return name.isupper() or name.startswith("-")
    return ends_here and (name.startswith(("--", "<")) or (name.isupper() and "_" in name))


_TOLD = (
    (
        "password",
        ("password", "passphrase"),
        r"(?i)pass(?:word|phrase)(?: (?:for|of|to|on)(?: \S{1,40}){1,3}?)?",
    ),
    ("credential", ("token", "secret", "key"), r"(?i)(?:token|secret|(?:api|access|secret)[ _]?key)"),
)
_TOLD_IN_CHINESE = (
    ("password", ("密码", "密碼", "口令", r"\u5bc6\u7801")),
    ("credential", ("密钥", "秘钥", "密鑰", "令牌")),
)
_CHINESE_IS = r" ?(?:就?是|[改设]?[为為成]|：|:|=|\\u662f|\\uff1a)?(?:：|:)? ?(?:“|「)?"


def _told_values(text: str, lowered: str) -> list[Secret]:
    """Values given in a sentence: "my password is …", "密码是…"."""
    patterns = [
        (label, noun + r" (?:is|was)(?: now)?:? +")
        for label, cues, noun in _TOLD
        if _holds_any(lowered, (" is", " was")) and _is_told(lowered, cues)
    ]
    patterns += [
        (label, re.escape(noun) + _CHINESE_IS)
        for label, nouns in _TOLD_IN_CHINESE
        for noun in nouns
        if noun in text
    ]
    found = []
    for label, pattern in patterns:
        read_to = 0
        for match in _matches(pattern, text):
            if match.end() >= read_to:
                start, read_to, quoted = _value_at(text, match.end())
                value = text[start:read_to]
                if _is_secret_value(value, label, literal=quoted and " " not in value, quoted=quoted):
                    found.append(Secret(start, read_to, label))
    return found


def _is_told(lowered: str, nouns: tuple[str, ...]) -> bool:
    links = (" is", " was", " for ", " of ", " to ", " on ")
    return any(noun + link in lowered for noun in nouns if noun in lowered for link in links)


# Reading and judging a value

# `,`, `;` and `&` belong to a value unless another setting follows.
_BARE_VALUE = r"(?:[!#-%(-+\--:=-\[\]-_a-~\xc0-\xff]|[,;&](?![\w &-]{0,32}[=:&]))*+"


def _value_at(text: str, start: int) -> tuple[int, int, bool]:
    """The span of the value that begins at `start`, inside its quotes, and whether it has any."""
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
    if value.startswith(_REFERENCE_STARTS) or _holds_any(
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
    """The parts of a name in snake, kebab, dotted or camel case."""
    parts = value.replace("_", " ").replace("-", " ").replace(".", " ").replace("/", " ").split()
    if len(parts) == 1 and value.isalpha() and not value.isupper() and not _is_case_noise(value):
        return "".join(" " + letter if letter.isupper() else letter for letter in value).split()
    return parts


def _is_variable(value: str) -> bool:
    name = value.lstrip("$%").rstrip("%").removeprefix("env:")
    if value.startswith(("$", "%")):
        return name.isdigit() or (name.isidentifier() and (name.isupper() or not _is_cryptic(name)))
    return "_" in name and name.isupper() and name.isidentifier() and not _is_generated(name)


def _is_path(value: str) -> bool:
    if value[1:3] in (":\\", ":/") or value.endswith((".pem", ".json", ".txt", ".key", ".env", ".md")):
        return True
    # Base64 can start with a slash too, but does not go on with a lower-case word.
    first = value.removeprefix("/").partition("/")[0]
    is_folder = first.removeprefix(".").isalpha() and (first.islower() or first == "Users")
    return "/" in value and is_folder and not _is_case_noise(value)


def _is_code(value: str) -> bool:
    """A call, a subscript or an attribute: `getpass()`, `keys[0]`, `self.s3_key`."""
    head = value.replace("[", "(").partition("(")[0]
    names = head.replace("?.", ".").replace("::", ".").replace("->", ".").rstrip("!").split(".")
    if not all(name.isidentifier() and len(name) <= 32 for name in names):
        return False
    return len(names) > 1 or head != value


def _is_cryptic(value: str) -> bool:
    """Unlike any word, number or name: letters mixed with digits or symbols, or long noise."""
    if not value.isascii() and not any(character.isdigit() for character in value):
        return False
    parts = value.replace("_", "-").replace(".", "-").replace("/", "-").rstrip("!?*").split("-")
    if len(value) >= 16 and _is_case_noise(value):
        return True
    mixed = any(len(part) >= 5 and not part.isalpha() and not part.isdigit() for part in parts)
    numbered = any(part.isdigit() and len(part) >= 3 for part in parts[1:]) and parts[0].isalpha()
    return (mixed or numbered) and any(character.isalpha() for character in value)


def _is_case_noise(value: str) -> bool:
    """Whether the case changes more often than it does in camelCase."""
    letters = [letter.isupper() for letter in value[:64] if letter.isalpha()]
    changes = sum(letters[index] != letters[index - 1] for index in range(1, len(letters)))
    return len(letters) >= 8 and changes > 0.3 * len(letters) and sum(letters) > 0.3 * len(letters)
