import json
import shutil
import subprocess
from pathlib import Path

import pytest

from ecc_git.audit.report import audit
from tests.support.model import FAILURE
from tests.support.scanning import workspace_of
from tests.support.transcripts import claude_tool_call, claude_transcript, codex_rollout

PNPM = "# Rules\n\n- Use pnpm, not npm.\n- Always run the tests before committing.\n"


def commit(world, files, day="2020-01-01"):
    for name, text in files.items():
        world.write(world.project / name, text)
    world.git("add", ".", cwd=world.project)
    world.git("commit", "-qm", "change", f"--date={day}T00:00:00Z", cwd=world.project)


def session(world, name, day, *messages):
    path = world.home / f".claude/projects/shop/{name}.jsonl"
    claude_transcript(path, messages, cwd=world.project, session=name, start=f"{day}T10:00:00Z")


def found(world, *flags):
    result = json.loads(world.run("audit", "--json", *flags).out)
    return [(finding["kind"], finding["path"], finding["line"]) for finding in result["findings"]]


def applied_and_reverted(world, name="CLAUDE.md"):
    """Return the file's text with the only fix applied, having checked that a revert restores it."""
    file = world.project / name
    before = file.read_bytes()
    world.git("config", "user.name", "Dev", cwd=world.project)
    world.git("config", "user.email", "dev@example.com", cwd=world.project)
    (proposal,) = world.json("audit")["proposals"]
    world.json("apply", proposal)
    after = file.read_bytes().decode()
    assert found(world) == []
    world.json("revert")
    assert file.read_bytes() == before
    assert world.json("audit")["proposals"] == []
    return after


def test_a_rule_counts_the_sessions_that_repeated_it_while_it_was_written(world):
    commit(world, {"CLAUDE.md": "# Rules\n"})
    commit(world, {"CLAUDE.md": PNPM}, "2021-01-01")
    commit(world, {"CLAUDE.md": PNPM.replace("- ", "* ")}, "2023-01-01")
    session(world, "early", "2020-06-01", "always run the tests before committing")
    session(world, "one", "2021-06-01", *["always run the tests before committing"] * 2)
    session(world, "two", "2023-06-01", "Fix the cart. Run the tests before committing!")
    session(world, "other", "2023-06-02", "never run the tests before committing", "run the tests")
    result = world.json("audit")
    assert [rule["repeated"] for rule in result["rules"]] == [0, 2]
    (finding,) = result["findings"]
    assert (finding["kind"], finding["line"]) == ("ignored", 4)
    assert "Run the tests before committing!" in finding["evidence"][-1]
    assert "* IMPORTANT: Always run the tests" in applied_and_reverted(world)


def test_a_rule_is_not_ignored_by_a_host_that_does_not_load_it(world):
    commit(world, {"CLAUDE.md": PNPM})
    path = world.home / ".codex/sessions/2021/01/01/rollout-2021-01-01T10-00-00-s1.jsonl"
    codex_rollout(path, ["use pnpm, not npm"], cwd=world.project)
    assert found(world) == []
    commit(world, {"AGENTS.md": PNPM})
    assert found(world) == [("ignored", "AGENTS.md", 3)]


def test_a_command_that_broke_a_rule_gets_a_guard(world):
    world.json("init")
    commit(world, {"CLAUDE.md": PNPM})
    session(
        world, "asked", "2021-01-01", "try it with npm", claude_tool_call("a", "Bash", command="npm test")
    )
    assert found(world) == []
    world.prompt("add a date library")
    world.bash("npm install dayjs")
    (finding,) = world.json("audit")["findings"]
    assert "npm install dayjs" in finding["evidence"][0]
    world.json("apply", finding["proposal"])
    answer = world.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm ci"})
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert world.json("audit")["proposals"] == []


