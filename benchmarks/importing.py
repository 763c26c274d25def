"""Imports into a new store, as multiples of `python -c pass`: python -m benchmarks.importing [RECORDS...]"""

import json
import statistics
from collections.abc import Callable

from benchmarks.machine import Prose, report, runs_at, scratch, sizes

_A_FILE = 10_000  # records; 100,000 instincts would pass the limit of one imported file


def one_run(command: list[str], suffix: str, records: list[str]) -> tuple[float, float, float]:
    with scratch() as machine:
        folder = machine.home / "source"
        folder.mkdir()
        for start in range(0, len(records), _A_FILE):
            (folder / f"{start}{suffix}").write_text("\n".join(records[start : start + _A_FILE]))
        results = []
        first = machine.ratio(lambda _: results.append(machine.json(*command, folder)), runs=1)
        status = machine.ratio(lambda _: machine.run("ecc-git", "status", "--json"))
        machine.settle()
        repeat = machine.ratio(lambda _: results.append(machine.json(*command, folder)), runs=1)
        if len(results[0]["added"]) != len(records) or results[1]["commit"]:
            raise SystemExit("Not every record came in, or the repeat made a commit.")
        return first, status, repeat


def measure(command: list[str], suffix: str, record: Callable[[int], str], count: int) -> None:
    records = list(map(record, range(count)))
    first, status, repeat = zip(
        *(one_run(command, suffix, records) for _ in range(runs_at(count))), strict=True
    )
    target = 600 if (command, count) == (["import"], 10_000) else None
    report(f"{' '.join(command)}, {count:,} records", statistics.median(first), target)
    report("status --json right after it", statistics.median(status), target and 10)
    report("the same import again, which makes no commit", statistics.median(repeat))


if __name__ == "__main__":
    prose = Prose()
    for size in sizes():
        measure(["import"], ".yaml", prose.instinct, size)
        measure(["memory", "import"], ".jsonl", lambda _: json.dumps({"text": f"{prose(18)}."}), size)
