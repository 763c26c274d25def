"""The `install` and `uninstall` commands, and the questions of the first run."""

import shutil
from pathlib import Path

import click

from ecc_git.cli import options
from ecc_git.cli.lessons import propose
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say, table, warn
from ecc_git.cli.review.command import review_in_terminal, show_review
from ecc_git.core import files, settings
from ecc_git.core.errors import EccError
from ecc_git.detect import unread
from ecc_git.hosts.host import Host
from ecc_git.hosts.installer import Installer, found_hosts
from ecc_git.hosts.setup.plan import Plan
from ecc_git.hosts.table import HOSTS
from ecc_git.model.call import is_on
from ecc_git.proposals import inbox
from ecc_git.store.configure import set_local
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

WHAT_IS_SENT = (
    "It is sent the messages that you type, the end of each reply before them, and the project's lessons"
    " and instruction files, with secrets removed."
)

_project = click.option("--project", is_flag=True, help="For this project alone, not for the user.")


def _chosen(found: list[Host]) -> list[Host]:
    """Offer all the hosts that were found, and return those that the person does not leave out."""
    say("These coding agents are on this machine:")
    table([[str(number), host.name, (host.title, "dim")] for number, host in enumerate(found, 1)], "  ")
    by_word = {word: host for number, host in enumerate(found, 1) for word in (str(number), host.name)}
    question = "Press Enter to set up all, or type the names or numbers to leave out"
    while True:
        words = click.prompt(question, default="", show_default=False).lower().replace(",", " ").split()
        if words in (["y"], ["yes"], ["all"]):
            return found
        if unknown := [word for word in words if word not in by_word]:
            say((f"`{unknown[0]}` is not in the list.", "warn"))
        elif chosen := [host for host in found if host not in map(by_word.get, words)]:
            return chosen
        else:
            raise EccError("cancelled", "Every host was left out.", "Nothing was changed.")


def _set_up(
    workspace: Workspace, hosts: list[Host], project: bool, dry_run: bool
) -> tuple[dict[str, Plan], dict[str, str]]:
    """Set up each host on its own. Return the plans that worked, and why each other host failed."""
    plans: dict[str, Plan] = {}
    errors: dict[str, EccError | OSError] = {}
    for host in hosts:
        try:
            installer = Installer(host, workspace.store.root, workspace.project.worktree, project)
            plan = installer.plan_install()
            if not dry_run:
                workspace.store.create()
                plan.carry_out()
                installer.remember_project()
            plans[host.name] = plan
        except (EccError, OSError) as error:
            errors[host.name] = error
    if not plans:
        raise next(iter(errors.values()))
    return plans, {name: f"{HOSTS[name].title} was not set up. {error}" for name, error in errors.items()}


def _guide(workspace: Workspace, hosts: list[Host], ask_about_model: bool) -> None:
    store = workspace.store
    was_answered = "model.backend" in files.read_state(store.local(settings.FILE))
    if ask_about_model and not was_answered:
        warn(*switch_model(store, hosts, turn_on=_wants_model(workspace, _best_host(hosts))))
    say()
    propose.offer_to_read(workspace)
    if inbox.waiting(store):
        show_review(review_in_terminal(workspace))
    else:
        say("Work as usual. `ecc-git review` shows what has been proposed.")


def switch_model(store: Store, hosts: list[Host], turn_on: bool) -> list[str]:
    """Turn the model on or off, and return any warning. A back end that is on already stays as it is."""
    if turn_on and is_on(store.settings):
        return []
    host, command = _best_host(hosts).name, store.settings["model.command"]
    if command:  # it was set for a back end that has been on before
        host = next((name for name in HOSTS if Path(command).stem.startswith(name)), "command")
    set_local(store, "model.backend", host if turn_on else "off")
    if turn_on and not (command or shutil.which(HOSTS[host].program)):
        fix = "Give its full path with `ecc-git config set model.command PATH`."
        return [f"`{HOSTS[host].program}` is not on the PATH. {fix}"]
    return []


def _best_host(hosts: list[Host]) -> Host:
    return next((host for host in hosts if shutil.which(host.program)), hosts[0])


