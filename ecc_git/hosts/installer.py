"""Setting a host up, in exactly one place, and taking that out again."""

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.hosts import registered
from ecc_git.hosts.setup import place as places
from ecc_git.hosts.setup import plugin_files as texts
from ecc_git.hosts.setup.editor import Wiring
from ecc_git.hosts.setup.place import Place
from ecc_git.hosts.setup.plan import Plan, Receipt
from ecc_git.hosts.setup.programs import Programs, runs_hook
from ecc_git.store.workspace import Workspace

_PROJECTS = "installs.json"  # in the store's local state: by host, the projects that were set up alone


def install(workspace: Workspace, host: str, project: bool, dry_run: bool) -> Plan:
    plan, user, place = Plan(), places.for_user(host), _chosen(workspace, host, project)
    programs = Programs(workspace.store.root)
    if plugin := registered.our_plugin([user, place] if project else [user]):
        plan.notes.append(f"The plugin {plugin} already supplies the hooks, the commands and the server.")
        if programs.environment:
            plan.notes.append(f"Start the host with ECC_GIT_STORE={programs.store} for it to use this store.")
        _arrange(plan, place, None)
    elif project and (commands := _hook_commands(user)):
        plan.notes.append("ecc-git is installed for the user, which covers this project.")
        if programs.hook not in commands:
            plan.notes.append(f"That names another program or store; {user.command('install')} updates it.")
        _arrange(plan, place, None)
    else:
        _arrange(plan, place, programs)
        plan.notes += _next_steps(place) if plan.changes else []
    if not project:
        if not plugin and (
            local := registered.our_plugin(places.in_effect(host, workspace.project.worktree))
        ):
            plan.notes.append(
                f"This project enables the plugin {local}. Disable it, or hooks run twice here."
            )
        _take_over_projects(plan, workspace, host)
    if not dry_run:
        workspace.store.create()
        plan.carry_out()
        _remember(workspace, place)
    return plan


def uninstall(workspace: Workspace, host: str, project: bool, dry_run: bool) -> Plan:
    plan, place = Plan(), _chosen(workspace, host, project)
    _arrange(plan, place, None)
    for other in [places.for_user(host), *_projects(workspace, host)]:
        if other != place and other.receipt.exists():
            where = f"in {other.project}" if other.project else "for the user"
            plan.notes.append(f"It is still installed {where}: {other.command('uninstall')} removes that.")
    if plugin := registered.our_plugin([place]):
        plan.notes.append(f"The plugin {plugin} is still enabled; remove it with the host's plugin command.")
    if not dry_run:
        plan.carry_out()
    return plan


def _arrange(plan: Plan, place: Place, programs: Programs | None) -> None:
    """Plan for a place to hold these programs' set-up, or none."""
    receipt, start = Receipt(place), len(plan.changes)
    wiring = Wiring(plan, place, receipt, programs)
    wiring.hooks()
    wiring.server()
    texts.install(plan, place, receipt, programs)
    if programs is None:
        plan.set(place.receipt, None)
        plan.spare_folders += filter(receipt.has_made, place.receipt.parents)
        return
    for change in plan.changes[start:]:
        receipt.note_missing(change.path)
    plan.set(place.receipt, receipt.encode())


def _chosen(workspace: Workspace, host: str, project: bool) -> Place:
    place = places.for_project(host, workspace.project.worktree) if project else places.for_user(host)
    if place is None:
        hint = "Run it inside a project's git repository, or leave out --project."
        raise EccError("no-project", "This folder is not in a project with settings of its own.", hint)
    return place


def _hook_commands(place: Place) -> list[str]:
    hooks = [hook for path in place.hook_files for hook in registered.hooks(registered.settings(path))]
    return [hook.command for hook in hooks if runs_hook(hook.command)]


def _take_over_projects(plan: Plan, workspace: Workspace, host: str) -> None:
    """The host runs a project's hooks as well as the user's."""
    for place in _projects(workspace, host):
        if place.receipt.exists():
            plan.notes.append(f"The set-up for the user replaces the one in {place.project}.")
            _arrange(plan, place, None)


def _projects(workspace: Workspace, host: str) -> list[Place]:
    known = registered.table(files.read_state(workspace.store.local(_PROJECTS)), host)
    roots = dict.fromkeys([workspace.project.worktree, *known])
    return [place for root in roots if (place := places.for_project(host, root))]


def _remember(workspace: Workspace, place: Place) -> None:
    if place.project:
        path = workspace.store.local(_PROJECTS)
        state = files.read_state(path)
        state[place.host] = registered.table(state, place.host) | {str(place.project): True}
        files.write_state(path, state)


def _next_steps(place: Place) -> list[str]:
    steps = []
    if place.project:
        steps.append("These files hold this machine's paths: keep them out of your commits.")
        steps.append(
            "Codex reads them only in a project that you have marked as trusted."
            if place.host == "codex"
            else "Start Claude Code in the project's root, and approve the ecc-git MCP server when it asks."
        )
    if place.host == "codex":
        steps.append("Start Codex and approve the hooks in /hooks. Until you do, it silently skips them.")
    return steps
