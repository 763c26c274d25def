"""Why a command failed, in our words. Output is untrusted: one short name is all that is taken from it."""

import re

_NAME = r"([A-Za-z_@][\w.+-]{0,30})"
# Faults of the set-up. A failed assertion or a syntax error is a fault of the day's code, and is not here.
_SIGNATURES = tuple(
    (re.compile(pattern, re.MULTILINE), wording)
    for pattern, wording in (
        (rf"command not found: {_NAME}$", "{}: command not found"),
        (rf"(?:^|[ /]){_NAME}: (?:command )?not found$", "{}: command not found"),
        (rf"No module named '?{_NAME}(?:'|$)", "No module named {}"),
        (r"Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND", "Cannot find module"),
        (r"externally-managed-environment", "externally-managed-environment"),
        (r"EADDRINUSE|[Aa]ddress already in use", "Address already in use"),
        (r"ECONNREFUSED|[Cc]onnection refused|could not connect to server", "Connection refused"),
        (r"Cannot connect to the Docker daemon", "Cannot connect to the Docker daemon"),
        (r"EACCES|[Pp]ermission denied", "Permission denied"),
        (r"no such table|relation \S{1,80} does not exist|[Pp]ending ?[Mm]igration", "missing table"),
        (r"[Mm]issing script|No rule to make target", "no such target"),
        (r"heap out of memory", "out of memory"),
        (r"KeyError: '([A-Z][A-Z_]{2,30})'|\b([A-Z][A-Z_]{2,30}) (?:is not|must be) set", "{} is not set"),
        (r"\b(ERESOLVE|EBADENGINE|ImproperlyConfigured|ERR_OSSL_EVP_UNSUPPORTED)\b", "{}"),
        (r"unrecognized (?:arguments|option)|[Uu]nknown (?:option|flag)", "unknown option"),
        (r"non-fast-forward|\(fetch first\)", "non-fast-forward"),
    )
)
_REJECTED = re.compile(r"user doesn't want to|rejected by (?:the )?user|\[Request interrupted|user rejected")


def signature(output: str) -> str:
    for pattern, wording in _SIGNATURES:
        if found := pattern.search(output):
            return wording.format(*filter(None, found.groups()))
    return ""


def is_rejection(output: str) -> bool:
    return bool(_REJECTED.search(output[:200]))
