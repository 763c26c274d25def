import json
import subprocess
import sys

import pytest

from ecc_git.text.globs import alternatives, covers, literal_part
from tests.support.model import lesson
from tests.support.world import instinct_text

RULE = "Validate every request body with zod."


@pytest.fixture
def api(world):
    world.add("zod", RULE, "--paths", "src/api/**/*.{ts,tsx}", trigger="when adding a route")
    world.write(world.project / "src/api/users.ts", "")
    return world


def given(world, tool="Read", file="src/api/users.ts", command=None, **fields):
    arguments = {"command": command} if command else {"file_path": str(world.cwd / file)}
    return world.injected("PreToolUse", tool_name=tool, tool_input=arguments, **fields)


def test_a_lesson_comes_once_with_its_first_file_and_again_after_compaction(api):
    assert RULE not in api.injected() + api.prompt("add a route that validates the request body with zod")
    assert api.json("context")["stable"] == []
    assert given(api, file="src/web/users.ts") == given(api, file="../src/api/users.ts") == ""
    assert f"Apply, in src/api/**/*.{{ts,tsx}}, when adding a route: {RULE} [zod]" in given(api)
    assert given(api, "Edit") == ""
    api.injected(source="compact")
    assert RULE in given(api, "Write", "src/api/v2/new.tsx")
    api.json("observer", "run")
    assert api.json("why", "zod")["shown"] == 1


@pytest.mark.parametrize(
    ("tool", "command", "reads"),
    [
        ("Bash", "cat src/api/users.ts | wc -l", True),
        ("Bash", "cd src && sed -n '1,20p' api/users.ts", True),
        ("Bash", "bash -lc 'head -n 5 src/api/*.ts'", True),
        ("apply_patch", "*** Begin Patch\n*** Update File: src/api/users.ts\n+x\n*** End Patch", True),
        ("Bash", "echo cat src/api/users.ts", False),
        ("Bash", "git log | grep src/api/users.ts", False),
        ("Bash", "cat src/api/missing.ts", False),
    ],
)
def test_shell_reads_and_patches_count(api, tool, command, reads):
    assert (RULE in given(api, tool, command=command, turn_id="codex")) == reads


def test_neither_a_subagent_nor_a_denied_call_uses_the_lesson_up(api):
    api.json("instinct", "guard", "zod", "--mode", "deny", "--path", "src/api/users.ts")
    assert given(api, "Edit") == ""
    assert RULE in given(api, agent_id="sub")
    assert given(api, agent_id="sub") == ""
    assert RULE in given(api)


def test_a_doubted_lesson_is_a_suggestion_and_a_reverted_one_is_gone(api):
    api.add("sql", "Name every constraint.", "--paths", "*.sql", "--confidence", "0.3", "--scope", "global")
    assert "- Suggestion, in *.sql" in given(api, file="db/a.sql")
    api.json("revert", "zod")
    assert given(api) == ""


def test_a_lesson_stays_in_its_project_and_hides_its_global_namesake(api):
    api.add("zod", "Use valibot.", "--paths", "*.ts", "--scope", "global")
    assert "valibot" not in given(api)
    api.cwd = api.repository("other")
    elsewhere = given(api, session="s2")
    assert "valibot" in elsewhere and RULE not in elsewhere


def test_the_hook_gives_it_without_sqlite(api):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Read", "cwd": str(api.cwd)}
    payload = json.dumps(call | {"tool_input": {"file_path": "src/api/users.ts"}})
    hook = [sys.executable, "-X", "importtime", "-m", "ecc_git.hook"]
    done = subprocess.run(hook, input=payload, env=api.env, cwd=api.cwd, capture_output=True, text=True)
    assert RULE in done.stdout and "sqlite" not in done.stderr


@pytest.mark.parametrize("file", ["CLAUDE.md", ".claude/rules/api.md"])
@pytest.mark.parametrize(
    ("line", "is_loaded"),
    [
        ("- {rule}.", True),
        ("- When adding a route: {rule}\n<!-- end -->", True),
        ("When adding a route, {rule}", True),
        ("1. {rule} when adding a route\n2. Other", True),
        ("- **{rule}** (when adding a route)", True),
        ("- When testing: {rule}.", False),
        ("- Do not {rule}.", False),
    ],
)
def test_what_the_host_loads_is_not_repeated(api, file, line, is_loaded):
    api.add("always", "Return problem documents.", trigger="when adding a route")
    api.add("weak", "Paginate with cursors.", "--confidence", "0.5", trigger="when adding a route")
    rules = (RULE[:-1], "Return problem documents", "Paginate with cursors")
    header = '---\npaths: ["src/api/**"]\n---\n' * (file != "CLAUDE.md")
    api.write(api.project / file, header + "# Rules\n" + "\n\n".join(line.format(rule=r) for r in rules))
    shown = api.injected() + api.prompt("paginate with cursors") + given(api)
    # A file for some paths does not stand in for a lesson that holds everywhere.
    assert [rule in shown for rule in rules] == [not is_loaded] + [not is_loaded or bool(header)] * 2