def test_a_readers_link_counts_whatever_the_words(world, model):
    commit(world, {"CLAUDE.md": PNPM})
    session(world, "one", "2021-01-01", "you shipped red again, check first")
    (request,) = world.json("propose", "--request")["requests"]
    line = next(line for line in request.splitlines() if "Always run the tests before" in line)
    name = line[line.index("file-") :][:11]
    model.answers([{"rule": "Check first.", "quotes": ["you shipped red again"], "repeats": name}])
    world.json("propose", "--last", "1")
    model.answers({"pairs": [], "wordings": [{"number": 1, "text": "Before each commit, run the tests."}]})
    (finding,) = world.json("audit")["findings"]
    assert finding["fix"] == "Write: Before each commit, run the tests."


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": "- Use pnpm.\n- Use yarn.\n"}, [("contradiction", "CLAUDE.md", 2)]),
        (
            {"CLAUDE.md": "- Indent with tabs.\n- Indent with 4 spaces.\n"},
            [("contradiction", "CLAUDE.md", 2)],
        ),
        (
            {
                "CLAUDE.md": "## Setup\n- Use pnpm, not npm.\n",
                ".claude/rules/js.md": "- Use npm, not pnpm.\n",
            },
            [("contradiction", ".claude/rules/js.md", 1)],
        ),
        (
            {"CLAUDE.md": "@AGENTS.md\n\n- Never commit secrets.\n", "AGENTS.md": "- Never commit secrets\n"},
            [("duplicate", "CLAUDE.md", 3)],
        ),
        (
            {"CLAUDE.md": "**Web** (a)\n- A job fills it daily\n\n**Mail** (b)\n- A job fills it daily\n"},
            [],
        ),
        ({"CLAUDE.md": "Do:\n- Use pnpm.\n\nDon't:\n- Use yarn.\n"}, []),
        ({"CLAUDE.md": PNPM, "examples/shop/CLAUDE.md": PNPM, "docs/zh-CN/CLAUDE.md": PNPM}, []),
        ({"CLAUDE.md": "## Go\n- Indent with tabs.\n## Python\n- Indent with spaces.\n"}, []),
        ({"CLAUDE.md": "- Use pnpm.\n", "old/CLAUDE.md": "- Use yarn.\n"}, []),
        ({"CLAUDE.md": PNPM, "AGENTS.md": PNPM, ".github/copilot-instructions.md": PNPM}, []),
        ({"CLAUDE.md": "See @docs/style.md for more.\n"}, [("unloaded", "CLAUDE.md", 1)]),
        ({"CLAUDE.md": "Ask @ann.lee about @types/node, @/lib/db.ts and `@gone.md`.\n\n@bob\n"}, []),
        ({"CLAUDE.md": "@mine.md\n@~/notes.md\n", ".gitignore": "mine.md\n"}, []),
        ({"AGENTS.md": "x" * 32_760 + "\n\nNever push to main.\n"}, [("unloaded", "AGENTS.md", 3)]),
        ({"a/AGENTS.md": "x" * 32_760, "ab/AGENTS.md": "Never push to main.\n", "AGENTS.md": ""}, []),
    ],
)
def test_plain_findings(world, files, expected):
    commit(world, files)
    assert found(world, "--check") == expected


def test_a_stored_lesson_is_compared_unless_it_was_published(world):
    world.add("yarn", "Use yarn, not pnpm.")
    commit(world, {"CLAUDE.md": PNPM})
    assert found(world) == [("contradiction", "CLAUDE.md", 3)]
    commit(world, {"CLAUDE.md": "<!-- BEGIN ecc-git -->\n- Use yarn, not pnpm.\n<!-- END ecc-git -->\n"})
    assert found(world) == []


def test_a_duplicate_is_removed(world):
    commit(world, {"CLAUDE.md": PNPM + "- Use pnpm, not npm.\n- Keep functions short.\n"})
    assert applied_and_reverted(world) == PNPM + "- Keep functions short.\n"


@pytest.mark.parametrize(
    "text",
    [
        "Routes are kept in\r\n`src/old.py`, one for each page.\r\n",
        "| a | b |\n|-|-|\n| `src/old.py` | routes |\n",
    ],
)
def test_a_renamed_path_is_corrected_and_nothing_else_changes(world, text):
    commit(world, {"src/old.py": "routes = []\n"})
    (world.project / "CLAUDE.md").write_bytes(text.encode())
    world.git("mv", "src/old.py", "src/new.py", cwd=world.project)
    commit(world, {})
    assert applied_and_reverted(world) == text.replace("old.py", "new.py")


@pytest.mark.parametrize(
    "frame", ["<!-- Generated by ruler. Do not edit. -->\n{}", "<!-- BEGIN nx -->\n{}<!-- END nx -->\n"]
)
def test_no_fix_is_offered_in_a_programs_text(world, frame):
    commit(world, {"CLAUDE.md": frame.format(PNPM + "- Use pnpm, not npm.\n")})
    (finding,) = world.json("audit")["findings"]
    assert finding["proposal"] is None


def test_a_fix_that_a_hand_edit_overtook_is_refused_and_then_withdrawn(world):
    commit(world, {"CLAUDE.md": PNPM + "- Use pnpm, not npm.\n"})
    (proposal,) = world.json("audit")["proposals"]
    commit(world, {"CLAUDE.md": PNPM})
    assert world.error("apply", proposal)["code"] == "conflict"
    world.json("audit")
    assert world.json("proposals")["proposals"] == []


