"""The entry point: it loads one command, and decides how every failure looks."""

import gc
import os
import sqlite3
import sys
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from ecc_git import __version__
from ecc_git.cli import output
from ecc_git.cli.summaries import SUMMARIES
from ecc_git.core.errors import EccError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# By group of the help: command name to its module.
COMMANDS = {
    "Every day": {"install": "agents.install", "review": "review", "status": "lessons.status"},
    "Learn": {
        "propose": "lessons.propose",
        "proposals": "lessons.proposals",
        "apply": "lessons.decide",
        "reject": "lessons.decide",
    },
    "Look and undo": {
        "context": "lookup.context",
        "search": "lookup.search",
        "show": "lookup.show",
        "log": "lookup.log",
        "revert": "lessons.revert",
    },
    "Agents": {
        "doctor": "agents.doctor",
        "uninstall": "agents.install",
        "pause": "agents.observer",
        "resume": "agents.observer",
        "observer": "agents.observer",
        "mcp": "agents.mcp",
    },
    "Does it help": {"why": "lessons.why", "impact": "lessons.impact", "dashboard": "lookup.dashboard"},
    "Instincts": {
        "instinct": "instincts.instinct",
        "import": "instincts.importing",
        "export": "instincts.exporting",
        "evolve": "instincts.evolve",
        "promote": "instincts.promote",
        "projects": "instincts.projects",
        "prune": "instincts.prune",
        "migrate": "instincts.migrate",
    },
    "Memory and tasks": {
        "memory": "memory.group",
        "task": "memory.task",
        "session": "memory.session",
        "maintain": "memory.maintain",
    },
    "How tasks went": {
        "feedback": "insights.feedback",
        "insights": "insights.group",
        "match": "insights.match",
    },
    "Studying a codebase": {"study": "study.group"},
    "Skills": {"skill": "skills.group"},
    "Machines and teams": {
        "sync": "sync.sync",
        "team": "sync.team",
        "share": "sync.share",
        "purge": "sync.purge",
    },
    "The store": {
        "init": "store.init",
        "save": "store.save",
        "validate": "store.validate",
        "config": "store.config",
        "semantic": "store.semantic",
        "demo": "demo",
        "completion": "completion",
    },
    "": {"git": "store.git_hooks"},
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            from difflib import get_close_matches

            near = get_close_matches(cmd_name, _MODULES, 1)
            if near and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
            return None
        members = vars(import_module(f"ecc_git.cli.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, group in COMMANDS.items():
            if title:
                with formatter.section(title):
                    formatter.write_dl([(f"{name:<10}", SUMMARIES[name]) for name in group])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        names = [CompletionItem(n, help=text) for n, text in SUMMARIES.items() if n.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--store", metavar="PATH", help="The store; else ECC_GIT_STORE, else the default.")
@click.version_option(__version__, prog_name="ecc-git")
def cli(store: str | None) -> None:
    """Tell a coding agent something once. Lessons are reviewed, committed to git, and can be reverted."""


def main() -> NoReturn:
    gc.set_threshold(100_000)  # a command is short, and most of what it allocates lives to its end
    output.prepare_streams()
    code = run(sys.argv[1:])
    gc.freeze()  # or the interpreter would search it all for cycles once more, on its way out
    sys.exit(code)


def run(arguments: list[str]) -> int:
    as_json = "--json" in arguments
    try:
        code = cli.main(arguments or ["--help"], "ecc-git", standalone_mode=False)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ecc-git"
        if as_json:
            output.fail(EccError("usage", error.format_message(), f"See `{command} --help`."), True)
        else:
            error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        output.fail(EccError("interrupted", "Interrupted.", "What was saved before stays saved."), as_json)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        failure = _expected(error)
        output.fail(failure or _bug(), as_json)
        return 1 if failure else 3


def _expected(error: Exception) -> EccError | None:
    if isinstance(error, EccError):
        return error
    if isinstance(error, click.ClickException):
        return EccError("failed", error.format_message(), "Fix that, then retry.")
    if isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return EccError("file-error", message, "Check the path, its permissions and the free disk space.")
    if type(error) is sqlite3.DatabaseError:
        hint = "Delete .git/ecc/index.sqlite in the store. It is rebuilt, and nothing is lost."
        return EccError("bad-index", "The index is damaged.", hint)
    return None


def _bug() -> EccError:
    import tempfile
    import traceback

    from ecc_git.text.secrets import redact

    with tempfile.NamedTemporaryFile(
        "w", prefix="ecc-git-", suffix=".log", delete=False, errors="replace"
    ) as log:
        log.write(redact(f"ecc-git {__version__}, Python {sys.version}\n{traceback.format_exc()}"))
    return EccError(
        "bug", "ecc-git met an error of its own.", f"Please report it, with {log.name}", log=log.name
    )
