import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import bar, listed, more, say, table
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, SIGNAL_DAYS, Insights
from ecc_git.kinds.tasks.measures import FEWEST
from ecc_git.kinds.tasks.notices import write_notices
from ecc_git.kinds.tasks.patterns import FEWEST_OCCURRENCES
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted
from ecc_git.upkeep.backlog import catch_up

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


def _current(workspace: Workspace, days: int) -> Insights:
    catch_up(workspace)
    found = Insights(workspace, days)
    write_notices(found)
    return found


@click.group()
def insights() -> None:
    """See how tasks went, what recurs, and what is worth a playbook."""


@command(show_signals, parent=insights)
@options.days(SIGNAL_DAYS)
def signals(workspace: Workspace, days: int) -> Result:
    """Task health, and the rates behind it.

    Example: ecc-git insights signals --days 14
    """
    return {"days": days} | measures.signals(_current(workspace, days).recent())


@command(show_profile, parent=insights)
@options.days(PATTERN_DAYS)
def profile(workspace: Workspace, days: int) -> Result:
    """Tasks by size, the top tools, and how playbooks fare.

    Example: ecc-git insights profile
    """
    return {"days": days} | measures.profile(_current(workspace, days).recent())


@command(show_patterns, parent=insights)
@options.days(PATTERN_DAYS)
def patterns(workspace: Workspace, days: int) -> Result:
    """Score the kinds of task that recur.

    The score weighs frequency, recency and stability.

    Example: ecc-git insights patterns
    """
    return _current(workspace, days).pattern_report()


@command(show_alerts, parent=insights)
@options.days(PATTERN_DAYS)
def alerts(workspace: Workspace, days: int) -> Result:
    """Patterns that are urgent, growing or stable. Judge one with `insights confirm` or `reject`.

    Example: ecc-git insights alerts
    """
    return _current(workspace, days).alert_report()


def _judge(workspace: Workspace, name: str, days: int, confirmed: bool) -> Result:
    verdict = _current(workspace, days).judge(name, confirmed)
    write_notices(after := Insights(workspace))
    return verdict | {"thresholds": after.thresholds}


@command(lambda result: options.saved(result, f"Confirmed the alert on {result['name']}"), parent=insights)
@click.argument("name")
@options.days(PATTERN_DAYS)
def confirm(workspace: Workspace, name: str, days: int) -> Result:
    """Say that the alert on a pattern was right.

    Example: ecc-git insights confirm "weekly report"
    """
    return _judge(workspace, name, days, True)


@command(lambda result: options.saved(result, f"Rejected the alert on {result['name']}"), parent=insights)
@click.argument("name")
@options.days(PATTERN_DAYS)
def reject(workspace: Workspace, name: str, days: int) -> Result:
    """Say that the alert on a pattern was wrong. It is not announced for 30 days.

    Example: ecc-git insights reject "weekly report"
    """
    return _judge(workspace, name, days, False)


@command(show_distilled, "distill", insights)
@options.days(PATTERN_DAYS)
@options.dry_run
def distill_tasks(workspace: Workspace, days: int, dry_run: bool) -> Result:
    """Propose playbooks, avoid rules and skills from past tasks.

    Example: ecc-git insights distill --dry-run
    """
    from ecc_git.insights.distill.proposing import distill

    return distill(Insights(workspace, days) if dry_run else _current(workspace, days), dry_run)


@command(show_full, parent=insights)
@options.days(None)
def full(workspace: Workspace, days: int | None) -> Result:
    """Print every report, and propose what the tasks teach.

    Example: ecc-git insights full
    """
    from ecc_git.insights.distill.proposing import distill

    found = _current(workspace, days or PATTERN_DAYS)
    recent, signal_days = found.recent(), days or SIGNAL_DAYS
    return {
        "feedback": measures.feedback_summary(recent, found.kinds),
        "signals": {"days": signal_days} | measures.signals(found.recent(signal_days)),
        **found.pattern_report(),
        **found.alert_report(),
        "distillation": distill(found),
        "playbooks": measures.comparison(recent),
    }
