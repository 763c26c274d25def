import re
import subprocess
import sys
from pathlib import Path

import pytest

from ecc_git.kinds.skills import generate
from ecc_git.records import markdown
from ecc_git.records.document import parse
from tests.support.world import instinct_text

MIGRATING = "when writing database migrations"
MIGRATIONS = {
    "backup": "Take a backup of the schema first.",
    "rollback": "Write a rollback script for it.",
    "lock": "Set a lock timeout of five seconds.",
}
VALIDATOR = Path(sys.executable).with_name("agentskills")


def add_migrations(world, *more):
    for name, action in MIGRATIONS.items():
        world.add(name, action, *more, trigger=MIGRATING)


def add_stranger(world, *more):
    world.add("release", "Tag the commit, then upload the wheel.", *more, trigger="when cutting a release")


def clusters(world, *more):
    return [(c["kind"], sorted(c["instincts"])) for c in world.json("evolve", *more)["clusters"]]


def proposed(world, *more):
    return world.json("evolve", "--generate", *more)["proposals"]


def apply_skill(world):
    (proposal,) = (p for p in proposed(world) if p["kind"] == "skill")
    world.json("apply", proposal["id"])
    return world.store / proposal["target"]


def test_fewer_than_three_instincts_are_refused(world):
    add_stranger(world)
    assert world.error("evolve")["code"] == "not-ready"


def test_a_cluster_gives_one_file_and_each_kind_has_its_threshold(world):
    add_migrations(world, "--domain", "workflow")
    add_stranger(world, "--domain", "workflow", "--confidence", "0.65")
    assert clusters(world) == [("skill", sorted(MIGRATIONS))]
    assert clusters(world, "--kind", "agent") == []
    world.json("instinct", "edit", "release", "--confidence", "0.7")
    world.json("instinct", "edit", "lock", "--confidence", "0.85")
    assert clusters(world) == [("skill", sorted(MIGRATIONS)), ("command", ["release"])]
    assert clusters(world, "--kind", "agent") == [("agent", sorted(MIGRATIONS))]
    assert "writing-database-migrations" in world.run("evolve").out
    assert world.json("proposals")["proposals"] == []


def test_decay_counts(world):
    add_migrations(world)
    more = "domain: workflow\norigin: imported\ncreated: 2026-01-10\n"
    world.write("global/instincts/uv.md", instinct_text("uv", more=more))
    world.json("save")
    assert ("command", ["uv"]) in clusters(world)
    world.at("2026-02-10")
    assert ("command", ["uv"]) not in clusters(world)


def test_contradictions_stay_apart(world):
    for name, action in {"a": "Always use tabs.", "b": "Never use tabs.", "c": "Use tabs."}.items():
        world.add(name, action, trigger="when indenting code")
    assert world.json("evolve")["duplicates"] == [["a", "c"]]
    assert clusters(world) == [("skill", ["a", "c"])]


def test_a_shared_trigger_or_wording_is_no_duplicate(world):
    add_migrations(world)
    world.add("ruff", "Run ruff before committing.", trigger="when committing")
    world.add("mypy", "Run mypy before committing.", trigger="when committing")
    assert world.json("evolve")["duplicates"] == []