def test_a_rule_file_for_other_paths_does_not_stand_in_for_a_lesson(api):
    api.write(api.project / ".claude/rules/web.md", f'---\npaths: ["web/**"]\n---\n- {RULE}\n')
    assert RULE in given(api)


def test_a_reported_lesson_with_paths_is_always_an_instinct(world):
    world.write(world.project / "CLAUDE.md", "# Shop\n")
    signal = {
        "quote": "we use zod",
        "kind": "rule",
        "rule": RULE,
        "target": "project-file",
        "paths": ["api/"],
    }
    [proposal] = world.report(signal)
    assert (proposal["kind"], proposal["paths"]) == ("instinct", ["api/"])
    assert "only for api/" in world.run("proposals").out
    assert world.error("apply", proposal["id"], "--to", "project-file")["code"] == "has-paths"
    world.json("apply", proposal["id"], "--paths", "*.{ts,js}", "--paths", "lib/")
    assert [instinct["paths"] for instinct in world.instincts().values()] == [["*.{ts,js}", "lib/"]]


def test_the_reviewers_paths_turn_an_edit_into_an_instinct(world):
    world.write(world.project / "CLAUDE.md", "# Shop\n")
    [proposal] = world.report({"quote": "we use zod", "kind": "rule", "rule": RULE, "target": "project-file"})
    world.json("apply", proposal["id"], "--paths", "src/api/**")
    assert RULE in given(world)


def test_paths_survive_promotion_export_and_import_and_can_be_removed(api):
    api.json("promote", "zod")
    api.json("export", "--output", api.home / "out.md")
    api.json("instinct", "remove", "zod")
    api.json("import", api.home / "out.md", "--force")
    assert api.instincts()["zod"]["paths"] == ["src/api/**/*.{ts,tsx}"]
    api.json("instinct", "edit", "zod", "--paths", "")
    assert api.instincts()["zod"]["paths"] == []


@pytest.mark.parametrize("glob", ["../x", "*.{ts", "!a", "/", "{a,b}" * 12])
def test_a_faulty_glob_is_refused(world, glob):
    assert world.error("instinct", "add", "x", "--action", RULE, "--paths", glob)["code"] == "bad-glob"


@pytest.mark.parametrize("value", ["3", "{a: b}", "[1, [2]]", "true", "null", "''", "['../up']"])
def test_another_tools_paths_key_leaves_the_lesson_as_it_was(world, value):
    world.add("first")
    world.write(world.store / "global/instincts/old.md", instinct_text("old", RULE, more=f"paths: {value}\n"))
    world.json("save")
    assert "old" in world.json("context")["stable"]


@pytest.mark.parametrize(
    "glob", ["*.py", "/a.py", "src/", "a.py/", "src/*", "s?c/**", "**/t/[a-c].py", "src/**/a.py"]
)
def test_globs_agree_with_git(world, glob):
    paths = ["a.py", "src/a.py", "src/t/b.py", "lib/src/t/d.py", "lib/src", "srcs/a.pyc"]
    world.write(world.project / ".gitignore", glob)
    ignored = world.try_git("check-ignore", *paths, cwd=world.project).stdout.split()
    assert [path for path in paths if covers([glob], path)] == ignored
    assert all(literal_part(glob) in path for path in ignored)


def test_braces_brackets_and_exceptions():
    assert alternatives("{a,b{c,d}}/{{x}}") == ["a/{{x}}", "bc/{{x}}", "bd/{{x}}"]
    assert covers(["app/[id]/*"], "app/[id]/page.tsx")
    assert [covers(["*.ts", "!*.test.ts"], path) for path in ("a.ts", "a.test.ts")] == [True, False]


def test_a_teams_lesson_comes_with_its_file_until_it_is_muted(world, tmp_path):
    teammate = type(world)(tmp_path / "teammate")
    teammate.add("zod", RULE, "--paths", "src/api/", "--scope", "global")
    world.json("team", "add", "acme", teammate.store)
    assert RULE not in world.injected()
    assert f"{RULE} [zod; from the team acme" in given(world)
    world.json("team", "mute", "zod")
    assert given(world, session="s2") == ""


@pytest.mark.parametrize(("given_paths", "kept"), [(["src/api/**"], ["src/api/**"]), (["../api"], [])])
def test_the_models_paths_are_checked(world, model, given_paths, kept):
    model.answers([lesson(RULE, (1, "always use zod"), paths=given_paths)])
    (proposal,) = world.json("propose", world.session("in src/api always use zod"))["proposals"]
    assert proposal["paths"] == kept
