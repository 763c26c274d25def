"""Offering records to a team as a pull request.

The commit is built in the local clone of the team's repository, which holds no object of the user's store.
A push from that clone therefore cannot carry the user's history.
"""

from dataclasses import dataclass, field

from pygit2 import Repository, Tree

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.core.locks import Lock
from ecc_git.kinds.instincts.portable import COUNTS, SAID
from ecc_git.records.document import parse
from ecc_git.records.kind import LESSON, Kinds
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Fault, Invalid
from ecc_git.records.validate import clashes, inspect
from ecc_git.store import objects, teams
from ecc_git.store.messages import compose
from ecc_git.store.objects import File
from ecc_git.store.projects import project_path
from ecc_git.store.store import Store
from ecc_git.store.teams import Team
from ecc_git.store.workspace import Workspace
from ecc_git.sync import forges, outgoing, subscriptions, team_store, unsent
from ecc_git.sync.forges.pushing import ReadOnly, push
from ecc_git.sync.outgoing import Outgoing
from ecc_git.sync.remote import Tip
from ecc_git.text.digest import digest
from ecc_git.text.phrases import counted, one_line
from ecc_git.text.secrets import ALLOW_MARKER

_MOST_DESCRIBED = 50
_NOTHING_SENT = "Nothing was sent. Take it out of the record, run `ecc-git save`, and share again."


@dataclass
class Plan:
    """Everything that a share would send."""

    team: Team
    base: Tip
    repo: Repository
    branch: str
    skeleton: dict[str, File] = field(default_factory=dict)  # the base branch of an empty repository
    changes: dict[str, File | None] = field(default_factory=dict)
    message: str = ""
    shared: list[str] = field(default_factory=list)
    already: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def tree(self) -> Tree | None:
        return objects.tree_of(self.repo, self.base.commit)

    @property
    def request(self) -> forges.PullRequest:
        title, _, description = self.message.partition("\n\n")
        return forges.PullRequest(self.base.branch, self.branch, title, description)


def plan(workspace: Workspace, ids: list[str], name: str) -> Plan:
    """Fetch the team's base branch and work out what to send. Nothing is sent yet."""
    store, team = workspace.store, teams.named(workspace.store, name)
    rows = sorted({outgoing.find(workspace, record_id) for record_id in ids}, key=lambda row: row.id)
    with Lock(store.local("teams.lock")):
        base = subscriptions.fetch(store, team)
    repo = Repository(teams.clone_of(store, name))
    tree = objects.tree_of(repo, base.commit)
    if tree is not None:
        subscriptions.remote_of(store, team).check_store(tree)
    records = [outgoing.prepare(workspace, row, tree) for row in rows]
    # The store's first commit gives one user the same branch name on all their machines.
    first = git.text(store.root, "rev-list", "--max-parents=0", "HEAD").split()[-1]
    mark = digest(first, *(f"{record.scope}/{record.kind}/{record.id}" for record in records), length=8)
    planned = Plan(team, base, repo, f"ecc-git/share/{records[0].id[:40].lower().replace('.', '-')}-{mark}")
    for record in records:
        changes = {p: new for p, new in record.files.items() if not _same_content(new, objects.read(tree, p))}
        (planned.shared if changes else planned.already).append(record.id)
        planned.changes |= changes
    if new := [record for record in records if record.id in planned.shared]:
        planned.warnings += [warning for record in new for warning in record.warnings]
        _add_supporting_files(workspace, planned, {record.scope for record in new})
        _check(store.kinds, planned)
        planned.message = _message(store.kinds, new)
    return planned


