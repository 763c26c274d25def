import pytest

from ecc_git.core.errors import EccError
from tests.support.scanning import workspace_of


def test_a_commit_that_plain_git_makes_during_a_save_is_not_overwritten(store):
    with store.inside(), workspace_of(store).store.transaction() as transaction:
        transaction.write("notes/mine.txt", "mine\n")
        # These two commands need no index, so the lock that a save holds does not stop them.
        theirs = store.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "TX(store): theirs")
        store.git("update-ref", "HEAD", theirs)
        with pytest.raises(EccError) as refusal:
            transaction.commit("TX(store): mine")
    assert refusal.value.code == "moved"
    assert store.git("rev-parse", "HEAD") == theirs
    assert not (store.store / "notes").exists()
    store.assert_sound()
