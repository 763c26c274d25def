import json
import shutil

import pytest

from ecc_git.kinds.skills import outside
from tests.support.transcripts import claude_tool_call

GUIDE = "# Shop\n\n## Conventions\n\n- Keep handlers thin.\n- Use npm for scripts.\n\n## Release\n\nTag it.\n"
SKILL = "---\nname: {0}\ndescription: Use when simplifying error handling.\n---\n"
SKILL += "\n## Rules\n\n- Keep behaviour the same.\n"
CONVENTION = "In this repo we always keep SQL in the repository layer."
TRY = "Don't add try blocks to internal functions."


@pytest.fixture
def guide(world):
    path = world.write(world.project / "CLAUDE.md", GUIDE)
    world.git("config", "user.name", "dev", cwd=world.project)
    world.git("config", "user.email", "dev@example.com", cwd=world.project)
    world.git("add", ".", cwd=world.project)
    world.git("commit", "-m", "guide", cwd=world.project)
    return path


def skill(world, folder=".claude/skills", name="tidy"):
    return world.write(world.home / folder / name / "SKILL.md", SKILL.format(name))


def using(name):
    return claude_tool_call(name, "Skill", skill=name)


def told(rule, **more):
    return {"quote": rule, "kind": "rule", "rule": rule, **more}


def teach(world, rule, *flags, **more):
    (proposal,) = world.report(told(rule, **more))
    return world.json("apply", proposal["id"], *flags)["applied"][0]


def notices(world):
    return " ".join(world.json("status")["notices"])


def test_a_convention_is_committed_in_both_places_and_context_does_not_repeat_it(world, guide):
    world.write(world.project / "other.txt", "staged")
    world.git("add", "other.txt", cwd=world.project)
    world.hear(CONVENTION)
    shown = world.run("review", stdin="d1\n1\n", terminal=True).out
    assert all(
        label in shown
        for label in ("File", "on main", "Conventions (existing)", "Current text", "Proposed text")
    )
    assert "scripts.\n- In this repo we always keep SQL in the repository layer.\n" in guide.read_text()
    assert world.subjects()[0] == world.subjects(world.project)[0]
    assert world.subjects()[0].endswith("to CLAUDE.md")
    assert world.git("status", "--porcelain", cwd=world.project) == "A  other.txt"
    assert world.json("context")["text"] == ""
    assert world.hear(CONVENTION, session="s2") == []


def test_context_supplies_what_another_branch_or_the_other_host_lacks(world, guide):
    world.learn(CONVENTION)
    assert "SQL" in world.json("context", "--host", "codex")["text"]
    world.git("checkout", "-b", "old", "HEAD~", cwd=world.project)
    assert "SQL" in world.injected()


def test_a_personal_habit_is_an_instinct_and_the_reviewer_can_redirect_it(world, guide):
    (proposal,) = world.hear("Never force push.")
    assert proposal["kind"] == "instinct"
    assert world.error("apply", proposal["id"], "--to", "nowhere")["code"] == "not-found"
    world.json("apply", proposal["id"], "--to", "project-file")
    assert ("force push" in guide.read_text(), world.instincts()) == (True, {})


