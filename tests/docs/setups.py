"""What the reader of each page already has.

A set-up may yield the start of a command. It is resumed just before that command runs.
"""

import json
import shutil

from tests.promises import history
from tests.support import studying
from tests.support.terminal import DOWN
from tests.support.transcripts import claude_transcript
from tests.support.world import REPOSITORY, instinct_text

RELEASE_SKILL = "---\nname: release\ndescription: Use when releasing.\n---\n\n## Steps\n\n- Tag it.\n"
PLAYBOOK = "global/playbooks/weekly-sales-report.md"


def past_sessions(reader):
    """Write the four sessions of `make demo` as transcripts, and plan to tick three proposals."""
    sessions = json.loads((REPOSITORY / "templates/demo/sessions.json").read_text("utf-8"))
    for number, turns in enumerate(sessions, 1):
        prompts = [prompt for prompt, _ in turns]
        reader.world.session(*prompts, session=f"s{number}", start=f"2026-01-0{number + 4}T10:00:00Z")
    reader.review_keys = [(" ", "1 ticked"), (f"{DOWN} ", "2 ticked"), (f"{DOWN} ", "3 ticked")]


def readme(reader):
    past_sessions(reader)
    reader.world.json("propose", "--since", "30d")


def concepts(reader):
    reader.world.hear("Never use pip, always use uv.")


def agents(reader):
    yield "ecc-git context"
    reader.world.add("use-uv", "Use uv, never pip.", trigger="when installing Python packages")
    reader.world.json("memory", "add", "The API runs on port 8080.")


def skills(reader):
    world = reader.world
    world.write(world.home / ".claude/skills/release/SKILL.md", RELEASE_SKILL)
    yield "ecc-git apply"
    reader.placeholders["ID"] = world.report("Update the changelog before you tag.")[0]["id"]
    yield "ecc-git evolve"
    for name, action in history.RELEASE.items():
        world.add(name, action, trigger="when making a release")
    yield "ecc-git match"
    world.write(PLAYBOOK, history.PLAYBOOK)
    world.json("save")


def memory(reader):
    yield "ecc-git memory edit"
    reader.placeholders["ID"] = reader.world.json("search", "8080")["results"][0]["id"]
    yield "ecc-git insights"
    for day in ("2026-01-07", "2026-01-08", "2026-01-09"):
        reader.world.at(day)
        reader.world.json("task", "start", "Write the weekly sales report")
        reader.world.json("task", "done")
    reader.world.at("2026-01-10")
    yield "ecc-git session"
    past_sessions(reader)


def study(reader):
    world = reader.world
    for file in studying.EXAMPLE.iterdir():
        shutil.copy(file, world.project)
    studying.add_program(world)
    world.git("add", ".", cwd=world.project)
    world.git("commit", "-qm", "add the study's operations", cwd=world.project)
    yield "ecc-git study teach"
    script = studying.script()
    for step in script[1:8]:
        studying.save(world, step["operation"], **step["fields"])
    (world.project / "answer.json").write_text(json.dumps(script[10]["fields"]))
    (world.project / "card.json").write_text(json.dumps(script[13]["fields"]))
    yield "while read"
    for name in ("answer.json", "card.json"):
        (world.project / name).unlink()
    shutil.rmtree(world.store)  # the page says to start afresh
    yield "ecc-git study document"
    text = {"sections": {"project": "The program prints the run-length encoding of its argument."}}
    (world.project / "fuller.json").write_text(json.dumps(text))
    yield "ecc-git study export"
    for word, file in {"LOG.md": "LOG", "QA.md": "QA", "DOC.md": "DOCUMENT"}.items():
        reader.placeholders[word] = f"docs/study/PROJECT_STUDY_{file}.md"


def sync(reader):
    world = reader.world
    world.add("use-uv", "Use uv, never pip.")
    world.add("use-the-mirror", "Use the mirror at swordfish-42.")
    reader.placeholders["git@example.com:me/store.git"] = _bare(world, "store.git")
    yield "ecc-git init"
    world = reader.world = reader.new_machine("laptop")
    yield "ecc-git team add"
    team = reader.placeholders["git@example.com:acme/lessons.git"] = _bare(world, "team.git")
    world.git("push", "-q", team, "HEAD:main", cwd=world.folder / "team")
    yield "ecc-git purge"
    reader.stdin = "swordfish-42"


def publishing(reader):
    world = reader.world
    world.write(world.project / "AGENTS.md", "# Shop\n\n- Run `make check` before you push.\n")
    world.add("use-uv", "Use uv, never pip.", trigger="when installing Python packages")


def importing(reader):
    world = reader.world
    world.write(world.home / ".claude/homunculus/instincts/personal/use-uv.md", instinct_text("use-uv"))
    world.write(world.home / "WorkBuddy/.workbuddy/memory/2025-12-01.md", "- The shop opened in May.\n")
    world.write(world.project / "team-instincts.yaml", instinct_text("pin-versions", "Pin versions."))
    world.write(world.project / "notes.md", "- The API runs on port 8080.\n- Sessions are kept in Redis.\n")
    yield "ecc-git study import"
    own_store = world.store
    world.env["ECC_GIT_STORE"] = str(world.folder / "elsewhere")
    studying.play(world, until=studying.DONE)
    world.json("study", "export", "docs/study")
    world.env["ECC_GIT_STORE"] = str(own_store)


def troubleshooting(reader):
    reader.world.json("install", "claude")


def instruction_files(reader):
    world = reader.world
    rules = "# Shop\n\n- Use pnpm, not npm.\n- Never commit secrets.\n\n@docs/style.md\n"
    world.write(world.project / "CLAUDE.md", rules)
    world.git("add", "CLAUDE.md", cwd=world.project)
    world.git("commit", "-qm", "Add rules", "--date=2025-01-01T00:00:00Z", cwd=world.project)
    for day in (1, 2):
        path, start = world.home / f".claude/projects/shop/s{day}.jsonl", f"2025-12-0{day}T10:00:00Z"
        claude_transcript(path, ["no, use pnpm not npm"], cwd=world.project, session=f"s{day}", start=start)


def _bare(world, name):
    world.git("init", "-q", "--bare", "-b", "main", name, cwd=world.folder)
    return str(world.folder / name)


SETUPS = {
    "README.md": readme,
    "quick-start.md": past_sessions,
    "concepts.md": concepts,
    "lessons.md": past_sessions,
    "agents.md": agents,
    "instruction-files.md": instruction_files,
    "skills.md": skills,
    "memory.md": memory,
    "study.md": study,
    "sync.md": sync,
    "publishing.md": publishing,
    "importing.md": importing,
    "troubleshooting.md": troubleshooting,
}
