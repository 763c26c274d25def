import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, table
from ecc_git.core import clock
from ecc_git.detect.sources import current_session
from ecc_git.kinds.tasks.board import give
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, Insights
from ecc_git.kinds.tasks.measures import listing
from ecc_git.kinds.tasks.record import RATINGS
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.upkeep.backlog import catch_up


@click.group(cls=options.ListsByDefault)
def feedback() -> None:
    """Rate how a task went, or list past ratings."""


def _show_saved(result: Result) -> None:
    options.saved(result, f'Rated "{one_line(result["summary"], 60)}" {result["rating"]}')


def _add_rating(rating: str) -> None:
    @click.option("--tag", "tags", metavar="TAG", multiple=True, help="Name the kind of task. Repeatable.")
    @click.option("--note", default="", help="Say what went well, or what went wrong and what to do instead.")
    @click.option("--task", "task_id", metavar="ID", help="Rate this task instead of the latest one.")
    def rate(workspace: Workspace, tags: tuple[str, ...], note: str, task_id: str | None) -> Result:
        catch_up(workspace)
        return give(workspace, rating, tags, note, task_id, session=current_session())

    rate.__doc__ = f"Rate the latest task {rating}.\n\nExample: ecc-git feedback {rating} --tag release"
    command(_show_saved, rating, feedback)(rate)


for _rating in RATINGS:
    _add_rating(_rating)


def _show_list(result: Result) -> None:
    hint = f"No feedback in {result['days']} days. Rate the latest task with `ecc-git feedback good`."
    table([_row(rated) for rated in result["feedback"]], if_empty=hint)


def _row(rated: Result) -> list[Part]:
    day = clock.local_date(clock.parse(rated["started"]) or 0)
    about = one_line(rated["summary"], 60) + (f": {one_line(rated['note'])}" if rated["note"] else "")
    return [(rated["id"], "name"), day, rated["rating"], ", ".join(rated["classes"]), about]


@command(_show_list, "list", feedback)
@options.days(PATTERN_DAYS)
def list_feedback(workspace: Workspace, days: int) -> Result:
    """List the rated tasks, newest first. A task without a tag is classified by its subject.

    Example: ecc-git feedback list --days 7
    """
    insights = Insights(workspace, days)
    return {"days": days, "feedback": listing(insights.recent(), insights.kinds)}
