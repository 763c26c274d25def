"""Clusters, duplicates and the time of `evolve`: python -m benchmarks.evolve [--list]

The duplicate groups are model-labelled. Tune on the even ones alone. --list prints the clusters, to be read.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable

from benchmarks.machine import DATA, Machine, Prose, report, scratch, seconds


def fill(machine: Machine, texts: Iterable[str]) -> None:
    source = machine.home / "instincts.yaml"
    source.write_text("\n".join(texts), encoding="utf-8")
    machine.json("import", source)


def quality() -> None:
    with scratch() as machine:
        paths = (DATA / "instinct-store").glob("[a-z]*.md")
        fill(machine, (path.read_text(encoding="utf-8") for path in paths))
        found = machine.json("evolve")
        offered = machine.json("evolve", "--generate", "--limit", 0)["proposals"]
    report("instincts", found["analysed"])
    for kind, number in Counter(cluster["kind"] for cluster in found["clusters"]).items():
        report(f"{kind} clusters", number)
    report("proposals", len(offered))
    score_duplicates(found["duplicates"])
    if "--list" in sys.argv:
        for cluster in found["clusters"]:
            print(cluster["kind"], f"{cluster['name']}:", *cluster["instincts"])


def score_duplicates(listed: list[list[str]]) -> None:
    """A listed group finds a labelled one if it holds two of its members."""
    labelled = json.loads((DATA / "instinct-store.duplicates.json").read_text(encoding="utf-8"))

    def matched(these: list[list[str]], those: list[list[str]]) -> int:
        return sum(any(len({*one} & {*other}) > 1 for other in those) for one in these)

    for name, half in (("tuning", labelled[::2]), ("held-out", labelled[1::2])):
        report(f"duplicate groups found, {name} half (of {len(half)})", matched(half, listed))
    report(f"duplicate groups found (of {len(labelled)})", matched(labelled, listed), 10, at_least=True)
    right = matched(listed, labelled)
    report(f"wrong groups (of {len(listed)} listed)", len(listed) - right, right)


def speed(count: int = 10_000) -> None:
    prose = Prose()
    with scratch() as machine:
        fill(machine, map(prose.instinct, range(count)))
        machine.settle()
        report(f"evolve at {count:,}, seconds", seconds(lambda: machine.json("evolve")))
        report(f"evolve at {count:,}, in start-ups", machine.ratio(lambda _: machine.json("evolve"), runs=3))


if __name__ == "__main__":
    quality()
    speed()
