"""Clusters, duplicates and the time of `evolve`: python -m benchmarks.evolve [--list] [RECORDS...]

The duplicate groups are model-labelled. Tune on the even ones alone. --list prints the clusters, to be read.
`--model COMMAND` measures the duplicates alone, as that `model.command` judges them. The command runs in a
scratch home, so pass what it needs with `env`: --model "env HOME=$HOME my-model".
"""

import json
import sys
from collections import Counter

from benchmarks.machine import DATA, Machine, Prose, report, runs_at, scratch, sizes


def stock(machine: Machine) -> None:
    paths, source = (DATA / "instinct-store").glob("[a-z]*.md"), machine.home / "instincts.yaml"
    source.write_text("\n".join(path.read_text(encoding="utf-8") for path in sorted(paths)), encoding="utf-8")
    machine.json("import", source)


def with_model(command: str) -> None:
    with scratch() as machine:
        stock(machine)
        for key, value in {"backend": "command", "command": command, "timeout_seconds": 900}.items():
            machine.json("config", "set", f"model.{key}", value)
        found = machine.json("evolve")
    if found["duplicates_judged_by"] != "model":
        raise SystemExit(f"The model did not judge every instinct. {' '.join(found['notices'])}")
    score_duplicates(found["duplicates"], least=14, most_wrong=3)


def quality() -> None:
    with scratch() as machine:
        stock(machine)
        found = machine.json("evolve")
        shortlist = machine.json("evolve", "--request")["requests"][-1].partition("\n## Shortlist\n")[2]
        offered = machine.json("evolve", "--generate", "--limit", 0)["proposals"]
    report("instincts", found["analysed"])
    for kind, number in Counter(cluster["kind"] for cluster in found["clusters"]).items():
        report(f"{kind} clusters", number)
    report("proposals", len(offered))
    score_duplicates(found["duplicates"])
    lines = map(json.loads, shortlist.splitlines())
    pairs = [[line["id"], other] for line in lines for other in line.get("near", ())]
    report(f"labelled groups among the shortlist's pairs (of {len(labels())})", matched(labels(), pairs))
    if "--list" in sys.argv:
        for cluster in found["clusters"]:
            print(cluster["kind"], f"{cluster['name']}:", *cluster["instincts"])


def labels() -> list[list[str]]:
    return json.loads((DATA / "instinct-store.duplicates.json").read_text(encoding="utf-8"))


def matched(these: list[list[str]], those: list[list[str]]) -> int:
    """A group matches another if it holds two of its members."""
    return sum(any(len({*one} & {*other}) > 1 for other in those) for one in these)


def score_duplicates(listed: list[list[str]], least: int = 10, most_wrong: int | None = None) -> None:
    labelled = labels()
    for name, half in (("tuning", labelled[::2]), ("held-out", labelled[1::2])):
        report(f"duplicate groups found, {name} half (of {len(half)})", matched(half, listed))
    report(f"duplicate groups found (of {len(labelled)})", matched(labelled, listed), least, at_least=True)
    right = matched(listed, labelled)
    report(
        f"wrong groups (of {len(listed)} listed)",
        len(listed) - right,
        right if most_wrong is None else most_wrong,
    )


def speed(count: int) -> None:
    with scratch() as machine:
        machine.stock_instincts(Prose(), count)
        report(f"evolve, {count:,} records", machine.ratio(lambda _: machine.json("evolve"), runs_at(count)))


if __name__ == "__main__":
    if "--model" in sys.argv[:-1]:
        with_model(sys.argv[sys.argv.index("--model") + 1])
    else:
        quality()
        for size in sizes():
            speed(size)
