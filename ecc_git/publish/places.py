"""Choosing the fewest files that bring the block to every served host, and to no host twice."""

import os
from collections.abc import Collection, Sequence
from itertools import combinations

from ecc_git.hosts.loading import LOADINGS, NEW_FILES
from ecc_git.instructions.files import loaded_files
from ecc_git.publish import rule_files
from ecc_git.publish.checkout import TOP_NAMES, Checkout


def hosts_marked_by(names: Collection[str]) -> set[str]:
    """Return the hosts that a project with these files is taken to use."""
    return {
        host
        for host, loading in LOADINGS.items()
        if any(f"{name}/".startswith(f"{mark}/") for name in names for mark in loading.marks)
    }


class Places:
    """Files that we made count as absent, so that a second run makes the same choice as the first."""

    def __init__(self, checkout: Checkout, hosts: Sequence[str]) -> None:
        self.checkout, self.hosts = checkout, hosts
        present = {name for name in TOP_NAMES if os.path.isfile(checkout.path(name))}
        self.theirs = {name for name in present if not checkout.is_ours(name)}
        self.imported = {
            host: {
                checkout.resolved(found.path)
                for file in loaded_files(checkout.root, host)
                if file.is_always_loaded and not file.is_personal
                for found in file.imports
                if not found.problem
            }
            for host in hosts
        }

    def choose(self) -> dict[str, list[str]]:
        """Return the files for the block, each with the served hosts that load it."""
        folders = [folder for host, folder in rule_files.OWN_FOLDERS.items() if host in self.hosts]
        new = filter(self.checkout.may_create, [*NEW_FILES, *map(rule_files.name_for, folders)])
        existing = sorted(name for name, file in self.checkout.writable.items() if not file.is_ours)
        candidates = [*existing, *new]
        choices = (names for size in range(len(self.hosts) + 1) for names in combinations(candidates, size))
        best = min(choices, key=self._cost)
        return {name: [host for host in self.hosts if name in self.loaded(host, best)] for name in best}

    def loaded(self, host: str, chosen: Collection[str]) -> set[str]:
        """Return the files that a host would load in every session once the chosen ones exist."""
        present, loading = self.theirs.union(chosen), LOADINGS[host]
        tops = {
            self.checkout.resolved(name)
            for group in loading.groups
            for name in next(filter(None, map(present.intersection, group)), ())
        }
        return tops | self.imported[host] | set(map(rule_files.name_for, loading.rule_folders))

    def hidden(self, host: str, chosen: Collection[str]) -> set[str]:
        """Return the person's files that a host would stop loading, because it prefers a chosen one."""
        return self.loaded(host, ()) - self.loaded(host, chosen)

    def _cost(self, chosen: tuple[str, ...]) -> tuple[int, ...]:
        """Return what is bad about a choice, the worst thing first."""
        copies = [len(self.loaded(host, chosen).intersection(chosen)) for host in self.hosts]
        known = [self.checkout.writable.get(name) for name in chosen]
        new = [name for name, file in zip(chosen, known, strict=True) if not file or file.is_ours]
        return (
            copies.count(0),
            sum(len(self.hidden(host, chosen)) for host in self.hosts),
            sum(copies),
            len(new),
            len(chosen),
            len(hosts_marked_by(new).difference(self.hosts)),
            sum(not (file and file.block) for file in known),
        )
