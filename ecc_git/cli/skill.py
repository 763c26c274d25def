import click

from ecc_git.cli import skill_edits


@click.group(commands=[skill_edits.reapply, skill_edits.diff])
def skill() -> None:
    """Keep, link and improve skills."""
