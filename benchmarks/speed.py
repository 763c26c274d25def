"""Whole commands as multiples of `python -c pass`: python -m benchmarks.speed [RECORDS...]"""

import sys

from benchmarks.machine import Machine, Prose, report, scratch
from ecc_git.text.digest import digest


def fill(machine: Machine, prose: Prose, count: int) -> None:
    machine.json("init")
    for number in range(count):
        name = f"rule-{number}.md"
        path = (
            machine.store / "global" / "instincts" / (digest(name, length=2) if number >= 1000 else "") / name
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(prose.instinct(number))
    machine.json("save")
    machine.settle()


def commands(machine: Machine, prose: Prose, count: int) -> None:
    def timed(name: str, target: float | None, words: object) -> None:
        ratio = machine.ratio(lambda number: machine.run("ecc-git", *words(number)))
        report(f"{name}, {count:,} records", ratio, target if count == 10_000 else None)

    timed("status", 10, lambda _: ["status"])
    timed("status --json", 10, lambda _: ["status", "--json"])
    timed("search", 10, lambda _: ["search", prose(4)])
    timed("context --prompt", 10, lambda _: ["context", "--prompt", prose(12)])
    add = ["instinct", "add", "--scope", "global", "--trigger", "when saving", "--action"]
    timed("one save", 25, lambda number: [*add, prose(12), f"new-{number}"])

    def plain_git(number: int) -> None:
        (machine.store / f"note-{number}.txt").write_text(prose(40))
        machine.run("git", "-C", machine.store, "add", f"note-{number}.txt")
        machine.run("git", "-C", machine.store, "commit", "-q", "--no-verify", "-m", "note")

    report(f"plain git add and commit, {count:,} records", machine.ratio(plain_git))


def main() -> None:
    for count in [int(word) for word in sys.argv[1:]] or [10_000]:
        with scratch() as machine:
            prose = Prose()
            fill(machine, prose, count)
            commands(machine, prose, count)


if __name__ == "__main__":
    main()
