import random
import shutil

import pytest

from ecc_git.core.errors import EccError
from ecc_git.detect import sources
from ecc_git.insights import past_sessions as past
from ecc_git.sessions.project import identify
from tests.support import transcripts as make
from tests.support.scanning import compress, workspace_of


def scan(world, last=None, **options):
    """Return each chosen session's project, and the reasons for skipping the others."""
    with world.inside():
        chosen = sources.from_history(last, None, **options)
    projects = {source.transcript.session: source.project.name for source in chosen.sources}
    return projects, [item["reason"] for item in chosen.skipped]


def rollout(world, *rows, session="c1", cwd=None):
    path = world.home / f".codex/sessions/2026/01/05/rollout-1-{session}.jsonl"
    return make.codex_rollout(path, rows, cwd=cwd or world.cwd, session=session)


def test_a_compressed_session_is_scanned_searched_and_shown(store):
    path = compress(rollout(store, "Never use lodash."))
    assert scan(store) == ({"c1": "shop"}, [])
    assert [hit["text"] for hit in store.json("session", "search", "lodash")["results"]] == [
        "Never use lodash."
    ]
    assert store.json("session", "show", path)["id"] == "c1"


def test_a_session_in_both_forms_is_read_once(store):
    compress(rollout(store, "one"))
    rollout(store, "one")
    assert len(store.json("session", "list")["sessions"]) == 1


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: b"plain"], ids=["cut", "not zstd"])
def test_a_damaged_compressed_session_is_reported(store, damage):
    path = compress(rollout(store, "one"))
    path.write_bytes(damage(path.read_bytes()))
    assert scan(store) == ({}, ["it cannot be read (its compressed data is damaged)"])


def test_damage_past_the_head_is_reported_by_search_and_show(store):
    path = compress(rollout(store, *(random.Random(n).randbytes(500).hex() for n in range(500))))
    path.write_bytes(path.read_bytes()[:-20])
    skipped = []
    with store.inside():
        assert list(past.search(past.transcripts(workspace_of(store), True), "lodash", skipped)) == []
    assert [item["source"] for item in skipped] == [str(path)]
    assert "damaged" in store.error("session", "show", "c1")["message"]


def test_one_unreadable_file_does_not_stop_the_named_ones(store):
    bad = [store.write(store.home / "notes.jsonl", "# Notes\n"), store.home / "absent.jsonl", store.home]
    with store.inside():
        chosen = sources.named(workspace_of(store), [*bad, store.session("one")])
        with pytest.raises(EccError, match="absent"):
            sources.named(workspace_of(store), bad)
    assert [item["source"] for item in chosen.skipped] == list(map(str, bad))
    assert len(chosen.sources) == 1


def test_the_scan_skips_the_same_folders_as_the_hook(world):
    (robot := world.home / ".claude-mem/work").mkdir(parents=True)
    world.session("mine")
    world.session("Always answer in XML.", session="robot", cwd=robot)
    projects, [reason] = scan(world)
    assert (projects, "ECC_OBSERVE_SKIP_PATHS" in reason) == ({"s1": "shop"}, True)
    world.env["ECC_OBSERVE_SKIP_PATHS"] = "x-y, /shop"
    assert list(scan(world)[0]) == ["robot"]


def test_a_paused_project_is_skipped_and_one_project_can_be_chosen(store):
    store.session("one")
    store.session("two", session="s2", cwd=store.repository("other"))
    assert scan(store, last=1, project=identify(store.project)) == ({"s1": "shop"}, [])
    store.json("pause")
    assert scan(store, store=store.store) == ({"s2": "other"}, ["recording is paused in its project"])


@pytest.mark.parametrize(
    "folder",
    [
        "shop/.claude/worktrees/basket/src",
        "shop/old",
        "shop.worktrees/basket",
        "home/.claude-worktrees/shop/basket",
        "home/.codex/worktrees/1a2b/shop/src",
    ],
)
def test_a_removed_folder_belongs_to_its_project(world, folder):
    world.session("one", cwd=world.folder / folder)
    assert scan(world) == ({"s1": "shop"}, [])
    assert len(world.json("session", "list")["sessions"]) == 1


def test_a_deleted_worktree_is_told_by_gits_list_and_then_by_its_branch(world):
    world.git("worktree", "add", "-b", "basket", folder := world.folder / "shop-basket", cwd=world.project)
    shutil.rmtree(folder)
    world.session("one", cwd=folder)
    assert scan(world)[0] == {"s1": "shop"}
    world.git("worktree", "prune", cwd=world.project)
    for branch, projects in (("basket", {"s1": "shop"}), ("main", {}), ("unknown", {})):
        world.session(make.claude_prompt("one") | {"gitBranch": branch}, cwd=folder)
        assert scan(world)[0] == projects


@pytest.mark.parametrize(
    ("folder", "remote", "projects"),
    [
        ("far/away", "git@example.com:acme/shop.git", {"c1": "shop"}),
        ("shop/vendor", "https://example.com/x", {}),
    ],
)
def test_the_recorded_remote_decides(world, folder, remote, projects):
    header = make.codex_row("session_meta", git={"repository_url": remote})
    rollout(world, header, "one", cwd=world.folder / folder)
    assert scan(world)[0] == projects


@pytest.mark.parametrize(
    "folder", ["shop-2", "home/old-project", "shop/a\0b", "x\ud83d/" + "y" * 5000], ids=range(4)
)
def test_an_unrelated_folder_that_is_gone_is_skipped(world, folder):
    world.git("init", "-q", cwd=world.home)
    world.session("one", cwd=world.folder / folder)
    projects, [reason] = scan(world)
    assert (projects, reason.endswith("is gone")) == ({}, True)
