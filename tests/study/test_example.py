import re
import subprocess
import sys

import pytest

from tests.support.studying import EXAMPLE, pair, path, play, script


@pytest.mark.parametrize("language", ["en", "zh-CN"])
@pytest.mark.slow
def test_a_whole_study_ends_in_a_validated_document(world, study_at, language):
    receipts = study_at() if language == "en" else play(world, language=language)
    assert [r["transaction"] for r in receipts] == [f"TX-{n:04}" for n in range(1, len(receipts) + 1)]
    assert receipts[-1]["state"] == "READY_TO_GENERATE"
    assert world.json("study", "ready", *pair(world))["ready"]

    assert "Next: `study document`" in world.run("study", "list").out
    world.json("study", "document")
    assert re.search(r"complete at TX-\d+\. Next: `study export`", world.run("study", "list").out)
    document = path(world, "DOCUMENT")
    assert world.json("study", "check", *pair(world), "--document", document)["problems"] == []
    assert re.search(r"validation_status: \W?validated", document.read_text("utf-8"))
    assert world.json("study", "status")["next"]["command"] == "export"

    assert "study" not in world.injected()

    written = "".join(file.read_text("utf-8") for file in document.parent.iterdir())
    assert str(world.folder) not in written
    assert bool(re.search("[\u3000-\u9fff\uff00-\uffef]", written + "".join(world.subjects()))) == (
        language != "en"
    )
    world.assert_sound()


def test_the_run_that_the_example_records_is_real():
    run = next(step["fields"] for step in script() if step["operation"] == "experiment")
    printed = subprocess.check_output([sys.executable, *run["command"].split()[1:]], cwd=EXAMPLE, text=True)
    assert printed.strip() == run["artifact"]
