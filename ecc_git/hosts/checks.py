"""The checks of `doctor` on the hosts: whether each runs our hook and MCP server, and exactly once."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.hosts.installer import found_hosts, places_in_effect
from ecc_git.hosts.setup import plugin_files
from ecc_git.hosts.setup.place import Check as Check
from ecc_git.hosts.setup.place import Place, enabled_plugins, our_plugin
from ecc_git.hosts.setup.plan import Hook, Plan, Receipt, hooks_in, table
from ecc_git.hosts.setup.programs import NAME, STORE_VARIABLE, Programs, is_our_server, read_hook
from ecc_git.hosts.table import HOSTS
from ecc_git.text.phrases import counted

_ECC_HOOK_MARKS = ("observe.sh", "observe-runner")


def check_hosts(store: Path, project: str) -> list[Check]:
    checks: list[Check] = []
    for name in HOSTS:
        try:
            checks += _check_host(places_in_effect(HOSTS[name], project), Programs(store))
        except EccError as error:
            checks.append(Check(f"{name} settings", "broken", error.message, "Fix that file."))
        except OSError as error:
            checks.append(Check(f"{name} settings", "broken", str(error), "Make that file readable."))
    return checks or [_no_hooks()]


def _no_hooks() -> Check:
    if found_hosts():
        fix = "Run `ecc-git install`."
    else:
        first, *others = HOSTS
        fix = f"Run `ecc-git install {first}`, or name another host: {', '.join(others)}."
    return Check("hooks", "broken", "No host has our hooks, so nothing is learned or shown.", fix)


def _check_host(where: list[Place], programs: Programs) -> Iterator[Check]:
    ours = [(place, hook) for place in where for hook in place.our_hooks()]
    plugin = our_plugin(where)
    if ours or plugin or any(place.receipt.exists() for place in where):
        yield (hooks := _hooks(where, ours, plugin, programs))
        if hooks.status == "ok" and not plugin:
            yield from _outdated_files(where, programs)
        yield _server(where, plugin, programs)
        settings = {path: place.read(path) for place in where for path in place.settings_files}
        yield from where[0].checks(settings)
        yield from _ecc_hook(where)


def _hooks(
    where: list[Place], ours: list[tuple[Place, Hook]], plugin: str | None, programs: Programs
) -> Check:
    place = ours[0][0] if ours else where[0]
    name, again = f"{place.host} hooks", f"Run {place.command('install')}."
    events = place.handlers()
    sources = defaultdict(list, {event: [f"the plugin {plugin}"] if plugin else [] for event in events})
    for _, hook in ours:
        sources[hook.event].append(str(hook.file))
    if twice := next((event for event in sources if len(sources[event]) > 1), None):
        message = f"The hook is registered more than once at {twice}: {' and '.join(sources[twice])}."
        fix = f"Run {ours[-1][0].command('install')}, and delete any entry that you wrote yourself."
        if plugin and not our_plugin(where[:1]) and not place.project:
            fix = f"Disable the plugin {plugin} in this project's settings."
        return Check(name, "broken", message, fix)
    if missing := [event for event in events if not sources[event]]:
        return Check(name, "broken", f"The hook is not registered at {', '.join(missing)}.", again)
    if plugin and not shutil.which("ecc-git-hook"):
        fix = f"Put it on PATH, or remove the plugin and run {place.command('install')}."
        return Check(name, "broken", "The plugin cannot find ecc-git-hook.", fix)
    for command in filter(None, (read_hook(hook.command) for _, hook in ours)):
        if problem := _mismatch(name, command.program, command.store, programs, again):
            return problem
    return Check(name, "ok", f"Registered once, in {sources[next(iter(events))][0]}.")


def _outdated_files(where: list[Place], programs: Programs) -> Iterator[Check]:
    """Check the commands and skills that `install` copied, which an upgrade of ecc-git does not reach."""
    for place in (place for place in where if place.receipt.exists()):
        plugin_files.install(plan := Plan(), place, Receipt(place.receipt), programs)
        if plan.changes:
            message = f"{counted(len(plan.changes), 'file')} in {place.folder} should be updated."
            yield Check(f"{place.host} commands", "warning", message, f"Run {place.command('install')}.")


def _server(where: list[Place], plugin: str | None, programs: Programs) -> Check:
    name = f"{where[0].host} MCP server"
    for place in reversed(where):
        if (server := place.server()) is None:
            continue
        if not is_our_server(server):
            return Check(name, "ok", f"Your own entry named {NAME} is in {place.servers_file}.")
        store, again = table(server, "env").get(STORE_VARIABLE), f"Run {place.command('install')}."
        problem = _mismatch(name, str(table(server).get("command")), store, programs, again)
        return problem or Check(name, "ok", f"Registered in {place.servers_file}.")
    if plugin:
        return Check(name, "ok", f"Supplied by the plugin {plugin}.")
    place = next((place for place in where if place.receipt.exists()), where[0])
    return Check(name, "broken", "It is not registered.", f"Run {place.command('install')}.")


def _mismatch(name: str, program: str, store: str | None, programs: Programs, fix: str) -> Check | None:
    """Return a failed check if a registered program is gone or uses another store."""
    if not shutil.which(program):
        return Check(name, "broken", f"It runs {program}, which is gone.", fix)
    if store != programs.environment.get(STORE_VARIABLE) and store != str(programs.store):
        message = f"It uses {store or 'the default store'}, and this command uses {programs.store}."
        return Check(name, "warning", message, f"Name that store with --store, or switch to this one: {fix}")
    return None


def _ecc_hook(where: list[Place]) -> Iterator[Check]:
    hooks = [(str(hook.file), hook) for place in where for hook in place.hooks()]
    for plugin in enabled_plugins(where):
        for path in _plugin_hook_files(where[0].folder / "plugins", plugin):
            hooks += [(f"the plugin {plugin}", hook) for hook in hooks_in(path, files.read_state(path))]
    sources = (source for source, hook in hooks if any(mark in hook.command for mark in _ECC_HOOK_MARKS))
    fix = "Remove its observe.sh entries, or disable that plugin."
    for source in dict.fromkeys(sources):
        message = f"ECC's own observer hook runs beside ours, from {source}: tool calls are recorded twice."
        yield Check("ECC's hook", "warning", message, fix)


def _plugin_hook_files(plugins: Path, plugin: str) -> list[Path]:
    name, _, marketplace = plugin.partition("@")
    installs = table(files.read_state(plugins / "installed_plugins.json"), "plugins").get(plugin)
    entries = map(table, installs if isinstance(installs, list) else [installs])
    roots = [Path(str(entry["installPath"])) for entry in entries if "installPath" in entry]
    cache = plugins / "cache" / marketplace / name
    return [root / "hooks" / "hooks.json" for root in roots or map(cache.joinpath, files.names_in(cache))]
