import json
import shutil
import subprocess

import pytest

from tests.kinds.skills.test_edits import SKILL, teach
from tests.kinds.skills.test_keeping import passes_the_reference_validator
from tests.support.world import REPOSITORY

TIDY = SKILL.format("tidy")
HOSTS_OWN = """\
argument-hint: [issue-number]
allowed-tools: Read, Grep, Bash(git diff:*)
context: fork
version: 1.2
hooks:
  Stop:
    - hooks: [{type: command, command: ./check.sh}]
"""
BROKEN_TEAMS = {
    "the member writer has no role": ("roles/writer.md", None, None),
    "the role extra is not a member": ("roles/extra.md", None, "# Extra\n"),
    "the graph names ghost": ("workflow.md", "--> Done", "--> ghost --> Done"),
    "the role writer is not in the graph": ("workflow.md", "writer", "fact-checker"),
    "no Mermaid flowchart": ("workflow.md", "```mermaid", "```text"),
    "ghost is not a role": ("dependencies.yaml", "writer", "ghost"),
    "no bind.md": ("bind.md", None, None),
}


def warnings(world, *paths):
    return [(w["line"], w["message"].split(";")[0]) for w in world.json("validate", *paths)["warnings"]]


@pytest.fixture
def team(store):
    store.json(
        "skill", "new", "report", "--team", "--role", "writer", "--role", "fact-checker", "--scope", "global"
    )
    return store.store / "global/skills/report"


def test_ordinary_skills_pass(world):
    world.write(world.project / "tidy/SKILL.md", TIDY.replace("\n---\n", f"\n{HOSTS_OWN}---\n"))
    world.write(world.project / "tidy/agents/grader.md", "# Grader\n")
    world.write(world.project / "tidy/workflow.md", "# Steps\n")
    assert warnings(world, ".") == warnings(world, REPOSITORY / "templates/plugin/skills") == []


@pytest.mark.parametrize(
    "text", [SKILL.format("other"), SKILL.format("Tidy"), TIDY.replace("Use", "x " * 512), "# Tidy\n"]
)
def test_the_limits_hold_for_a_skill_anywhere(world, text):
    world.write(world.project / "tools/tidy/SKILL.md", text)
    world.git("add", ".", cwd=world.project)
    for how in (".", "--staged"):
        assert "tools/tidy/SKILL.md:" in world.error("validate", how)["message"]


def test_only_a_dead_link_outside_code_is_a_warning(world):
    links = "\n[a](my%20notes.md#x) [b](https://example.com) [c](#rules) `[d](no.md)`\n![e](gone.png)\n"
    world.write(world.project / "tidy/SKILL.md", f"{TIDY}{links}\n```\n[f](no.md)\n```\n")
    world.write(world.project / "tidy/my notes.md", "")
    assert warnings(world, "tidy") == [(11, "the link to gone.png is dead")]


def test_missing_and_shared_triggers_are_warnings(world):
    for name, text in {"a": SKILL, "b": SKILL, "c": SKILL.replace("Use when", "A guide to")}.items():
        world.write(world.project / name / "SKILL.md", text.format(name))
    assert warnings(world, "b/SKILL.md", "c") == [
        (3, "a/SKILL.md has the same trigger"),
        (3, "the description has no trigger"),
    ]


@pytest.mark.slow
def test_the_real_pre_commit_runs_the_hook_for_skills(world):
    hooks = world.repository("hooks")
    manifest = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    world.write(hooks / ".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system"))
    world.git("add", ".", cwd=hooks)
    world.git("commit", "-m", "hooks", cwd=hooks)
    words = [shutil.which("pre-commit", path=world.env["PATH"]), "try-repo", hooks, "ecc-git-skills"]
    for text, code, said in ((f"{TIDY}[a](no.md)\n", 0, "is dead"), (SKILL.format("b"), 1, "folder's name")):
        world.write(world.project / "tidy/SKILL.md", text)
        world.git("add", ".", cwd=world.project)
        done = subprocess.run(words, cwd=world.project, env=world.env, capture_output=True, text=True)
        assert (done.returncode, said in done.stdout) == (code, True), done.stdout


def test_new_skills_are_valid(store, team):
    plain = store.json("skill", "new", "tidy", "--description", "Tidy: code --- Use when it is messy.")
    assert warnings(store) == []
    assert passes_the_reference_validator(store, team)
    assert passes_the_reference_validator(store, plain["folder"])
    assert store.error("skill", "new", "tidy")["code"] == "exists"
    for bad in (["../up"], ["Big"], ["a", "--role", "end"], ["a", "--role", "b", "--role", "b"]):
        assert store.error("skill", "new", *bad)["code"] == "bad-name"


@pytest.mark.parametrize("said", BROKEN_TEAMS)
def test_a_team_that_disagrees_is_refused_by_validate_and_by_git(store, team, said):
    name, old, new = BROKEN_TEAMS[said]
    if new is None:
        (team / name).unlink()
    else:
        (team / name).write_text((team / name).read_text().replace(old, new) if old else new)
    assert said in store.error("validate")["message"]
    store.git("add", ".")
    assert said in store.try_git("commit", "-m", "change the team").stderr


def test_a_graph_may_have_steps_labels_and_styles(store, team):
    graph = """graph LR
    %% two rounds at most
    S((Start)) -->|the brief| W["Writer"]:::main
    W -- first draft --> fact-checker[Checks facts]; fact-checker-.->Q{"All true (yes)?"}
    subgraph Last part
    Q --x DB[(Archive)]
    end
    classDef main fill:#eee
    """
    (team / "workflow.md").write_text(f"```mermaid\n{graph}\n```\n")
    assert store.json("validate")["problems"] == []


def test_an_edit_targets_the_team_or_one_role(store, team):
    teach(store, "Keep reports under two pages.", skill="report")
    teach(store, "Use short sentences.", "--to", "report/writer")
    teach(store, "The fact checker must cite two sources.", skill="report")
    assert "two pages" in (team / "SKILL.md").read_text()
    assert "short sentences" in (team / "roles/writer.md").read_text()
    assert "two sources" in (team / "roles/fact-checker.md").read_text()
    assert "report/writer" in json.dumps(store.json("skill", "list"))
    assert warnings(store) == []
