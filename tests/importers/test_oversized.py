"""A record far past the limit is refused without being read whole, and its neighbours still come in."""

import json

from ecc_git.importers.sources import without_excess
from tests.support.world import instinct_text

HUGE = "Use the quick tool for lazy files. " * 200_000


def test_only_the_excess_of_a_long_record_is_cut():
    dense = "id: a\n" * 1_000_000
    assert without_excess(dense, ["id:"]) == dense
    cut = without_excess(f"id: a\n{HUGE}\nid: b\n", ["id:"])
    assert 2 << 20 < len(cut) < 3 << 20 and cut.endswith("\nid: b\n")


def test_the_instincts_around_a_huge_one_are_imported(world):
    text = instinct_text("a") + instinct_text("huge", HUGE) + instinct_text("b", "Sign tags.")
    result = world.json("import", world.write(world.folder / "all.md", text))
    assert result["added"] == ["a", "b"]
    assert ["limit of 1 MiB" in skipped["reason"] for skipped in result["skipped"]] == [True]


def test_the_facts_around_a_huge_one_are_imported(world):
    lines = (json.dumps({"text": text}) for text in ("Rent is monthly.", HUGE, "The logo has a fox."))
    result = world.json("memory", "import", world.write(world.folder / "all.jsonl", "\n".join(lines)))
    assert len(result["added"]) == 2
    assert ["limit of 1 MiB" in skipped["reason"] for skipped in result["skipped"]] == [True]
