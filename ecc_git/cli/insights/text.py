"""The reports on tasks, in words."""

from ecc_git.cli.options import Result
from ecc_git.cli.output import bar, listed, more, say, table
from ecc_git.kinds.tasks.measures import FEWEST
from ecc_git.kinds.tasks.patterns import FEWEST_OCCURRENCES
from ecc_git.text.phrases import counted

_MOST_ROWS, _MOST_KINDS = 20, 10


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
    if tools := result["tools"]:
        say(("Tools", "title"))
    rows = [[t["name"], counted(t["calls"], "call"), f"{_percent(t['success_rate'])} ok"] for t in tools]
    table(rows, "  ")
    show_comparison(result["playbooks"])
    say(("Latest", "title"))
    table([[(task["id"], "name"), task["status"], task["summary"]] for task in result["latest"]], "  ")


def show_comparison(result: Result) -> None:
    say(("Playbooks", "title"))
    rows = [["", "Tasks", "Success", "Mean duration"]]
    for name in ("with", "without"):
        side = result[name]
        success, duration = _percent(side["success_rate"]), _duration(side["mean_seconds"])
        rows.append([name, str(side["tasks"]), success, duration])
    table(rows, "  ")
    if not result["enough_data"]:
        say((f"  Too little data to compare: each side needs {FEWEST} tasks.", "warn"))


def show_patterns(result: Result) -> None:
    if _heading("Patterns", result) and not result["patterns"]:
        say(f"  No kind of task came up {FEWEST_OCCURRENCES} times.")
    rows = []
    for one in result["patterns"]:
        advice = "has a playbook" if one["has_playbook"] else "worth a playbook" * one["worth_a_playbook"]
        score = f"{bar(one['score'] / 100)} {one['score']:3.0f}"
        rows.append([score, f"{one['frequency']} times", one["name"], advice])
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


def show_distilled(result: Result) -> None:
    if not result["tasks"]:
        say(f"No task was recorded in the last {counted(result['days'], 'day')}.")
    else:
        rated = f"{counted(result['tasks'], 'task')}, {result['feedback_rate']:.0%} rated"
        say(f"{rated}: a kind of task needs {result['needed']} good ratings for a playbook.")
    _show_proposals("Would propose" if result["dry_run"] else "Proposed", result["proposals"])
    _show_proposals("Proposed before", result["waiting"])
    listed(("Not ready", "title"), [_progress(kind) for kind in result["not_ready"]], _MOST_KINDS)
    if result["bad_without_note"]:
        say(f"{counted(result['bad_without_note'], 'bad rating')} had no note. A note makes an avoid rule.")
    if result["deferred"]:
        say(f"{result['deferred']} more may follow as those that wait are reviewed.")
    if result["waiting"] or result["deferred"] or (result["proposals"] and not result["dry_run"]):
        say("Run `ecc-git review`.")


def _progress(kind: Result) -> str:
    why = f", but {kind['reason']}" if kind["good"] >= kind["needed"] else ""
    return f"{kind['name']}: {kind['good']} of {kind['needed']} good ratings{why}"


def _show_proposals(title: str, proposals: list[Result]) -> None:
    if proposals:
        say((title, "title"))
    for proposal in proposals:
        say(f"  {proposal['id']}  {proposal['what']:9}  {proposal['summary']}")
        say((f"  {'':8}  {proposal['question'] or proposal['reason']}", "dim"))


def show_full(result: Result) -> None:
    show_feedback(result["feedback"])
    show_signals(result["signals"])
    show_patterns(result)
    show_alerts(result)
    say(("Distillation", "title"))
    show_distilled(result["distillation"])
    show_comparison(result["playbooks"])


def _heading(title: str, result: Result) -> bool:
    """Whether there is anything to show under it."""
    say((title, "title"), f": {counted(result['tasks'], 'task')} in {counted(result['days'], 'day')}")
    if not result["enough_data"]:
        say((f"  Too little data: it takes {FEWEST} tasks to say much.", "warn"))
    return bool(result["tasks"])


def _some(rows: list[list[str]]) -> None:
    table(rows[:_MOST_ROWS], "  ")
    more(len(rows) - _MOST_ROWS)


def _percent(rate: float | None) -> str:
    return "no data" if rate is None else f"{rate:.0%}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "no data"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"
