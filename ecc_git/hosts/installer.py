"""Installing ecc-git into a host, in exactly one place, and uninstalling it."""

import os
import shutil
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import local
from ecc_git.hosts.host import Host
from ecc_git.hosts.setup import plugin_files
from ecc_git.hosts.setup.place import Place, our_plugin
from ecc_git.hosts.setup.plan import Editor, Plan, Receipt, table
from ecc_git.hosts.setup.programs import Programs
from ecc_git.hosts.table import HOSTS

_PROJECTS = "installs.json"  # in the store's local state: by host, the projects that were set up alone


def found_hosts() -> list[Host]:
    """Return the hosts whose program or settings folder is on this machine."""
    return [host for host in HOSTS.values() if shutil.which(host.program) or os.path.isdir(host.home)]


def places_in_effect(host: Host, worktree: str) -> list[Place]:
    """Return the user's settings, then the project's if it has any of its own."""
    return [host.place(), *_project_places(host, worktree)]


class Installer:
    """Plans the changes to one host's settings: those of the user, or those of the project alone."""

    def __init__(self, host: Host, store: Path, worktree: str, for_project: bool) -> None:
        self._host = host
        self._store = store
        self._worktree = worktree
        self._in_effect = places_in_effect(host, worktree)
        self._user = self._in_effect[0]
        self._place = self._in_effect[-1] if for_project else self._user
        if for_project and not self._place.project:
            hint = "Run it inside a project's git repository, or leave out --project."
            raise EccError("no-project", "This folder is not in a project with settings of its own.", hint)

    def plan_install(self) -> Plan:
        plan, user, place, programs = Plan(), self._user, self._place, Programs(self._store)
        if plugin := our_plugin([user, place]):
            plan.note(f"The plugin {plugin} already supplies the hooks, the commands and the server.")
            if programs.environment:
                plan.note(f"Start the host with ECC_GIT_STORE={self._store} for it to use this store.")
            _arrange(plan, place, None)
        elif place.project and (ours := user.our_hooks()):
            plan.note("ecc-git is installed for the user, which covers this project.")
            if not any(f"{hook.command} ".startswith(f"{programs.hook} ") for hook in ours):
                plan.note(f"That names another program or store; {user.command('install')} updates it.")
            _arrange(plan, place, None)
        else:
            _arrange(plan, place, programs)
            if plan.changes and place.project:
                plan.note("These files hold this machine's paths: keep them out of your commits.")
            plan.notes += place.next_steps() if plan.changes else ()
        if place.project:
            return plan
        # The host runs a project's hooks as well as the user's.
        if not plugin and (plugin := our_plugin(self._in_effect)):
            plan.note(f"This project enables the plugin {plugin}. Disable it, or hooks run twice here.")
        for other in (other for other in self._installed() if other.project):
            if git.ask(other.folder, "ls-files", "--", other.receipt.name):
                plan.note(
                    f"The set-up in {other.project} is committed, so it stays, and hooks may run twice there."
                    f" {other.command('uninstall')} removes it."
                )
                continue
            plan.note(f"The set-up for the user replaces the one in {other.project}.")
            _arrange(plan, other, None)
        return plan

    def plan_uninstall(self) -> Plan:
        _arrange(plan := Plan(), self._place, None)
        for other in (other for other in self._installed() if other.project != self._place.project):
            where = f"in {other.project}" if other.project else "for the user"
            plan.note(f"It is still installed {where}: {other.command('uninstall')} removes that.")
        if plugin := our_plugin([self._place]):
            plan.note(f"The plugin {plugin} is still enabled; remove it with the host's plugin command.")
        return plan

    def remember_project(self) -> None:
        """Note an install for a project, so that a later install for the user can replace it."""
        if self._place.project:
            state = files.read_state(path := local(self._store, _PROJECTS))
            state[self._host.name] = table(state, self._host.name) | {str(self._place.project): True}
            files.write_state(path, state)

    def _installed(self) -> list[Place]:
        known = table(files.read_state(local(self._store, _PROJECTS)), self._host.name)
        places = [self._user, *_project_places(self._host, *dict.fromkeys([self._worktree, *known]))]
        return [place for place in places if place.receipt.exists()]


def _project_places(host: Host, *roots: str) -> list[Place]:
    """Return the settings of these projects. A repository that is the home folder has none of its own."""
    places = (host.place(Path(root)) for root in roots if root)
    return [place for place in places if place.folder.resolve() != Path(host.home).resolve()]


def _arrange(plan: Plan, place: Place, programs: Programs | None) -> None:
    """Plan for a place to run these programs, or without `programs` to hold nothing of ours."""
    receipt, start = Receipt(place.receipt), len(plan.changes)
    editor = Editor(plan, receipt, place.allows_comments)
    place.plan_hooks(editor, programs)
    place.plan_server(editor, programs)
    plugin_files.install(plan, place, receipt, programs)
    if programs is None:
        plan.set(place.receipt, None)
        parents = (folder for path in (place.receipt, place.hooks_file) for folder in path.parents)
        plan.spare_folders += filter(receipt.has_made, parents)
        return
    for change in plan.changes[start:]:
        receipt.note_missing(change.path)
    plan.set(place.receipt, receipt.encode())
