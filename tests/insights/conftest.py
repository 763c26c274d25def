import os

import pytest

from ecc_git.core import clock
from ecc_git.hook.events import answer
from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.storage import write_task


class Agent:
    """A host's calls to the hook, made in this process, with the clock moving on."""

    def __init__(self, world):
        self.world = world
        self.session = "s1"

    def wait(self, seconds):
        self.world.at(clock.stamp(clock.parse(self.world.env["ECC_GIT_NOW"]) + seconds))

    def tell(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.world.cwd), **fields}
        with self.world.inside():
            return answer(str(self.world.store), payload)

    def call(self, action, seconds=10):
        """A command, which fails if it starts with `!`, or the name of a file to edit."""
        call = {"tool_name": "Bash", "tool_input": {"command": action.lstrip("!")}}
        if action.startswith("edit "):
            call = {"tool_name": "Edit", "tool_input": {"file_path": str(self.world.cwd / action[5:])}}
        call["tool_use_id"] = os.urandom(4).hex()
        self.tell("PreToolUse", **call)
        self.wait(seconds)
        if action.startswith("!"):
            self.tell("PostToolUseFailure", error="Exit code 1\nboom", **call)
        else:
            self.tell("PostToolUse", tool_response={"stdout": "raw output"}, **call)

    def work(self, prompt, *actions, seconds=10):
        self.tell("UserPromptSubmit", prompt=prompt)
        for action in actions:
            self.call(action, seconds)
        self.tell("Stop")
        self.wait(5)

    def end(self, **fields):
        self.tell("SessionEnd", **fields)
        self.world.json("observer", "run")


@pytest.fixture
def agent(store):
    store.json("config", "set", "observer.enabled", "false")  # the tests start each pass themselves
    return Agent(store)


@pytest.fixture
def seed(store):
    """Writes finished tasks with one goal, so many days ago each."""

    def write(goal, *ages, **fields):
        with store.inside():
            workspace = open_workspace(None)
            with workspace.transaction(workspace.project.id) as transaction:
                for age in ages:
                    task = {
                        "goal": goal,
                        "status": "done",
                        "started": clock.stamp(clock.now() - age * clock.DAY),
                    }
                    write_task(transaction, workspace.project.id, task | fields)
                transaction.commit("TX(task): seed")

    return write
