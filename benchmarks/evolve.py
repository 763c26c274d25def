"""Clusters, duplicates and the time of `evolve`: python -m benchmarks.evolve [--list] [RECORDS...]

The duplicate groups are model-labelled. Tune on the even ones alone. --list prints the clusters, to be read.
"""

import json
import sys
from collections import Counter

from benchmarks.machine import DATA, Prose, report, runs_at, scratch, sizes


def quality() -> None:
    with scratch() as machine:
        paths, source = (DATA / "instinct-store").glob("[a-z]*.md"), machine.home / "instincts.yaml"
        source.write_text("\n".join(path.read_text(encoding="utf-8") for path in paths), encoding="utf-8")
        machine.json("import", source)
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


def speed(count: int) -> None:
    with scratch() as machine:
        machine.stock_instincts(Prose(), count)
        report(f"evolve, {count:,} records", machine.ratio(lambda _: machine.json("evolve"), runs_at(count)))


if __name__ == "__main__":
    quality()
    for size in sizes():
        speed(size)
