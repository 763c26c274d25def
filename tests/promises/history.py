"""A made-up history that leaves every kind of record in a store, through the real commands."""

import json

from tests.support import studying
from tests.support.wording import items, step
from tests.support.world import World

PLAYBOOK = """---
id: weekly-sales-report
title: Weekly sales report
keywords: [weekly, sales, report]
---

## Steps

1. Export the orders
2. Draw the charts
"""
AUDIT = {
    "audit-licences": "List the licence of each package.",
    "audit-advisories": "Look up the known advisories.",
    "audit-unused": "Report what nothing imports.",
}
RELEASE = {
    "release-tag": "Tag the release commit.",
    "release-notes": "Write the release notes.",
    "release-wheel": "Build the release wheel.",
}
MIGRATION = {
    "migration-backup": "Back up the schema.",
    "migration-rollback": "Write a rollback script.",
    "migration-lock": "Set a lock timeout.",
}
NOTES = "# Notes\n\n## Staging database (2025-11-04)\n\n- Safe to wipe\n- Restored every Monday\n"
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"


def live(world):
    world.json("init")
    world.json("config", "set", "context.prompt_lessons", "4", "--shared")
    _lessons(world)
    _abilities(world)
    _work(world)
    studying.play(world)
    world.json("study", "document")
    _second_machine(world)


def _lessons(world):
    world.add("use-uv", "Use uv, never pip.")
    world.json("instinct", "guard", "use-uv", "--command", "pip install *", "--mode", "deny")
    world.json("instinct", "confirm", "use-uv", "--session", "monday")
    world.add("short-answers", "Answer in three sentences.", trigger="when answering")
    world.json("promote", "short-answers", "--yes")
    world.add("use-tabs", "Indent with tabs.", trigger="when indenting")
    world.json("revert", "use-tabs")
    world.learn("Never use moment, always use dayjs for dates.")
    world.json("reject", world.report("Always write commit subjects in capitals.")[0]["id"])
    (world.project / "CLAUDE.md").write_text("# Shop\n\n## Rules\n\n- Keep it small.\n")
    world.git("add", "CLAUDE.md", cwd=world.project)
    world.git("commit", "-qm", "add instructions", cwd=world.project)
    world.json("apply", world.report("Always store prices in cents.")[0]["id"], "--to", "project-file")


def _abilities(world):
    for name, action in RELEASE.items():
        more = ("--confidence", "0.8", "--domain", "workflow" if name == "release-tag" else "release")
        world.add(name, action, *more, trigger="when making a release")
    world.add("wipe-cache", "Empty the CDN's cache.", "--domain", "workflow", trigger="when a page is stale")
    for name, action in AUDIT.items():
        world.add(name, action, "--confidence", "0.8", trigger="when auditing dependencies")
    # Each cluster becomes one file, so the agent is applied before its cluster could become a skill.
    agents = world.json("evolve", "--generate", "--kind", "agent")["proposals"]
    world.json("apply", *(proposal["id"] for proposal in agents if "auditing" in proposal["target"]))
    world.json("evolve", "--generate")
    world.json("apply", *(proposal["id"] for proposal in world.json("proposals")["proposals"]))
    world.write("global/playbooks/weekly-sales-report.md", PLAYBOOK)
    world.json("save", "-m", "add the weekly sales report")


def _work(world):
    fact = world.json("memory", "add", "The API runs on port 8080.", "--category", "environment")["id"]
    world.json("memory", "helpful", fact)
    world.json("task", "start", "Move orders to Postgres", "--step", "schema", "--done-when", "tests pass")
    world.json("task", "step", "schema", "completed")
    world.json("task", "done", "--confirm", "tests pass", "--outcome", "Orders are in Postgres")
    world.json("feedback", "good", "--tag", "database")
    world.json("memory", "daily")


def _second_machine(world):
    remote = world.folder / "store.git"
    world.git("init", "-q", "--bare", "-b", "main", remote, cwd=world.folder)
    world.json("sync", "--remote", remote, "--yes")
    other = World(world.folder / "laptop")
    other.json("init", "--from", remote)
    other.json("instinct", "edit", "short-answers", "--action", "Answer in two sentences.")
    other.json("sync", "--yes")
    world.json("instinct", "edit", "short-answers", "--action", "Answer in one sentence.")
    world.json("sync")


def add_optional_fields(world):
    """Add the records whose fields or sections `live` leaves out."""
    world.add("validate-input", "Validate every request body.", "--paths", "src/api/**", trigger="")
    world.json("memory", "import", world.write(world.home / "MEMORY.md", NOTES))
    (proposal,) = _fail_then_pass(world, "npm test", REFUSED, "docker compose up -d db")
    world.json("apply", proposal["id"])
    world.prompt("Fix the login timeout in the checkout service", session="s4")
    day = {"date": "2026-01-10", "done": ["Fixed the login timeout."], "open": ["The retry is untested."]}
    world.json("memory", "daily", "--from-json", "-", stdin=json.dumps({"days": [day]}))
    for name, action in MIGRATION.items():
        world.add(name, action, trigger="when migrating the database")


def _fail_then_pass(world, command, error, fix):
    for session in "abc":
        world.bash(command, error, session=f"{command[:3]}-{session}")
        world.bash(f"{fix} && {command}", session=f"{command[:3]}-{session}")
    return [found for found in world.json("observer", "run")["proposals"] if fix in found["summary"]]


def _word_a_skill(world):
    asked = (item for text in world.json("evolve", "--request")["requests"] for item in items(text))
    cluster = next(item for item in asked if "instincts" in item and "migration-lock" in str(item))
    skill = {"id": cluster["id"], "skip": "", "kind": "skill", "name": "migrate-safely"}
    skill["description"] = "Use when changing the database's schema."
    skill["steps"] = [step(action, name) for name, action in MIGRATION.items()]
    answer = {"request": "", "duplicates": [], "clusters": [skill]}
    world.json("evolve", "--from-json", "-", stdin=json.dumps(answer))


def leave_waiting(world):
    """What a store holds outside git, and could not make again."""
    world.json("config", "set", "observer.run_interval_minutes", "15")
    world.hear("Never force-push.", "Remember that the warehouse closes at 6 pm.", session="s3")
    world.report({"quote": "no, use httpx", "kind": "correction", "rule": "Use httpx for requests."})
    world.report(
        {"quote": "q", "kind": "rule", "rule": "Name tables in the plural.", "target": "project-file"}
    )
    _fail_then_pass(world, "pytest", "ModuleNotFoundError: No module named 'shop_proto'", "make protos")
    _word_a_skill(world)
