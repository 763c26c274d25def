import json

import pytest

from ecc_git.hook.events import answer
from tests.support.world import World


@pytest.fixture
def hook_in_process(monkeypatch):
    """Make `World.hook` call the hook's code directly. test_contract.py runs the real program."""

    def hook(world, event, session="s1", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(world.cwd), **fields}
        with world.inside():
            return json.loads(json.dumps(answer(str(world.store), payload)))

    monkeypatch.setattr(World, "hook", hook)
