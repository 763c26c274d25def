import click

from ecc_git.cli import memory_costs, memory_entities, memory_facts, memory_moving
from ecc_git.cli.memory_daily import daily
from ecc_git.cli.options import ListsByDefault


@click.group(
    cls=ListsByDefault,
    commands=[
        *memory_facts.COMMANDS,
        *memory_entities.COMMANDS,
        *memory_moving.COMMANDS,
        *memory_costs.COMMANDS,
        daily,
    ],
)
def memory() -> None:
    """Keep facts and daily notes, and see what they cost."""
