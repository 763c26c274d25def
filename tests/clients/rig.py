"""A real client on a scratch machine, talking to a scripted model over loopback."""

import json
import os
import shutil
import signal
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
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
_MCP_PREFIXES = {
    "claude": "mcp__ecc-git__",
    "gemini": "mcp_ecc-git_",
    "copilot": "ecc-git-",
    "opencode": "ecc-git_",
}


def obstacle(host):
    """Why this client may not be started here, if there is a reason."""
    if not os.environ.get(variable := f"{host.upper()}_BIN"):
        return f"{variable} is not set: run .ci/clients"
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        return "not in a loopback-only network namespace: run .ci/clients"
    return None


def _blocks(turn):
    inner = turn.get("parts") or turn.get("content")
    return [turn, *inner] if isinstance(inner, list) else [turn]


def _is_result(block):
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    return block.get("type") in kinds or block.get("role") == "tool" or "functionResponse" in block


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
        turns = last.get("input") or last.get("contents") or last["messages"]
        results = [json.dumps(block) for turn in turns for block in _blocks(turn) if _is_result(block)]
        return [result for result in results if not any(sign in result for sign in NOT_CONNECTED)]


class Rig:
    """`world` is the person's side of the machine. The client's PATH does not hold ecc-git."""

    def __init__(self, world, host):
        if reason := obstacle(host):
            raise RuntimeError(reason)
        self.world, self.host, self.api = world, host, MockApi()
        self.bin = os.path.dirname(sys.executable)
        world.env.pop("ECC_GIT_NOW", None)  # the clients stamp their transcripts by the real clock
        (world.folder / "tmp").mkdir(exist_ok=True)
        self.env = world.env | {
            "PATH": os.pathsep.join([os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]),
            "TMPDIR": str(world.folder / "tmp"),
            "SHELL": "/bin/bash",
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", ""),
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self._connect()

    def _connect(self):
        """Point the client at the scripted model, as a person's own settings would."""
        world, url = self.world, self.api.url
        if self.host == "codex":
            world.write(world.home / ".codex/config.toml", CODEX_CONFIG.format(url=url))
        elif self.host == "gemini":
            world.write(world.home / ".gemini/settings.json", json.dumps(GEMINI_SETTINGS))
            self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
        elif self.host == "copilot":
            self.env |= {
                "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
                "COPILOT_MODEL": "gpt-4.1",
                "COPILOT_OFFLINE": "true",
                "COPILOT_AUTO_UPDATE": "false",
                "XDG_CACHE_HOME": str(world.folder.parent / "cache"),  # it unpacks 200 MB there, once
            }
        elif self.host == "opencode":
            options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
            provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": options}
            config = {"model": "mock/m", "provider": {"mock": provider}, "enabled_providers": ["mock"]}
            world.write(world.home / ".config/opencode/opencode.json", json.dumps(config))
            self.env |= {
                "OPENCODE_DISABLE_AUTOUPDATE": "1",
                "OPENCODE_DISABLE_MODELS_FETCH": "1",
                "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
                "npm_config_offline": "true",
            }

    @property
    def program(self):
        return os.environ[f"{self.host.upper()}_BIN"]

    def close(self):
        self.api.shutdown()
        self.api.server_close()

    def run(self, *arguments, stdin="", variables=None):
        seen = len(self.api.requests)
        with subprocess.Popen(
            [self.program, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=self.world.cwd,
            env=self.env | (variables or {}),
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            except BaseException:  # some clients run in a child of their launcher
                os.killpg(process.pid, signal.SIGKILL)
                raise
        requests = [request for request in self.api.requests[seen:] if request.get("tools")]
        return Session(process.returncode, out + err, requests)

    def session(self, prompt, *calls, allow="Bash"):
        """One headless session, in which the model makes these calls and then stops."""
        self.api.scripts = {json.dumps(prompt)[1:-1]: [*calls, say("Done.")]}
        if self.host == "claude":
            done = self.run("-p", prompt, "--permission-mode", "manual", "--allowedTools", allow)
        elif self.host == "gemini":
            trust = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
            done = self.run("-m", "gemini-2.5-flash", "--yolo", "-p", prompt, variables=trust)
        elif self.host == "copilot":
            done = self.run("-p", prompt, "--allow-all-tools", "--allow-all-paths", "--trust-folder")
        elif self.host == "opencode":
            done = self.run("run", stdin=prompt)
        else:  # the flag stands for the person's approval in /hooks
            done = self.run("exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", prompt)
        assert done.code == 0, done.output
        assert done.requests, done.output
        return done

    def shell(self, command):
        if self.host == "codex":
            return call("exec_command", cmd=command)
        name = {"claude": "Bash", "gemini": "run_shell_command"}.get(self.host, "bash")
        return call(name, command=command, description="Run a command")

    def tool(self, name, **arguments):
        """A call of our MCP server."""
        if self.host == "codex":
            return call(name, "mcp__ecc_git", **arguments)
        return call(_MCP_PREFIXES[self.host] + name, **arguments)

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
