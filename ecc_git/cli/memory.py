import click

from ecc_git.cli import memory_entities, memory_facts, memory_moving, memory_upkeep
from ecc_git.cli.memory_days import cache, daily
from ecc_git.cli.options import ListsByDefault


@click.group(
    cls=ListsByDefault,
    commands=[
        *memory_facts.COMMANDS,
        *memory_entities.COMMANDS,
        *memory_moving.COMMANDS,
        *memory_upkeep.COMMANDS,
        daily,
        cache,
    ],
)
def memory() -> None:
    """Keep facts and daily notes, and see what they cost."""
