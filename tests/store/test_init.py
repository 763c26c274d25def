import pytest

from tests.support.world import World, instinct_text

HOSTILE = """
[init]
defaultBranch = trunk
defaultObjectFormat = sha256
defaultRefFormat = reftable
[core]
autocrlf = true
splitIndex = true
hooksPath = ~/hooks
[commit]
gpgsign = false
[log]
showSignature = true
[user]
useConfigOnly = true
"""


@pytest.fixture
def world(tmp_path):
    """A world in which the store is really created, since creation is what these tests are about."""
    return World(tmp_path, copying=False)


def test_the_store_that_other_tests_copy_equals_a_new_one(store, tmp_path):
    def layout(world):
        return {path.relative_to(world.store): path.stat().st_mode for path in world.store.rglob("*")}

    copied = World(tmp_path / "copied")
    assert copied.json("init")["created"] is True
    assert layout(copied) == layout(store)
    for query in (["rev-parse", "HEAD"], ["config", "--list"]):
        assert copied.git(*query) == store.git(*query)
    copied.assert_sound()


def test_it_works_under_any_user_configuration_and_leaves_global_hooks_alone(world):
    world.write(world.home / ".gitconfig", HOSTILE)
    (world.home / "hooks").mkdir()
    world.env["GIT_DEFAULT_HASH"] = "sha256"
    world.add("a")
    world.write("global/instincts/b.md", instinct_text("b", confidence=7))
    world.git("add", ".")
    assert "confidence" in world.try_git("commit", "-m", "b").stderr
    world.git("reset", "--hard")
    world.json("revert")
    assert list((world.home / "hooks").iterdir()) == []
    world.assert_sound()


def test_inside_another_repositorys_hook_it_leaves_that_repository_alone(world):
    git_dir = world.project / ".git"
    before = {path: path.read_bytes() for path in git_dir.rglob("*") if path.is_file()}
    inherited = {
        "GIT_DIR": str(git_dir),
        "GIT_INDEX_FILE": str(git_dir / "index"),
        "GIT_WORK_TREE": str(world.project),
    }
    plain, world.env = world.env, world.env | inherited
    world.add("a")
    world.env = plain
    assert before == {path: path.read_bytes() for path in git_dir.rglob("*") if path.is_file()}
    world.assert_sound()


def test_a_second_init_makes_no_commit_and_keeps_a_persons_own_hook(store):
    store.write(".git/hooks/pre-commit", "#!/bin/sh\necho mine >&2; exit 1\n").chmod(0o755)
    assert store.json("init")["created"] is False
    assert store.subjects() == ["TX(store): create the store"]
    assert "mine" in store.try_git("commit", "--allow-empty", "-m", "x").stderr


@pytest.mark.parametrize("folder", ["shop", "notes"])
def test_a_folder_that_is_something_else_is_refused_and_untouched(world, folder):
    world.write(world.folder / folder / "mine.txt", "x")
    assert world.error("init", "--store", world.folder / folder)["code"] == "not-a-store"
    assert not (world.folder / folder / ".git" / "ecc").exists()


def test_reading_creates_no_store(world):
    assert (
        world.json("status")["instincts"]
        == world.json("search", "x")["results"]
        == world.json("log")["commits"]
        == []
    )
    assert list(world.home.iterdir()) == []


def test_local_state_is_the_owners_alone(store):
    assert (store.store / ".git/ecc").stat().st_mode & 0o077 == 0


def test_a_newer_format_is_refused_with_the_upgrade_step(store):
    store.write("ecc-git.toml", "format = 2\n")
    assert store.error("save")["code"] == "invalid"  # or a slip of the hand would lock the store
    store.git("commit", "--no-verify", "-am", "later")
    assert "upgrade" in store.error("status")["hint"]
    assert store.error("save")["code"] == "newer-format"


def test_a_new_store_is_readable_by_its_owner_alone(store):
    assert store.store.stat().st_mode & 0o777 == 0o700
