"""Writers of every kind of record, a hand editor, plain git, gc and sync under kill -9. Needs Linux.

python -m benchmarks.soak [KILLS [SECONDS]]
"""

import itertools
import json
import math
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable

from benchmarks.machine import Machine, scratch

WRITERS = 8
SHARED = "global/instincts/shared.md"
KILLED_SHARE = 0.75
# What a later save may rightly replace is looked for in history, and all else at HEAD.
REPLACEABLE = {"instinct edit", "feedback", "evidence", "sync"}


class Saves:
    """By kind, the command that saves a record holding `name`. Empty where it could not be prepared."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.by_kind: dict[str, Callable[[str], list[str]]] = {
            "instinct": lambda name: ["instinct", "add", name, "--trigger", name, "--action", f"Do {name}."],
            "instinct edit": lambda name: ["instinct", "edit", "shared", "--trigger", f"when {name}"],
            "evidence": lambda name: ["instinct", "confirm", "shared", "--session", name],
            "fact": lambda name: ["memory", "add", f"Host {name} serves {os.urandom(3).hex()}."],
            "task": lambda name: ["task", "start", f"Finish {name}"],
            "feedback": lambda name: ["feedback", "good", "--note", name],
            "skill": lambda name: ["skill", "new", name],
            "edit": lambda name: self.decide("apply", name, skill="edited"),
            "playbook": self.playbook,
            "declined": lambda name: self.decide("reject", name),
            "study": lambda name: (
                f"study experiment --purpose {name} --command ls --result pass --artifact a".split()
            ),
            "sync": self.sync,
        }
        self.other_clone = machine.home / "other"
        self.other_clone_is_free = threading.Lock()

    def prepare(self) -> None:
        machine, remote = self.machine, self.machine.home / "remote.git"
        machine.json("instinct", "add", "shared", "--trigger", "t", "--action", "Do it.", "--scope", "global")
        machine.json("skill", "new", "edited")
        machine.json("task", "start", "Begin")
        machine.json("study", "start", "--goal", "Understand", "--language", "en")
        machine.run("git", "init", "-q", "--bare", "-b", "main", remote)
        machine.json("sync", "--remote", remote, "--yes")
        machine.run("git", "clone", "-q", remote, self.other_clone)

    def decide(self, verb: str, name: str, **more: str) -> list[str]:
        rule = f"Always {name} {os.urandom(3).hex()} {os.urandom(3).hex()}."
        report = json.dumps({"signals": [{"quote": rule, "kind": "rule", "rule": rule, **more}]})
        proposed = json.loads(
            self.machine.run("ecc-git", "propose", "--from-json", "-", "--json", stdin=report)
        )
        return next(([verb, p["id"]] for p in proposed["proposals"] if name in p["summary"]), [])

    def playbook(self, name: str) -> list[str]:
        draft, folder = self.machine.home / name, self.machine.store / "global/playbooks"
        draft.write_text(playbook_text(name))
        folder.mkdir(exist_ok=True)
        draft.rename(folder / f"{name}.md")
        return ["save"]

    def sync(self, name: str) -> list[str]:
        """Another machine pushes first, so that there is something to merge."""
        git = "git", "-C", self.other_clone
        with self.other_clone_is_free:
            self.machine.run(*git, "pull", "-q", "--no-rebase", "--no-edit")
            (self.other_clone / "global/playbooks").mkdir(exist_ok=True)
            (self.other_clone / f"global/playbooks/{name}.md").write_text(playbook_text(name))
            self.machine.run(*git, "add", "global")
            self.machine.run(*git, "commit", "-qm", "elsewhere")
            self.machine.run(*git, "push", "-q")
        return ["sync"]


def playbook_text(name: str) -> str:
    return f"---\nid: {name}\ntitle: {name}\n---\n\n## Steps\n\n1. Begin\n2. End\n"


class Soak:
    def __init__(self, machine: Machine, kills: int, seconds: float) -> None:
        self.machine = machine
        self.saves = Saves(machine)
        self.wanted = kills
        self.deadline = time.monotonic() + seconds
        self.numbers = itertools.count()
        self.killed: list[str] = []
        self.acknowledged: list[tuple[str, str]] = []
        self.refused: list[str] = []
        self.hand_edits: list[str] = []
        self.surprises: list[str] = []

    @property
    def running(self) -> bool:
        return len(self.killed) < self.wanted and time.monotonic() < self.deadline

    def write(self, seed: int) -> None:
        chance = random.Random(seed)
        while self.running:
            kind, name = chance.choice(list(self.saves.by_kind)), f"save{next(self.numbers):06}"
            try:
                words = self.saves.by_kind[kind](name)
            except SystemExit as failure:  # a push can lose its race
                print(f"could not prepare {kind}: {failure}", file=sys.stderr)
                words = []
            if not words:
                self.refused.append(f"{kind}: not prepared")
                continue
            process = self.start("ecc-git", *words, "--json", "--yes")
            if chance.random() < KILLED_SHARE:
                self.kill_under_the_lock(process, chance.random() ** 2 * 0.4)
            self.note(kind, name, process)

    def kill_under_the_lock(self, process: "subprocess.Popen[str]", delay: float) -> None:
        """A kill that meets a writer in the queue proves nothing."""
        while process.poll() is None:
            if self.holds_the_lock(process):
                time.sleep(delay)
                if self.holds_the_lock(process):
                    os.killpg(process.pid, signal.SIGKILL)
                    return
            time.sleep(0.02)

    def holds_the_lock(self, process: "subprocess.Popen[str]") -> bool:
        mine = f" {process.pid} ", f":{os.stat(self.machine.store / '.git/ecc/write.lock').st_ino} "
        with open("/proc/locks") as locks:
            return any(all(part in line for part in mine) for line in locks)

    def note(self, kind: str, name: str, process: "subprocess.Popen[str]") -> None:
        output, errors = process.communicate()
        if process.returncode == 0:
            self.acknowledged.append((kind, name))
        elif process.returncode == -signal.SIGKILL:
            self.killed.append(kind)
        elif process.returncode == 1 and output.startswith('{"error"'):
            self.refused.append(f"{kind}: {json.loads(output)['error']['code']}")
            print(f"refused {kind}: {output.strip()}", file=sys.stderr)
        else:
            self.surprises.append(f"{kind}: {output}{errors}")

    def edit_by_hand(self) -> None:
        while self.running:
            line = f"edit-{next(self.numbers)}."
            try:
                with open(os.open(self.machine.store / SHARED, os.O_WRONLY | os.O_APPEND), "w") as file:
                    file.write(line + "\n")
                self.hand_edits.append(line)
            except FileNotFoundError:  # in the instant between two versions of the file
                continue
            self.start("git", "-C", str(self.machine.store), "commit", "-qm", "by hand", SHARED).communicate()
            time.sleep(2)

    def collect_garbage(self) -> None:
        while self.running:
            self.start("git", "-C", str(self.machine.store), "gc", "-q").communicate()
            time.sleep(5)

    def start(self, *words: str) -> "subprocess.Popen[str]":
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            words, env=self.machine.env, cwd=self.machine.project, start_new_session=True, **pipes
        )

    def lost_saves(self) -> list[str]:
        git = "git", "-C", self.machine.store
        history, head = self.machine.run(*git, "log", "-p"), self.machine.run(*git, "grep", "-h", "", "HEAD")
        lost = [
            f"{kind} {name}"
            for kind, name in self.acknowledged
            if kind != "declined" and name not in (history if kind in REPLACEABLE else head)
        ]
        # A rejection holds no text, so those can only be counted.
        declined = self.machine.run(*git, "ls-tree", "-r", "HEAD").count("/declined/")
        return lost + ["declined"] * (sum(kind == "declined" for kind, _ in self.acknowledged) - declined)

    def damage(self) -> dict[str, object]:
        machine = self.machine
        status = machine.json("status")
        on_disk = "".join(path.read_text() for path in (machine.store / "global/instincts").glob("shared.*"))
        machine.run("git", "-C", machine.store, "fsck", "--strict")
        untracked = machine.run(
            "git", "-C", machine.store, "ls-files", "--others", "global/playbooks"
        ).split()
        by_hand = {SHARED, *untracked}
        return {
            "saves lost": self.lost_saves(),
            "hand edits lost": [line for line in self.hand_edits if line not in on_disk],
            "torn files": status["problems"] + [p for p in status["uncommitted"] if p not in by_hand],
            "locks left": [
                str(p) for p in (machine.store / ".git").rglob("*.lock") if "ecc" not in p.parts[-2:]
            ],
            "crashes": self.surprises,
        }


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else 1000
    with scratch() as machine:
        soak = Soak(machine, kills, float(sys.argv[2]) if sys.argv[2:] else math.inf)
        soak.saves.prepare()
        threads = [threading.Thread(target=soak.write, args=[seed]) for seed in range(WRITERS)]
        threads += [threading.Thread(target=soak.edit_by_hand), threading.Thread(target=soak.collect_garbage)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        saved = [kind for kind, _ in soak.acknowledged]
        for name, kinds in (("kills", soak.killed), ("saves", saved), ("refusals", soak.refused)):
            print(f"{len(kinds)} {name}: {dict(sorted(Counter(kinds).items()))}")
        print(f"{len(soak.hand_edits)} hand edits")
        damage = soak.damage()
        for name, found in damage.items():
            print(f"{name}: {found or 'none'}")
        sys.exit(any(damage.values()))


if __name__ == "__main__":
    main()
