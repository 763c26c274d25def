import subprocess
import sys

from ecc_git.core.files import write_state
from ecc_git.core.locations import local
from ecc_git.model.usage import Usage, count_call, last_week


def test_the_last_week_is_today_and_the_six_days_before(tmp_path, monkeypatch):
    for day, characters in [(3, 1), (4, 20), (10, 300), (10, 4000)]:
        monkeypatch.setenv("ECC_GIT_NOW", f"2026-01-{day:02}T12:00:00Z")
        count_call(tmp_path, characters, daily_cap=5)
    assert last_week(tmp_path) == Usage(3, 4320)
    assert [count_call(tmp_path, 0, daily_cap=cap) for cap in (2, 3)] == [False, True]  # two were today's


def test_the_counts_of_the_first_release_are_kept_and_damaged_days_are_not(tmp_path, monkeypatch):
    monkeypatch.setenv("ECC_GIT_NOW", "2026-01-10T12:00:00")
    write_state(local(tmp_path, "model-calls.json"), {"2026-01-08": 3, "2026-01-07": {"calls": "x"}})
    count_call(tmp_path, 50, daily_cap=5)
    assert last_week(tmp_path) == Usage(4, 50)


def test_reading_the_usage_imports_nothing_costly():
    code = "import sys, ecc_git.model.usage; print({'subprocess', 'jsonschema_rs'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
