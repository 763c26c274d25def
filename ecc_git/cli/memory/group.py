import click

from ecc_git.cli.memory import costs as memory_costs
from ecc_git.cli.memory import entities as memory_entities
from ecc_git.cli.memory import facts as memory_facts
from ecc_git.cli.memory import moving as memory_moving
from ecc_git.cli.memory.daily import daily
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
