"""Search and a cold rebuild of the index among many facts: python -m benchmarks.scale [FACTS...]"""

import subprocess
import sys

from benchmarks.machine import Machine, Prose, report, scratch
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


def fill(machine: Machine, prose: Prose, count: int) -> None:
    """One packed commit, as a clone from another machine has it."""
    machine.json("init")
    branch = machine.run("git", "-C", machine.store, "symbolic-ref", "HEAD").strip()
    stream = [f"commit {branch}\ncommitter bench <bench@example.com> 1767225600 +0000\n"]
    stream.append(f"data 5\nfacts\nfrom {branch}^0\n")
    for number in range(count):
        name = f"fact-{number}"
        text = f"---\nid: {name}\ncategory: general\ncreated: 2026-01-01T00:00:00Z\n---\n\n{prose(18)}.\n"
        path = f"global/memory/facts/general/{digest(name, length=2)}/{name}.md"
        stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    git = ["git", "-C", str(machine.store)]
    subprocess.run(
        [*git, "fast-import", "--quiet"], input="".join(stream).encode(), env=machine.env, check=True
    )
    machine.run(*git, "reset", "-q", "--hard")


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
    for count in [int(word) for word in sys.argv[1:]] or [10_000, 100_000]:
        with scratch() as machine:
            prose = Prose()
            fill(machine, prose, count)
            measure(machine, prose, count)


if __name__ == "__main__":
    main()
