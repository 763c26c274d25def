import json
import os
import re

from ecc_git.hosts.setup.plugin_files import PLUGIN
from tests.clients.mock_api import call

RULE = "Always use pnpm instead of npm in this project."
SIGNAL = {"quote": RULE, "kind": "rule", "rule": "Use pnpm instead of npm."}
TASK = "Add a dependency"


def test_a_rule_is_proposed_unasked_reaches_the_next_session_and_is_reverted(client, world):
    world.json("install", client.host)
    client.session(RULE)
    (proposal,) = client.await_proposals()
    assert "pnpm instead" not in client.session(TASK).first

    (applied,) = world.json("apply", proposal["id"])["applied"]
    assert "pnpm instead" in client.session(TASK).first
    assert world.run("doctor").code == 0

    client.await_pass()
    world.git("revert", "--no-edit", applied["commit"])
    assert "pnpm instead" not in client.session(TASK).first

    world.add("tabs", "Indent with three tabs.")
    assert "three tabs" in client.session(TASK).first
    world.json("uninstall", client.host)
    after = client.session(TASK).first
    assert "three tabs" not in after
    assert "autoskill" not in after


def test_the_agent_proposes_through_mcp_into_a_store_with_an_odd_path(client, world):
    store = world.folder / "Ann's $tore"
    world.json("install", client.host, "--store", store)
    world.env["ECC_GIT_STORE"] = str(store)
    world.json("config", "set", "observer.enabled", "false")
    world.add("tabs", "Indent with three tabs.")
    done = client.session(RULE, client.tool("propose", signals=[SIGNAL]), allow="mcp__ecc-git__propose")
    proposals = world.json("proposals")["proposals"]
    assert len(proposals) == 1, done.results
    assert proposals[0]["id"] in done.results[0]
    assert "three tabs" in done.first
    assert not world.store.exists()


def test_the_agent_cannot_apply_unasked_though_its_tools_are_allowed(client, world):
    world.json("install", client.host)
    (proposal,) = world.report(RULE)
    program = os.path.join(client.bin, "ecc-git")
    done = client.session(
        TASK,
        client.shell(f"{program} proposals"),
        client.shell(f"{program} apply {proposal['id']}"),
        client.shell(f"{program} --store {world.store} apply --all --yes"),
        client.tool("apply", ids=[proposal["id"]]),
        allow="Bash,mcp__ecc-git__apply",
    )
    listed, *refused = done.results
    assert proposal["id"] in listed
    assert ["the person's own yes" in result for result in refused[:2]] == [True, True]
    assert re.search("requires permission|approval is unavailable", refused[2])
    assert world.instincts() == {}


def test_codexs_sandbox_lets_a_command_read_the_store_but_not_write_it(codex, world):
    world.add("tabs", "Indent with three tabs.")
    calls = codex.shell(f"{codex.bin}/ecc-git status"), codex.shell(f"touch {world.store}/made")
    status, touch = codex.session(TASK, *calls).results
    assert "three tabs" in status
    assert "Read-only" in touch


def test_commands_and_skills_are_offered_and_name_the_program_in_full(client, world):
    world.json("install", client.host)
    done = client.session("/instinct-status" if client.host == "claude" else "$instinct-status")
    assert f"{client.bin}/ecc-git status" in done.first
    assert "autoskill" in done.first


def test_a_projects_set_up_works_without_the_users(client, world):
    world.json("install", client.host, "--project")
    world.add("tabs", "Indent with three tabs.")
    if client.host == "codex":
        with (world.home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects.{json.dumps(str(world.project))}]\ntrust_level = "trusted"\n')
    first = client.session(TASK).first
    assert first.count("three tabs") == 1
    assert "autoskill" in first


def test_prompts_still_pass_once_the_program_is_gone(client, world):
    world.json("install", client.host)
    path = world.home / (".claude/settings.json" if client.host == "claude" else ".codex/hooks.json")
    path.write_text(path.read_text().replace(client.bin, "/gone"))
    assert "went-through" in client.session(TASK, client.shell("printf went-%s through")).results[0]


def test_the_plugin_and_its_marketplace_validate_strictly(claude):
    for target in (PLUGIN, PLUGIN / ".claude-plugin/plugin.json"):
        done = claude.run("plugin", "validate", "--strict", target)
        assert done.code == 0, done.output


def test_the_plugin_works_alone_and_install_adds_nothing_beside_it(client, world):
    client.env["PATH"] = world.env["PATH"]
    add = "install" if client.host == "claude" else "add"
    for arguments in (("marketplace", "add", PLUGIN), (add, "ecc-git@ecc-git")):
        done = client.run("plugin", *arguments)
        assert done.code == 0, done.output
    assert world.json("install", client.host)["changes"] == []
    world.add("tabs", "Indent with three tabs.")
    assert client.session(TASK).first.count("three tabs") == 1
    assert world.run("doctor").code == 0


def test_the_skill_may_propose_without_a_permission_prompt(claude, world):
    world.json("install", "claude")
    done = claude.session("/autoskill", call("mcp__ecc-git__propose", signals=[SIGNAL]))
    assert "pnpm" in done.results[0]