@pytest.mark.parametrize("obstacle", ["dirty", "hook", "flag"])
def test_the_edit_is_made_but_not_committed_there_and_it_says_why(world, guide, obstacle):
    if obstacle == "dirty":
        guide.write_text(GUIDE + "mine\n")
    if obstacle == "hook":
        world.write(world.project / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    applied = teach(world, "Use zod.", *["--no-commit"] * (obstacle == "flag"), target="project-file")
    assert "not committed" in applied["notes"][0]
    assert "Use zod." in guide.read_text()
    assert world.git("status", "--porcelain", cwd=world.project) == "M CLAUDE.md"


def test_a_crash_between_the_two_commits_is_finished_by_the_next_command(world, guide, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outside, "_carry_out", lambda store: [])
        teach(world, "Use zod.", target="project-file")
    assert guide.read_text() == GUIDE
    world.json("log")
    assert "Use zod." in world.git("show", "HEAD:CLAUDE.md", cwd=world.project)


def test_a_file_that_changed_since_the_proposal_keeps_the_change_or_refuses(world, guide):
    first, second = (
        world.report(told(r, target="project-file", section=s))[0]
        for r, s in (("Use zod.", "Conventions"), ("Sign tags.", "Release"))
    )
    guide.write_text(GUIDE.replace("thin", "small").partition("\n## Release")[0])
    world.json("apply", first["id"])
    assert "small.\n- Use npm for scripts.\n- Use zod.\n" in guide.read_text()
    assert "lost its section" in world.error("apply", second["id"])["message"]


def test_revert_undoes_edits_in_both_places_in_any_order(world, guide):
    commits = [
        teach(world, rule, target="project-file", section="Style")["commit"]
        for rule in ("Use zod.", "Sort imports.")
    ]
    commits.append(
        teach(world, "Use pnpm for scripts.", target="project-file", replaces="Use npm for scripts")["commit"]
    )
    assert "Use npm" not in guide.read_text()
    undone = [world.json("revert", commit)["commit"] for commit in commits]
    assert world.git("show", "HEAD:CLAUDE.md", cwd=world.project) + "\n" == guide.read_text() == GUIDE
    world.json("revert", undone[1])
    assert "## Style\n\n- Sort imports." in guide.read_text()


def test_a_rule_is_not_replaced_unless_the_person_said_so(world, guide):
    (proposal,) = world.report(told("Use pnpm for scripts.", target="project-file"))
    assert "--replaces" in proposal["question"]
    world.json("apply", "--all")
    assert "Use npm" in guide.read_text()


def test_after_a_plain_revert_in_either_place_status_says_how_to_settle_it(world, guide):
    teach(world, "Use zod.", target="project-file")
    world.git("revert", "--no-edit", "HEAD", cwd=world.project)
    assert "lacks the learned edit use-zod" in notices(world)
    assert world.json("skill", "reapply")["restored"] == ["use-zod"]
    world.git("revert", "--no-edit", "HEAD")
    assert "still holds" in notices(world)
    world.json("skill", "reapply")
    assert (guide.read_text(), notices(world)) == (GUIDE, "")


@pytest.mark.parametrize(
    "folder",
    [".claude/skills", ".agents/skills", "../shop/.codex/skills", ".claude/plugins/cache/m/kit/1.0/skills"],
)
def test_a_correction_during_a_skill_edits_that_skill_wherever_it_is(world, folder):
    path = skill(world, folder)
    world.learn(using("tidy"), TRY)
    assert path.read_text().endswith("same.\n- Don't add try blocks to internal functions.\n")
    assert str(world.folder) not in world.git("show")
    assert "+- Don't add try" in world.run("skill", "diff", "tidy").out


def test_doubt_makes_it_medium_with_a_question(world, guide):
    skill(world), skill(world, name="other")
    (several,) = world.hear(using("tidy"), using("other"), *["Never add error handling to helpers."] * 2)
    assert (several["level"], "several skills" in several["question"]) == ("MEDIUM", True)
    (reach,) = world.report(*(told("Use zod.", quote=quote) for quote in ("use zod here", "zod here too")))
    assert (reach["score"], reach["level"]) == (10, "MEDIUM")


def test_the_order_is_high_then_the_instruction_file_then_the_most_used_skill(world, guide):
    skill(world), skill(world, name="busy")
    world.json("init")
    world.prompt("/busy")
    signals = [
        told("Use vite.", skill="tidy"),
        told("Use zod.", skill="busy"),
        told("Sort imports.", skill="busy"),
        told("Use lodash.", target="project-file"),
    ]
    waiting = world.report(*signals)
    assert [p["target"].split("/")[-2:][0] for p in waiting] == ["CLAUDE.md", "busy", "busy", "tidy"]
    assert [len(p["overlaps"]) for p in waiting] == [0, 1, 1, 0]


def test_an_update_of_a_plugin_is_noticed_and_each_edit_restored_dropped_or_asked(world):
    old = skill(world, ".claude/plugins/cache/m/kit/1.0/skills")
    for rule in ("Use zod.", "Sort imports.", "Always inline helpers."):
        teach(world, rule, skill="kit:tidy")
    shutil.rmtree(old.parents[2])
    new = skill(world, ".claude/plugins/cache/m/kit/2.0/skills")
    new.write_text(new.read_text() + "- Always sort the imports.\n- Never inline helpers.\n")
    assert notices(world).count("lacks") == 3
    result = world.json("skill", "reapply")
    assert (result["restored"], result["dropped"]) == (["use-zod"], ["sort-imports"])
    assert "Never inline" in result["conflicts"][0]["reason"]
    world.run("skill", "reapply", stdin="drop\n", terminal=True)
    assert (new.read_text().endswith("helpers.\n- Use zod.\n"), notices(world)) == (True, "")


@pytest.mark.parametrize("how", ["flag", "marker", "setting"])
def test_an_overlay_leaves_the_file_alone_and_comes_with_the_skill(world, how):
    path = skill(world)
    if how == "marker":
        path.write_text(path.read_text() + "<!-- ecc-git:locked -->\n")
    if how == "setting":
        world.json("config", "set", "edits.locked", "x, ti*")
    before = path.read_text()
    teach(world, "Use zod.", *["--overlay"] * (how == "flag"), skill="tidy")
    assert path.read_text() == before
    assert "zod" not in world.injected() + world.prompt("use zod")
    assert "Use zod." in world.prompt("/tidy this")
    assert "Use zod." in world.injected("PostToolUse", tool_name="Skill", tool_input={"skill": "tidy"})


def test_a_skill_in_the_store_changes_in_the_same_commit_and_reverts_exactly(store):
    path = store.write("global/skills/tidy/SKILL.md", SKILL.format("tidy"))
    store.json("save")
    first, second = (
        teach(store, rule, skill="tidy", section="More") for rule in ("Use zod.", "Sort imports.")
    )
    store.json("revert", first["commit"])
    assert path.read_text().endswith("## More\n\n- Sort imports.\n")
    store.json("revert", second["record"])
    assert path.read_text() == SKILL.format("tidy")
    store.assert_sound()


def test_related_corrections_stay_apart_until_the_reviewer_makes_one_a_skill(world):
    steps = ("Check the token's audience.", "Refresh before expiry.", "Log out on a 401.")
    waiting = world.report(
        *(told(step, kind="correction", trigger="when changing the login flow") for step in steps)
    )
    assert [(p["kind"], p["summary"]) for p in waiting] == [("instinct", step) for step in steps]
    name = world.json("apply", waiting[0]["id"], "--to", "skill")["applied"][0]["record"]
    text = (world.project / ".claude/skills" / name / "SKILL.md").read_text()
    assert (name, steps[0] in text, steps[1] in text) == ("changing-the-login-flow", True, False)
    assert world.git("status", "--porcelain", cwd=world.project) == ""


def test_an_error_that_recurs_under_a_skill_proposes_an_edit(store):
    skill(store)
    for session in "abc":
        store.prompt("/tidy", session=session)
        store.bash("npm run build", "Error: Cannot find module '.prisma/client'", session=session)
        store.bash("npx prisma generate", session=session)
        store.bash("npm run build", session=session)
    store.json("observer", "run")
    assert [(p["kind"], "tidy" in p["target"]) for p in store.json("proposals")["proposals"]] == [
        ("edit", True)
    ]


def test_an_edit_record_cannot_name_just_any_file(store):
    fields = {"id": "x", "rule": "r", "root": "home", "path": ".bashrc"}
    store.write("global/edits/x.md", f"---\n{json.dumps(fields)}\n---\n")
    assert "no file that can be edited" in store.error("save")["message"]


def test_save_refuses_a_team_skill_that_lost_a_role(store):
    store.json("skill", "new", "crew", "--team", "--role", "writer", "--role", "checker", "--scope", "global")
    (store.store / "global/skills/crew/roles/checker.md").unlink()
    assert "checker" in store.error("save")["message"]


@pytest.mark.parametrize(
    "flags",
    [
        ("--to", "nowhere"),
        ("--to", "new-skill:Not A Name"),
        ("--to", "instinct", "--section", "Style"),
        ("--action", "Use yup.", "--overlay"),
        ("--replaces", "text that is not there"),
    ],
)
def test_a_refused_apply_leaves_the_proposal_as_it_was(world, guide, flags):
    (proposal,) = world.report(told("Use zod.", target="project-file"))
    world.error("apply", proposal["id"], *flags)
    assert world.json("proposals")["proposals"] == [proposal]


def test_a_dry_run_shows_the_amended_change_and_keeps_nothing(world, guide):
    (proposal,) = world.report(told("Use zod.", target="project-file"))
    shown = world.run("apply", proposal["id"], "--action", "Use yup.", "--dry-run").out
    assert "Would apply use-yup" in shown and "+- Use yup." in shown
    assert (world.json("proposals")["proposals"], guide.read_text()) == ([proposal], GUIDE)


def test_one_that_cannot_be_placed_does_not_stop_apply_all(world, guide):
    world.report(told("Sign tags.", target="project-file", section="Release"), "Never force push.")
    guide.write_text(GUIDE.partition("\n## Release")[0])
    result = world.json("apply", "--all")
    assert (len(result["applied"]), "lost its section" in result["skipped"][0]["reason"]) == (1, True)


def test_the_reviewer_answers_a_clash_with_the_file_by_naming_what_is_replaced(world, guide):
    world.report(told("Use pnpm for scripts.", target="project-file"))
    shown = world.run("review", stdin="c1\nreplaces\nUse npm for scripts\n1\n", terminal=True).out
    assert shown.count("It stays") == 1
    assert guide.read_text() == GUIDE.replace("npm", "pnpm")


def test_a_file_in_utf_16_is_left_alone(world, guide):
    guide.write_bytes(GUIDE.encode("utf-16"))
    (proposal,) = world.report(told("Use zod.", target="project-file"))
    assert "UTF-16" in world.error("apply", proposal["id"])["message"]
    assert guide.read_bytes() == GUIDE.encode("utf-16")


@pytest.mark.parametrize("verb", ["reapply", "diff"])
def test_a_misspelt_skill_is_not_reported_as_in_order(world, verb):
    skill(world)
    world.json("skill", verb, "tidy")
    assert world.error("skill", verb, "tidi")["code"] == "not-found"


def test_a_lesson_outlives_its_worktree_and_review_names_the_branch_of_now(world, guide):
    world.git("worktree", "add", "-b", "feature", "../feature", cwd=world.project)
    (proposal,) = world.hear(CONVENTION, cwd=world.folder / "feature")
    assert proposal["repository"].endswith("on feature")
    world.git("worktree", "remove", "../feature", cwd=world.project)
    assert "shop, on main" in world.run("review", stdin="d1\n1\n", terminal=True).out
    assert "SQL" in guide.read_text()


def test_revert_takes_an_edit_out_of_the_worktree_that_it_was_made_in(world, guide):
    world.git("worktree", "add", "-b", "feature", "../feature", cwd=world.project)
    world.learn(CONVENTION, cwd=world.folder / "feature")
    world.json("revert")
    assert ((world.folder / "feature/CLAUDE.md").read_text(), notices(world)) == (GUIDE, "")
