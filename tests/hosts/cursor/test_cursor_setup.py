import json
import os
import sys

import pytest

from ecc_git.model.call import ask

OWN_HOOK = '"hooks": {"stop": [{"command": "./done.sh"}], "preToolUse": []}'


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def statuses(world):
    checks = json.loads(world.run("doctor", "--json").out)
    checks = checks.get("checks") or checks["error"]["checks"]
    return {check["name"]: check["status"] for check in checks if check["name"].startswith("cursor")}


@pytest.fixture
def three_hosts(world):
    """A machine with the folders of three hosts, and the program of only the last."""
    for folder in (".claude", ".codex", ".cursor"):
        (world.home / folder).mkdir()
    script = f"""#!{sys.executable}
import json, sys
seen = dict(arguments=sys.argv[1:], prompt=sys.stdin.read(), settings=json.load(open(".cursor/cli.json")))
print(json.dumps(dict(type="result", is_error=False, result="Here it is: " + json.dumps(seen))))
"""
    world.write(world.folder / "bin/cursor-agent", script).chmod(0o755)
    git = next(path for folder in os.get_exec_path() if os.path.exists(path := f"{folder}/git"))
    (world.folder / "bin/git").symlink_to(git)
    world.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), str(world.folder / "bin")])
    return world


@pytest.mark.parametrize("flags", [[], ["--project"]])
@pytest.mark.parametrize(
    "before", [None, "", f"{{{OWN_HOOK}}}", f'{{\r\n\t"version": 1,\r\n\t{OWN_HOOK}\r\n}}']
)
def test_uninstall_gives_back_the_same_bytes(world, flags, before):
    folder = (world.project if flags else world.home) / ".cursor"
    if before is not None:
        folder.mkdir()
        (folder / "hooks.json").write_bytes(before.encode())
    found = contents(folder)
    world.json("install", "cursor", *flags)
    assert statuses(world) == {"cursor hooks": "ok", "cursor MCP server": "ok"}
    assert world.json("install", "cursor", *flags)["changes"] == []
    world.json("uninstall", "cursor", *flags)
    assert (contents(folder), folder.exists()) == (found, before is not None)


def test_doctor_finds_a_program_that_is_gone_and_install_repairs_it(world):
    world.json("install", "cursor")
    path = world.home / ".cursor/hooks.json"
    good = path.read_text()
    path.write_text(good.replace("/ecc-git-hook", "/gone/ecc-git-hook"))
    assert statuses(world)["cursor hooks"] == "broken"
    world.json("install", "cursor")
    assert path.read_text() == good
    path.write_text(good.replace('"timeout"', '"failClosed": true, "timeout"'))
    assert statuses(world)["cursor failClosed"] == "broken"


def test_a_bare_install_lets_the_person_leave_hosts_out(three_hosts):
    out = three_hosts.run("install", stdin="vim\n2\ny\n", terminal=True).out
    assert "`vim` is not in the list" in out and "can call Cursor" in out
    assert {path.parent.name for path in three_hosts.home.glob(".*/ecc-git-install.json")} == {
        ".claude",
        ".cursor",
    }
    assert three_hosts.json("config", "get", "model.backend")["value"] == "cursor"


def test_leaving_out_every_host_changes_nothing(three_hosts):
    assert three_hosts.run("install", stdin="claude, codex 3\n", terminal=True).code == 1
    assert not three_hosts.store.exists()


def test_broken_settings_of_one_host_do_not_stop_the_others(three_hosts):
    broken = three_hosts.write(three_hosts.home / ".claude/settings.json", "{oops")
    done = three_hosts.run("install", "--json")
    result = json.loads(done.out)
    assert (done.code, result["failed"], result["hosts"]) == (
        1,
        ["claude"],
        ["codex", "cursor"],
    )
    assert str(broken) in result["error"]["message"] and broken.read_text() == "{oops"
    assert (three_hosts.home / ".cursor/hooks.json").exists()


def test_the_model_call_denies_tools_and_marks_its_prompt(three_hosts):
    three_hosts.json("install", "cursor", "--model", "on")
    settings = {
        "model.backend": "cursor",
        "model.name": "",
        "model.timeout_seconds": 20,
        "model.daily_calls": 5,
    }
    with three_hosts.inside():
        seen = ask(three_hosts.store, settings, "Find lessons.", "Use uv.", {"type": "object"})
    assert seen["arguments"] == ["-p", "--mode", "ask", "--trust", "--output-format", "json"]
    assert seen["prompt"].startswith("[ecc-git model call]\n\nFind lessons.") and seen["prompt"].endswith(
        "Use uv."
    )
    assert "Shell(*)" in seen["settings"]["permissions"]["deny"]
