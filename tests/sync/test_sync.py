import random
import time

import pytest

from ecc_git.sync.remote import Remote
from tests.support import studying
from tests.support.world import World, instinct_text


def meet(*machines):
    results = [machine.json("sync", "--yes") for machine in (*machines, *machines[:-1])]
    assert len({machine.git("rev-parse", "HEAD") for machine in machines}) == 1
    for machine in machines:
        machine.assert_sound()
    return [path for result in results for path in result["conflicts"]]


def edit(machine, *flags):
    machine.json("instinct", "edit", "a", *flags)


def test_the_first_push_names_the_projects_and_asks(world, remote):
    world.add("a")
    refusal = world.error("sync", "--remote", remote)
    assert ("shop" in refusal["message"], "daily notes" in refusal["message"]) == (True, True)
    assert world.git("for-each-ref", cwd=remote) == ""
    world.json("sync", "--remote", remote, "--yes")
    world.add("b")
    assert world.json("sync")["pushed"]


def test_a_second_machine_gets_the_lessons_the_hooks_and_the_links(store, other, remote):
    store.write(
        "global/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Use when tidying.\n---\nTidy.\n"
    )
    store.json("save")
    store.json("sync", "--remote", remote, "--yes")
    other.json("init", "--from", remote)
    assert other.git("rev-parse", "HEAD") == store.git("rev-parse", "HEAD")
    assert (other.home / ".claude/skills/tidy/SKILL.md").is_file()
    assert (other.store / ".git/hooks/pre-commit").is_file()
    other.assert_sound()


def test_stores_that_started_apart_join_and_one_lesson_learned_twice_is_no_conflict(world, other, remote):
    for machine, day in ((world, "2026-01-10"), (other, "2026-01-11")):
        machine.at(day)
        machine.learn("Never use pip, use uv.", session=day)
        machine.add(day)
        machine.json("sync", "--remote", remote, "--yes")
    assert meet(world, other) == []
    assert len(world.instincts()) == 3
    assert world.json("proposals")["proposals"] == other.json("proposals")["proposals"] == []


def test_evidence_is_united_each_piece_counts_once_and_separate_keys_combine(pair):
    one, two = pair
    two.at("2026-01-11")
    for machine, sessions in ((one, "xy"), (two, "yz")):
        for session in sessions:
            machine.json("instinct", "confirm", "a", "--session", session)
    edit(one, "--trigger", "when new")
    edit(two, "--action", "Use pdm.")
    assert meet(one, two) == []
    assert [one.instincts()["a"][key] for key in ("confidence", "trigger", "action")] == [
        0.85,
        "when new",
        "Use pdm.",
    ]


def test_evidence_and_an_edit_follow_a_promotion(pair):
    one, two = pair
    two.json("instinct", "confirm", "a")
    edit(two, "--action", "Use pdm.")
    one.at("2026-01-11")
    one.json("promote", "a")
    assert meet(one, two) == []
    assert [one.instincts()["a"][key] for key in ("scope", "confidence", "action")] == [
        "global",
        0.75,
        "Use pdm.",
    ]


def test_a_removal_and_a_rejection_hold_on_every_clone(pair):
    one, two = pair
    one.json("instinct", "remove", "a")
    edit(two, "--action", "Use pdm.")
    two.hear("Never push to main.")
    one.json("reject", one.hear("Never push to main.")[0]["id"])
    meet(one, two)
    assert two.instincts() == {}
    assert [p["kind"] for p in two.json("proposals")["proposals"]] == ["conflict"]


@pytest.mark.parametrize(("answer", "action"), [("apply", "Use pdm."), ("reject", "Use hatch.")])
def test_a_true_conflict_keeps_both_texts_and_review_asks(pair, answer, action):
    one, two = pair
    edit(one, "--action", "Use pdm.")
    edit(two, "--action", "Use hatch.", "--domain", "tools")
    assert len(meet(one, two)) == 1
    assert one.try_git("grep", "<<<<<<<", "HEAD").returncode == 1
    assert one.json("apply", "--all")["applied"] == []
    one.json(answer, one.json("proposals")["proposals"][0]["id"])
    meet(one, two)
    assert (two.instincts()["a"]["action"], two.instincts()["a"]["domain"]) == (action, "tools")
    assert two.json("proposals")["proposals"] == two.json("status")["notices"] == []


