"""A settings file that cannot be read may hold an opt-out, so nothing runs on the defaults."""

import pytest

BROKEN = {
    '{\n "memory.daily_notes": false,\n}': 3,
    '{\n "context.budget": 10,\n "memory.daily_notes": "false"\n}': 3,
    '{\n "memory.daily_note": false\n}': 2,
    "": 1,
    "\0\0\0\0": 1,
    "[]": 1,
}


@pytest.mark.parametrize(("text", "line"), BROKEN.items())
def test_local_settings_fail_closed(store, text, line):
    store.add("use-uv")
    path, head = store.write(".git/ecc/settings.json", text), store.git("rev-parse", "HEAD")
    store.prompt("We decided to use Postgres.")
    store.hook("SessionEnd")
    assert store.observations() == []
    assert "Use uv." in store.injected()
    for command in ("observer run", "maintain", "config set context.budget 4000", "config list"):
        assert f"{path}:{line}: " in store.error(*command.split())["message"]
    assert any(f"{path}:{line}: " in notice for notice in store.json("status")["notices"])
    assert f"{path}:{line}: " in store.run("doctor").out
    assert (path.read_text(), store.git("rev-parse", "HEAD")) == (text, head)


def test_local_settings_may_be_saved_by_notepad(store):
    store.write(".git/ecc/settings.json", '\ufeff{\r\n "context.budget": 10\r\n}\r\n')
    assert store.json("config", "get", "context.budget")["value"] == 10


def test_unreadable_shared_settings_stop_the_background_pass_until_they_are_fixed(store):
    store.write("ecc-git.toml", "format = 1\n[memory]\ndaily_notes = fals\n")
    store.git("commit", "-qam", "typo", "--no-verify")
    assert "ecc-git.toml:3: " in store.error("observer", "run")["message"]
    store.write("ecc-git.toml", "format = 1\n[memory]\ndaily_notes = false\n")
    store.json("save")
    store.json("observer", "run")


def test_a_shared_switch_with_an_invalid_value_is_off(store):
    store.write("ecc-git.toml", 'format = 1\n[memory]\ndaily_notes = "no"\n')
    store.json("save")
    assert store.json("config", "get", "memory.daily_notes")["value"] is False


def test_a_typo_in_the_shared_settings_counts_before_it_is_committed(store):
    store.write("ecc-git.toml", "format = 1\n[memory]\ndaily_notes = flase\n")
    assert "ecc-git.toml:3: " in store.error("observer", "run")["message"]
    assert "ecc-git.toml:3: " in store.run("status").out
