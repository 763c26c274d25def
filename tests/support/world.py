"""A scratch machine: its own home, a project, and the real commands."""

import contextlib
import functools
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pygit2
import pytest

from ecc_git.cli.main import run
from ecc_git.core.locations import store_root
from ecc_git.core.processes import own_command
from ecc_git.hook.events import answer
from ecc_git.store.store import Store
from tests.support.snapshot import Snapshot
from tests.support.transcripts import claude_transcript

REPOSITORY = Path(__file__).resolve().parents[2]
DATA = REPOSITORY.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the shared data is absent")
NOW = "2026-01-10T12:00:00Z"


class Run(NamedTuple):
    code: int
    out: str
    err: str


class _Stream(io.TextIOWrapper):
    def __init__(self, text="", terminal=False):
        super().__init__(io.BytesIO(text.encode()), encoding="utf-8", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal

    def text(self):
        return self.buffer.getvalue().decode()


@functools.cache
def _prepared():
    """Build one world with git and `ecc-git init`, and return snapshots of its project and its store."""
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), copying=False)
        world.json("init")
        for sample in world.project.glob(".git/hooks/*.sample"):
            sample.unlink()
        return Snapshot(world.project), Snapshot(world.store)


class World:
    real_hook = False

    """With `copying`, the project is copied from a prepared world, as is the store on first use."""

    def __init__(self, folder, copying=True):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        self.store = self.home / ".local/share/ecc-git/store"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "ECC_GIT_NOW": NOW,
        }
        self._initial_env = dict(self.env)
        self._prepared_store = None
        if copying:
            project, self._prepared_store = _prepared()
            self.project = self.cwd = project.copy_to(folder / "shop")
        else:
            self.project = self.cwd = self.repository("shop", "https://example.com/acme/shop.git")

    def repository(self, name, remote=None):
        path = self.folder / name
        path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", cwd=path)
        self.git("commit", "-q", "--allow-empty", "-m", f"start {name}", cwd=path)
        if remote:
            self.git("remote", "add", "origin", remote, cwd=path)
        return path

    def at(self, time):
        self.env["ECC_GIT_NOW"] = time if "T" in time else f"{time}T12:00:00Z"

    @contextlib.contextmanager
    def inside(self):
        """This process, as if it ran on that machine."""
        for level in (pygit2.enums.ConfigLevel.GLOBAL, pygit2.enums.ConfigLevel.XDG):
            pygit2.settings.search_path[level] = str(self.home)
        with mock.patch.dict(os.environ, self.env, clear=True), contextlib.chdir(self.cwd):
            yield

    def _copying_store(self):
        """Patch the creation of a store to copy the prepared one, wherever the result would be the same."""
        create = Store.create

        def copy_or_create(store):
            untouched = not any((self.home / name).exists() for name in (".local", ".config", ".gitconfig"))
            if (
                self._prepared_store
                and untouched
                and (store.root, self.env) == (self.store, self._initial_env)
            ):
                self._prepared_store.copy_to(self.store)
                return True
            return create(store)

        return mock.patch.object(Store, "create", copy_or_create)

    def run(self, *arguments, stdin="", terminal=False):
        out, err = _Stream(), _Stream()
        streams = mock.patch.multiple(sys, stdin=_Stream(stdin, terminal), stdout=out, stderr=err)
        with self.inside(), self._copying_store(), streams:
            code = run([str(argument) for argument in arguments])
        done = Run(code, out.text(), err.text())
        if code == 3:
            pytest.fail(
                Path((done.out + done.err).split("report it, with ")[1].split(".log")[0] + ".log").read_text()
            )
        return done

    def json(self, *arguments, stdin=""):
        done = self.run(*arguments, "--json", stdin=stdin)
        assert done.code == 0, done
        return json.loads(done.out)

    def error(self, *arguments, stdin=""):
        done = self.run(*arguments, "--json", stdin=stdin)
        assert done.code == 1, done
        error = json.loads(done.out)["error"]
        assert error["hint"]
        return error

    def spawn(self, *arguments, **options):
        """The command as a process of its own."""
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        return subprocess.Popen(
            own_command(*map(str, arguments)), env=self.env, cwd=self.cwd, **pipes | options
        )

    def hook(self, event, session="s1", **fields):
        """Send the hook one event and return its answer. With `real_hook`, the hook runs as a process."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.cwd), **fields}
        if self.real_hook:
            return json.loads(self.raw_hook(json.dumps(payload).encode()) or "{}")
        with self.inside():
            return json.loads(json.dumps(answer(store_root(), json.loads(json.dumps(payload)))))

    def raw_hook(self, data):
        done = subprocess.run(["ecc-git-hook"], input=data, env=self.env, cwd=self.cwd, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def injected(self, event="SessionStart", **fields):
        return self.hook(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text, **fields):
        return self.injected("UserPromptSubmit", prompt=text, **fields)

    def bash(self, command, error=None, **fields):
        """A whole tool call."""
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "tool_use_id": os.urandom(4).hex(),
            **fields,
        }
        self.hook("PreToolUse", **call)
        if error:
            return self.hook("PostToolUseFailure", error=f"Exit code 1\n{error}", **call)
        return self.hook("PostToolUse", tool_response={"stdout": "ok"}, **call)

    def observations(self):
        logs = sorted((self.store / ".git/ecc/observations").glob("*/*.jsonl"))
        return [json.loads(line) for log in logs for line in log.read_text().splitlines()]

    def try_git(self, *arguments, cwd=None):
        person = {
            f"GIT_{role}_{key}": "dev@example.com"
            for role in ("AUTHOR", "COMMITTER")
            for key in ("NAME", "EMAIL")
        }
        words = ["git", *map(str, arguments)]
        return subprocess.run(
            words, cwd=cwd or self.store, env=self.env | person, capture_output=True, text=True
        )

    def git(self, *arguments, cwd=None):
        done = self.try_git(*arguments, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, path, text):
        """A relative path is in the store."""
        path = self.store / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def subjects(self, cwd=None):
        return self.git("log", "--format=%s", cwd=cwd).split("\n")

    def add(self, name, action="Use uv.", *more, trigger="when installing packages"):
        return self.json("instinct", "add", name, "--trigger", trigger, "--action", action, *more)["commit"]

    def instincts(self):
        return {instinct["id"]: instinct for instinct in self.json("status")["instincts"]}

    def session(self, *messages, session="s1", **options):
        path = self.home / ".claude/projects/shop" / f"{session}.jsonl"
        return claude_transcript(path, messages, **{"cwd": self.cwd, "session": session} | options)

    def hear(self, *messages, **options):
        return self.json("propose", self.session(*messages, **options))["proposals"]

    def report(self, *signals, session=None):
        """A string is a rule, quoted as it is."""
        items = [{"quote": s, "kind": "rule", "rule": s} if isinstance(s, str) else s for s in signals]
        return self.json(
            "propose", "--from-json", "-", stdin=json.dumps({"session": session, "signals": items})
        )["proposals"]

    def learn(self, *messages, **options):
        return self.json("apply", *(proposal["id"] for proposal in self.hear(*messages, **options)))[
            "applied"
        ]

    def assert_sound(self):
        assert (status := self.git("status", "--porcelain")) == "", status
        self.git("fsck", "--strict")
        assert [path for path in (self.store / ".git").rglob("*.lock") if "ecc" not in path.parts[-3:]] == []


def instinct_text(name, action="Use uv.", confidence=0.7, trigger="when installing packages", more=""):
    return (
        f"---\nid: {name}\ntrigger: {trigger}\nconfidence: {confidence}\n{more}---\n\n## Action\n\n{action}\n"
    )
