"""The dashboard says what the commands say, and the commands that it gives work."""

import shlex

import pytest

from ecc_git.audit.report import AuditedFile, Finding, Report
from ecc_git.dashboard import panels
from ecc_git.store.messages import UPKEEP
from tests.support.world import World, instinct_text

UV = "Never use pip, use uv."


def session(world, name, *prompts):
    world.injected(session=name)
    for prompt in prompts:
        world.prompt(prompt, session=name)
    world.json("observer", "run")


def opened(page, words):
    page.keyboard.press("2")
    row = page.locator("details", has_text=words)
    row.locator("summary").press("Enter")
    row.locator(".detail").wait_for()
    return row


def run_command(world, row, verb):
    return world.json(*shlex.split(row.locator(".command", has_text=f" {verb} ").inner_text())[1:])


def test_an_applied_edit_is_a_lesson_with_its_words_date_and_undo(visit, world):
    file = world.project / "CLAUDE.md"
    world.write(file, "# Shop\n")
    (applied,) = world.learn("We never use pip in this repo, use uv.")
    world.at("2026-01-11")
    session(world, "s2", UV)
    page = visit(world, timezone_id="UTC")
    page.keyboard.press("4")
    assert "never use pip" in page.inner_text("main") and "no longer stored" not in page.inner_text("main")
    row = opened(page, "in CLAUDE.md")
    assert '"We never use pip in this repo, use uv."' in row.locator("blockquote").inner_text()
    for words in ("Learned on Jan 10, 2026", "In shop: 1 relapse", f"ecc-git revert {applied['record']}"):
        assert words in row.inner_text()
    run_command(world, row, "revert")
    assert file.read_text() == "# Shop\n"


def test_a_lesson_for_some_files_lists_them(visit, store):
    store.write("global/instincts/sql.md", instinct_text("sql", more='paths: ["db/**/*.sql"]\n'))
    store.json("save")
    assert "db/**/*.sql" in opened(visit(store), "sql").inner_text()


def test_projects_that_share_an_id_keep_their_own_text_counts_and_undo(visit, world):
    world.add("rule", "Never use pip; use uv.")
    blog = world.cwd = world.repository("blog")
    world.add("rule", "Never push to main.")
    world.at("2026-01-11")
    session(world, "b1", "Never push to main.")
    session(world, "b2", "hello")
    world.cwd = world.project
    session(world, "s1", "hello")
    page = visit(world)
    assert "in 1 of 3 sessions" in page.inner_text(".tile:has-text('Relapses')")
    assert page.inner_text(".pad:has-text('Score') .line.dim .tag") == "blog"
    page.keyboard.press("4")
    (relapse,) = page.locator(".pad").all_inner_texts()
    assert "Never push to main." in relapse and "blog" in relapse
    assert "In shop: shown in 1 session, 0 relapses." in opened(page, "use uv").inner_text()
    theirs = opened(page, "Never push")
    assert "In blog: shown in 2 sessions, 1 relapse." in theirs.inner_text()
    assert run_command(world, theirs, "why")["relapses"] == 1
    run_command(world, theirs, "revert")
    assert list(world.instincts()) == ["rule"]
    world.cwd = blog
    assert not world.instincts()


def test_another_projects_edit_of_the_same_id_is_undone_in_its_own_file(visit, world):
    blog = world.cwd = world.repository("blog")
    world.write(blog / "CLAUDE.md", "# Rules\n")
    (applied,) = world.learn("We never use pip in this repo, use uv.")
    world.cwd = world.project
    world.add(applied["record"], "Pin every version.")
    row = opened(visit(world), "blog")
    assert "revert projects/" in row.inner_text()
    run_command(world, row, "revert")
    assert (blog / "CLAUDE.md").read_text() == "# Rules\n"
    assert list(world.instincts()) == [applied["record"]]


def test_a_teams_lesson_is_muted_and_not_reverted(visit, world):
    lead = World(world.folder / "lead")
    lead.add("use-uv", "Use uv.", "--scope", "global")
    world.json("team", "add", "platform", lead.store, "--yes")
    run_command(world, opened(visit(world), "use-uv"), "mute")
    assert not world.instincts()


def test_upkeep_does_not_crowd_out_the_latest_changes(visit, world, monkeypatch):
    monkeypatch.setattr(panels, "MOST_COMMITS", 5)
    world.add("use-uv")
    for _ in range(6):
        world.git("commit", "--allow-empty", "--no-verify", "-m", UPKEEP)
    page = visit(world)
    assert "use-uv" in page.inner_text("summary") and "shop" in page.inner_text("summary")
    assert "upkeep" not in page.inner_text("main")
    page.keyboard.press("3")
    page.select_option("select", "Show upkeep")
    assert UPKEEP in page.inner_text("summary")


def test_escape_empties_the_search_and_restores_the_list(visit, shop):
    page = visit(shop)
    page.keyboard.type("/testing")
    page.keyboard.press("Escape")
    assert (page.input_value("input"), page.inner_text("[role=status]")) == ("", "5 of 5 lessons")
    page.keyboard.press("1")
    assert page.inner_text("h1") == "Overview"


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_a_command_is_reached_and_copied_by_keyboard(visit, world, key):
    page = visit(world, permissions=["clipboard-read", "clipboard-write"])
    for pressed in ("1", "Tab", key):
        page.keyboard.press(pressed)
    page.get_by_text("Copied: ").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "ecc-git install"


def test_the_empty_page_begins_with_installing_and_all_its_commands_work(visit, world):
    (world.home / ".claude").mkdir()
    page, commands = visit(world), []
    for number in range(1, page.locator("nav a").count() + 1):
        page.keyboard.press(str(number))
        commands += page.locator(".command").all_inner_texts()
    assert commands[0] == "ecc-git install"
    for command in dict.fromkeys(commands):
        assert world.run(*shlex.split(command)[1:]).code == 0, command


def test_the_audit_panel_gives_findings_and_what_each_host_loads(visit, world, monkeypatch):
    files = (AuditedFile("CLAUDE.md", ("claude",), 1200), AuditedFile("db/CLAUDE.md", ("claude",), 50, False))
    finding = Finding("CLAUDE.md", 7, "stale", "<b>old.sh</b> is gone.", ("Removed in abc1234.",))
    monkeypatch.setattr(panels, "audit", lambda workspace: Report(files, findings=(finding,)))
    page = visit(world)
    page.get_by_role("link", name="Audit findings").press("Enter")
    page.get_by_role("heading", name="Audit").wait_for()
    assert page.inner_text(".tile strong") == "1,200"
    for words in ("CLAUDE.md:7", "<b>old.sh</b> is gone.", "Removed in abc1234.", "50 tokens"):
        assert words in page.inner_text("main")


def test_a_broken_import_is_found_with_no_store(visit, world):
    world.write(world.project / "CLAUDE.md", "# Shop\n\n@docs/missing.md\n")
    page = visit(world)
    page.keyboard.press("8")
    assert "CLAUDE.md:3" in page.inner_text(".pad:has-text('docs/missing.md')")
    assert not world.store.exists()