def test_either_order_gives_the_same_tree(pair, remote):
    one, two = pair
    for machine, text in ((one, "Use pdm."), (two, "Use hatch.")):
        edit(machine, "--action", text, "--confidence", str(len(text) / 20))
        machine.add("b", text)
        machine.git("clone", "-q", "--bare", machine.store, machine.folder / "copy.git")
    for machine, far in ((one, two), (two, one)):
        machine.json("sync", "--remote", far.folder / "copy.git", "--yes")
    assert one.git("rev-parse", "HEAD^{tree}") == two.git("rev-parse", "HEAD^{tree}")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_git_pull_uses_the_same_merge(pair, how):
    one, two = pair
    edit(one, "--trigger", "when new")
    edit(two, "--confidence", "0.5")
    one.git("push")
    two.git("pull", how, "--no-edit")
    assert [two.instincts()["a"][key] for key in ("trigger", "confidence")] == ["when new", 0.5]


def test_a_bad_record_is_set_aside_by_name_and_the_good_version_stays(pair):
    one, two = pair
    path = one.instincts()["a"]["path"]
    one.add("good")
    one.write(path, instinct_text("a", confidence=7))
    (one.store / "global").mkdir()
    (one.store / "global/link").symlink_to("/")
    one.git("add", ".")
    one.git("commit", "--no-verify", "-m", "x")
    one.git("push")
    assert [problem["path"] for problem in two.json("sync")["set_aside"]] == ["global/link", path]
    assert (set(two.instincts()), (two.store / "global/link").exists()) == ({"a", "good"}, False)


@pytest.mark.parametrize(
    "damage", [["update-ref", "-d", "refs/heads/main"], ["update-ref", "refs/heads/main", "main~"]]
)
def test_an_emptied_or_rewritten_remote_deletes_nothing(pair, remote, damage):
    one, _ = pair
    one.git(*damage, cwd=remote)
    assert one.error("sync")["code"] == "remote-rewritten"
    one.json("sync", "--rejoin")
    assert (list(one.instincts()), one.git("rev-parse", "main", cwd=remote)) == (
        ["a"],
        one.git("rev-parse", "HEAD"),
    )


def test_offline_loses_nothing_and_a_failed_clone_leaves_nothing(world, other):
    world.add("a")
    assert world.error("sync", "--remote", world.folder / "nowhere", "--yes")["code"] == "unreachable"
    assert other.error("init", "--from", world.folder / "nowhere")["code"] == "unreachable"
    assert (list(world.instincts()), other.store.exists()) == (["a"], False)


def test_a_refused_login_is_named(store):
    store.env["GIT_SSH_COMMAND"] = "echo 'Permission denied (publickey).' >&2; false"
    assert store.error("sync", "--remote", "git@example.invalid:a.git")["code"] == "login-refused"


def test_a_lost_push_race_is_merged_and_pushed_again(pair, monkeypatch):
    one, two = pair
    one.add("b")
    two.add("c")
    push = Remote.push
    monkeypatch.setattr(Remote, "push", lambda *arguments: (two.try_git("push"), push(*arguments))[1])
    assert one.json("sync")["pushed"]
    assert set(one.instincts()) == {"a", "b", "c"}


def test_a_newer_format_and_a_foreign_repository_are_refused(pair):
    one, two = pair
    one.write("ecc-git.toml", "format = 2\n")
    one.git("commit", "--no-verify", "-am", "later")
    one.git("push")
    assert "upgrade" in two.error("sync")["hint"]
    two.write(two.project / "main.py", "")
    two.git("add", ".", cwd=two.project)
    two.git("commit", "-m", "code", cwd=two.project)
    assert two.error("sync", "--remote", two.project, "--yes")["code"] == "not-a-store"


def test_automatic_sync_runs_behind_a_session_start(pair):
    one, two = pair
    one.add("b")
    one.json("sync")
    two.json("config", "set", "sync.automatic", "true")
    two.hook("SessionStart")
    for _ in range(600):
        if (two.store / ".git/ecc/health/sync.json").exists():
            break
        time.sleep(0.05)
    assert "b" in two.instincts()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_three_clones_converge_and_lose_no_record_and_no_evidence(pair, remote, tmp_path, seed):
    machines, chance = [*pair, World(tmp_path / "third")], random.Random(seed)
    machines[2].json("init", "--from", remote)
    standing, evidence, texts = {"a"}, 0, set()
    for step in range(30):
        machine = chance.choice(machines)
        name = chance.choice(list(machine.instincts()))
        match chance.choice(["add", "add", "confirm", "edit", "revert", "sync", "sync"]):
            case "add":
                machine.add(f"r{step}")
                standing.add(f"r{step}")
            case "confirm":
                machine.json("instinct", "confirm", name)
                evidence += 1
            case "edit":
                machine.json("instinct", "edit", name, "--action", f"Text {step}.")
                texts.add(f"Text {step}.")
            case "revert" if name != "a":
                machine.json("revert", name)
                standing.discard(name)
            case _:
                machine.json("sync")
    meet(*machines)
    assert set(machines[0].instincts()) == standing
    assert len(list(machines[0].store.glob("projects/*/evidence/*/*.md"))) == evidence
    assert all(text in machines[0].git("log", "-p") for text in texts)


