"""Whether an alert was right, kept as evidence events: one for a pattern on a day."""

from typing import NamedTuple

from ecc_git.core import clock, resources
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.tasks.record import TASK_PREFIX
from ecc_git.kinds.tasks.runs import own_scopes
from ecc_git.records.document import render
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest

_RECORD = "insights:alerts"  # no file can have this name
_MOST = 100


class Verdict(NamedTuple):
    time: float
    occasion: str
    confirmed: bool
    path: str

    def is_about(self, name: str) -> bool:
        return self.occasion.startswith(digest(name))


def verdicts(workspace: Workspace) -> list[Verdict]:
    """The latest hundred, the oldest first."""
    scopes = own_scopes(workspace)
    events = ((row.data, row.path) for row in workspace.index.about(_RECORD) if row.scope in scopes)
    given = sorted(Verdict(e["time"], e["occasion"], e["event"] == "confirm", path) for e, path in events)
    return sorted({verdict.occasion: verdict for verdict in given}.values())[-_MOST:]


def record(workspace: Workspace, name: str, confirmed: bool) -> str | None:
    time, scope, event = clock.stamp(), workspace.project.id, "confirm" if confirmed else "reject"
    occasion = f"{digest(name)}-{time[:10]}"
    with workspace.transaction(scope) as transaction:
        if earlier := next((one for one in verdicts(workspace) if one.occasion == occasion), None):
            if earlier.confirmed == confirmed:
                return None
            transaction.delete(earlier.path)
        fields = {"record": _RECORD, "event": event, "time": time, "occasion": occasion}
        text = render(fields, resources.template("evidence.md"))
        folder = f"{scope_folder(scope)}/evidence/{time[:7]}"
        transaction.write(transaction.path_for(folder, f"{digest(text)}.md"), text)
        return transaction.commit(f"{TASK_PREFIX}: {event} the alert on {name}")
