"""The `propose` operations that the command and the MCP server share. Each returns its JSON result."""

from typing import Any

from ecc_git.detect.reading import by_agent
from ecc_git.detect.scan import Scan
from ecc_git.insights.effectiveness.relapses import follow_up
from ecc_git.proposals.intake import dropped
from ecc_git.store.workspace import Workspace

Result = dict[str, Any]


def from_scan(scan: Scan, use_model: bool) -> Result:
    scan.run(use_model)
    if not scan.dry_run:
        follow_up(scan.store)
    usage = {"calls": scan.sent.calls, "characters": scan.sent.characters}
    return {
        "proposals": [proposal.summary() for proposal in scan.offered],
        "dropped": dropped(scan.taken),
        "notices": scan.sent.notices,
        "skipped": scan.skipped,
        "sessions": scan.sessions,
        "typed": scan.typed,
        **({"model": usage} if use_model else {}),
    }


def from_report(workspace: Workspace, report: Any, dry_run: bool = False) -> Result:
    batch, problems = by_agent.take_report(workspace, report, dry_run)
    if not dry_run:
        follow_up(workspace.store)
    return {
        "proposals": [proposal.summary() for proposal in batch.offered],
        "dropped": dropped(batch.taken),
        "notices": problems + [f"{p.id}: {p.routing.note}" for p in batch.offered if p.routing.note],
    }
