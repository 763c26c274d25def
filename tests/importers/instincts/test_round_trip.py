"""Instincts that go to ECC and come back, rewritten as ECC's own import and export rewrite them."""

import json

import pytest

from tests.importers.instincts.test_exporter import BODY, as_ecc_reads
from tests.support.world import instinct_text


@pytest.fixture
def exported(world):
    world.json("init")
    more = "tags: [x]\nnote: kept\n"
    world.write("global/instincts/rules.md", instinct_text("rules", BODY, 0, 'when "two" differ', more))
    world.json("save")
    world.add("use-uv", "Use uv to install packages.")
    world.add("uv-too", "Use uv to install packages.")
    world.json("instinct", "confirm", "use-uv")
    return {record["id"]: record for record in as_ecc_reads(world.run("export").out)}


@pytest.fixture(params=["import project", "import global", "migrate project", "migrate global"])
def come_back(request, world):
    command, scope = request.param.split()

    def run(records, source="inherited"):
        text = "".join(
            f"---\nid: {record['id']}\ntrigger: {json.dumps(record['trigger'])}\n"
            + (f"confidence: {record['confidence']}\n" if float(record["confidence"]) else "")
            + f"domain: {record.get('domain', 'general')}\nsource: {source}\nscope: {scope}\n"
            + f"---\n\n{record['body'].strip()}\n\n"
            for record in records.values()
        )
        folder = "" if scope == "global" else f"projects/{world.json('status')['project']['id']}/"
        path = world.write(world.home / f"ecc/{folder}instincts/inherited/all.yaml", text)
        if command == "migrate":
            return world.json("migrate", "ecc", world.home / "ecc")
        return world.json("import", path, "--scope", scope)

    return run


def state(world):
    files = world.git("ls-tree", "-r", "HEAD").splitlines()
    return [line for line in files if "/instincts/" in line or "/evidence/" in line]


@pytest.mark.parametrize("source", ["inherited", "manual"])
def test_what_comes_back_changes_nothing(world, exported, come_back, source):
    before = state(world)
    result = come_back(exported, source)
    assert (sorted(result["unchanged"]), result["offered"], state(world)) == (sorted(exported), [], before)


def test_a_stale_copy_undoes_no_later_change_of_ours(world, exported, come_back):
    for _ in range(2):
        world.json("instinct", "contradict", "use-uv")
    world.json("instinct", "edit", "uv-too", "--action", "Use poetry.", "--confidence", "0.4")
    before = state(world)
    assert (come_back(exported)["offered"], state(world)) == ([], before)


def test_a_confidence_raised_in_ecc_comes_in_once(world, exported, come_back):
    exported["use-uv"]["confidence"] = exported["rules"]["confidence"] = "0.9"
    result = come_back(exported)
    assert (sorted(result["updated"]), result["added"], result["confirmed"]) == (["rules", "use-uv"], [], [])
    assert world.instincts()["use-uv"]["confidence"] == 0.9
    assert "tags" in (world.store / "global/instincts/rules.md").read_text()
    world.json("instinct", "edit", "use-uv", "--confidence", "0.5")
    assert come_back(exported)["updated"] == []


@pytest.mark.parametrize("confidence", ["0.75", "0.9"])
def test_a_text_changed_in_ecc_comes_in_and_confirms_nothing(world, exported, come_back, confidence):
    path = world.store / world.instincts()["use-uv"]["path"]
    world.write(path, path.read_text().replace("---\n", "---\nticket: T-1\n", 1))
    world.json("save")
    record = exported["use-uv"]
    record |= {"body": record["body"].replace("packages.", "the packages."), "confidence": confidence}
    result = come_back(exported)
    assert (result["added"], result["confirmed"]) == ([], [])
    if confidence == "0.75":
        world.json("apply", result["offered"][0]["id"])
    stored = world.instincts()["use-uv"]
    assert stored["scope"] == "project" and "the packages." in path.read_text()
    assert "T-1" in path.read_text()
    again = come_back(exported)
    assert (again["added"], again["updated"], again["offered"]) == ([], [], [])


def test_a_removed_instinct_does_not_confirm_the_one_that_stayed(world, exported, come_back):
    world.json("instinct", "remove", "uv-too", "--yes")
    result = come_back(exported)
    assert (result["added"], result["confirmed"]) == ([] if "sources" in result else ["uv-too"], [])