def test_a_secret_that_got_past_the_hook_is_not_pushed(pair, remote):
    one, _ = pair
    before = one.git("rev-parse", "main", cwd=remote)
    one.write("notes.md", "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3")
    one.git("add", ".")
    one.git("commit", "--no-verify", "-m", "x")
    assert "purge" in one.error("sync")["hint"]
    assert one.git("rev-parse", "main", cwd=remote) == before


def test_refusing_the_first_push_leaves_the_store_unjoined(pair, remote, tmp_path):
    third = World(tmp_path / "third")
    head = third.add("mine")
    assert third.error("sync", "--remote", remote)["code"] == "needs-confirmation"
    assert (third.git("rev-parse", "HEAD"), third.git("remote")) == (head, "")


def test_a_teams_repository_is_never_taken_for_ones_own(world, remote):
    world.add("a")
    world.json("team", "add", "acme", remote)
    assert "share" in world.error("sync", "--remote", remote, "--yes")["hint"]
    assert world.git("for-each-ref", cwd=remote) == ""


def test_removals_hold_after_two_machines_merged_each_other_crosswise(pair, remote):
    one, two = pair
    for machine, name, action in ((one, "x", "Use pdm."), (two, "y", "Use hatch.")):
        machine.add(name)
        edit(machine, "--action", action)
        machine.git("clone", "-q", "--bare", machine.store, machine.folder / "copy.git")
    for machine, far, name in ((one, two, "x"), (two, one, "y")):
        machine.json("sync", "--remote", far.folder / "copy.git", "--yes")
        machine.json("instinct", "remove", name)
    one.json("apply", one.json("proposals")["proposals"][0]["id"])
    assert [machine.json("sync", "--remote", remote)["conflicts"] for machine in pair] == [[], []]
    assert {name: instinct["action"] for name, instinct in two.instincts().items()} == {"a": "Use pdm."}
    assert two.json("proposals")["proposals"] == []


@pytest.fixture
def bad(pair):
    """The first machine has pushed an invalid record, and the second has set it aside."""
    one, two = pair
    one.write("global/instincts/bad.md", instinct_text("bad", "Years of notes.", confidence=7))
    one.git("add", ".")
    one.git("commit", "--no-verify", "-m", "x")
    one.git("push")
    return two.json("sync")["set_aside"]


def test_the_author_of_a_bad_record_is_told_where_its_text_is(pair, bad):
    one, _ = pair
    (told,) = one.json("sync")["set_aside"]
    assert [told] == bad
    assert "Years of notes." in one.git("show", f"{told['commit']}:{told['path']}")
    assert one.json("sync")["set_aside"] == []


def test_what_an_automatic_sync_set_aside_is_named_until_a_person_syncs(pair, bad):
    one, _ = pair
    for _ in range(2):
        one.json("sync", "--background")
    assert "bad.md" in str(one.json("status")["notices"])
    assert "bad.md" in one.run("sync").err
    assert one.json("status")["notices"] == []


def test_the_losing_version_of_a_binary_file_is_named_on_both_machines(pair):
    for machine, data in zip(pair, (b"\xff\x02", b"\xff\x01"), strict=True):
        machine.write("logo.png", data)
        machine.json("save")
    one, two = pair
    one.json("sync")
    for machine in (two, one):
        result = machine.json("sync")
        assert (result["conflicts"], [item["path"] for item in result["set_aside"]]) == ([], ["logo.png"])


