"""A real client on a scratch machine, talking to a scripted model over loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from typing import NamedTuple

from tests.clients.mock_api import NOT_CONNECTED, MockApi, call, say

CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"

# The scratch home lies in /tmp, and must be as read-only to the agent as a real one.
[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""


def obstacle():
    """Why no client may be started here, if there is a reason."""
    if not (os.environ.get("CLAUDE_BIN") and os.environ.get("CODEX_BIN")):
        return "CLAUDE_BIN and CODEX_BIN are not set: run .ci/clients"
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        return "not in a loopback-only network namespace: run .ci/clients"
    return None


class Session(NamedTuple):
    code: int
    output: str
    requests: list

    @property
    def first(self):
        """The conversation's first request, as text."""
        return json.dumps(self.requests[0])

    @property
    def results(self):
        """What each tool call gave back to the model, as text."""
        last = self.requests[-1]
        blocks = last.get("input") or [
            block for m in last["messages"] if isinstance(m["content"], list) for block in m["content"]
        ]
        kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
        results = [json.dumps(block) for block in blocks if block.get("type") in kinds]
        return [result for result in results if not any(sign in result for sign in NOT_CONNECTED)]


class Rig:
    """`world` is the person's side of the machine. The client's PATH does not hold ecc-git."""

    def __init__(self, world, host):
        if reason := obstacle():
            raise RuntimeError(reason)
        self.world, self.host, self.api = world, host, MockApi()
        self.bin = os.path.dirname(sys.executable)
        del world.env["ECC_GIT_NOW"]  # the clients stamp their transcripts by the real clock
        (world.folder / "tmp").mkdir()
        self.env = world.env | {
            "PATH": os.pathsep.join([os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]),
            "TMPDIR": str(world.folder / "tmp"),
            "SHELL": "/bin/bash",
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", ""),
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        if host == "codex":
            world.write(world.home / ".codex/config.toml", CODEX_CONFIG.format(url=self.api.url))

    def close(self):
        self.api.shutdown()
        self.api.server_close()

    def run(self, *arguments):
        seen = len(self.api.requests)
        words = [os.environ[f"{self.host.upper()}_BIN"], *map(str, arguments)]
        done = subprocess.run(
            words, input="", text=True, capture_output=True, cwd=self.world.cwd, env=self.env, timeout=120
        )
        requests = [request for request in self.api.requests[seen:] if request.get("tools")]
        return Session(done.returncode, done.stdout + done.stderr, requests)

    def session(self, prompt, *calls, allow="Bash"):
        """One headless session, in which the model makes these calls and then stops."""
        self.api.scripts = {json.dumps(prompt)[1:-1]: [*calls, say("Done.")]}
        if self.host == "claude":
            done = self.run("-p", prompt, "--permission-mode", "manual", "--allowedTools", allow)
        else:  # the flag stands for the person's approval in /hooks
            done = self.run("exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", prompt)
        assert done.code == 0, done.output
        assert done.requests, done.output
        return done

    def shell(self, command):
        return call("Bash", command=command) if self.host == "claude" else call("exec_command", cmd=command)

    def tool(self, name, **arguments):
        """A call of our MCP server."""
        if self.host == "claude":
            return call(f"mcp__ecc-git__{name}", **arguments)
        return call(name, "mcp__ecc_git", **arguments)

    def await_pass(self):
        """Until the pass that a session's end started is over, plain git would meet its lock."""
        time.sleep(1)
        self.world.json("observer", "run")

    def await_proposals(self):
        """The background pass outlives the client."""
        deadline = time.monotonic() + 60
        while not (proposals := self.world.json("proposals")["proposals"]):
            assert time.monotonic() < deadline, self.world.run("doctor").out
            time.sleep(0.2)
        return proposals
