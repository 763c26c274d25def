"""Search and a cold rebuild of the index among many facts: python -m benchmarks.scale [FACTS...]"""

import sys

from benchmarks.machine import Machine, Prose, report, scratch, sizes
from ecc_git.text.digest import digest

# A process of its own, whose only child is the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes)
"""


def fact(prose: Prose, number: int) -> tuple[str, str]:
    name = f"fact-{number}"
    text = f"---\nid: {name}\ncategory: general\ncreated: 2026-01-01T00:00:00Z\n---\n\n{prose(18)}.\n"
    return f"global/memory/facts/general/{digest(name, length=2)}/{name}.md", text


def measure(machine: Machine, prose: Prose, count: int) -> None:
    (machine.store / ".git/ecc/index.sqlite").unlink(missing_ok=True)
    wall, cpu, peak = map(
        float, machine.run(sys.executable, "-c", _MEASURE, "ecc-git", "search", "a").split()
    )
    report(f"cold rebuild, {count:,} facts, seconds", wall)
    report(f"cold rebuild, {count:,} facts, ms of CPU a fact", 1000 * cpu / count)
    report(f"cold rebuild, {count:,} facts, peak MB", peak, 300)
    if len(machine.json("search", prose.words[0])["results"]) != 10:
        raise SystemExit("The facts were not indexed.")
    queries = {
        "4 words": lambda: prose(4),
        "the commonest words": lambda: " ".join(prose.words[:3]),
        "no match": lambda: "what is this",
    }
    for name, query in queries.items():
        ratio = machine.ratio(lambda _, query=query: machine.run("ecc-git", "search", query()))
        report(f"search, {name}, {count:,} facts", ratio, 15)


def main() -> None:
    for count in sizes():
        with scratch() as machine:
            prose = Prose()
            machine.stock(fact(prose, number) for number in range(count))
            measure(machine, prose, count)


if __name__ == "__main__":
    main()
