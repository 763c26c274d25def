"""Importing 10,000 instincts, in units of `python -c pass`: python -m benchmarks.importing"""

import statistics

from benchmarks.machine import Prose, report, scratch

COUNT, RUNS = 10_000, 3


def one_run(text: str) -> tuple[float, float, int]:
    with scratch() as machine:
        source = machine.home / "instincts.yaml"
        source.write_text(text)
        results = []
        first = machine.ratio(lambda _: results.append(machine.json("import", source)), runs=1)
        machine.settle()
        repeat = machine.ratio(lambda _: results.append(machine.json("import", source)), runs=1)
        if len(results[0]["added"]) != COUNT:
            raise SystemExit(f"only {len(results[0]['added'])} instincts came in")
        return first, repeat, results[1]["commit"] is not None


def main() -> None:
    prose = Prose()
    text = "\n".join(map(prose.instinct, range(COUNT)))
    first, repeat, commits = zip(*(one_run(text) for _ in range(RUNS)), strict=True)
    report(f"import {COUNT:,} instincts into a new store", statistics.median(first), 600)
    report("the same import again", statistics.median(repeat))
    report("commits made by the repeats", sum(commits), 0)


if __name__ == "__main__":
    main()
