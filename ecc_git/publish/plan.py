"""Working out which files `publish` changes and how, and then writing them."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ecc_git.core import files, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.hosts.loading import LOADINGS, SHARED_FILE
from ecc_git.hosts.table import DEFAULT
from ecc_git.instructions.files import hosts_in_use
from ecc_git.publish import block, rule_files
from ecc_git.publish.checkout import Checkout
from ecc_git.publish.items import Item, Selection
from ecc_git.publish.places import Places, hosts_marked_by
from ecc_git.publish.stated import Stated
from ecc_git.records.lines import newline_of
from ecc_git.text.phrases import comparable, counted


class Wishes(NamedTuple):
    hosts: Collection[str] = ()  # to serve besides those whose files the project has
    overwrite: bool = False  # whether a hand edit may be lost
    prune: bool = False  # whether the lessons of other people's stores are removed


class Change(NamedTuple):
    name: str
    old: str | None  # None where there is no file
    new: str | None


@dataclass
class Plan:
    hosts: list[str]
    changes: list[Change] = field(default_factory=list)
    published: set[Item] = field(default_factory=set)
    others: list[Item] = field(default_factory=list)  # published from another store, and kept
    withdrawn: list[Item] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make(root: str, selection: Selection, wishes: Wishes) -> Plan:
    checkout = Checkout(root)
    blocks = {name: file.block for name, file in checkout.writable.items() if file.block}
    if not wishes.overwrite:
        _refuse_hand_edits(checkout, {name: found for name, found in blocks.items() if found.is_edited})
    before = sorted({item for found in blocks.values() for item in found.items})
    others = [] if wishes.prune else [item for item in before if item.key not in selection.known_keys]
    # Of two lessons with one wording the published one stays, so that teammates do not undo each other.
    by_wording = {(comparable(item.text), item.globs): item for item in [*selection.lessons, *others]}
    hosts = {*hosts_in_use(root), *wishes.hosts} or {DEFAULT.name, *hosts_marked_by([SHARED_FILE])}
    while True:
        plan = _Planner(checkout, [host for host in LOADINGS if host in hosts]).run(list(by_wording.values()))
        # The next run serves the hosts whose files this run creates, and it must find nothing to do.
        marked = hosts_marked_by([change.name for change in plan.changes if change.new])
        if marked <= hosts:
            break
        hosts |= marked
    plan.others = [item for item in others if item in plan.published]
    kept = {item.key for item in plan.published}
    plan.withdrawn = [item for item in before if item.key not in kept]
    return plan


def _refuse_hand_edits(checkout: Checkout, edited: dict[str, block.Found]) -> None:
    lines = {name: checkout.writable[name].text.count("\n", 0, at.start) + 1 for name, at in edited.items()}
    if lines:
        places = ", ".join(f"{name}:{line}" for name, line in lines.items())
        hint = (
            "Nothing was written. `ecc-git publish --force --dry-run` shows what would be lost. Move that "
            "text outside the block, or into a lesson with `ecc-git instinct add` or `edit`. "
            "Then add --force."
        )
        raise EccError("hand-edit", f"What ecc-git published was edited by hand: {places}.", hint)


class _Planner:
    def __init__(self, checkout: Checkout, hosts: list[str]) -> None:
        self.checkout, self.plan = checkout, Plan(hosts)
        self.stated = {host: Stated(checkout.root, host) for host in hosts}
        self.folders = {
            host: folder
            for host, folder in rule_files.OWN_FOLDERS.items()
            if host in hosts and checkout.may_create(rule_files.name_for(folder, ("**",)))
        }
        self.texts: dict[str, str | None] = {}

    def run(self, items: list[Item]) -> Plan:
        self._place_blocks(items)
        for host, folder in self.folders.items():
            by_globs = defaultdict(list)
            for item in self._unsaid([item for item in items if item.globs], [host]):
                by_globs[item.globs].append(item)
            for globs, group in by_globs.items():
                self._set_rule_file(
                    rule_files.name_for(folder, globs), rule_files.render(folder, globs, group)
                )
        for name, file in self.checkout.writable.items():
            if name not in self.texts:
                self.texts[name] = None if file.is_ours else block.take_out(file.text, file.block) or ""
        for name, new in sorted(self.texts.items()):
            old = self.checkout.writable[name].text if name in self.checkout.writable else None
            if new != old:
                self.plan.changes.append(Change(name, old, new))
        return self.plan

    def _unsaid(self, items: list[Item], hosts: Sequence[str]) -> list[Item]:
        """Return the items that one of these hosts does not have yet, and count them as published."""
        needed = [item for item in items if not all(self.stated[host].has(item) for host in hosts)]
        self.plan.published.update(needed)
        return needed

    def _place_blocks(self, items: list[Item]) -> None:
        places = Places(self.checkout, self.plan.hosts)
        chosen = places.choose()
        for name, hosts in chosen.items():
            without_folder = [host for host in hosts if host not in self.folders]
            needed = self._unsaid([item for item in items if not item.globs], hosts)
            needed += self._unsaid([item for item in items if item.globs], without_folder)
            if needed and (folder := rule_files.folder_of(name)):
                self._set_rule_file(name, rule_files.render(folder, (), needed))
            elif needed:
                self._set_block(name, hosts, needed)
        for host in self.plan.hosts:
            for name in sorted(places.hidden(host, self.texts)):
                self.plan.warnings.append(f"{host} will load the new file in place of {name}.")
            if items and not any(host in hosts for hosts in chosen.values()):
                self._report_unreached(host, places, is_only_host=not chosen)

    def _report_unreached(self, host: str, places: Places, is_only_host: bool) -> None:
        loaded, refused = places.loaded(host, ()), self.checkout.refused
        reasons = [f"{name} {why}" for name, why in refused.items() if self.checkout.resolved(name) in loaded]
        message = f"No file that {host} loads can take the lessons: {'; '.join(reasons) or 'none is free'}."
        hint = "Add them to that file's source, or name another agent with --for."
        if is_only_host:
            raise EccError("no-file", message, hint)
        self.plan.warnings.append(message)

    def _set_block(self, name: str, hosts: list[str], items: list[Item]) -> None:
        hides_scoped = any(host in self.folders and LOADINGS[host].drops_comments for host in hosts)
        limits = [(limit, host) for host in hosts if (limit := LOADINGS[host].byte_limit)]
        limit, limited_host = min(limits, default=(None, ""))
        file = self.checkout.writable.get(name)
        rendered = block.render(items, hides_scoped=hides_scoped)
        text = block.put(file.text if file else None, file.block if file else None, rendered, limit)
        self.texts[name] = text
        if limit and (excess := len(utf8.encode_exactly(text)) - limit) > 0:
            self.plan.warnings.append(
                f"{limited_host} reads only {limit:,} bytes of {name}, so it will not load the last "
                f"{counted(excess, 'byte')}. Shorten the file."
            )

    def _set_rule_file(self, name: str, text: str) -> None:
        if not self.checkout.may_create(name):
            hint = "Nothing was written. Rename or delete that file, and publish again."
            raise EccError("hand-edit", f"{name} exists, and is not as ecc-git wrote it.", hint)
        old = self.checkout.writable[name].text if name in self.checkout.writable else ""
        self.texts[name] = old if old.split() == text.split() else text.replace("\n", newline_of(old))


def ignored_by_git(root: str, plan: Plan) -> list[str]:
    """Return the files to be written that a commit would leave behind."""
    names = [change.name for change in plan.changes if change.new]
    return (git.ask(root, "check-ignore", "--", *names) or "").splitlines() if names else []


def write(root: str, plan: Plan) -> None:
    """Write the files, unless one has changed since the diff was shown. Nothing is staged or committed."""
    for name, old, _ in plan.changes:
        if files.read_bytes(os.path.join(root, name)) != (None if old is None else utf8.encode_exactly(old)):
            raise EccError("conflict", f"{name} has just changed.", "Nothing was written. Publish again.")
    # Lessons that move are written before they are removed, so that a failure loses none.
    for name, _, new in sorted(
        plan.changes, key=lambda change: len(change.old or "") - len(change.new or "")
    ):
        path = os.path.join(root, name)
        if new is not None:
            files.replace(path, utf8.encode_exactly(new))
        else:
            files.remove(path)
            with suppress(OSError):  # The folder stays if it holds other files.
                os.removedirs(os.path.dirname(path))
