import pytest

from ecc_git.proposals.guards import draft
from ecc_git.text.globs import matches_path


def answer(world, tool="Bash", **fields):
    arguments = {key: fields.pop(key) for key in ("command", "file_path") if key in fields}
    return world.hook("PreToolUse", tool_name=tool, tool_input=arguments, **fields).get(
        "hookSpecificOutput", {}
    )


def guarded(world, mode, *globs):
    world.add("uv", "Never use pip; use uv.")
    return world.json("instinct", "guard", "uv", "--mode", mode, *(globs or ("--command", "pip install *")))


def test_commands_are_matched_by_their_shell_words(world):
    guarded(world, "deny")
    stopped = ["cd x && FOO=1 pip install y", "sudo .venv/bin/pip install", "bash -c 'pip  install \"a b\"'"]
    passed = [
        "uv pip install y",
        'echo "pip install y"',
        "pip list",
        "pipx install y",
        "cat <<E\npip install y\nE",
    ]
    assert [command for command in stopped + passed if answer(world, command=command)] == stopped


@pytest.mark.parametrize(
    ("mode", "fields", "decision"),
    [
        ("deny", {"agent_id": "sub"}, "deny"),
        ("ask", {}, "ask"),
        ("ask", {"turn_id": "codex"}, "deny"),
        ("warn", {}, None),
    ],
)
def test_each_mode_gives_the_lesson_and_none_grants_a_permission(world, mode, fields, decision):
    guarded(world, mode)
    reply = answer(world, command="pip install y", **fields)
    assert reply.get("permissionDecision") == decision
    assert "Never use pip; use uv." in reply["permissionDecisionReason" if decision else "additionalContext"]


def test_a_path_guard_stops_writes_and_not_reads(world):
    guarded(world, "deny", "--path", "dist/**")
    built = str(world.project / "dist/a/b.js")
    assert answer(world, "Edit", file_path=built)
    assert answer(
        world, "apply_patch", command="*** Begin Patch\n*** Add File: src/../dist/c.js\n+x\n*** End Patch"
    )
    assert (
        answer(world, "Read", file_path=built)
        == answer(world, "Write", file_path=str(world.project / "src/dist.js"))
        == {}
    )


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.lock", "a/b.lock", True),
        ("a/*.py", "a/b/c.py", False),
        ("**/gen/**", "a/gen/b", True),
        ("app/[id]", "app/[id]/x", True),
    ],
)
def test_path_globs(pattern, path, expected):
    assert matches_path(pattern, path) == expected


def test_a_guard_holds_in_its_project_alone_and_goes_with_a_plain_revert(world):
    commit = guarded(world, "deny")["commit"]
    assert answer(world, command="pip install y", cwd=str(world.repository("other"))) == {}
    world.git("revert", "--no-edit", commit)
    assert answer(world, command="pip install y") == {}


def test_it_fails_open(world):
    guarded(world, "deny")
    world.write(".git/refs/heads/main", "1" * 40)
    assert answer(world, command="pip install y") == {}


@pytest.mark.parametrize(
    ("rule", "globs"),
    [
        ("Use pnpm instead of npm.", {"command": "npm *"}),
        ("不要用 yarn，用 pnpm。", {"command": "yarn *"}),
        ("Never run `terraform apply`.", {"command": "terraform apply *"}),
        ("Never edit files in dist/.", {"path": "dist/**"}),
        ("Never force push.", {"command": ["git push * --force *", "git push * -f *"]}),
        ("Never force push to main.", None),
        ("Never use npm workspaces.", None),
        ("Use uv.", None),
        ("Never use npm or yarn; use pnpm.", {"command": ["npm *", "yarn *"]}),
        ("Never run `npm install`. Run `pnpm install` instead.", {"command": "npm install *"}),
        ("Never edit files in dist/. Edit src/ instead.", {"path": "dist/**"}),
        ("Don't forget to run `make test`.", None),
        ("Never commit without running `make test`.", None),
        ("别忘了运行 `make test`。", None),
        ("Stop the server with `make stop`.", None),
        ("Do not touch anything outside src/.", None),
        ("Do not change the CI/CD setup.", None),
    ],
)
def test_only_a_ban_that_a_glob_can_state_gets_a_draft(rule, globs):
    assert draft(rule) == (globs and {"mode": "warn", **globs})


