import json
import shutil
import subprocess

import pytest

from ecc_git.hosts.opencode.jsonc import JsoncText
from tests.hosts.test_install import snapshot

FOLDER = ".config/opencode"
SETTINGS = [
    None,
    "",
    "{}",
    "// Nothing yet.",
    "{\n  // Nothing yet.\n}\n",
    '{ /* a */ "model": "a//b", /* , } */ }',
    '\ufeff{\r\n\t"model": "é" // mine\r\n}\r\n',
    '{\n  "mcp": {\n    // none\n  },\n}\n',
    '{"mcp": {"db": {"type": "local", "command": ["db",],}, // theirs\n}}',
]


def send(world, event, given=None, output=None, **more):
    payload = {"opencode_event": event, "directory": str(world.cwd), "output": output, **more}
    payload["input"] = {"sessionID": "ses_1", **(given or {})}
    return json.loads(world.raw_hook(json.dumps(payload).encode()) or "{}")


@pytest.mark.parametrize("text", SETTINGS)
def test_uninstall_restores_every_byte(world, text):
    path = world.home / FOLDER / "opencode.jsonc"
    if text is not None:
        path.parent.mkdir(parents=True)
        path.write_bytes(text.encode())
    before = snapshot(world)
    world.json("install", "opencode")
    written = path.with_suffix(".json") if text is None else path
    assert JsoncText(written.read_text()).get("mcp", "ecc-git", "command")[-1] == "mcp"
    assert world.json("install", "opencode")["changes"] == []
    world.json("uninstall", "opencode")
    assert snapshot(world) == before


def test_a_project_install_leaves_nothing_although_the_client_added_its_schema(world):
    before = snapshot(world)
    world.json("install", "opencode", "--project")
    path = world.project / ".opencode/opencode.json"
    path.write_text(path.read_text().replace("{", '{"$schema": "x",', 1))
    world.json("uninstall", "opencode", "--project")
    assert snapshot(world) == before


def test_a_plugin_of_the_persons_own_is_never_replaced(world):
    world.write(path := world.home / FOLDER / "plugins/ecc-git.js", "mine")
    assert world.error("install", "opencode")["code"] == "bad-host-settings"
    world.json("uninstall", "opencode")
    assert path.read_text() == "mine"


def test_doctor_finds_an_edited_plugin_and_a_damaged_database(world):
    world.env["XDG_CONFIG_HOME"] = str(world.home / "elsewhere")
    world.json("install", "opencode")
    assert world.run("doctor").code == 0
    plugin = world.home / "elsewhere/opencode/plugins/ecc-git.js"
    plugin.write_text(plugin.read_text() + "// more\n")
    world.write(world.home / ".local/share/opencode/opencode.db", "no database " * 20)
    said = " ".join(world.run("doctor").out.split())
    assert "was edited" in said
    assert "cannot be read" in said


@pytest.mark.parametrize(
    ("tool", "arguments", "is_denied"),
    [
        ("write", {"filePath": "vendor/a.c"}, True),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: vendor/a.c\n"}, True),
        ("read", {"filePath": "vendor/a.c"}, False),
        ("ecc-git_apply", {}, True),
        ("ecc-git_search", {}, False),
        ("bash", {"command": "git commit -m x", "workdir": "../.local/share/ecc-git/store"}, True),
        ("bash", {"command": "git commit -m x"}, False),
    ],
)
def test_guards_and_approval_hold_for_each_kind_of_tool(world, tool, arguments, is_denied):
    world.add("vendor", "Leave vendored code alone.")
    world.json("instinct", "guard", "vendor", "--path", "vendor/**", "--mode", "deny")
    assert ("deny" in send(world, "tool.execute.before", {"tool": tool}, {"args": arguments})) == is_denied


def test_a_failed_command_is_recorded_as_one_and_a_subagent_not_at_all(store):
    call = {"tool": "bash", "callID": "c", "args": {"command": "make"}}
    for parent in (None, "ses_0"):
        send(store, "tool.execute.after", call, {"output": "no", "metadata": {"exit": 2}}, parentID=parent)
    assert [(e["event"], e["output"]) for e in store.observations()] == [("tool_failure", "Exit code 2\nno")]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("command", ["/gone/ecc-git-hook", "echo not-json", "echo null"])
def test_the_plugin_never_throws_when_the_hook_is_broken(world, command):
    world.json("install", "opencode")
    lines = (world.home / FOLDER / "plugins/ecc-git.js").read_text().splitlines()
    plugin = [f'const COMMAND = "{command}"' if line.startswith("const COMMAND") else line for line in lines]
    use = """
        for (const handler of Object.values(await EccGit({}))) {
          await handler()
          await handler({ sessionID: "ses_1" }, { args: {}, parts: [], message: {}, system: [] })
        }"""
    source = "\n".join([*plugin, use]).encode()
    done = subprocess.run(["node", "--input-type=module"], input=source, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
