from collections.abc import Callable
from typing import Any

import click

from ecc_git.cli import insights_text as text
from ecc_git.cli import options
from ecc_git.cli.distill import distill, show_distilled
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.learning.backlog import catch_up
from ecc_git.store.workspace import Workspace
from ecc_git.tasks import measures
from ecc_git.tasks.insights import PATTERN_DAYS, SIGNAL_DAYS, Insights
from ecc_git.tasks.notices import write_notices


def _days(default: int | None) -> Callable[..., Any]:
    span = click.IntRange(1, 36_500)
    return click.option("--days", type=span, default=default, show_default=True, help="How far back.")


def _current(workspace: Workspace, days: int) -> Insights:
    catch_up(workspace)
    found = Insights(workspace, days)
    write_notices(found)
    return found


@click.group()
def insights() -> None:
    """See how tasks went, what recurs, and what is worth a playbook."""


insights.add_command(distill)


@command(text.show_signals, parent=insights)
@_days(SIGNAL_DAYS)
def signals(workspace: Workspace, days: int) -> Result:
    """Feedback, cancel, tool success and repeat rates, with a health score.

    Example: ecc-git insights signals --days 14
    """
    return {"days": days} | measures.signals(_current(workspace, days).recent())


@command(text.show_profile, parent=insights)
@_days(PATTERN_DAYS)
def profile(workspace: Workspace, days: int) -> Result:
    """Tasks by size, the most used tools, and tasks with a playbook against those without.

    Example: ecc-git insights profile
    """
    return {"days": days} | measures.profile(_current(workspace, days).recent())


@command(text.show_patterns, parent=insights)
@_days(PATTERN_DAYS)
def patterns(workspace: Workspace, days: int) -> Result:
    """The kinds of task that recur, scored by frequency, recency and stability.

    Example: ecc-git insights patterns
    """
    return _current(workspace, days).pattern_report()


@command(text.show_alerts, parent=insights)
@_days(PATTERN_DAYS)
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
@_days(PATTERN_DAYS)
def confirm(workspace: Workspace, name: str, days: int) -> Result:
    """Say that the alert on a pattern was right.

    Example: ecc-git insights confirm "weekly report"
    """
    return _judge(workspace, name, days, True)


@command(lambda result: options.saved(result, f"Rejected the alert on {result['name']}"), parent=insights)
@click.argument("name")
@_days(PATTERN_DAYS)
def reject(workspace: Workspace, name: str, days: int) -> Result:
    """Say that the alert on a pattern was wrong. It is not announced for 30 days.

    Example: ecc-git insights reject "weekly report"
    """
    return _judge(workspace, name, days, False)


def _show_full(result: Result) -> None:
    text.show_feedback(result["feedback"])
    text.show_signals(result["signals"])
    text.show_patterns(result)
    text.show_alerts(result)
    say(("Distillation", "title"))
    show_distilled(result["distillation"])
    text.show_comparison(result["playbooks"])


@command(_show_full, parent=insights)
@_days(None)
def full(workspace: Workspace, days: int | None) -> Result:
    """Profile the latest work, propose what it teaches, and print every report.

    Example: ecc-git insights full
    """
    from ecc_git.learning.distill.proposing import distill

    found = _current(workspace, days or PATTERN_DAYS)
    recent, signal_days = found.recent(), days or SIGNAL_DAYS
    return {
        "feedback": measures.feedback_summary(recent, found.kinds),
        "signals": {"days": signal_days} | measures.signals(found.recent(signal_days)),
        **found.pattern_report(),
        **found.alert_report(),
        "distillation": distill(workspace, days=found.days, grouped=found.grouped()),
        "playbooks": measures.comparison(recent),
    }