def test_review_shows_the_drafted_guard_with_what_it_would_have_caught(store):
    store.bash("cd api && pip install flask")
    store.bash("uv pip install flask")
    store.report("Never use pip, use uv.")
    shown = store.run("review", stdin="d1\nc1\nguard\ndeny\n1\n", terminal=True).out
    assert ("pip install flask (1x)" in shown, "uv pip install flask" in shown) == (True, False)
    assert answer(store, command="python3 -m pip install y")["permissionDecision"] == "deny"


def test_applying_without_review_takes_no_guard(store):
    store.json("config", "set", "review.auto_apply_instincts", "true")
    store.prompt("Never use pip, use uv.")
    assert store.json("observer", "run")["applied"]
    assert answer(store, command="pip install y") == {}


def test_a_teams_guard_waits_for_my_approval(world, tmp_path):
    teammate = type(world)(tmp_path / "teammate")
    guarded(teammate, "deny")
    (name,) = world.json("team", "add", "acme", teammate.store)["proposals"]
    assert answer(world, command="pip install y") == {}
    world.json("apply", name)
    assert answer(world, command="pip install y")["permissionDecision"] == "deny"
    assert world.json("sync")["teams"][0]["proposals"] == []


def test_the_guard_of_an_edit_can_be_changed_and_removed(world):
    world.write(world.project / "CLAUDE.md", "# Shop\n")
    (applied,) = world.learn("We never use pip in this repo, use uv.")
    world.json("instinct", "guard", applied["record"], "--command", "pip *", "--mode", "deny")
    assert answer(world, command="pip install y")["permissionDecision"] == "deny"
    world.json("instinct", "guard", applied["record"], "--remove")
    assert answer(world, command="pip install y") == {}


@pytest.mark.parametrize(
    ("modes", "winner"), [(("ask", "deny"), "b"), (("deny", "ask"), "a"), (("deny", "deny"), "a")]
)
def test_a_deny_guard_overrides_an_ask_guard_in_either_order(world, modes, winner):
    for name, mode in zip("ab", modes, strict=True):
        world.add(name, f"Follow rule {name}.")
        world.json("instinct", "guard", name, "--mode", mode, "--command", "pip install *")
    reply = answer(world, command="pip install y")
    assert reply["permissionDecision"] == "deny"
    assert reply["permissionDecisionReason"].endswith(f"[ecc-git: {winner}]")


def test_guards_see_a_module_call_and_a_shell_write(world):
    guarded(world, "deny", "--command", "pip install *", "--path", "vendor/**")
    stopped = ["python3.12 -m pip install y", "cd vendor && echo x > a"]
    passed = ["python -m uv pip install y", "cat vendor/a > b"]
    assert [command for command in stopped + passed if answer(world, command=command)] == stopped


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../beside"])
def test_paths_hold_in_every_worktree_of_the_project(world, place):
    guarded(world, "deny", "--path", "vendor/**", "--path", ".claude/**")
    world.add("api", "Validate the input.", "--paths", "src/api/**")
    tree = (world.project / place).resolve()
    world.git("-C", world.project, "commit", "--allow-empty", "-m", "Start")
    world.git("-C", world.project, "worktree", "add", tree)
    world.env["CLAUDE_PROJECT_DIR"] = str(world.project)

    def writing(path):
        return answer(world, "Write", file_path=str(path), cwd=str(tree))

    assert writing(tree / "vendor/a")["permissionDecision"] == "deny"
    assert writing(world.project / "vendor/a")["permissionDecision"] == "deny"
    assert answer(world, command="rm vendor/a", cwd=str(tree))["permissionDecision"] == "deny"
    assert "Validate the input." in writing(tree / "src/api/a.py")["additionalContext"]
    assert writing(tree / "a") == writing(world.repository("other") / "vendor/a") == {}


def test_deleting_the_folder_around_a_guarded_path_is_stopped(world):
    guarded(world, "deny", "--path", "src/gen/**")
    assert [name for name in ("src", "src/a", "sr") if answer(world, command=f"rm -r {name}")] == ["src"]
