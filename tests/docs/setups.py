"""What a reader of each page already has.

A set-up may yield the start of a command. It is resumed just before that command runs.
"""

import json
import shutil

from tests.promises import history
from tests.support import studying
from tests.support.world import World, instinct_text

SKILL = "---\nname: release\ndescription: Use when releasing.\n---\n\n## Steps\n\n- Tag it.\n"


def readme(world):
    world.hear("Never use pip, always use uv.")


def a_lesson(world):
    world.add("use-uv")


def evolve(world):
    for name, action in history.RELEASE.items():
        world.add(name, action, trigger="when making a release")


def a_task(world):
    world.json("task", "start", "Cut the release")
    world.json("task", "done")


def memory(world):
    world.words["ID"] = "f-5fee12ff31f9"


def moving_in(world):
    world.write(world.home / ".claude/homunculus/instincts/personal/a.md", instinct_text("a"))
    world.write(world.home / "WorkBuddy/.workbuddy/memory/2025-12-01.md", "- The shop opened in May.\n")
    world.write(world.project / "team-instincts.yaml", instinct_text("b", "Pin versions."))


def search(world):
    a_lesson(world)
    world.json("memory", "add", "Sessions are cached in redis.")


def skills(world):
    world.write(world.home / ".claude/skills/release/SKILL.md", SKILL)
    yield "ecc-git apply"
    world.words["ID"] = world.report("Always cite the source of a figure.")[0]["id"]


def study(world):
    for file in studying.EXAMPLE.iterdir():
        shutil.copy(file, world.project)
    studying.add_program(world)
    yield "while read"
    world.env["ECC_GIT_STORE"] = str(world.folder / "whole")  # the page says to start afresh
    yield "ecc-git study teach"
    world.env["ECC_GIT_STORE"] = str(world.folder / "round")
    script = studying.script()
    for step in script[:8]:
        studying.save(world, step["operation"], **step["fields"])
    (world.project / "answer.json").write_text(json.dumps(script[10]["fields"]))
    (world.project / "card.json").write_text(json.dumps(script[13]["fields"]))
    yield "ecc-git study continue"
    world.words["TX-0015"] = "TX-0013"  # the example asks a side question there too


def study_document(world):
    studying.play(world)
    text = {"sections": {"project": "The program prints the run-length encoding of its argument."}}
    (world.project / "fuller.json").write_text(json.dumps(text))


def study_format(world):
    studying.play(world)
    world.json("study", "document")
    world.json("study", "export", "docs/study")
    for word, file in {"LOG.md": "LOG", "QA.md": "QA", "DOC.md": "DOCUMENT"}.items():
        world.words[word] = f"docs/study/PROJECT_STUDY_{file}.md"
    yield "ecc-git study import"
    world.env["ECC_GIT_STORE"] = str(world.folder / "empty")


def sync(world):
    world.add("use-uv", "Use the mirror at swordfish-42.")
    world.words["git@example.com:me/store.git"] = _bare(world, "store.git")
    yield "ecc-git init"
    world.env = World(world.folder / "laptop").env
    yield "ecc-git purge"
    world.stdin = "swordfish-42"


def teams(world):
    a_lesson(world)
    yield "ecc-git team add"
    world.words["URL"] = _bare(world, "team.git")
    world.git("push", "-q", world.words["URL"], "HEAD:main", cwd=world.folder / "team")


def _bare(world, name):
    world.git("init", "-q", "--bare", "-b", "main", name, cwd=world.folder)
    return str(world.folder / name)


SETUPS = {
    "README.md": readme,
    "concepts.md": readme,
    "dashboard.md": a_lesson,
    "evolve.md": evolve,
    "insights.md": a_task,
    "memory.md": memory,
    "moving-in.md": moving_in,
    "search.md": search,
    "skills.md": skills,
    "sticking.md": a_lesson,
    "study-document.md": study_document,
    "study-format.md": study_format,
    "study.md": study,
    "sync.md": sync,
    "teams.md": teams,
}