def test_names_are_legal_and_distinct(world):
    names = ["release.notes", "release_notes", "发布", "部署", "con-", "x" * 100]
    for name, action in zip(
        names, ["Sign it.", "Zip it.", "打标签", "通知值班", "Wait.", "Ask."], strict=True
    ):
        world.add(name, action, "--domain", "workflow", trigger=action)
    found = [cluster["name"] for cluster in world.json("evolve")["clusters"]]
    assert len({*found}) == len(found) == len(names) - 1  # the two about release notes are one cluster
    assert all(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", name) and len(name) <= 64 for name in found)
    assert len(proposed(world, "--limit", "0")) == len(world.json("apply", "--all")["applied"]) == len(found)


@pytest.mark.parametrize(
    ("instinct", "name"),
    [("sign-wheels-workflow-pattern", "sign-wheels"), ("useHook-x", "usehook-x-workflow")],
)
def test_a_name_has_no_empty_ending_and_is_no_instincts_id(world, instinct, name):
    add_migrations(world)
    world.write(f"global/instincts/{instinct}.md", instinct_text(instinct, more="domain: workflow\n"))
    world.json("save")
    assert world.json("evolve")["clusters"][-1]["name"] == name


def test_a_short_activity_names_a_cluster_whose_triggers_differ(world):
    world.add("shop-1", "Prefer named exports.", trigger="When exporting from a module")
    world.add("shop-2", "Prefer named exports.", trigger="When exporting from any module")
    add_stranger(world)
    path = apply_skill(world)
    assert path.parent.name.startswith("exporting-from-a") and "; or when exporting" in path.read_text()


def test_a_trigger_is_left_out_only_above_an_action_that_says_all_of_it(world):
    world.add("backup", "When writing database migrations, take a backup.", trigger=MIGRATING)
    world.add("lock", "When writing migrations, set a lock timeout.", trigger=MIGRATING)
    add_stranger(world)
    steps = "1. When writing database migrations, take a backup.\n\nWhen writing database migrations:\n\n2. "
    assert f"## Steps\n\n{steps}" in apply_skill(world).read_text()


def test_an_applied_skill_stands_in_for_its_instincts_until_it_is_reverted(world):
    add_migrations(world)
    add_stranger(world)
    path = apply_skill(world)
    text = path.read_text()
    assert all(action in text for action in MIGRATIONS.values())
    assert [(path.parent / link).is_file() for link in re.findall(r"\]\((.+)\)", text)] == [True] * 3
    assert world.json("context")["stable"] == ["release"]
    assert clusters(world) == []
    world.json("revert")
    assert len(world.json("context")["stable"]) == 4
    assert proposed(world) == []
    world.assert_sound()


def test_it_is_global_only_if_every_member_is(world):
    add_migrations(world, "--scope", "global")
    assert proposed(world, "--dry-run")[0]["target"].startswith("global/skills/")
    assert world.json("proposals")["proposals"] == []
    world.add("review", "Ask for a second reviewer.", trigger=MIGRATING)
    assert proposed(world)[0]["target"].startswith("projects/")


def test_a_grown_cluster_replaces_its_proposal_and_a_rejected_one_stays_away(world):
    add_migrations(world)
    assert proposed(world) == proposed(world)
    world.add("review", "Ask for a second reviewer.", trigger=MIGRATING)
    (grown,) = proposed(world)
    assert [p["id"] for p in world.json("proposals")["proposals"]] == [grown["id"]]
    world.json("reject", grown["id"])
    assert proposed(world) == []


def test_the_limit_passes_over_what_was_rejected(world):
    for name in ("sign", "zip", "upload"):
        world.add(name, f"{name} it.", "--domain", "workflow", trigger=name)
    (first,) = proposed(world, "--limit", "1")
    world.json("reject", first["id"])
    (second,) = proposed(world, "--limit", "1")
    assert second["target"] != first["target"]


def test_promotion_candidates_are_listed(world):
    add_migrations(world)
    add_stranger(world, "--confidence", "0.9")
    world.cwd = world.repository("blog")
    add_stranger(world, "--confidence", "0.8")
    world.cwd = world.project
    (ready,) = world.json("evolve")["promotable"]
    assert (ready["id"], sorted(ready["projects"])) == ("release", ["blog", "shop"])


def test_an_instincts_own_example_is_used(world):
    add_migrations(world)
    text = (
        instinct_text("name", "Number the file.", trigger=MIGRATING) + "\n## Example\n\n`0007_orders.sql`\n"
    )
    world.write("global/instincts/name.md", text)
    world.json("save")
    assert "## Example\n\n`0007_orders.sql`" in apply_skill(world).read_text()


@pytest.mark.skipif(not VALIDATOR.exists(), reason="agentskills is not installed")
@pytest.mark.parametrize(
    "trigger",
    ["编写数据库迁移时", 'when "build: prod" fails --- or it\'s [slow] #1 \\', "when " + "long words " * 150],
)
def test_the_reference_validator_accepts_it(world, trigger):
    world.add("备份", "先备份: 运行 `pg_dump`。", trigger=trigger)
    world.add("回滚", 'Write "down: true" for $HOME.', trigger=trigger)
    add_stranger(world)
    done = subprocess.run([VALIDATOR, "validate", apply_skill(world).parent], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_steps_and_cautions_alone_make_a_skill():
    steps = [generate.Step("Run:\n\n```sh\n# build\nmake\n```"), generate.Step("Look at !`git status`.")]
    draft = generate.Draft("ship-it", steps, "observed", when=["shipping"], cautions=["It needs a tag."])
    document = parse(generate.render("skill", draft))
    assert document.fields["description"] == "Use when shipping."
    titles = [section.title for section in markdown.sections(document.body)]
    assert titles[1:] == ["Steps", "Cautions"]
    assert "!`" not in document.body


def test_without_a_model_each_action_is_quoted_once_under_its_trigger(world):
    add_migrations(world)
    world.add("backup-again", "Always take a backup of the schema first.", trigger=MIGRATING)
    text = instinct_text("name", "Number the file.", trigger="when creating database migrations")
    world.write("global/instincts/name.md", text + "\n## Example\n\nNumber the file.\n")
    world.json("save")
    path = apply_skill(world)
    body = parse(path.read_text()).body
    assert [section.title for section in markdown.sections(body)][1:] == ["Steps", "Learned from"]
    once = ["a backup of the schema", "Number the file", "When writing database migrations:"]
    assert [body.count(part) for part in once] == [1, 1, 1]
    assert re.search(r"When creating database migrations:\n\n\d\. Number the file", body)
    assert len({*re.findall(r"\[backup.*: (step \d)", body)}) == 1 and body.count("[backup") == 2
    checked = world.json("validate", path.parent)
    assert (checked["problems"], checked["warnings"]) == ([], [])


def test_another_kind_replaces_the_proposal_and_a_rejection_holds_for_every_kind(world):
    add_migrations(world, "--confidence", "0.8")
    assert [proposal["kind"] for proposal in proposed(world)] == ["skill"]
    (agent,) = proposed(world, "--kind", "agent")
    assert [(p["id"], p["kind"]) for p in world.json("proposals")["proposals"]] == [(agent["id"], "agent")]
    world.json("reject", agent["id"])
    assert proposed(world) == []
