import click

from ecc_git.cli import options
from ecc_git.cli.insights import text
from ecc_git.cli.options import Result, command
from ecc_git.kinds.tasks import measures
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, SIGNAL_DAYS, Insights, write_notices
from ecc_git.store.workspace import Workspace
from ecc_git.upkeep.backlog import catch_up


def _current(workspace: Workspace, days: int) -> Insights:
    catch_up(workspace)
    found = Insights(workspace, days)
    write_notices(found)
    return found


@click.group()
def insights() -> None:
    """See how tasks went, what recurs, and what is worth a playbook."""


@command(text.show_signals, parent=insights)
@options.days(SIGNAL_DAYS)
def signals(workspace: Workspace, days: int) -> Result:
    """Task health, and the rates behind it.

    Example: ecc-git insights signals --days 14
    """
    return {"days": days} | measures.signals(_current(workspace, days).recent())


@command(text.show_profile, parent=insights)
@options.days(PATTERN_DAYS)
def profile(workspace: Workspace, days: int) -> Result:
    """Tasks by size, the top tools, and how playbooks fare.

    Example: ecc-git insights profile
    """
    return {"days": days} | measures.profile(_current(workspace, days).recent())


@command(text.show_patterns, parent=insights)
@options.days(PATTERN_DAYS)
def patterns(workspace: Workspace, days: int) -> Result:
    """Score the kinds of task that recur.

    The score weighs frequency, recency and stability.

    Example: ecc-git insights patterns
    """
    return _current(workspace, days).pattern_report()


@command(text.show_alerts, parent=insights)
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


@command(text.show_distilled, "distill", insights)
@options.days(PATTERN_DAYS)
@options.dry_run
def distill_tasks(workspace: Workspace, days: int, dry_run: bool) -> Result:
    """Propose playbooks, avoid rules and skills from past tasks.

    Example: ecc-git insights distill --dry-run
    """
    from ecc_git.insights.distill.proposing import distill

    return distill(Insights(workspace, days) if dry_run else _current(workspace, days), dry_run)


@command(text.show_full, parent=insights)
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
