"""Rule detection on real, model-labelled messages: python -m benchmarks.detection [--data DIR]"""

import hashlib


def is_held_out(source: str) -> bool:
    """Split by repository, so that one person's habits never fall on both sides."""
    return int(hashlib.sha256(source.encode()).hexdigest(), 16) % 3 == 0
