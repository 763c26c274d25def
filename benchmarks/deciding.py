"""How the time of `apply --all` grows with the proposals: python -m benchmarks.deciding"""

import json

from benchmarks.machine import Prose, report, scratch, seconds

USUAL = 20


def apply_all(count: int) -> float:
    """The rules share one common word, so that each is a search hit for all the others."""
    prose = Prose()
    rules = [f"Use {prose(1)}{number} for {prose(2)} files." for number in range(count)]
    signals = [{"quote": rule, "kind": "rule", "rule": rule} for rule in rules]
    with scratch() as machine:
        machine.run("ecc-git", "propose", "--from-json", "-", stdin=json.dumps({"signals": signals}))
        taken = seconds(lambda: machine.json("apply", "--all"))
        if len(machine.json("status")["instincts"]) != count:
            raise SystemExit("Not all proposals were applied.")
    return taken


if __name__ == "__main__":
    report(f"apply --all: {10 * USUAL} proposals over {USUAL}", apply_all(10 * USUAL) / apply_all(USUAL), 12)
