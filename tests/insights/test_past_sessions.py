import json

from tests.support.transcripts import claude_reply, codex_rollout
from tests.support.world import DATA, needs_data


def reply(written, read):
    usage = {"input_tokens": 0, "cache_creation_input_tokens": written, "cache_read_input_tokens": read}
    return claude_reply("Done.", usage=usage, model="m")


def test_both_hosts_are_listed_and_a_full_window_is_flagged(world):
    world.session("Fix the login", reply(160_000, 0))
    codex_rollout(
        world.home / ".codex/sessions/rollout-c1.jsonl", ["修复登录页面"], cwd=world.cwd, session="c1"
    )
    found = {session["id"]: session for session in world.json("session", "list")["sessions"]}
    assert (found["s1"]["flagged"], found["c1"]["context"]) == (True, None)
    assert "80% of 200k (assumed)" in world.run("session").out
    assert [hit["session"] for hit in world.json("session", "search", "登录")["results"]] == ["c1"]
    assert not world.store.exists()


def test_secrets_are_neither_shown_nor_found(world):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    world.session(f"Deploy with {token}")
    shown = world.run("session", "show", "s").out
    assert "Deploy" in shown and token not in shown
    assert world.json("session", "search", token)["results"] == []
    assert world.error("session", "show", "nope")["code"] == "not-found"


def test_the_hit_rate_and_what_changed_the_stable_part(world):
    assert world.json("memory", "cache")["hit_rate"] is None
    world.session("go", reply(1000, 0), reply(200, 1000), reply(1800, 0))
    world.add("first", "Write docs in French.", "--confidence", "0.9")
    world.injected()
    commit = world.add("uv", "Use uv.", "--confidence", "0.9")
    world.injected(session="s2")
    report = world.json("memory", "cache")
    assert (report["hit_rate"], report["missed"]) == (0.25, {"start": 1000, "prefix": 1200, "new": 800})
    (change,) = report["stable_changes"]
    assert (change["added"], [c["commit"] for c in change["commits"]]) == (["uv"], [commit])


@needs_data
def test_the_hit_rate_agrees_with_a_real_transcript(world):
    path = DATA / "transcripts/claude-2.1.49.jsonl"
    messages = [json.loads(line).get("message", {}) for line in path.read_text().splitlines()]
    usage = {m["id"]: m["usage"] for m in messages if "usage" in m}.values()
    read = sum(one["cache_read_input_tokens"] for one in usage)
    rest = sum(one["input_tokens"] + one["cache_creation_input_tokens"] for one in usage)
    assert world.json("memory", "cache", path)["hit_rate"] == round(read / (read + rest), 4)


def test_search_takes_several_words_and_finds_whole_ones(world):
    world.session("Check out the latest main", "The login test hits a timeout")
    for words in (["test"], ["timeout", "login"]):
        [hit] = world.json("session", "search", *words)["results"]
        assert hit["text"] == "The login test hits a timeout"


def test_an_excerpt_is_cut_between_words_and_marks_its_cuts(world):
    world.session("behaviour " * 30 + "rebase" + " afterwards" * 30)
    [hit] = world.json("session", "search", "rebase")["results"]
    assert hit["text"] == "..." + "behaviour " * 6 + "rebase" + " afterwards" * 11 + "..."
