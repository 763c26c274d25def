"""The entry point, which runs one command and turns any failure into a message and an exit code."""

import gc
import os
import sys
from typing import TYPE_CHECKING, NoReturn

import click

from ecc_git import __version__
from ecc_git.cli import output
from ecc_git.cli.commands import AREAS, COMMANDS, DAILY, LISTED
from ecc_git.core import utf8
from ecc_git.core.errors import EccError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _LazyGroup(click.Group):
    """The top-level group, which imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return COMMANDS[cmd_name].load()
        from difflib import get_close_matches

        if not ctx.resilient_parsing and (near := get_close_matches(cmd_name, COMMANDS, 1)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
        return None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the overview of commands. It must fit one screen, so the usage line names the options."""
        with formatter.section(DAILY):
            formatter.write_dl([(entry.name, entry.summary) for entry in AREAS[DAILY]])
        areas = [(title, ", ".join(entry.name for entry in entries)) for title, entries in AREAS.items()]
        with formatter.section("Other commands"):
            formatter.write_dl([(title, names) for title, names in areas if title != DAILY])
        formatter.write("\nRun `ecc-git help COMMAND` for one command, or `ecc-git help --all` for all.\n")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        names = [name for name in LISTED if name.startswith(incomplete)]
        items = [CompletionItem(name, help=LISTED[name].summary) for name in names]
        return items + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    cls=_LazyGroup,
    options_metavar="[--store PATH] [--version]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("--store", metavar="PATH", help="Use this store instead of ECC_GIT_STORE or the default one.")
@click.version_option(__version__, prog_name="ecc-git")
def cli(store: str | None) -> None:
    """Tell a coding agent something once. You review the lesson, and git keeps it."""


def main() -> NoReturn:
    gc.set_threshold(100_000)  # A command is short, so collecting garbage often only slows it down.
    output.prepare_streams()
    code = run(sys.argv[1:])
    gc.freeze()  # This skips the interpreter's final search for reference cycles.
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit code."""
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
        output.fail(EccError("interrupted", "Interrupted.", "Changes saved earlier are kept."), as_json)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        failure = _as_user_error(error)
        output.fail(failure or _log_bug(), as_json)
        return 1 if failure else 3


def _as_user_error(error: Exception) -> EccError | None:
    """Describe an error that the user can fix. Return None for a bug in ecc-git."""
    if isinstance(error, EccError):
        return error
    if isinstance(error, click.ClickException):
        return EccError("failed", error.format_message(), "Fix that, then retry.")
    if isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return EccError("file-error", message, "Check the path, its permissions and the free disk space.")
    return None


def _log_bug() -> EccError:
    import tempfile
    import traceback

    from ecc_git.text.secrets import redact

    report = redact(f"ecc-git {__version__}, Python {sys.version}\n{traceback.format_exc()}")
    with tempfile.NamedTemporaryFile(prefix="ecc-git-", suffix=".log", delete=False) as log:
        log.write(utf8.encode(report))
    hint = f"Please report it, with {log.name}"
    return EccError("bug", "ecc-git failed because of an internal error.", hint, log=log.name)
