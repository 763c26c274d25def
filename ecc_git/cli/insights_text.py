"""The reports on tasks, in words."""

from ecc_git.cli.options import Result
from ecc_git.cli.output import bar, say, table
from ecc_git.tasks.measures import FEWEST
from ecc_git.tasks.patterns import FEWEST_OCCURRENCES
from ecc_git.text.phrases import counted

_MOST_ROWS = 20


def show_signals(result: Result) -> None:
    if _heading("Signals", result):
        rows = [
            ["Health", f"{result['health']} of 100"],
            ["Mean duration", _duration(result["mean_seconds"])],
        ]
        for key in ("feedback_rate", "cancel_rate", "tool_success_rate", "repeat_rate"):
            rows.append([key.replace("_", " ").capitalize(), _percent(result[key])])
        table(rows, "  ")


def show_profile(result: Result) -> None:
    if not _heading("Profile", result):
        return
    sizes = ", ".join(f"{number} {name}" for name, number in result["complexity"].items())
    say(f"  {sizes}; {counted(result['interruptions'], 'interruption')}")
    if result["tools"]:
        say(("Tools", "title"))
    table(
        [
            [t["name"], counted(t["calls"], "call"), f"{_percent(t['success_rate'])} ok"]
            for t in result["tools"]
        ],
        "  ",
    )
    show_comparison(result["playbooks"])
    say(("Latest", "title"))
    table([[(task["id"], "name"), task["outcome"], task["summary"]] for task in result["latest"]], "  ")


def show_comparison(result: Result) -> None:
    say(("Playbooks", "title"))
    rows = [["", "Tasks", "Success", "Mean duration"]]
    for name in ("with", "without"):
        side = result[name]
        rows.append(
            [name, str(side["tasks"]), _percent(side["success_rate"]), _duration(side["mean_seconds"])]
        )
    table(rows, "  ")
    if not result["enough_data"]:
        say((f"  Too little data to compare: each side needs {FEWEST} tasks.", "warn"))


def show_patterns(result: Result) -> None:
    if _heading("Patterns", result) and not result["patterns"]:
        say(f"  No kind of task came up {FEWEST_OCCURRENCES} times.")
    rows = []
    for one in result["patterns"]:
        advice = "has a playbook" if one["has_playbook"] else "worth a playbook" * one["worth_a_playbook"]
        rows.append(
            [
                f"{bar(one['score'] / 100)} {one['score']:3.0f}",
                f"{one['frequency']} times",
                one["name"],
                advice,
            ]
        )
    _some(rows)


def show_alerts(result: Result) -> None:
    if _heading("Alerts", result) and not result["alerts"]:
        say("  None.")
    _some([[alert["level"], alert["text"]] for alert in result["alerts"]])
    least = ", ".join(f"{level} {score:g}" for level, score in result["thresholds"].items())
    right = f", {_percent(result['accuracy'])} confirmed" if result["verdicts"] else ""
    say((f"  Thresholds: {least} ({counted(result['verdicts'], 'verdict')}{right})", "dim"))


def show_feedback(result: Result) -> None:
    def ratings(one: Result) -> str:
        return f"{one['good']} good, {one['neutral']} neutral, {one['bad']} bad"

    say(("Feedback", "title"), f": {ratings(result)} on {counted(result['tasks'], 'task')}")
    _some([[one["name"], ratings(one)] for one in result["classes"]])


def _heading(title: str, result: Result) -> bool:
    """Whether there is anything to show under it."""
    say((title, "title"), f": {counted(result['tasks'], 'task')} in {counted(result['days'], 'day')}")
    if not result["enough_data"]:
        say((f"  Too little data: it takes {FEWEST} tasks to say much.", "warn"))
    return bool(result["tasks"])


def _some(rows: list[list[str]]) -> None:
    table(rows[:_MOST_ROWS], "  ")
    if len(rows) > _MOST_ROWS:
        say((f"  and {len(rows) - _MOST_ROWS} more, which --json lists", "dim"))


def _percent(rate: float | None) -> str:
    return "no data" if rate is None else f"{rate:.0%}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "no data"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"
