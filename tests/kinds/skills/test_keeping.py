import os
import random
import shutil
import subprocess

import pytest

from tests.kinds.skills.test_edits import SKILL, notices, skill, teach, told
from tests.suggest.test_evolve import MIGRATIONS, add_migrations, add_stranger, proposed

STORED = "global/skills/tidy/SKILL.md"


def listed(world, where="store"):
    return next(item for item in world.json("skill", "list")["skills"] if item["where"] == where)


def outdated(world, where="store"):
    return [reason["code"] for reason in listed(world, where)["outdated"]]


def passes_the_reference_validator(world, folder):
    program = shutil.which("agentskills", path=world.env["PATH"])
    return subprocess.run([program, "validate", folder], env=world.env).returncode == 0


def test_add_keeps_every_file_in_one_commit_and_leaves_the_original(store):
    original, picture = skill(store), random.Random(1).randbytes(50_000)
    store.write(original.parent / "assets/logo.png", picture)
    store.write(original.parent / "run.sh", "echo hi\n").chmod(0o755)
    before = len(store.subjects())
    assert "--link" in store.json("skill", "add", "tidy")["notes"][0]
    assert len(store.subjects()) == before + 1
    assert (store.store / "global/skills/tidy/assets/logo.png").read_bytes() == picture
    assert store.git("ls-files", "-s", "global/skills/tidy/run.sh").startswith("100755")
    assert outdated(store) == []

    (original.parent / "run.sh").unlink()
    assert outdated(store) == ["differs"]
    assert store.error("skill", "add", original, "--link")["code"] == "exists"
    assert not original.parent.is_symlink()
    store.json("skill", "add", original, "--force")
    assert not (store.store / "global/skills/tidy/run.sh").exists()
    store.assert_sound()


def test_link_moves_the_original_aside_and_revert_brings_it_back(store):
    original = skill(store)
    teach(store, "Use zod.", skill="tidy")
    text = original.read_text()
    added = store.json("skill", "add", "tidy", "--link")
    assert original.resolve() == store.store / STORED
    assert (store.home / added["moved_to"] / "SKILL.md").read_text() == text
    assert listed(store)["linked"]
    store.json("revert", added["commit"])
    assert not original.parent.is_symlink()
    assert original.read_text() == text
    assert notices(store) == ""


@pytest.mark.parametrize("scope", ["global", "project"])
def test_edits_follow_and_can_still_be_reverted(store, scope):
    skill(store)
    edit = teach(store, "Use zod.", skill="tidy")["record"]
    added = store.json("skill", "add", "tidy", "--link", "--scope", scope)
    assert [item["id"] for item in listed(store)["edits"]] == added["edits"] == [edit]
    assert notices(store) == ""
    store.json("revert", edit)
    assert (store.store / added["path"]).read_text() == SKILL.format("tidy")


def test_an_original_that_git_tracks_stays(store):
    original = skill(store, store.project / ".claude/skills")
    store.git("add", ".", cwd=store.project)
    assert "git tracks it" in store.json("skill", "add", "tidy", "--link")["notes"][-1]
    assert not original.parent.is_symlink()


def test_a_link_out_of_the_skill_is_refused(store):
    (skill(store).parent / "notes").symlink_to(store.write(store.home / "private", "mine"))
    assert "notes" in store.error("skill", "add", "tidy")["message"]
    assert not (store.store / STORED).exists()


@pytest.mark.parametrize("kind", ["command", "agent"])
def test_commands_and_agents_are_linked_too(store, kind):
    store.write(f"global/{kind}s/tidy.md", SKILL.format("tidy"))
    store.json("save")
    place = store.home / f".claude/{kind}s/tidy.md"
    assert store.json("skill", "link", "tidy")["links"] == [str(place)]
    assert store.json("skill", "unlink", "tidy")["unlinked"] == [str(place)]
    store.write(place, "mine")
    assert store.error("skill", "link", "tidy")["code"] == "exists"
    assert place.read_text() == "mine"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("own", ["", "metadata: # ours\n    author: me\nlicense: MIT\n"])
def test_deprecate_only_adds_lines(store, own, newline):
    text = SKILL.format("tidy").replace("\n---\n", f"\n{own}---\n").replace("\n", newline)
    path = store.write(STORED, text)
    store.json("save")
    store.json("skill", "deprecate", "tidy", "--reason", 'old: see --- "new"')
    lines = path.read_bytes().decode().splitlines(keepends=True)
    assert "".join(x for x in lines if "deprecated" not in x and x.strip() != "metadata:") == text
    assert listed(store)["deprecated"] == 'old: see --- "new"'
    assert passes_the_reference_validator(store, path.parent)
    assert store.error("skill", "link", "tidy")["code"] == "deprecated"


@pytest.mark.parametrize("own", ["{}", "{a: b}", "\n  deprecated: false"])
def test_deprecate_takes_other_forms_of_metadata(store, own):
    store.write(STORED, SKILL.format("tidy").replace("\n---\n", f"\nmetadata: {own}\n---\n"))
    store.json("save")
    store.json("skill", "deprecate", "tidy")
    assert listed(store)["deprecated"] == "since 2026-01-10"


def test_deprecating_returns_the_instincts_and_revert_returns_the_links(store):
    add_migrations(store, "--confidence", "0.8")
    add_stranger(store, "--domain", "workflow")
    (proposal,) = (p for p in proposed(store) if p["kind"] == "skill")
    name = store.json("apply", proposal["id"])["applied"][0]["record"]
    assert len(store.json("skill", "deprecate", name)["unlinked"]) == 2
    assert not listed(store)["linked"]
    assert MIGRATIONS["lock"] in store.json("context")["text"]
    store.json("revert")
    assert listed(store)["linked"]
    assert MIGRATIONS["lock"] not in store.json("context")["text"]


def test_an_edit_is_scored_by_uses_and_repeated_corrections(store):
    original = skill(store)
    teach(store, "Validate input with zod.", skill="tidy")
    assert "effect too little data, use too little data" in store.run("skill", "list").out
    store.at("2026-01-12")
    for number in range(4):
        store.prompt("/tidy this", session=f"s{number}")
    store.report(told("Validate input with zod.", skill="tidy") | {"quote": "I said zod!"}, session="s3")
    store.at("2026-01-24")
    (edit,) = listed(store, "home")["edits"]
    assert [edit[key] for key in ("uses", "repeats", "effect", "use", "freshness")] == [4, 1, 0.75, 0.5, 0.76]
    store.at("2026-03-01")
    original.write_text(SKILL.format("tidy"))
    assert outdated(store, "home") == ["missing-edit", "unused"]


def test_a_skill_is_unused_only_once_the_log_is_old_enough_to_tell(store):
    os.utime(skill(store), (0, 0))
    store.prompt("Add a column")
    assert outdated(store, "home") == []
    store.at("2026-02-05")
    assert outdated(store, "home") == ["unused"]
