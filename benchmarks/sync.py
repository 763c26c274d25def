"""Sync with a local remote, as multiples of `python -c pass`: python -m benchmarks.sync [RECORDS...]"""

import statistics

from benchmarks.machine import Machine, Prose, report, scratch, seconds, sizes


def change(machine: Machine, prose: Prose, count: int) -> None:
    for number in range(count):
        (machine.store / "global" / "instincts" / f"rule-{number}.md").write_text(prose.instinct(number))
    machine.json("save")
    machine.settle()


def measure(one: Machine, two: Machine, records: int) -> None:
    prose, remote = Prose(), one.home / "remote.git"
    one.stock_instincts(prose, records)
    one.run("git", "init", "-q", "--bare", "-b", "main", remote)
    one.json("sync", "--remote", remote, "--yes")
    two.json("init", "--from", remote)
    two.settle()
    idle = one.ratio(lambda _: one.json("sync"))
    report(f"sync with nothing to do, {records:,} records", idle, 30 if records == 10_000 else None)
    for count in (1, 100, 1000):
        sent, received = [], []
        for _ in range(3):
            change(one, prose, min(count, records))
            sent.append(one.ratio(lambda _: one.json("sync"), runs=1))
            received.append(two.ratio(lambda _: two.json("sync"), runs=1))
        report(f"sync that sends {count:,} changed of {records:,}", statistics.median(sent))
        report(f"sync that receives {count:,} changed of {records:,}", statistics.median(received))
    secret = "Zebra7Quilt9Mango"
    one.json("instinct", "add", "door", "--trigger", "when opening", "--action", f"Use {secret}.")
    for machine in (one, two):
        machine.json("sync")
    report(
        f"purge --push, {records:,} records, seconds",
        seconds(lambda: one.run("ecc-git", "purge", "--push", "-y", stdin=secret)),
    )
    report("following that purge, seconds", seconds(lambda: two.json("sync", "--yes")))


if __name__ == "__main__":
    for size in sizes():
        with scratch() as first, scratch() as second:
            measure(first, second, size)
