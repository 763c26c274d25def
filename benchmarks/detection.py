"""Rule detection on real, model-labelled messages: python -m benchmarks.detection [--data DIR]

A third of the messages is held out. Develop with --development-only, and never read the other rows.
"""

import argparse
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.machine import DATA
from ecc_git.detect.cues import detect

Row = dict[str, str]


def is_held_out(source: str) -> bool:
    """Split by repository, so that one person's habits never fall on both sides."""
    return int(hashlib.sha256(source.encode()).hexdigest(), 16) % 3 == 0


def report(name: str, rows: Sequence[Row]) -> str:
    rules = [detect(row["text"]).kind == "rule" for row in rows if row["label"] == "rule"]
    others = [(detect(row["text"]).kind == "rule", row["sampled"]) for row in rows if row["label"] != "rule"]
    random = [flagged for flagged, sampled in others if sampled == "random"]
    found, wrong, missed = sum(rules), sum(flagged for flagged, _ in others), rules.count(False)
    return (
        f"{name}: {len(rows)} messages, TP {found}, FP {wrong}, FN {missed}, "
        f"precision {_ratio(found, found + wrong):.2f}, recall {_ratio(found, len(rules)):.2f}, "
        f"F1 {_ratio(2 * found, 2 * found + wrong + missed):.2f}, "
        f"false alarms {sum(random)}/{len(random)} random ({_ratio(sum(random), len(random)):.1%})"
    )


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder with messages.jsonl")
    parser.add_argument("--development-only", action="store_true", help="leave the held-out third unscored")
    options = parser.parse_args()
    path = options.data / "messages.jsonl"
    if not path.is_file():
        parser.error(f"{path} does not exist; name its folder with --data")
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    print(report("development", [row for row in rows if not is_held_out(row["source"])]))
    if not options.development_only:
        print(report("held out", [row for row in rows if is_held_out(row["source"])]))


if __name__ == "__main__":
    main()