def test_what_was_merged_takes_effect_though_the_push_is_refused(pair, remote):
    one, two = pair
    one.write("global/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Use when tidying.\n---\nTidy.\n")
    one.write("global/instincts/bad.md", instinct_text("bad", confidence=7))
    one.git("add", ".")
    one.git("commit", "--no-verify", "-m", "x")
    one.git("push")
    one.write(remote / "hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert two.error("sync")["code"] == "push-refused"
    assert (two.home / ".claude/skills/tidy/SKILL.md").is_file()
    assert "bad.md" in str(two.json("status")["notices"])


def test_the_machine_that_pushed_first_hears_of_the_conflict_too(pair):
    for machine, action in zip(pair, ("Use pdm.", "Use hatch."), strict=True):
        edit(machine, "--action", action)
        machine.json("sync")
    assert "instincts/a.md. Both texts are kept" in pair[0].run("sync").err


def test_the_lock_of_a_fetch_that_was_killed_stops_no_later_sync(pair):
    one, two = pair
    one.add("b")
    one.json("sync")
    two.write(".git/refs/ecc/incoming.lock", "")
    assert two.json("sync")["received"]


def test_a_ledger_with_a_broken_body_arrives_and_is_named(pair):
    one, two = pair
    studying.play(one, studying.TAUGHT)
    one.json("sync")
    assert two.json("sync")["notices"] == []
    qa = studying.path(one, "QA")
    qa.write_text(qa.read_text().partition("\n## ")[0])
    one.git("commit", "--no-verify", "-am", "x")
    one.json("sync")
    assert "study check" in two.json("sync")["notices"][0]
    assert studying.path(two, "QA").read_text() == qa.read_text()


def keep(machine, path, text):
    machine.write(path, text)
    machine.git("add", "-A")
    machine.git("commit", "-m", "x")


@pytest.mark.parametrize("paths", [("notes", "notes/x.md"), ("notes/x.md", "notes")])
def test_a_file_gives_way_to_a_folder_of_its_name(pair, paths):
    for machine, path in zip(pair, paths, strict=True):
        keep(machine, path, "text")
        result = machine.json("sync")
    assert [item["path"] for item in result["set_aside"]] == ["notes"]
    meet(*pair)
    assert pair[0].git("ls-files", "notes") == "notes/x.md"


def test_a_folder_can_become_a_file(pair):
    one, two = pair
    keep(one, "notes/x.md", "text")
    meet(one, two)
    one.git("rm", "-r", "notes")
    keep(one, "notes", "text")
    meet(one, two)
    assert (two.store / "notes").read_text() == "text"


def test_text_stays_where_the_other_machine_saved_it_in_another_encoding(pair):
    for machine, text in zip(pair, ("备注".encode("gbk"), "备注"), strict=True):
        keep(machine, "notes.txt", text)
    assert meet(*pair) == []
    assert (pair[0].store / "notes.txt").read_text("utf-8") == "备注"


def test_a_conflict_in_a_file_from_notepad_is_reviewed_like_any_other(pair):
    one, two = pair
    keep(one, "global/instincts/b.md", "\ufeff" + instinct_text("b").replace("\n", "\r\n"))
    meet(one, two)
    for machine, action in zip(pair, ("Use pdm.", "Use hatch."), strict=True):
        machine.json("instinct", "edit", "b", "--action", action)
    meet(one, two)
    one.json("apply", one.json("proposals")["proposals"][0]["id"])
    assert one.instincts()["b"]["action"] == "Use pdm."


def test_a_submodule_does_not_make_every_sync_commit(pair):
    one, _ = pair
    one.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},cloned")
    one.git("commit", "-m", "x")
    assert [machine.json("sync")["pushed"] for machine in pair * 2] == [True, False, False, False]


def test_ids_that_differ_in_case_become_one_record_whose_conflict_can_be_applied(pair):
    one, two = pair
    one.add("Tabs", "Indent with tabs.")
    two.add("tabs", "Indent with spaces.")
    one.json("sync")
    two.json("sync")
    first = two.instincts()["Tabs"]["action"]
    two.json("apply", two.json("proposals")["proposals"][0]["id"])
    assert {first, two.instincts()["Tabs"]["action"]} == {"Indent with tabs.", "Indent with spaces."}
    assert set(two.instincts()) == {"a", "Tabs"}


def test_two_such_names_that_arrive_together_do_not_stop_a_sync(pair):
    one, two = pair
    for name in ("Tabs", "tabs"):
        one.write(f"global/instincts/{name}.md", instinct_text(name))
    one.git("add", ".")
    one.git("commit", "--no-verify", "-m", "twins")
    one.git("push")
    assert [item["path"] for item in two.json("sync", "--yes")["set_aside"]] == ["global/instincts/tabs.md"]
    assert set(two.instincts()) == {"a", "Tabs"}
