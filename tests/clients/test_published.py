"""Published lessons reach the model with no hook installed."""

import json

import pytest

from tests.clients.mock_api import call
from tests.support.publishing import add_scoped, put

ALONE = {"CLAUDE.md": "# Shop\n"}
IMPORTING = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# Shop\n"}


def _publish(world, files):
    put(world, files | {"src/billing/tax.py": "RATE = 7\n", "src/cart.py": "ITEMS = []\n"})
    world.add("use-uv", "Use uv.")
    add_scoped(world)
    world.json("publish", "--yes")


@pytest.mark.parametrize("files", [ALONE, IMPORTING, {}], ids=["alone", "importing", "no-file"])
def test_claude_gets_a_lesson_at_once_and_a_scoped_one_after_reading(claude, world, files):
    _publish(world, files)
    reads = [
        call("Read", file_path=str(world.project / "src" / name)) for name in ("cart.py", "billing/tax.py")
    ]
    session = claude.session("Look around", *reads, allow="Read")
    assert session.first.count("When installing packages: Use uv.") == 1
    assert [json.dumps(request).count("integer cents") for request in session.requests] == [0, 0, 1]


def test_codex_gets_the_block_with_the_paths_stated(codex, world):
    _publish(world, IMPORTING)
    first = codex.session("Look around").first
    assert first.count("When installing packages: Use uv.") == 1
    assert "integer cents. (only for files that match `src/billing/**`)" in first