def test_the_model_judges_the_shortlist_and_never_sees_personal_files(world, model):
    commit(
        world,
        {"CLAUDE.md": "- Squash commits when you merge a branch.\n- Merge a branch with all its commits.\n"},
    )
    world.write(world.home / ".claude/CLAUDE.md", "- Merge a branch with private commits.\n")
    verdicts = [{"number": number, "verdict": "contradiction"} for number in (1, 99)]
    model.answers({"pairs": verdicts, "wordings": []}, FAILURE)
    assert found(world) == [("contradiction", "CLAUDE.md", 2)]
    assert "private" not in (model.folder / "000.request").read_text()
    result = world.json("audit")
    assert result["findings"] == []
    assert "Only the plain cases" in result["notices"][0]


def test_check_and_the_library_call_write_nothing(world):
    commit(world, {"CLAUDE.md": PNPM + "- Use pnpm, not npm.\n"})
    world.write(world.home / ".claude/CLAUDE.md", "@gone.md\n")
    session(world, "one", "2021-01-01", "always run the tests before committing")
    before = sorted(world.folder.rglob("*"))
    assert world.run("audit", "--check").code == 1
    assert found(world, "--check") == [("duplicate", "CLAUDE.md", 5)]
    with world.inside():
        report = audit(workspace_of(world))
    assert [finding.kind for finding in report.findings] == ["ignored", "duplicate", "unloaded"]
    assert [(file.path, file.tokens) for file in report.files] == [
        ("CLAUDE.md", 24),
        ("~/.claude/CLAUDE.md", 3),
    ]
    assert sorted(world.folder.rglob("*")) == before


def test_outside_a_project_there_is_nothing_to_report(world):
    world.cwd = world.home
    assert "no instruction file" in world.run("audit").out


@pytest.mark.slow
def test_the_real_pre_commit_runs_the_audit(world):
    hooks = world.repository("hooks")
    manifest = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    world.write(hooks / ".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system"))
    world.git("add", ".", cwd=hooks)
    world.git("commit", "-m", "hooks", cwd=hooks)
    words = [shutil.which("pre-commit", path=world.env["PATH"]), "try-repo", hooks, "ecc-git-audit"]
    for text, code in ((PNPM, 0), ("@docs/gone.md\n", 1)):
        world.write(world.project / "CLAUDE.md", text)
        world.git("add", ".", cwd=world.project)
        done = subprocess.run(words, cwd=world.project, env=world.env, capture_output=True, text=True)
        assert (done.returncode, "CLAUDE.md:1" in done.stdout) == (code, bool(code)), done.stdout
    assert not world.store.exists()


def test_an_applied_fix_is_not_given_to_other_hosts_as_a_lesson(world):
    commit(world, {"CLAUDE.md": f"{PNPM}- Keep it small.\n- Use pnpm, not npm.\n", "AGENTS.md": "# Shop\n"})
    world.json("apply", *world.json("audit")["proposals"])
    assert world.json("publish", "--yes")["files"] == []
    assert world.json("context", "--host", "codex")["text"] == ""


def test_outside_a_repository_the_audit_says_what_it_left_out(world):
    world.cwd = world.home
    assert "only your personal" in world.json("audit")["notices"][0]
    assert "not in a git repository" in world.error("audit", "--check")["message"]


def remove_script(world, text):
    commit(world, {"CLAUDE.md": PNPM + text, "scripts/ship.sh": "echo\n", "scripts/lint.sh": "true\n"})
    world.git("rm", "-q", "scripts/ship.sh", cwd=world.project)
    commit(world, {}, "2020-02-01")


def test_a_bullet_about_nothing_but_a_removed_path_is_offered_for_removal(world):
    remove_script(world, "- Ship with `./scripts/ship.sh`.\n")
    assert "Remove this line." in world.run("audit").out
    assert applied_and_reverted(world) == PNPM


@pytest.mark.parametrize(
    "text",
    [
        "- Ship with `./scripts/ship.sh` after `./scripts/lint.sh`.\n",
        "- Ship with `./scripts/ship.sh`. Tell the team first.\n",
        "- Ship with `./scripts/ship.sh`\nand tell the team.\n",
        "\nShip with `./scripts/ship.sh`.\n",
    ],
)
def test_a_line_that_may_say_more_than_a_removed_path_is_only_reported(world, text):
    remove_script(world, text)
    assert [kind for kind, _, _ in found(world)] == ["stale"]
    assert world.json("audit")["proposals"] == []
