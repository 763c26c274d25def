import json
import pickle
import subprocess
import sys

import pytest

import ecc_git


def test_wrong_usage_exits_2_and_is_json_when_asked(world):
    done = world.run("search", "--json")
    assert (done.code, json.loads(done.out)["error"]["code"]) == (2, "usage")
    assert "Did you mean 'status'" in world.run("stats").err


def test_our_own_bug_exits_3_with_a_log_and_no_traceback(world):
    script = "import ecc_git.cli.lessons.status as s; s.start_listing = None\n"
    script += "from ecc_git.cli.main import main; main()"
    env = world.env | {"TMPDIR": str(world.folder)}
    done = subprocess.run(
        [sys.executable, "-c", script, "status"], env=env, cwd=world.cwd, capture_output=True, text=True
    )
    (log,) = world.folder.glob("*.log")
    assert (done.returncode, str(log) in done.stderr, "Traceback" in done.stderr) == (3, True, False)
    assert "Traceback" in log.read_text()


def test_the_store_may_be_named_before_or_after_the_command(world):
    assert world.json("--store", "../s", "init")["store"] == world.json("status", "--store", "../s")["store"]


def test_bars_fall_back_on_ascii(world):
    world.add("a", "用 uv")
    world.env["PYTHONIOENCODING"] = "ascii"
    assert "#######...  70%" in world.spawn("status").communicate()[0]


def test_reading_a_fresh_index_loads_no_parser(world):
    world.add("a")
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for arguments in (["status"], ["search", "uv"], ["context", "--prompt", "uv"]):
        loaded = {line.split()[-1] for line in world.spawn(*arguments).communicate()[1].splitlines()}
        assert "sqlite3" in loaded
        assert not loaded & {"pygit2", "yaml", "rich", "markdown_it"}


def test_the_demo_runs_the_loop_and_leaves_the_home_empty(world):
    _, review, *_, log = (step["output"] for step in world.json("demo")["steps"])
    assert (review.count("[x]"), "said in 4 sessions" in review) == (3, True)
    assert log.count("chore(autoskill): ") == 4
    assert list(world.home.iterdir()) == []


def test_the_python_api_searches_and_sees_later_commits(world):
    world.add("a", "Use uv.")
    with world.inside():
        opened = ecc_git.open_store(world.store)
    assert [(found.id, found.kind, found.text) for found in opened.search("uv")] == [
        ("a", "instinct", "Use uv.")
    ]
    world.json("revert")
    assert opened.search("uv") == []


def test_a_machines_setting_beats_the_shared_one(world):
    world.json("config", "set", "context.budget", "100", "--shared")
    assert world.json("config", "set", "context.budget", "200")["value"] == 200
    assert world.json("config", "unset", "context.budget")["value"] == 100
    assert world.error("config", "set", "context.budget", "lots")["code"] == "bad-setting"
    assert world.error("config", "set", "model.backend", "x")["hint"].startswith("Give one of off, claude, ")
    assert "0 to 9000" in world.error("config", "set", "context.budget", "9001")["hint"]
    assert "context.budget" in world.error("config", "get", "contxt.budget")["hint"]


def test_a_shared_setting_that_this_machine_overrides_is_said_to_be_hidden(world):
    assert world.run("config", "set", "context.budget", "100", "--shared").err == ""
    world.json("config", "set", "context.budget", "200")
    done = world.run("config", "set", "context.budget", "300", "--shared")
    assert "`ecc-git config unset context.budget`" in done.err


def test_a_shared_setting_keeps_the_bytes_around_it(store):
    written = "\ufeffformat = 1\r\n# mine\r\n".encode()
    manifest = store.write("ecc-git.toml", written)
    store.json("save")
    store.json("config", "set", "context.budget", "100", "--shared")
    assert manifest.read_bytes() == written + b"\r\n[context]\r\nbudget = 100\r\n"


def test_status_names_the_shared_settings_that_have_no_effect(store):
    lines = ["format = 1", "alerts = 5", "[context]", "buget = 3", 'budget = "lots"', "prompt_lessons = 2"]
    store.write("ecc-git.toml", "\n".join([*lines, "[model]", 'backend = "claude"']))
    store.json("save")
    (notice,) = store.json("status")["notices"]
    assert "sets alerts, context.buget, context.budget, model.backend to no effect" in notice
    assert "not a table" in store.error("config", "set", "alerts.trend", "1", "--shared")["message"]


def test_save_names_a_repository_that_was_cloned_into_the_store(store):
    store.git("clone", "-q", store.project, "global/skills/theirs")
    assert store.error("save")["code"] == "nested-repository"


def test_the_python_api_takes_the_filters_of_the_command(world):
    first = world.add("old", "Use uv.", "--scope", "global")
    world.at("2026-03-01")
    world.add("new", "Use uv sync.")
    with world.inside():
        opened = ecc_git.open_store()

        def found(**filters):
            return [result.id for result in opened.search("uv", **filters)]

        assert found(scope="global") == found(until="2026-01-10") == found(at=first) == ["old"]
        assert found(scope="project") == found(since="7d") == ["new"]
        for wrong in ({"scope": "mine"}, {"since": "soon"}, {"at": "soon"}):
            with pytest.raises(ecc_git.EccError):
                found(**wrong)


def test_updating_no_team_says_so(world):
    assert "team add" in world.run("team", "update").out


def test_a_refusal_of_the_python_api_can_cross_to_another_process(store):
    with store.inside(), pytest.raises(ecc_git.EccError) as refusal:
        ecc_git.open_store().start_task("Use the token ghp_" + "a1B2" * 9)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (type(copy), str(copy), vars(copy)) == (
        type(refusal.value),
        str(refusal.value),
        vars(refusal.value),
    )


def test_an_unknown_model_backend_counts_as_off(store):
    store.write(".git/ecc/settings.json", '{"model.backend": "claud"}')
    assert store.json("status")["model"]["backend"] == "off"


def test_show_keeps_a_byte_order_mark(store):
    store.add("a")
    path = store.store / store.instincts()["a"]["path"]
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    store.json("save")
    assert store.json("show", "a")["text"].startswith("\ufeff---")
