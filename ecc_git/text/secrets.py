"""Find and redact credentials.

The hook runs this on every tool call, so it imports only `re`, and a pattern is compiled only
after a substring test says that it can match. Scans stay linear: a pattern either fails within a
bounded distance or consumes what it has read.
"""

from ecc_git.core.lazy import re
from ecc_git.text.secret_places import REDACTED, Finding, all_matches, is_generated, placed_secrets

__all__ = ["ALLOW_MARKER", "REDACTED", "find_secrets", "redact"]

ALLOW_MARKER = "ecc-git:allow-secret"


# Each replacement is as long as what it replaces, so that offsets hold for the text as it was given.
_PLAIN_FORMS = (
    *((space, " ") for space in "\xa0\u1680\u202f\u205f\u3000"),
    *((chr(space), " ") for space in range(0x2000, 0x200B)),
    ("« ", ' "'),
    (" »", '" '),
    *((quote, '"') for quote in "“”„«»「」『』＂"),
    *((quote, "'") for quote in "‘’‚‹›"),
    ("：", ":"),
    ("＝", "="),
)


def find_secrets(text: str) -> list[Finding]:
    """Return the credentials for which a record is refused, in order and not overlapping.

    Made-up examples are left out. `redact` removes those too, since a person's password may be as weak.
    """
    if not (found := _candidates(text)):
        return found
    from ecc_git.text.secret_examples import is_example  # The hook never needs this.

    return [(start, end, label) for start, end, label in found if not is_example(text, start, end)]


def _candidates(text: str) -> list[Finding]:
    if not text.isascii():
        for typographic, plain in _PLAIN_FORMS:
            text = text.replace(typographic, plain)
    # Of two findings that start together, the one listed first gives the label.
    found = [*_private_keys(text), *_vendor_tokens(text), *_web_tokens(text), *placed_secrets(text)]
    merged: list[Finding] = []
    for start, end, label in sorted(found, key=lambda finding: finding[0]):
        if merged and start < merged[-1][1]:
            start, reached, label = merged.pop()
            end = max(end, reached)
        merged.append((start, end, label))
    return merged


def redact(text: str) -> str:
    """Replace each credential with `[REDACTED]`."""
    # A replacement can uncover a neighbour. Text built to do that again and again is dropped whole.
    for _ in range(5):
        secrets = _candidates(text)
        if not secrets:
            return text
        starts = [0, *(end for _, end, _ in secrets)]
        ends = [*(start for start, _, _ in secrets), len(text)]
        text = REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return REDACTED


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


def _vendor_tokens(text: str) -> list[Finding]:
    return [
        (match.start(), match.end(), label)
        for label, prefixes, rest in _VENDORS
        for prefix in prefixes
        if prefix in text
        for match in all_matches(f"{re.escape(prefix)}({rest})", text)
        if _starts_word(text, match.start()) and is_generated(match[1])
    ]


def _web_tokens(text: str) -> list[Finding]:
    if "eyJ" not in text:
        return []
    matches = all_matches(r"eyJ[\w-]{8,}(\.[\w-]{8,}(?:\.[\w-]+){0,3})?", text)
    return [(match.start(), match.end(), "JSON Web Token") for match in matches if match[1]]


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 6) : start]
    after_escape = before[-2:-1] == "\\" or before[-3:-2] == "%" or before.startswith("\\u")
    return after_escape or not (before[-1:].isascii() and before[-1:].isalnum())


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


def _private_keys(text: str) -> list[Finding]:
    if "PRIVATE KEY" not in text:
        return []
    # A header with no key after it is prose about keys.
    blocks = [match for match in all_matches(_KEY_BLOCK, text) if match[1] or (match[2] and match[3])]
    return [(block.start(), block.end(), "private key") for block in blocks] + _key_tails(text)


def _key_tails(text: str) -> list[Finding]:
    """Find private keys whose start is cut off, as `tail` prints them."""
    found = []
    floor = 0
    for footer in all_matches(_KEY_FOOTER, text):
        if lines := re.match(_KEY_LINES_BACKWARDS, text[floor : footer.start()][::-1]):
            start = footer.start() - len(lines[0])
            splits_escape = text[start - 1 : start] == "\\"
            found.append((start + splits_escape, footer.end(), "private key"))
        floor = footer.end()
    return found
