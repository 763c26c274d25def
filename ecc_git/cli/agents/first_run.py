"""The questions that follow `install` in a terminal: the model, the past sessions, and the first review."""

import shutil
from pathlib import Path

import click

from ecc_git.cli.lessons import propose
from ecc_git.cli.output import say, warn
from ecc_git.cli.review import review_in_terminal, show_review
from ecc_git.core import files, settings
from ecc_git.detect.unread import OFFERED_DAYS
from ecc_git.hosts.places import HOSTS
from ecc_git.model.call import is_on
from ecc_git.proposals import inbox
from ecc_git.store.configure import set_local
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

WHAT_IS_SENT = (
    "It is sent the messages that you type, the end of each reply before them, and the project's lessons"
    " and instruction files, with secrets removed."
)


def guide(workspace: Workspace, hosts: list[str], ask_about_model: bool) -> None:
    store = workspace.store
    was_answered = "model.backend" in files.read_state(store.local(settings.FILE))
    if ask_about_model and not was_answered:
        for note in switch_model(store, hosts, turn_on=_wants_model(workspace, _best_host(hosts))):
            warn(note)
    say()
    propose.offer_to_read(workspace)
    if inbox.waiting(store):
        show_review(review_in_terminal(workspace))
    else:
        say("Work as usual. `ecc-git review` shows what has been proposed.")


def switch_model(store: Store, hosts: list[str], turn_on: bool) -> list[str]:
    """Turn the model on or off, and return any warning. A back end that is on already stays as it is."""
    if turn_on and is_on(store.settings):
        return []
    host, command = _best_host(hosts), store.settings["model.command"]
    if command:  # it was set for a back end that has been on before
        host = next((name for name in HOSTS if Path(command).stem.startswith(name)), "command")
    set_local(store, "model.backend", host if turn_on else "off")
    if turn_on and not (command or shutil.which(host)):
        return [
            f"`{host}` is not on the PATH. Give its full path with `ecc-git config set model.command PATH`."
        ]
    return []


def _best_host(hosts: list[str]) -> str:
    return next((host for host in hosts if shutil.which(host)), hosts[0])


def _wants_model(workspace: Workspace, host: str) -> bool:
    say()
    say(f"A model finds far more lessons than word matching. ecc-git can call {HOSTS[host]} with your login.")
    say(WHAT_IS_SENT)
    calls = workspace.store.settings["model.daily_calls"]
    say(f"As you work, that is a few thousand tokens per 20 or so messages, in at most {calls} calls a day.")
    if amount := propose.amount_to_send(propose.recent_history(workspace, dry_run=True)):
        say(f"Your sessions of the last {OFFERED_DAYS} days, if you have them read, are {amount}.")
    return click.confirm("Use your model?", default=False)
