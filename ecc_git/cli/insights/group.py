"""The commands that rate tasks, report on them, distil playbooks from them and match those playbooks."""

from typing import BinaryIO

import click

from ecc_git.cli import options, wording
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, bar, listed, more, say, table
from ecc_git.core import clock
from ecc_git.detect.sources import current_session
from ecc_git.insights.distill.pipeline import distill, wording_requests
from ecc_git.insights.distill.playbooks import NOTHING_TO_QUOTE
from ecc_git.insights.distill.wording import REQUEST
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.board import give
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, SIGNAL_DAYS, Insights, write_notices
from ecc_git.kinds.tasks.measures import FEWEST_OCCURRENCES
from ecc_git.kinds.tasks.playbook_match import matches
from ecc_git.kinds.tasks.record import RATINGS
from ecc_git.model.call import is_on
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line
from ecc_git.upkeep.backlog import catch_up

_MAX_ROWS, _MAX_KINDS = 20, 10


def show_signals(result: Result) -> None:
    if _show_heading("Signals", result):
        rows = [
            ["Health", f"{result['health']} of 100"],
            ["Mean duration", _duration(result["mean_seconds"])],
        ]
        for key in ("feedback_rate", "cancel_rate", "tool_success_rate", "repeat_rate"):
            rows.append([key.replace("_", " ").capitalize(), _percent(result[key])])
        table(rows, "  ")


def show_profile(result: Result) -> None:
    if not _show_heading("Profile", result):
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
    if not result["with"]["tasks"]:
        return  # no task has followed a playbook, so there is nothing to compare
    say(("Playbooks", "title"))
    rows = [["", "Tasks", "Success", "Mean duration"]]
    for name in ("with", "without"):
        side = result[name]
        success, duration = _percent(side["success_rate"]), _duration(side["mean_seconds"])
        rows.append([name, str(side["tasks"]), success, duration])
    table(rows, "  ")
    if not result["enough_data"]:
        say((f"  Too little data to compare: each side needs {measures.FEWEST} tasks.", "warn"))


def show_patterns(result: Result) -> None:
    if _show_heading("Patterns", result) and not result["patterns"]:
        say(f"  No kind of task came up {FEWEST_OCCURRENCES} times.")
    rows = []
    for one in (one for one in result["patterns"] if one["label"]):
        advice = "has a playbook" if one["has_playbook"] else "worth a playbook" * one["worth_a_playbook"]
        score = f"{bar(one['score'] / 100)} {one['score']:3.0f}"
        rows.append([score, f"{one['frequency']} times", f'"{one["label"]}"', advice])
    _short_table(rows)
    if unnamed := len(result["patterns"]) - len(rows):
        say(
            (
                f"  {counted(unnamed, 'other pattern')} had no typical request to quote. See --json.",
                "dim",
            )
        )


def show_alerts(result: Result) -> None:
    if _show_heading("Alerts", result) and not result["alerts"]:
        say("  None.")
    _short_table([[alert["level"], alert["text"]] for alert in result["alerts"]])
    for step in dict.fromkeys(alert["next_step"] for alert in result["alerts"]):
        say(f"  {step}")
    least = ", ".join(f"{level} {score:g}" for level, score in result["thresholds"].items())
    right = f", {_percent(result['accuracy'])} confirmed" if result["verdicts"] else ""
    say((f"  Thresholds: {least} ({counted(result['verdicts'], 'verdict')}{right})", "dim"))


def show_feedback(result: Result) -> None:
    def ratings(one: Result) -> str:
        return f"{one['good']} good, {one['neutral']} neutral, {one['bad']} bad"

    say(("Feedback", "title"), f": {ratings(result)} on {counted(result['tasks'], 'task')}")
    _short_table([[one["name"], ratings(one)] for one in result["classes"]])


