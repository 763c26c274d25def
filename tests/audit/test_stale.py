"""Names in instruction files that git shows were removed or renamed."""

import json

import pytest

from ecc_git.audit.stale import stale_references
from ecc_git.core import git
from ecc_git.instructions.files import InstructionFile


class Project:
    def __init__(self, world):
        self.world, self.root = world, world.folder / "audited"
        self.root.mkdir()
        self.git("init", "-q")

    def git(self, *arguments):
        return self.world.git(*arguments, cwd=self.root)

    def commit(self, files):
        """Write the files, delete those whose text is None, and return the commit's short hash."""
        for name, text in files.items():
            if text is None:
                self.git("rm", "-rq", name)
            else:
                self.world.write(self.root / name, text)
        self.git("add", "-A")
        self.git("commit", "-qm", "Change the project")
        return self.git("rev-parse", "--short", "HEAD")

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
        return self.commit({})

    def stale(self, text, name="AGENTS.md"):
        file = InstructionFile(str(self.root / name), name, text, len(text), False)
        return stale_references(str(self.root), [file])

    def fixes(self, text, name="AGENTS.md"):
        return [(stale.written, stale.replacement) for stale in self.stale(text, name)]


@pytest.fixture
def project(world):
    project = Project(world)
    project.commit({"tools/seed.py": "seed\n", "tools/load.py": "load\n", "web/lib/api.ts": "api\n"})
    return project


def scripts(named, **more):
    return json.dumps({**more, "scripts": named})


def test_a_removed_path_is_found_however_it_is_written(project):
    commit = project.commit({"tools/seed.py": None})
    lines = [
        "Read `tools/seed.py:12` first.",
        "Read tools/seed.py.",
        "Read **tools/seed.py** first.",
        "Read [the seeder](tools/seed.py#L3).",
        "| Seeding | `tools/seed.py` |",
        "```sh\n$ python tools/seed.py --all  # fills the tables\n```",
    ]
    for text in lines:
        (stale,) = project.stale(f"# Data\r\n\r\n{text}")
        assert (stale.written, stale.replacement) == ("tools/seed.py", None)
        assert stale.line == (4 if "```" in text else 3)
        assert f"was removed in commit {commit}" in stale.message


def test_text_that_does_not_claim_a_path_exists_is_left_alone(project):
    project.commit({"tools/seed.py": None})
    for text in [
        "Name scripts by their verb, e.g. `tools/seed.py`.",
        "Create `tools/seed.py` for your own data.",
        "`tools/seed.py` was\nremoved in the spring.",
        "There is **no** separate `tools/seed.py`.",
        "These were deleted:\n\n- `tools/seed.py`",
        "Read `tools/seed.py` if it exists.",
        "Read `tools/*.py`, `tools/<name>.py` and `tools/never.py`.",
        "Read https://example.com/tools/seed.py and `@acme/tools/seed.py`.",
        "<!-- Read `tools/seed.py`. -->",
        "```python\nopen('tools/seed.py')\n```",
        "```sh\ncp tools/load.py tools/seed.py\npython gen.py > tools/seed.py\n```",
    ]:
        assert project.stale(text) == [], text
    assert project.stale("Read `tools/seed.py`.", "~/AGENTS.md") == []
    assert project.stale("Read `tools/seed.py`.", "templates/app/AGENTS.md") == []


def test_renames_of_files_and_folders_are_followed(project):
    first = project.move("tools", "bin")
    project.move("bin/seed.py", "bin/fill.py")
    assert project.fixes("Run `./tools/seed.py`.") == [("./tools/seed.py", "./bin/fill.py")]
    assert project.fixes("Write new scripts in `tools/`.") == [("tools/", "bin/")]
    assert project.fixes("See [it](../tools/load.py).", "web/AGENTS.md") == [
        ("../tools/load.py", "../bin/load.py")
    ]
    assert first in project.stale("Run `tools/seed.py`.")[0].message
    last = project.commit({"bin/fill.py": None})
    assert f"removed in commit {last}" in project.stale("Run `tools/seed.py`.")[0].message


def test_a_path_that_exists_below_a_folder_that_the_text_names_is_not_stale(project):
    project.move("tools", "server/tools")
    assert project.fixes("Run `tools/seed.py`.") == [("tools/seed.py", "server/tools/seed.py")]
    assert project.stale("In server, run `tools/seed.py`. Read `lib/api.ts` and `load.py`.") == []


def test_a_shortened_path_counts_only_if_it_was_written_before_the_removal(project):
    project.commit({"AGENTS.md": "Read `lib/api.ts`."})
    project.commit({"web/lib/api.ts": None, "tools/seed.py": None})
    assert project.fixes("Read `lib/api.ts` and `seed.py`.") == [("lib/api.ts", None)]


