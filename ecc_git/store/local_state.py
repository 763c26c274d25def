"""The list of the files in `.git/ecc/`, and what becomes of each when it is damaged."""

import json
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files
from ecc_git.core.locations import local

# These are made again, or begin empty again, with no help. A reader skips what it cannot parse.
SELF_HEALING = (
    "index.sqlite",
    "guards.json",
    "vectors-*.sqlite",
    "dashboard.html",
    "wired",
    "*.lock",
    "journal.json",
    "drafts/*",
    "aside/*",
    "announced.json",
    "announced-patterns/*",
    "awaiting-links.json",
    "checkouts.json",
    "days/*",
    "failures/*",
    "health/*",
    "history.json",
    "history-asked.json",
    "installs.json",
    "messages/*",
    "model-calls.json",
    "notices/*",
    "notices-given/*",
    "observations/*",
    "observer/*",
    "outcomes/*",
    "paused/*",
    "scanned.json",
    "sessions/*",
    "shares.json",
    "sightings/*",
    "skill-sources.json",
    "skill-uses/*",
    "sync.json",
    "unsaved/*",
    "unverified.json",
    "verdicts.json",
)
# The code that reads these names the fault itself.
SELF_REPORTING = ("settings.json", "proposals/*", "teams/*")
# These hold choices of the person's that cannot be worked out again. Each has its repair.
REPAIRS = {
    "teams.json": "add each team again with `ecc-git team add`",
    "links.json": "link your skills again with `ecc-git skill link`",
    "originals.json": "move back any skill that you need from a `skills-replaced` folder",
    "placed-edits.json": "run `ecc-git skill reapply`",
    "outside.json": "run `ecc-git skill reapply`",
    "models.json": "run `ecc-git semantic setup`",
}


class Damaged(NamedTuple):
    message: str
    repair: str

    @property
    def notice(self) -> str:
        return f"{self.message} {self.repair}"


def damaged_files(root: Path) -> list[Damaged]:
    """Return the damaged files that need the person's repair."""
    found = []
    for name, repair in REPAIRS.items():
        try:
            if (data := files.read_bytes(path := local(root, name))) is not None:
                json.loads(data)
        except (OSError, ValueError):
            found.append(Damaged(f"{path} cannot be read.", f"Delete it, then {repair}."))
    return found