def show_distilled(result: Result) -> None:
    if "requests" in result:
        wording.show_requests(result["requests"], "insights distill", "no playbook or skill awaits wording")
        return
    if not result["tasks"]:
        say(f"No task was recorded in the last {counted(result['days'], 'day')}.")
        say("Tasks come from your sessions after `ecc-git install`, and from `ecc-git task start GOAL`.")
    else:
        rated = f"{counted(result['tasks'], 'task')}, {result['feedback_rate']:.0%} rated"
        say(f"{rated}: a kind of task needs {result['needed']} good ratings for a playbook.")
    _show_proposals("Would propose" if result["dry_run"] else "Proposed", result["proposals"])
    _show_proposals("Proposed before", result["waiting"])
    begun = [kind for kind in result["not_ready"] if kind["good"] and kind["label"]]
    listed(("Not ready", "title"), [_progress(kind) for kind in begun], _MAX_KINDS)
    if any(kind["reason"] in NOTHING_TO_QUOTE for kind in begun):
        say("Where there are no steps to quote, a model or your agent may still find some: see --request.")
    wording.show_faults(result)
    if result["bad_without_note"]:
        say(f"{counted(result['bad_without_note'], 'bad rating')} had no note. A note can become a rule.")
    if result["deferred"]:
        say(f"{result['deferred']} more may follow once the waiting proposals are reviewed.")
    if result["waiting"] or result["deferred"] or (result["proposals"] and not result["dry_run"]):
        say("Run `ecc-git review`.")


def _progress(kind: Result) -> str:
    if kind["good"] >= kind["needed"]:
        return f'"{kind["label"]}": {kind["good"]} good ratings, but {kind["reason"]}'
    return f'"{kind["label"]}": {kind["good"]} of {kind["needed"]} good ratings'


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


def _show_heading(title: str, result: Result) -> bool:
    """Print a report's heading, and return whether the report covers any task."""
    say((title, "title"), f": {counted(result['tasks'], 'task')} in {counted(result['days'], 'day')}")
    if not result["enough_data"]:
        say((f"  Too little data: these figures need at least {measures.FEWEST} tasks.", "warn"))
    return bool(result["tasks"])


def _short_table(rows: list[list[str]]) -> None:
    table(rows[:_MAX_ROWS], "  ")
    more(len(rows) - _MAX_ROWS)


def _percent(rate: float | None) -> str:
    return "no data" if rate is None else f"{rate:.0%}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "no data"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _updated_insights(workspace: Workspace, days: int) -> Insights:
    """Record the tasks that are still in the log, refresh the notices, and return the insights."""
    catch_up(workspace)
    found = Insights(workspace, days)
    write_notices(found)
    return found


@click.group()
def insights() -> None:
    """Report how tasks went, which kinds recur, and which deserve a playbook."""


@command(show_signals, parent=insights)
@options.days(SIGNAL_DAYS)
def signals(workspace: Workspace, days: int) -> Result:
    """Show the health score of recent tasks and the rates that it is made from.

    Example: ecc-git insights signals --days 14
    """
    return {"days": days} | measures.signals(_updated_insights(workspace, days).recent())


@command(show_profile, parent=insights)
@options.days(PATTERN_DAYS)
def profile(workspace: Workspace, days: int) -> Result:
    """Show tasks by size, the most used tools, and whether playbooks help."""
    return {"days": days} | measures.profile(_updated_insights(workspace, days).recent())


@command(show_patterns, parent=insights)
@options.days(PATTERN_DAYS)
def patterns(workspace: Workspace, days: int) -> Result:
    """Score the kinds of task that recur, by their frequency, recency and stability."""
    return _updated_insights(workspace, days).pattern_report()


@command(show_alerts, parent=insights)
@options.days(PATTERN_DAYS)
def alerts(workspace: Workspace, days: int) -> Result:
    """List urgent, growing and stable patterns. Judge an alert with `insights confirm` or `reject`."""
    return _updated_insights(workspace, days).alert_report()


def _judge(workspace: Workspace, name: str, days: int, confirmed: bool) -> Result:
    verdict = _updated_insights(workspace, days).judge(name, confirmed)
    write_notices(after := Insights(workspace))
    return verdict | {"thresholds": after.thresholds}


@command(options.show_saved("Confirmed the alert on {label}"), parent=insights)
@click.argument("name")
@options.days(PATTERN_DAYS)
def confirm(workspace: Workspace, name: str, days: int) -> Result:
    """Record that the alert on a pattern was right.

    Example: ecc-git insights confirm "Write the weekly report"
    """
    return _judge(workspace, name, days, True)


@command(options.show_saved("Rejected the alert on {label}"), parent=insights)
@click.argument("name")
@options.days(PATTERN_DAYS)
def reject(workspace: Workspace, name: str, days: int) -> Result:
    """Record that the alert on a pattern was wrong, and silence it for 30 days.

    Example: ecc-git insights reject "Write the weekly report"
    """
    return _judge(workspace, name, days, False)


