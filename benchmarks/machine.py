"""A scratch home in which the installed commands are run and timed."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

from ecc_git.text.digest import digest

DATA = Path(os.environ.get("ECC_GIT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
BIN = Path(sys.executable).parent


class Machine:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.store = home / "store"
        self.project = home / "project"
        self.env = {"HOME": str(home), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "LANG": "C.UTF-8"}
        self.env["ECC_GIT_STORE"] = str(self.store)
        self.project.mkdir()
        (home / ".gitconfig").write_text("[user]\nname = bench\nemail = bench@example.com\n")
        self.run("git", "init", "-q")
        self.run("git", "commit", "-q", "--allow-empty", "-m", "start")

    def run(self, *words: object, stdin: str = "") -> str:
        done = subprocess.run(
            list(map(str, words)), input=stdin, env=self.env, cwd=self.project, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{words} failed: {done.stdout[:2000]}{done.stderr}")
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run("ecc-git", *arguments, "--json"))

    def ratio(self, action: Callable[[int], object], runs: int = 15) -> float:
        """Median wall time of `action` over that of `python -c pass`, the two taking turns."""
        own, floor, repeats = [], [], 1 if runs > 5 else 9

        def start_ups() -> list[float]:
            return [seconds(lambda: self.run(sys.executable, "-c", "pass")) for _ in range(repeats)]

        for number in range(runs):
            floor += start_ups()
            own.append(seconds(lambda number=number: action(number)))
        return statistics.median(own) / statistics.median(floor + start_ups())

    def stock(self, files: Iterable[tuple[str, str]]) -> None:
        """A new store with these paths and texts in one pack, as a clone from another machine has it."""
        self.json("init")
        git = "git", "-C", self.store
        stream = ["commit refs/heads/main\ncommitter bench <bench@example.com> 1767225600 +0000\n"]
        stream.append("data 5\nstock\nfrom refs/heads/main^0\n")
        stream += [f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files]
        self.run(*git, "fast-import", "--quiet", stdin="".join(stream))
        self.run(*git, "reset", "-q", "--hard")

    def stock_instincts(self, prose: "Prose", count: int) -> None:
        def path(number: int) -> str:
            name = f"rule-{number}.md"
            return f"global/instincts/{digest(name, length=2) + '/' if number >= 1000 else ''}{name}"

        self.stock((path(number), prose.instinct(number)) for number in range(count))
        if sum(self.json("status")["counts"]["global"].values()) != count:
            raise SystemExit("The instincts were not indexed.")
        self.settle()

    def settle(self) -> None:
        """Wait for the packing that a large save starts, and for git to trust the files' times."""
        time.sleep(1.1)
        while (self.store / ".git" / "gc.pid").exists():
            time.sleep(0.2)
        self.run("git", "-C", self.store, "status", "--porcelain")


@contextmanager
def scratch() -> Iterator[Machine]:
    with tempfile.TemporaryDirectory(prefix="ecc-git-bench-", ignore_cleanup_errors=True) as home:
        yield Machine(Path(home))


def sizes() -> list[int]:
    """The numbers of records on the command line, or else all three."""
    return [int(word) for word in sys.argv[1:] if word.isdigit()] or [1000, 10_000, 100_000]


def runs_at(count: int) -> int:
    """For a command that takes seconds at 10,000 records, and minutes at 100,000."""
    return 3 if count <= 10_000 else 1


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(name: str, value: float, target: float | None = None, *, at_least: bool = False) -> None:
    met = target is None or (value >= target if at_least else value <= target)
    goal = (
        "" if target is None else f"target {'≥' if at_least else '≤'} {target:g}{'' if met else '  MISSED'}"
    )
    print(f"{name:<58}{value:8.2f}  {goal}", flush=True)


def rows(name: str) -> list[Any]:
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


class Prose:
    """Seeded made-up text whose words are as unevenly common as real ones."""

    def __init__(self, seed: int = 1) -> None:
        self.random = random.Random(seed)
        syllables = [first + second for first in "bdfgklmnprtvz" for second in "aiou"]
        self.words = ["".join(self.random.choices(syllables, k=3)) for _ in range(20_000)]
        self.weights: Sequence[float] = list(accumulate(1 / rank for rank in range(10, 20_010)))

    def __call__(self, count: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=count))

    def instinct(self, number: int) -> str:
        confidence = self.random.choice([0.5, 0.7, 0.7, 0.85])
        header = f'id: rule-{number}\ntrigger: "when {self(6)}"\nconfidence: {confidence}'
        header += f"\ndomain: area-{number % 8}"
        return (
            f"---\n{header}\n---\n\n# {self(4)}\n\n## Action\n\n{self(16)}.\n\n## Evidence\n\n- {self(25)}\n"
        )
