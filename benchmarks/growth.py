"""How CPU time grows with ten times the work: python -m benchmarks.growth [NAME]...

Linear growth gives at most 10, and quadratic growth 100. A command's start-up is left out.
"""

import json
import os
import resource
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from benchmarks.machine import Machine, Prose, report, scratch
from ecc_git.core import clock
from ecc_git.detect.cues import detect
from ecc_git.detect.recurring.requests import find_recurring
from ecc_git.text.sentences import split_sentences

LINEAR = 12  # ten, and some room for noise
PROMPTS = 12  # in a session

# Long runs of one piece are what makes a careless pattern quadratic.
CUE_PIECES = ["no, ", "use a, ", "if a ", "don't ", "a", "不要，", "以后", "you ", "`", "please "]
SENTENCE_PIECES = [".", "`a", "“", " ", "a", "! ", "a:", "at a", "e.g", "\n"]


def cpu(action: Callable[[], object]) -> float:
    """Return the CPU seconds of an action and its child processes, which other programs hardly change."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    action()
    return used() - start


def prompts(prose: Prose) -> list[str]:
    """Return one session's prompts: requests for work, and a rule of its own that ends up in the inbox."""
    requests = [f"Please add the {prose(5)} page." for _ in range(PROMPTS - 1)]
    return [*requests, f"Always use {prose(2)} for {prose(2)} files."]


def log_sessions(machine: Machine, count: int, days: int) -> None:
    """Write ended sessions into the hook's log, spread over these days. Each runs the same commands."""
    machine.json("config", "set", "observer.enabled", "false")
    first = {"hook_event_name": "UserPromptSubmit", "session_id": "s0", "cwd": str(machine.project)}
    machine.run("ecc-git-hook", stdin=json.dumps(first | {"prompt": "Hello."}))
    (log,) = machine.store.glob(".git/ecc/observations/*/*.jsonl")
    prompt, prose = json.loads(log.read_text()), Prose()
    log.unlink()
    for number in range(count):
        start = prompt["time"] - (days - 1 - number * days // count) * clock.DAY - count + number
        lines = [prompt | {"text": text} for text in prompts(prose)]
        for command in ("ruff check .", "pytest -q", f"cat {prose(1)}.py"):
            lines.append({"event": "tool_result", "id": "", "tool": "Bash", "command": command, "output": ""})
        lines.append({"event": "session_end", "transcript": "", "host": "claude"})
        with log.with_name(time.strftime("%Y-%m-%d.000.jsonl", time.gmtime(start))).open("a") as file:
            for place, line in enumerate(lines):
                own = {"session": f"s{number}", "time": start + place / 100, "worktree": str(machine.project)}
                print(json.dumps(line | own), file=file)


def write_transcripts(machine: Machine, count: int) -> None:
    """Write the transcripts of the last 20 days, in which the agent answers each prompt at some length."""
    folder, prose = machine.home / ".claude" / "projects" / "project", Prose()
    folder.mkdir(parents=True)
    for number in range(count):
        session, start = str(uuid.UUID(int=number)), time.time() - 20 * clock.DAY * (1 - number / count)
        rows: list[dict[str, object]] = []
        for text in prompts(prose):
            for role, content in (("user", text), ("assistant", [{"type": "text", "text": prose(200)}])):
                row = {"type": role, "uuid": f"{number}-{len(rows)}", "sessionId": session}
                row |= {"cwd": str(machine.project), "timestamp": clock.stamp(start + len(rows))}
                parent = rows[-1]["uuid"] if rows else None
                rows.append(row | {"parentUuid": parent, "message": {"role": role, "content": content}})
        path = Path(folder, f"{session}.jsonl")
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        os.utime(path, (start + len(rows),) * 2)


def observer_run(count: int, days: int) -> float:
    with scratch() as machine:
        machine.json("init")
        machine.json("observer", "run")
        start_up = cpu(lambda: machine.json("observer", "run"))
        log_sessions(machine, count, days)
        return cpu(lambda: expect(machine.json("observer", "run")["sessions"], count)) - start_up


def scans(count: int) -> tuple[float, float]:
    """Return the times of a first scan and of a second one, which finds nothing new."""
    with scratch() as machine:

        def scan(sessions: int) -> float:
            return cpu(lambda: expect(machine.json("propose", "--since", "30d")["sessions"], sessions))

        machine.json("init")
        scan(0)
        start_up = scan(0)
        write_transcripts(machine, count)
        return scan(count) - start_up, scan(count) - start_up


def apply_all(count: int) -> float:
    """The rules share one common word, so that each is a search hit for all the others."""
    prose = Prose()
    rules = [f"Use {prose(1)}{number} for {prose(2)} files." for number in range(count)]
    signals = [{"quote": rule, "kind": "rule", "rule": rule} for rule in rules]
    with scratch() as machine:
        machine.run("ecc-git", "propose", "--from-json", "-", stdin=json.dumps({"signals": signals}))
        start_up = cpu(lambda: machine.json("proposals"))
        taken = cpu(lambda: machine.json("apply", "--all"))
        expect(len(machine.json("status")["instincts"]), count)
    return taken - start_up


def expect(done: int, wanted: int) -> None:
    if done != wanted:
        raise SystemExit(f"The command dealt with {done} items, not {wanted}.")


def cues(size: int) -> None:
    for piece in CUE_PIECES:
        for number in range(20):
            detect(f"{piece * (size // len(piece))}{number}")


def sentences(size: int) -> None:
    for piece in SENTENCE_PIECES:
        split_sentences(f"x{piece * 100 * size}x")


def counting(size: int) -> None:
    prose = Prose()
    find_recurring([(str(number // 10), f"Use the {prose(4)}. Sign the commits.") for number in range(size)])


def observer() -> None:
    report("observer run: 100 sessions of a day over 10", observer_run(100, 1) / observer_run(10, 1), LINEAR)
    report("observer run: 20 days of 5 sessions over 2", observer_run(100, 20) / observer_run(10, 2), LINEAR)


def propose() -> None:
    (usual, _), (first, second) = scans(30), scans(300)
    report("propose --since: 300 sessions over 30", first / usual, LINEAR)
    report("propose --since: a rescan's share of the first scan", second / first, 0.1)


def deciding() -> None:
    report("apply --all: 200 proposals over 20", apply_all(200) / apply_all(20), LINEAR)


def text() -> None:
    for read in (cues, sentences, counting):
        read(95)  # compiles the patterns
        large, usual = (cpu(lambda read=read, size=size: read(size)) for size in (1900, 190))
        report(f"{read.__name__}: ten times the input", large / usual, 25)


if __name__ == "__main__":
    for measure in (observer, propose, deciding, text):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