def test_a_bare_name_in_a_subfolder_is_not_taken_for_an_old_top_folder(project):
    project.commit({"tools": None})
    assert project.stale("Keep helpers in `tools/`.", "web/AGENTS.md") == []
    assert project.fixes("Keep helpers in `tools/`.") == [("tools/", None)]


def test_ignored_paths_and_submodules_are_not_stale(project):
    commit = project.git("rev-parse", "HEAD")
    project.commit({"tools/seed.py": None, ".gitignore": "seed.py\n", "web": None})
    (project.root / "web").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},web")
    assert project.stale("Read `tools/seed.py` and `web/lib/api.ts`.") == []


def test_staged_changes_count(project):
    project.commit({"package.json": scripts({"lint": "eslint ."})})
    project.git("mv", "tools/seed.py", "tools/fill.py")
    project.git("rm", "-q", "package.json")
    found = project.stale("Run `tools/seed.py` and `npm run lint`.")
    assert [stale.replacement for stale in found] == ["tools/fill.py", None]
    assert all("not committed yet" in stale.message for stale in found)


def test_scripts_are_followed_through_renames(project):
    project.commit(
        {"package.json": scripts({"test": "vitest", "eslint": "eslint .", "audit": "x", "e2e": "y"})}
    )
    commit = project.commit({"package.json": scripts({"unit": "vitest"}, devDependencies={"eslint": "9"})})
    project.commit({"package.json": scripts({"test:unit": "vitest"}, devDependencies={"eslint": "9"})})
    assert project.fixes("Run `npm test`, then yarn e2e.") == [
        ("npm test", "npm run test:unit"),
        ("yarn e2e", None),
    ]
    assert commit in project.stale("Run `pnpm run test`.")[0].message
    assert project.stale("Run `pnpm eslint`, `pnpm audit`, `bun test` and `npm run never`.") == []


def test_a_script_is_looked_up_in_the_package_that_the_command_names(project):
    both = {f"{name}/package.json": scripts({"dev": "vite"}, name=f"@acme/{name}") for name in ("web", "api")}
    project.commit(both)
    project.commit({"web/package.json": scripts({"serve": "vite"}, name="@acme/web")})
    for form in ["`cd {} && pnpm dev`", "`pnpm --filter @acme/{} dev`", "```\ncd {}\nnpm run dev\n```"]:
        assert project.stale(form.format("web"))[0].replacement.endswith(" serve")
        assert project.stale(form.format("api")) == []
    assert project.stale("Run `pnpm dev` or `pnpm -r dev`.") == []


def test_make_targets_may_move_to_includes_and_pattern_rules(project):
    project.commit({"Makefile": "check:\n\tpytest\nlint:\n\truff\nrun-web:\n\tweb\nsure:\n\ttrue\n"})
    makefile = "include mk/*.mk\n.PHONY: check\nverify:\n\tpytest\nrun-%:\n\t$*\n"
    project.commit({"Makefile": makefile, "mk/lint.mk": "lint:\n\truff\n"})
    assert project.fixes("Run `make lint run-web` and `make check` to make sure.") == [
        ("make check", "make verify")
    ]
    project.commit({"Makefile": "include /opt/shared.mk\n"})
    assert project.stale("Run `make check`.") == []


def test_just_recipes_and_mise_tasks_are_found(project):
    project.commit({"justfile": "fmt:\n  ruff format\n", "mise.toml": '[tasks]\nci = "a"\nlint = "b"\n'})
    project.commit({"justfile": "format:\n  ruff format\n", "mise.toml": "", "mise-tasks/lint.sh": "b"})
    found = project.fixes("Run `just fmt`, `mise run ci` and `mise run lint`.")
    assert found == [("just fmt", "just format"), ("mise run ci", None)]


def test_without_history_there_is_no_finding(project, world):
    project.commit({"tools/seed.py": None})
    world.git("clone", "-q", "--depth=1", project.root.as_uri(), "shallow", cwd=world.folder)
    for folder in (world.folder / "shallow", world.home):
        project.root = folder
        assert project.stale("Run `tools/seed.py` and `make check`.") == []


def test_more_names_take_no_more_git_calls(project, monkeypatch):
    names = [f"docs/page{number}.md" for number in range(8)]
    project.commit({name: name for name in names})
    for name in names:
        project.commit({name: None})
    calls, run = [], git.run
    monkeypatch.setattr(git, "run", lambda *words, **options: calls.append(words) or run(*words, **options))
    assert len(project.stale(names[0])) == 1
    for_one = len(calls)
    assert len(project.stale(" ".join(names))) == 8
    assert len(calls) == 2 * for_one
