from itertools import islice

import click

from ecc_git.cli import options
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import Part, say, table, warn
from ecc_git.insights import past_sessions as past
from ecc_git.store.workspace import Workspace


@click.group(cls=options.ListsByDefault)
def session() -> None:
    """List, show and search the past agent sessions on this machine."""


def _context_use(found: Result) -> Part:
    if not (use := found["context"]):
        return "no usage", "dim"
    text = f"{use['share']:.0%} of {use['window'] // 1000}k" + " (assumed)" * use["assumed"]
    return (f"{text}, nearly full", "warn") if found["flagged"] else text


def _row(found: Result) -> list[Part]:
    return [(found["id"], "name"), found["host"], found["started"] or "", _context_use(found), found["title"]]


def _show_skipped(result: Result) -> None:
    for skipped in result["skipped"]:
        warn(f"Skipped {skipped['source']}: {skipped['reason']}.")


def _show_list(result: Result) -> None:
    _show_skipped(result)
    rows = [_row(found) for found in result["sessions"]]
    table(rows, if_empty="No session was found. --all looks in every project.")


@command(_show_list, "list", session)
@options.all_projects
@options.limit(20)
def list_sessions(workspace: Workspace, everywhere: bool, limit: int) -> Result:
    """List the latest sessions, with each session's peak use of the context window.

    Example: ecc-git session list --all
    """
    skipped: list[dict[str, str]] = []
    found = past.summaries(past.transcripts(workspace, everywhere, skipped)[:limit], skipped)
    return {"sessions": [past.figures(summary) for summary in found], "skipped": skipped}


def _show_one(result: Result) -> None:
    table([_row(result)])
    for turn in result["turns"]:
        say((f"{turn['role']}: ", "title" if turn["role"] == "user" else "dim"), turn["text"])


@command(_show_one, parent=session)
@click.argument("name", metavar="ID|FILE")
def show(workspace: Workspace, name: str) -> Result:
    """Print a session's prompts, replies and tool calls, with secrets removed.

    Example: ecc-git session show 3f2a
    """
    transcript = past.pick(workspace, name)
    return past.figures(past.summarise(transcript)) | {"turns": list(past.turns(transcript))}


def _show_found(result: Result) -> None:
    _show_skipped(result)
    rows: list[list[Part]] = [
        [(f"{hit['session']}:{hit['line']}", "name"), hit["role"], hit["text"]] for hit in result["results"]
    ]
    table(rows, if_empty="Nothing was found. --all looks in every project.")


@command(_show_found, parent=session)
@click.argument("query", nargs=-1, required=True)
@options.all_projects
@options.limit(20)
def search(workspace: Workspace, query: tuple[str, ...], everywhere: bool, limit: int) -> Result:
    """Find words in past sessions, the newest session first.

    Example: ecc-git session search login timeout
    """
    skipped: list[dict[str, str]] = []
    found = past.search(past.transcripts(workspace, everywhere, skipped), " ".join(query), skipped)
    return {"results": list(islice(found, limit)), "skipped": skipped}