@command(show_distilled, "distill", insights)
@options.days(PATTERN_DAYS)
@wording.options
@options.dry_run
def distill_tasks(
    workspace: Workspace, days: int, no_model: bool, request: bool, answer: BinaryIO | None, dry_run: bool
) -> Result:
    """Propose playbooks, skills and rules about what to avoid, based on past tasks.

    A model, if one is turned on, words the playbooks and the skills made of repeated tasks. The agent in a
    session can do so with --request and --from-json. Otherwise they quote the tasks.

    Example: ecc-git insights distill --dry-run
    """
    given = wording.read_answer(REQUEST, request, answer)
    found = Insights(workspace, days) if dry_run else _updated_insights(workspace, days)
    if request:
        return {"requests": [one.text for one in wording_requests(workspace, days)]}
    use_model = is_on(workspace.store.settings) and not (no_model or dry_run)
    return distill(found, dry_run, answer=given, use_model=use_model)


@command(show_full, parent=insights)
@options.days(None)
def full(workspace: Workspace, days: int | None) -> Result:
    """Print every report, and make the same proposals as `insights distill`."""
    found = _updated_insights(workspace, days or PATTERN_DAYS)
    recent, signal_days = found.recent(), days or SIGNAL_DAYS
    return {
        "feedback": measures.feedback_summary(recent, found.kinds),
        "signals": {"days": signal_days} | measures.signals(found.recent(signal_days)),
        **found.pattern_report(),
        **found.alert_report(),
        "distillation": distill(found),
        "playbooks": measures.comparison(recent),
    }


def _show_matches(result: Result) -> None:
    if not result["matches"]:
        say("No playbook matches. `ecc-git insights distill` shows which kinds of task will soon have one.")
    for found in result["matches"]:
        team = f"  (team {found['team']})" if found["team"] else ""
        rank = f"{found['score']:.2f}  {found['level']:9}  "
        say(rank, (found["id"], "title"), f"  {found['title']}{team}")
        if found["level"] == "recommend":
            for number, step in enumerate(found["steps"], 1):
                say(f"      {number}. {step}")


@command(_show_matches)
@click.argument("request", nargs=-1, required=True)
@options.limit(10)
def match(workspace: Workspace, request: tuple[str, ...], limit: int) -> Result:
    """Rank the playbooks that fit a request. A playbook is mentioned from 0.2 and recommended from 0.5.

    Example: ecc-git match "write the weekly sales report"
    """
    found = matches(workspace.index, workspace.reach, " ".join(request))
    return {"matches": [one.summary() for one in found[:limit]]}


@click.group(cls=options.ListsByDefault)
def feedback() -> None:
    """Rate how a task went, or list past ratings."""


def _show_rated(result: Result) -> None:
    options.saved(result, f'Rated "{one_line(result["summary"], 60)}" {result["rating"]}')


def _add_rating(rating: str) -> None:
    @click.option("--tag", "tags", metavar="TAG", multiple=True, help="Name the kind of task. Repeatable.")
    @click.option("--note", default="", help="Say what went well, or what went wrong and what to do instead.")
    @click.option("--task", "task_id", metavar="ID", help="Rate this task instead of the latest one.")
    def rate(workspace: Workspace, tags: tuple[str, ...], note: str, task_id: str | None) -> Result:
        catch_up(workspace)
        return give(workspace, rating, tags, note, task_id, session=current_session())

    rate.__doc__ = f"Rate the latest task {rating}.\n\nExample: ecc-git feedback {rating} --tag release"
    command(_show_rated, rating, feedback)(rate)


for _rating in RATINGS:
    _add_rating(_rating)


def _show_ratings(result: Result) -> None:
    hint = f"No feedback in {result['days']} days. Rate the latest task with `ecc-git feedback good`."
    table([_rating_row(rated) for rated in result["feedback"]], if_empty=hint)


def _rating_row(rated: Result) -> list[Part]:
    day = clock.local_date(clock.parse(rated["started"]) or 0)
    about = one_line(rated["summary"], 60) + (f": {one_line(rated['note'])}" if rated["note"] else "")
    return [(rated["id"], "name"), day, rated["rating"], ", ".join(rated["classes"]), about]


@command(_show_ratings, "list", feedback)
@options.days(PATTERN_DAYS)
def list_feedback(workspace: Workspace, days: int) -> Result:
    """List the rated tasks, newest first. A task without a tag is classified by its subject.

    Example: ecc-git feedback list --days 7
    """
    found = Insights(workspace, days)
    return {"days": days, "feedback": measures.listing(found.recent(), found.kinds)}
