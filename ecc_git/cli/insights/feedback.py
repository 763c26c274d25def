import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, say, table
from ecc_git.core import clock
from ecc_git.detect.sources import current_session
from ecc_git.kinds.tasks.feedback import give, listing
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, Insights
from ecc_git.kinds.tasks.record import RATINGS
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.upkeep.backlog import catch_up


@click.group(cls=options.ListsByDefault)
def feedback() -> None:
    """Say how the latest task went."""


def _show_saved(result: Result) -> None:
    options.saved(result, f'Rated "{one_line(result["summary"], 60)}" {result["rating"]}')


def _add_rating(rating: str) -> None:
    @click.option("--tag", "tags", metavar="TAG", multiple=True, help="The kind of task; repeat it for more.")
    @click.option("--note", default="", help="What went well, or what went wrong and what to do instead.")
    @click.option("--task", "task_id", metavar="ID", help="Another task than the latest.")
    def rate(workspace: Workspace, tags: tuple[str, ...], note: str, task_id: str | None) -> Result:
        catch_up(workspace)
        return give(workspace, rating, tags, note, task_id, session=current_session())

    rate.__doc__ = f"Rate the latest task {rating}.\n\nExample: ecc-git feedback {rating} --tag release"
    command(_show_saved, rating, feedback)(rate)


for _rating in RATINGS:
    _add_rating(_rating)


def _show_list(result: Result) -> None:
    table([_row(one) for one in result["feedback"]])
    if not result["feedback"]:
        say(f"No feedback in {result['days']} days. Rate the latest task with `ecc-git feedback good`.")


def _row(one: Result) -> list[Part]:
    day = clock.local_date(clock.parse(one["started"]) or 0)
    about = one_line(one["summary"], 60) + (f": {one_line(one['note'])}" if one["note"] else "")
    return [(one["id"], "name"), day, one["rating"], ", ".join(one["classes"]), about]


@command(_show_list, "list", feedback)
@options.days(PATTERN_DAYS)
def list_feedback(workspace: Workspace, days: int) -> Result:
    """The rated tasks, the newest first. One without a tag is classed by what it was about.

    Example: ecc-git feedback list --days 7
    """
    insights = Insights(workspace, days)
    return {"days": days, "feedback": listing(insights.recent(), insights.kinds)}
