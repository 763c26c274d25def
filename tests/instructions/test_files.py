"""What each host loads."""

import pytest

from ecc_git.instructions.files import hosts_in_use, loaded_files, loaded_text, main_file


@pytest.fixture
def project(world):
    def write(**texts):
        for name, text in texts.items():
            world.write(world.home / name[2:] if name.startswith("~/") else world.project / name, text)
        return str(world.project)

    with world.inside():
        yield write


def names(root, host, nested=False):
    return [file.name for file in loaded_files(root, host, nested)]


@pytest.mark.parametrize(
    "stub",
    ["@AGENTS.md", "@./AGENTS.md\n", "See @AGENTS.md.", "\ufeff@docs/../AGENTS.md\r\n", "(@AGENTS.md#top)"],
)
def test_an_import_in_any_spelling_leads_to_the_shared_file(project, stub):
    root = project(**{"CLAUDE.md": stub, "AGENTS.md": "- Use uv.\n"})
    assert (names(root, "claude"), main_file(root, "claude")) == (["CLAUDE.md", "AGENTS.md"], "AGENTS.md")


@pytest.mark.parametrize(
    "text", ["`@AGENTS.md`", "```\n@AGENTS.md\n```\n", "me@AGENTS.md", "<!-- @AGENTS.md -->"]
)
def test_what_only_looks_like_an_import_is_none(project, text):
    root = project(**{"CLAUDE.md": text, "AGENTS.md": "- Use uv.\n"})
    assert (names(root, "claude"), main_file(root, "claude")) == (["CLAUDE.md"], "CLAUDE.md")


def test_each_import_that_is_not_loaded_says_why(project):
    chain = {f"{number}.md": f"@{number + 1}.md" for number in range(1, 6)}
    root = project(**chain, **{"CLAUDE.md": "@gone.md\n@~/mine.md\n@1.md @CLAUDE.md", "~/mine.md": "Mine."})
    found = [(one.line, one.written, one.problem) for f in loaded_files(root, "claude") for one in f.imports]
    assert [one for one in found if one[2]] == [
        (1, "gone.md", "missing"),
        (2, "~/mine.md", "outside"),
        (1, "5.md", "too-deep"),
    ]


def test_a_link_counts_once(project, world):
    root = project(**{"AGENTS.md": "- Use uv.\n"})
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert (names(root, "copilot"), main_file(root, "claude")) == (["AGENTS.md"], "AGENTS.md")


def test_each_host_has_its_own_files(project):
    every = (
        "CLAUDE.md AGENTS.md GEMINI.md api/AGENTS.md api/CLAUDE.md .claude/rules/a/b.md ~/.claude/CLAUDE.md"
    )
    root = project(**dict.fromkeys(every.split(), "Text."))
    assert names(root, "claude") == ["CLAUDE.md", ".claude/rules/a/b.md", "~/.claude/CLAUDE.md"]
    assert names(root, "codex", nested=True) == ["AGENTS.md", "api/AGENTS.md"]
    assert names(root, "gemini") == ["GEMINI.md"]
    assert hosts_in_use(root) == ["claude", "codex", "gemini"]


@pytest.mark.parametrize(
    ("host", "name", "header", "paths"),
    [
        ("claude", ".claude/rules/a.md", 'paths:\n  - "src/**"\n  - "*.{ts,tsx}"', ("src/**", "*.{ts,tsx}")),
        ("claude", ".claude/rules/a.md", "paths: src/**, lib/**\nname: a", ("src/**", "lib/**")),
        ("claude", ".claude/rules/a.md", "globs: src/**", ()),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: '**'", ()),
        ("cursor", ".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: false", ("*.ts",)),
        ("cursor", ".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ()),
    ],
)
def test_a_rule_for_some_paths_is_not_in_every_session(project, host, name, header, paths):
    root = project(**{name: f"---\n{header}\n---\nUse zod.\n"})
    assert [(file.paths, file.is_always_loaded) for file in loaded_files(root, host)] == [(paths, not paths)]


def test_text_that_a_host_drops_is_not_loaded(project):
    root = project(**{"AGENTS.md": "<!-- Hidden. -->\n" + "é" * 16_400 + "\nLast."})
    assert ("Hidden" in loaded_text(root, "claude"), "Last" in loaded_text(root, "claude")) == (False, True)
    assert ("Hidden" in loaded_text(root, "codex"), "Last" in loaded_text(root, "codex")) == (True, False)
