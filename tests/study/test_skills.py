import re
import shutil
import subprocess

import pytest

from ecc_git.hosts.setup.plugin_files import PLUGIN
from ecc_git.study.operations import OPERATIONS

NAMES = ("study", "study-document")
each_skill = pytest.mark.parametrize("name", NAMES)


def text_of(name):
    return (PLUGIN / "skills" / name / "SKILL.md").read_text(encoding="utf-8")


@each_skill
def test_every_command_and_flag_that_a_skill_names_exists(world, name):
    calls = re.findall(r"ecc-git study ([a-z-]+)([^`\n]*)", text_of(name))
    assert len(calls) > 5
    for command, rest in calls:
        done = world.run("study", command, "--help")
        assert done.code == 0, command
        assert set(re.findall(r"--[a-z-]+", rest)) <= set(re.findall(r"--[a-z-]+", done.out)), command


def test_the_teacher_is_told_of_every_operation():
    assert set(OPERATIONS) <= set(
        re.findall(r"ecc-git study ([a-z-]+)", text_of("study") + text_of(NAMES[1]))
    )


@each_skill
def test_t16_diagrams_are_mermaid_over_runs_and_nodes(name):
    assert re.search(r"Mermaid.*RUN and NODE.*(Avoid|no) large character art", text_of(name))


@each_skill
def test_our_validator_accepts_it(store, name):
    path = store.write(f"global/skills/{name}/SKILL.md", text_of(name))
    assert store.json("validate", path)["problems"] == []


@each_skill
def test_the_reference_validator_accepts_it(world, name):
    program = shutil.which("agentskills", path=world.env["PATH"])
    if not program:
        pytest.skip("agentskills is not installed")
    done = subprocess.run([program, "validate", PLUGIN / "skills" / name], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_install_brings_both(world, host):
    world.json("install", host, "--yes")
    assert {path.parent.name for path in world.home.rglob("SKILL.md")} >= set(NAMES)
