"""In an unusual state of git, a command works or refuses with the cause."""

import shutil
import subprocess

import pytest

from tests.support.world import instinct_text

READING = ["status", "search uv", "show a", "log", "why a", "context", "export", "validate", "impact"]
WRITING = [
    "instinct add c --action Knock.",
    "instinct confirm a",
    "memory add Rent-is-monthly",
    "task start Tidy",
    "revert",
    "revert --all-autoskill --yes",
    "promote a",
    "config set context.budget 5 --shared",
    "save",
]


@pytest.fixture
def store(store):
    store.add("a")
    store.add("b", "Use pdm.")
    return store


def diverge(store):
    store.git("switch", "-qc", "side")
    store.write("README.md", "Side.\n")
    store.git("commit", "-qam", "side")
    store.git("switch", "-q", "main")
    store.write("README.md", "Main.\n")
    store.git("commit", "-qam", "main")


@pytest.mark.parametrize(
    ("git", "code"),
    [("switch --detach", "detached-head"), ("merge side", "in-progress"), ("rebase side", "in-progress")],
)
def test_reading_works_and_saving_is_refused(store, git, code):
    diverge(store)
    store.try_git(*git.split())
    (proposal,) = store.report("Sign tags.")
    before = store.git("rev-parse", "HEAD"), store.git("status", "--porcelain")
    for command in READING:
        if not (command == "validate" and code == "in-progress"):  # the conflict markers are a problem
            store.json(*command.split())
    for command in [*WRITING, f"apply {proposal['id']}", f"reject {proposal['id']}", "apply --all"]:
        error = store.error(*command.split())
        assert error["code"] == code, command
    assert f"{error['message']} {error['hint']}" in store.json("status")["notices"]
    assert (store.git("rev-parse", "HEAD"), store.git("status", "--porcelain")) == before
    assert len(store.json("proposals")["proposals"]) == 1


def test_a_save_on_a_side_branch_stays_there(store):
    main = store.git("rev-parse", "main")
    store.git("switch", "-qc", "trial")
    assert store.add("c") == store.git("rev-parse", "trial")
    store.git("switch", "-q", "main")
    assert (store.git("rev-parse", "main"), set(store.instincts())) == (main, {"a", "b"})


def test_a_shallow_clone_refuses_what_needs_its_older_history(store):
    clone = store.folder / "shallow"
    store.git("clone", "-q", "--depth", "1", f"file://{store.store}", clone)
    store.env["ECC_GIT_STORE"] = str(clone)
    for command in ("revert", "revert HEAD", "revert --all-autoskill --yes", "revert --session s1"):
        assert store.error(*command.split())["code"] == "shallow-clone", command
    assert store.error("search", "uv", "--at", "2020-01-01")["code"] == "shallow-clone"
    assert all("shallow" in store.run(*command).err for command in (["log"], ["why", "a"]))
    store.json("revert", "a")
    store.add("c")
    store.json("revert")
    assert set(store.instincts()) == {"b"}


def commits_a_bad_record(store, folder):
    store.write(folder / "global/instincts/bad.md", instinct_text("bad", confidence=7))
    store.git("add", ".", cwd=folder)
    return store.try_git("commit", "-m", "bad", cwd=folder).returncode == 0


def as_the_first_release_left_it(store):
    store.git("config", "core.hooksPath", ".git/hooks")
    store.write(".git/ecc/wired", "")


@pytest.mark.parametrize("has_global_hooks", [False, True])
def test_the_validators_run_in_a_linked_worktree(store, has_global_hooks):
    as_the_first_release_left_it(store)
    if has_global_hooks:
        store.git("config", "--global", "core.hooksPath", "~/hooks")
    store.json("status")
    linked = store.folder / "linked"
    store.git("worktree", "add", "-q", linked)
    assert not commits_a_bad_record(store, linked)


def test_a_global_hooks_folder_that_is_set_later_is_overridden_at_the_next_save(store):
    store.git("config", "--global", "core.hooksPath", "~/hooks")
    store.add("c")
    assert not commits_a_bad_record(store, store.store)


def test_pre_commit_installs_beside_our_hooks(store):
    as_the_first_release_left_it(store)
    store.json("status")
    program = shutil.which("pre-commit", path=store.env["PATH"])
    subprocess.run([program, "install"], cwd=store.store, env=store.env, check=True, capture_output=True)
    store.json("init")
    assert "hook-impl" in (store.store / ".git/hooks/pre-commit").read_text()
    assert "git hooks" not in store.error("doctor")["message"]
    assert not commits_a_bad_record(store, store.store)


def test_a_damaged_git_index_is_not_rebuilt_in_the_middle_of_a_merge(store):
    store.git("switch", "-qc", "side")
    store.add("c")
    store.git("switch", "-q", "main")
    store.git("merge", "--no-ff", "--no-commit", "side")
    store.write(".git/index", "")
    assert "middle of a merge" in store.error("status")["message"]
    (store.store / ".git/index").unlink()
    for words in ("read-tree HEAD", "merge --abort", "stash -u", "merge side"):
        store.git(*words.split())
    assert set(store.instincts()) == {"a", "b", "c"}
