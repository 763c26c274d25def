"""Short SHA-256 hashes, used as stable ids."""

import sys

from ecc_git.core import utf8

# hashlib loads OpenSSL, which the hook cannot afford on every tool call.
try:
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256


def digest(*parts: str, length: int = 12) -> str:
    return str(sha256(utf8.encode("\0".join(parts))).hexdigest()[:length])
