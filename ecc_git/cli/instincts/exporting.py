import sys

import click

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted


def show_export(result: Result, noun: str = "instinct") -> None:
    if result["path"]:
        say(f"Exported {counted(len(result['exported']), noun)} to {result['path']}")
    elif sys.stdout.isatty():
        say(result["text"].rstrip("\n"))
    else:  # a file is UTF-8 whatever the locale
        sys.stdout.buffer.write(result["text"].encode())


@command(show_export)
@click.option("--output", "-o", metavar="FILE", help="Write here, and not to standard output.")
@click.option("--domain", help="Only this domain.")
@click.option("--min-confidence", type=float, default=0, help="Leave out instincts below this.")
@click.option("--scope", type=click.Choice(["project", "global", "all"]), default="all", help="Default: all.")
def export(
    workspace: Workspace, output: str | None, domain: str | None, min_confidence: float, scope: str
) -> Result:
    """Write instincts to a file that ECC can read too.

    Your quoted words and session ids stay out of it.

    Example: ecc-git export --domain testing -o testing.yaml
    """
    from ecc_git.importers.instincts import exporter

    rows = exporter.select(workspace, scope, domain, min_confidence)
    text = exporter.export_text(workspace, rows)
    path = str(exporter.write(output, text)) if output else None
    return {"exported": [row.id for row in rows], "path": path, "text": None if path else text}
