"""The shared bundle and its edits, through the commands."""

import json
import shutil

import pytest

from ecc_git.study.vocabulary import DOCUMENT, LOG, QA
from tests.support.world import DATA, needs_data

pytestmark = needs_data
LISTING = DATA / "study/cases.jsonl"
CASES = [json.loads(line) for line in LISTING.read_text().splitlines()] if LISTING.exists() else []
UNCHANGED = [
    {"name": check, "edits": [], "check": check, "expect": "pass"} for check in ("ready", "document")
]


@pytest.fixture
def bundle(world):
    return shutil.copytree(DATA / "study/bundle", world.folder / "bundle", copy_function=shutil.copyfile)


@pytest.mark.parametrize("case", UNCHANGED + CASES, ids=lambda case: case["name"])
def test_each_case_gets_its_verdict(world, bundle, case):
    for edit in case["edits"]:
        text = (bundle / edit["file"]).read_text()
        assert edit["old"] in text
        (bundle / edit["file"]).write_text(text.replace(edit["old"], edit["new"], 1))
    command = ["ready"] if case["check"] == "ready" else ["check", "--document", bundle / DOCUMENT]
    done = world.run("study", *command, "--ledger", bundle / LOG, "--qa", bundle / QA, "--json")
    found = json.loads(done.out)["blockers" if case["check"] == "ready" else "problems"]
    assert (done.code, bool(found)) == ((0, False) if case["expect"] == "pass" else (1, True)), found


def test_the_bundle_comes_out_as_it_went_in(world, bundle):
    world.cwd = bundle
    world.json("study", "import", bundle)
    assert world.json("study", "ready")["ready"]
    assert world.json("study", "check")["problems"] == []
    world.json("study", "export", world.folder / "out")
    for name in (LOG, QA, DOCUMENT):
        assert (world.folder / "out" / name).read_bytes() == (bundle / name).read_bytes()
