"""Whether the hosts are set up to call us, once."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.hosts import registered
from ecc_git.hosts.registered import table
from ecc_git.hosts.setup import editor as wiring
from ecc_git.hosts.setup import place as places
from ecc_git.hosts.setup import plugin_files as texts
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.plan import Plan, Receipt
from ecc_git.hosts.setup.programs import NAME, STORE_VARIABLE, Programs, is_our_server, read_hook, runs_hook
from ecc_git.text.phrases import counted

_ECC_HOOK_MARKS = ("observe.sh", "observe-runner")


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warning", "broken"]
    message: str
    fix: str = ""


class _Entry(NamedTuple):
    place: Place
    path: Path
    event: str
    command: str


def check_hosts(store: Path, project: str) -> list[Check]:
    checks: list[Check] = []
    for host in places.HOSTS:
        try:
            checks += _check_host(places.in_effect(host, project), Programs(store))
        except EccError as error:
            checks.append(Check(f"{host} settings", "broken", error.message, "Fix that file."))
        except OSError as error:
            checks.append(Check(f"{host} settings", "broken", str(error), "Make that file readable."))
    fix = "Run `ecc-git install claude` or `ecc-git install codex`."
    return checks or [Check("hooks", "broken", "No host has our hooks, so nothing is learned or shown.", fix)]


def _check_host(where: list[Place], programs: Programs) -> Iterator[Check]:
    entries = [
        _Entry(place, path, hook.event, hook.command)
        for place in where
        for path in place.hook_files
        for hook in registered.hooks(registered.settings(path))
    ]
    ours, plugin = [entry for entry in entries if runs_hook(entry.command)], registered.our_plugin(where)
    if ours or plugin or any(place.receipt.exists() for place in where):
        yield (hooks := _hooks(where, ours, plugin, programs))
        if hooks.status == "ok" and not plugin:
            yield from _outdated_texts(where, programs)
        yield _server(where, plugin, programs)
        yield from _switched_off(where)
        yield from _ecc_hook(where, entries)


def _hooks(where: list[Place], ours: list[_Entry], plugin: str | None, programs: Programs) -> Check:
    place = ours[0].place if ours else where[0]
    name, again = f"{place.host} hooks", f"Run {place.command('install')}."
    events = wiring.handlers(place.host)
    sources = defaultdict(list, {event: [f"the plugin {plugin}"] if plugin else [] for event in events})
    for entry in ours:
        sources[entry.event].append(str(entry.path))
    if twice := next((event for event in sources if len(sources[event]) > 1), None):
        message = f"The hook is registered more than once at {twice}: {' and '.join(sources[twice])}."
        fix = f"Run {ours[-1].place.command('install')}, and delete any entry that you wrote yourself."
        if plugin and not registered.our_plugin(where[:1]) and not place.project:
            fix = f"Disable the plugin {plugin} in this project's settings."
        return Check(name, "broken", message, fix)
    if missing := [event for event in events if not sources[event]]:
        return Check(name, "broken", f"The hook is not registered at {', '.join(missing)}.", again)
    if plugin and not shutil.which("ecc-git-hook"):
        fix = f"Put it on PATH, or remove the plugin and run {place.command('install')}."
        return Check(name, "broken", "The plugin cannot find ecc-git-hook.", fix)
    for command in filter(None, (read_hook(entry.command) for entry in ours)):
        if problem := _mismatch(name, command.program, command.store, programs, again):
            return problem
    return Check(name, "ok", f"Registered once, in {sources['SessionStart'][0]}.")


def _outdated_texts(where: list[Place], programs: Programs) -> Iterator[Check]:
    """An upgrade of the package does not reach the copies that `install` made."""
    for place in (place for place in where if place.receipt.exists()):
        texts.install(plan := Plan(), place, Receipt(place), programs)
        if plan.changes:
            message = f"{counted(len(plan.changes), 'file')} in {place.folder} should be updated."
            yield Check(f"{place.host} commands", "warning", message, f"Run {place.command('install')}.")


def _server(where: list[Place], plugin: str | None, programs: Programs) -> Check:
    name = f"{where[0].host} MCP server"
    for place in reversed(where):
        if (server := registered.server(place)) is None:
            continue
        if not is_our_server(server):
            return Check(name, "ok", f"Your own entry named {NAME} is in {place.servers}.")
        store, again = table(server, "env").get(STORE_VARIABLE), f"Run {place.command('install')}."
        problem = _mismatch(name, str(server.get("command")), store, programs, again)
        return problem or Check(name, "ok", f"Registered in {place.servers}.")
    if plugin:
        return Check(name, "ok", f"Supplied by the plugin {plugin}.")
    place = next((place for place in where if place.receipt.exists()), where[0])
    return Check(name, "broken", "It is not registered.", f"Run {place.command('install')}.")


def _mismatch(name: str, program: str, store: str | None, programs: Programs, fix: str) -> Check | None:
    if not shutil.which(program):
        return Check(name, "broken", f"It runs {program}, which is gone.", fix)
    if store != programs.environment.get(STORE_VARIABLE) and store != str(programs.store):
        message = f"It uses {store or 'the default store'}, and this command uses {programs.store}."
        return Check(name, "warning", message, f"Name that store with --store, or switch to this one: {fix}")
    return None


def _switched_off(where: list[Place]) -> Iterator[Check]:
    host, off = where[0].host, None
    for path in (path for place in where for path in place.hook_files):
        data = registered.settings(path)
        if "disableAllHooks" in data:
            off = (path, "disableAllHooks") if data["disableAllHooks"] else None
        if "hooks" in table(data, "features"):
            off = None if data["features"]["hooks"] else (path, "features.hooks")
    if off:
        yield Check(f"{host} switch", "broken", f"{off[0]} turns all hooks off.", f"Remove `{off[1]}` there.")
    if host == "codex" and not table(registered.settings(where[0].servers), "hooks", "state"):
        message = "Codex has no approval of any hook on record, and skips unapproved hooks silently."
        yield Check("codex approval", "warning", message, "Start Codex and approve them in /hooks.")


def _ecc_hook(where: list[Place], entries: list[_Entry]) -> Iterator[Check]:
    commands = [(str(entry.path), entry.command) for entry in entries]
    for plugin in registered.plugins(where):
        for path in registered.plugin_hook_files(where[0], plugin):
            commands += [
                (f"the plugin {plugin}", h.command) for h in registered.hooks(files.read_state(path))
            ]
    for source in dict.fromkeys(s for s, command in commands if any(m in command for m in _ECC_HOOK_MARKS)):
        message = f"ECC's own observer hook runs beside ours, from {source}: tool calls are recorded twice."
        yield Check(
            "ECC's hook", "warning", message, "Remove its observe.sh entries, or disable that plugin."
        )
