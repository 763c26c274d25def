"""Whole commands as multiples of `python -c pass`: python -m benchmarks.speed [RECORDS...]"""

import json
from collections.abc import Callable

from benchmarks.machine import Machine, Prose, report, scratch, sizes


def commands(machine: Machine, prose: Prose, count: int) -> None:
    def timed(name: str, target: float | None, words: Callable[[int], list[str]]) -> None:
        ratio = machine.ratio(lambda number: machine.run("ecc-git", *words(number)))
        report(f"{name}, {count:,} records", ratio, target if count == 10_000 else None)

    timed("status", 10, lambda _: ["status"])
    timed("status --json", 10, lambda _: ["status", "--json"])
    timed("search", 10, lambda _: ["search", prose(4)])
    timed("context --prompt", 10, lambda _: ["context", "--prompt", prose(12)])
    add = ["instinct", "add", "--scope", "global", "--trigger", "when saving", "--action"]
    timed("one save", 25, lambda number: [*add, prose(12), f"new-{number}"])

    def plain_git(number: int) -> None:
        (machine.store / f"note-{number}.txt").write_text(prose(40))
        machine.run("git", "-C", machine.store, "add", f"note-{number}.txt")
        machine.run("git", "-C", machine.store, "commit", "-q", "--no-verify", "-m", "note")

    report(f"plain git add and commit, {count:,} records", machine.ratio(plain_git))


def hooks(machine: Machine, prose: Prose, count: int) -> None:
    def timed(name: str, target: float | None, fields: Callable[[], dict[str, object]]) -> None:
        common = {"cwd": str(machine.project), "transcript_path": "none.jsonl"}
        payloads = [
            json.dumps({"session_id": f"{name}{number}", **common, **fields()}) for number in range(31)
        ]
        ratio = machine.ratio(
            lambda number: machine.run("ecc-git-hook", stdin=payloads[number]), len(payloads)
        )
        report(f"hook: {name}, {count:,} records", ratio, target)

    machine.json("config", "set", "observer.run_interval_minutes", "600")
    for number in range(200):
        guard = f"command: tool{number} install *" if number % 2 else f"path: out{number}/**"
        path = machine.store / f"global/instincts/rule-{number}.md"
        path.write_text(path.read_text().replace("\n---\n", f"\nguard:\n  mode: warn\n  {guard}\n---\n", 1))
        path = machine.store / f"global/instincts/rule-{number + 200}.md"
        globs = f'paths: ["src/part{number}/**/*.{{ts,tsx}}"]'
        path.write_text(path.read_text().replace("\n---\n", f"\n{globs}\n---\n", 1))
    machine.json("save")
    machine.settle()
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "cd src && pytest -q tests/"}}
    target = 3.5 if count <= 10_000 else 5
    start = {"hook_event_name": "PreToolUse", **call}
    timed("tool start, 200 guards and 200 path lessons", 2.2, lambda: start)

    def reading(file: str) -> dict[str, object]:
        return start | {"tool_name": "Read", "tool_input": {"file_path": str(machine.project / file)}}

    timed("a read that no lesson is for", 2.2, lambda: reading("src/other/a.ts"))
    timed("the read that brings a lesson", None, lambda: reading("src/part7/a.ts"))
    timed(
        "tool result",
        2.2,
        lambda: {"hook_event_name": "PostToolUse", **call, "tool_response": {"stdout": prose(300)}},
    )
    timed("prompt", max(target, 4), lambda: {"hook_event_name": "UserPromptSubmit", "prompt": prose(14)})
    timed("session start", target, lambda: {"hook_event_name": "SessionStart", "source": "startup"})


def main() -> None:
    for count in sizes():
        with scratch() as machine:
            prose = Prose()
            machine.stock_instincts(prose, count)
            commands(machine, prose, count)
            hooks(machine, prose, count)


if __name__ == "__main__":
    main()
