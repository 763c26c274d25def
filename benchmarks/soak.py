"""Eight writers, a hand editor, plain git and gc under kill -9: python -m benchmarks.soak [KILLS]"""

import itertools
import os
import random
import signal
import subprocess
import sys
import threading
import time

from benchmarks.machine import Machine, scratch

WRITERS = 8
SHARED = "global/instincts/shared.md"


class Soak:
    def __init__(self, machine: Machine, kills: int) -> None:
        self.machine = machine
        self.kills_left = kills
        self.numbers = itertools.count()
        self.acknowledged: list[str] = []
        self.hand_edits: list[str] = []
        self.surprises: list[str] = []

    def write(self, seed: int) -> None:
        chance = random.Random(seed)
        while self.kills_left > 0:
            name = f"save-{next(self.numbers)}"
            adds = chance.random() < 0.7
            words = ["add", name, "--action", f"Do {name}."] if adds else ["edit", "shared"]
            process = self.start(
                "ecc-git", "instinct", *words, "--trigger", f"when {name}", "--scope", "global"
            )
            if chance.random() < 0.5 and self.holds_the_lock(process):
                time.sleep(chance.random() * 0.25)
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    self.kills_left -= 1
            errors = process.communicate()[1]
            if process.returncode == 0:
                self.acknowledged.append(name)
            elif process.returncode not in (1, -signal.SIGKILL):
                self.surprises.append(errors)

    def holds_the_lock(self, process: "subprocess.Popen[str]") -> bool:
        """Wait for that, since a kill that meets a writer in the queue proves nothing. Needs Linux."""
        mine = f" {process.pid} ", f":{os.stat(self.machine.store / '.git/ecc/write.lock').st_ino} "
        while process.poll() is None:
            with open("/proc/locks") as locks:
                if any(all(part in line for part in mine) for line in locks):
                    return True
            time.sleep(0.01)
        return False

    def edit_by_hand(self) -> None:
        while self.kills_left > 0:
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
        while self.kills_left > 0:
            self.start("git", "-C", str(self.machine.store), "gc", "-q").communicate()
            time.sleep(5)

    def start(self, *words: str) -> "subprocess.Popen[str]":
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            words, env=self.machine.env, cwd=self.machine.project, start_new_session=True, **pipes
        )

    def damage(self) -> dict[str, object]:
        machine = self.machine
        status = machine.json("status")
        ids = {instinct["id"] for instinct in status["instincts"]}
        history = machine.run("git", "-C", machine.store, "log", "-p", "--", SHARED)
        on_disk = "".join(path.read_text() for path in (machine.store / "global/instincts").glob("shared.*"))
        machine.run("git", "-C", machine.store, "fsck", "--strict")
        return {
            "saves lost": [n for n in self.acknowledged if n not in ids and f'"when {n}"' not in history],
            "hand edits lost": [line for line in self.hand_edits if line not in on_disk],
            "torn files": status["problems"] + [path for path in status["uncommitted"] if path != SHARED],
            "locks left": [
                str(p) for p in (machine.store / ".git").rglob("*.lock") if "ecc" not in p.parts[-2:]
            ],
            "crashes": self.surprises,
        }


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else 1000
    with scratch() as machine:
        machine.json("instinct", "add", "shared", "--trigger", "t", "--action", "Do it.", "--scope", "global")
        soak = Soak(machine, kills)
        threads = [threading.Thread(target=soak.write, args=[seed]) for seed in range(WRITERS)]
        threads += [threading.Thread(target=soak.edit_by_hand), threading.Thread(target=soak.collect_garbage)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(
            f"{kills - soak.kills_left} kills, {len(soak.acknowledged)} saves,",
            f"{len(soak.hand_edits)} hand edits",
        )
        damage = soak.damage()
        for name, found in damage.items():
            print(f"{name}: {found or 'none'}")
        sys.exit(any(damage.values()))


if __name__ == "__main__":
    main()