def send(store: Store, planned: Plan) -> forges.Published:
    remote = subscriptions.remote_of(store, planned.team)
    with Lock(store.local("teams.lock")):
        base = planned.base.commit
        if base is None:
            base = team_store.first_commit(planned.repo, planned.skeleton)
            try:
                push(remote, f"{base}:refs/heads/{planned.base.branch}")
            except ReadOnly as error:
                message = f"{remote.shown} has no branch {planned.base.branch} yet, and you may only read it."
                hint = (
                    "Ask someone with write access to run `ecc-git team init` and push it. Then share again."
                )
                raise EccError(error.code, message, hint) from None
        tree = objects.write_tree(planned.repo, objects.tree_of(planned.repo, base), planned.changes)
        commit = objects.write_commit(planned.repo, tree, [base], planned.message)
        unsent.refuse_secrets(planned.repo, commit, base, _NOTHING_SENT)
        return forges.open_request(remote.folder, remote.url, commit, planned.request, planned.team.forge)


def _same_content(mine: File | None, theirs: File | None) -> bool:
    """Compare two files by fields and body, since the team's formatter may have changed the quoting."""
    if mine is None or theirs is None or mine == theirs or mine.mode != theirs.mode:
        return mine == theirs
    try:
        one, other = (parse(file.data.decode()) for file in (mine, theirs))
    except (Fault, UnicodeDecodeError):
        return False
    return (one.fields, one.body.strip().splitlines()) == (other.fields, other.body.strip().splitlines())


def _add_supporting_files(workspace: Workspace, planned: Plan, scopes: set[str]) -> None:
    tree = planned.tree
    if tree is None:
        planned.skeleton = team_store.skeleton()
    elif objects.read(tree, MANIFEST) is None:  # a forge created it, with a README or a licence
        planned.changes |= {p: file for p, file in team_store.skeleton().items() if not objects.read(tree, p)}
    for scope in sorted(scopes - {GLOBAL}):
        remote = outgoing.remote_of(workspace, scope)
        if not remote:
            planned.warnings.append(
                f"The project {workspace.scope_name(scope)} has no remote, so a teammate's checkout may have "
                "another id and miss this. Add a remote first, or promote the record to global."
            )
        if objects.read(tree, project_path(scope)) is None:
            planned.changes[project_path(scope)] = outgoing.project_file(scope, remote)


def _check(kinds: Kinds, planned: Plan) -> None:
    written = {path: file for path, file in planned.changes.items() if file}
    problems = [problem for path, file in written.items() for problem in inspect(kinds, path, *file).problems]
    theirs = set(objects.changed_paths(None, planned.tree))
    problems += clashes(kinds, sorted(written.keys() - theirs), theirs - planned.changes.keys())
    if problems:
        raise Invalid(problems, "Nothing was sent. Fix your copy, `ecc-git save` it, then share again.")
    planned.warnings += [
        f"{path}:{number}: {ALLOW_MARKER} exempts this line from the secret scan. Read it before you send it."
        for path, file in written.items()
        for number, line in enumerate(file.data.split(b"\n"), 1)
        if ALLOW_MARKER.encode() in line
    ]


def _message(kinds: Kinds, records: list[Outgoing]) -> str:
    names = ", ".join(record.id for record in records)
    lines = [_describe(kinds, record) for record in records[:_MOST_DESCRIBED]]
    if rest := records[_MOST_DESCRIBED:]:
        lines.append(f"- and {counted(len(rest), 'more record')}")
    subject = f"{LESSON}: share {names if len(names) <= 70 else counted(len(records), 'record')}"
    return compose(subject, "\n".join(lines), [], [])


def _describe(kinds: Kinds, record: Outgoing) -> str:
    """Describe a record from the text that is sent, never from the index, which holds private quotes."""
    document = parse((record.files[record.path] or File(b"")).text)
    entry = kinds.by_name[record.kind].describe(document)
    where = "everywhere" if record.scope == GLOBAL else f"project {record.scope}"
    rule = one_line(": ".join(filter(None, (entry.cue, entry.text))), 400)
    line, fields = f"- **{record.id}** ({record.kind}, {where}): {rule}", document.fields
    if key := next((key for key in ("confidence", "trust") if key in fields), None):
        counts = [f"{name.removeprefix('times_')} {fields.get(name, 0)}" for name in (SAID, *COUNTS.values())]
        line += f"\n  - {key} {fields[key]}; {', '.join(counts)}"
    return line