def _wants_model(workspace: Workspace, host: Host) -> bool:
    say()
    say(f"A model finds far more lessons than word matching. ecc-git can call {host.title} with your login.")
    say(WHAT_IS_SENT)
    calls = workspace.store.settings["model.daily_calls"]
    say(f"As you work, that is a few thousand tokens per 20 or so messages, in at most {calls} calls a day.")
    if amount := propose.amount_to_send(propose.recent_history(workspace, dry_run=True)):
        say(f"Your sessions of the last {unread.OFFERED_DAYS} days, if you have them read, are {amount}.")
    return click.confirm("Use your model?", default=False)


def _result(workspace: Workspace, plans: dict[str, Plan], dry_run: bool) -> Result:
    changes = [change for plan in plans.values() for change in plan.changes]
    return {
        "host": next(iter(plans)),
        "hosts": list(plans),
        "store": str(workspace.store.root),
        "dry_run": dry_run,
        "changes": [{"path": str(change.path), "action": change.action} for change in changes],
        "notes": [note for plan in plans.values() for note in plan.notes],
    }


def _show(result: Result, done: str) -> None:
    table([[(change["action"], "dim"), change["path"]] for change in result["changes"]], "  ")
    if not result["changes"]:
        say("Nothing to change.")
    else:
        say("Dry run: nothing was written." if result["dry_run"] else (done, "good"))
    for note in result["notes"]:
        say((note, "warn"))


def _show_installed(result: Result) -> None:
    names = " or ".join(HOSTS[host].title for host in result["hosts"])
    _show(result, f"Installed. It starts with your next {names} session.")


def _show_with_next_steps(result: Result) -> None:
    if result.get("guided"):  # all has been shown between the questions
        return
    _show_installed(result)
    if result["model"] == "off":
        host = _best_host([HOSTS[name] for name in result["hosts"]]).name
        say(f"Your model finds far more lessons: `ecc-git install {host} --model on` turns it on.")
    else:
        say(f"The model ({result['model']}) is on. {WHAT_IS_SENT}")
    if result["unread_sessions"]:
        say(unread.offer(result["unread_sessions"]))


@command(_show_with_next_steps)
@click.argument("host", type=click.Choice(list(HOSTS)), required=False)
@click.option("--model", type=click.Choice(["on", "off"]), help="Let your model read what you type, or not.")
@_project
@options.dry_run
def install(
    workspace: Workspace, host: str | None, model: str | None, project: bool, dry_run: bool
) -> Result:
    """Set up your coding agent: hooks, commands, skills and MCP server.

    With no host it sets up those on this machine. In a terminal it lets you leave some out, asks
    whether to use your model, offers to read your past sessions, and opens the review. Every other
    setting is kept, and it is safe to repeat.

    Example: ecc-git install claude
    """
    store, hosts = workspace.store, [HOSTS[host]] if host else found_hosts()
    if not hosts:
        raise click.UsageError(f"No host was found on this machine. Name one of these: {', '.join(HOSTS)}.")
    is_guided = options.can_ask() and not (dry_run or options.said_yes() or options.wants_json())
    if is_guided and len(hosts) > 1:
        hosts = _chosen(hosts)
    plans, failures = _set_up(workspace, hosts, project, dry_run)
    hosts, result = [HOSTS[name] for name in plans], _result(workspace, plans, dry_run)
    if model and not dry_run:
        result["notes"] += switch_model(store, hosts, turn_on=model == "on")
    if is_guided:
        _show_installed(result)
        _guide(workspace, hosts, ask_about_model=model is None)
        result["guided"] = True
    else:
        result |= {"model": store.settings["model.backend"], "unread_sessions": unread.unread_sessions(store)}
    if failures:
        if not options.wants_json():
            _show_with_next_steps(result)
        again = (f"`ecc-git install {name}{' --project' if project else ''}`" for name in failures)
        hint = f"Fix that, then run {' and '.join(again)}."
        raise EccError("partly-installed", " ".join(failures.values()), hint, failed=list(failures), **result)
    return result


@command(lambda result: _show(result, f"Uninstalled. What was learned stays in {result['store']}."))
@click.argument("host", type=click.Choice(list(HOSTS)))
@_project
@options.dry_run
def uninstall(workspace: Workspace, host: str, project: bool, dry_run: bool) -> Result:
    """Remove what install added to a host. The store stays.

    Example: ecc-git uninstall claude
    """
    plan = Installer(HOSTS[host], workspace.store.root, workspace.project.worktree, project).plan_uninstall()
    if not dry_run:
        plan.carry_out()
    return _result(workspace, {host: plan}, dry_run)
