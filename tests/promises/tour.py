"""Runs every command that prints JSON, and notes the fields of each answer."""

import json
import re
from collections import defaultdict

from ecc_git.kinds.tasks.insights import FEWEST_SESSIONS
from tests.promises import history
from tests.support import studying
from tests.support.commands import parse
from tests.support.mcp import with_client
from tests.support.world import World, instinct_text

READING = """
status; context --prompt pip; context --explain; search uv; show use-uv; log; why use-uv; impact; doctor
observer status; export; evolve; projects list; validate; config list; config get context.budget
memory list; memory about API; memory stats; memory cache; memory export; memory tidy; task list
session list; session search dayjs; session show s1; feedback list; insights alerts; insights distill
memory daily --request
insights full; insights patterns; insights profile; insights signals; match report; study status; study list
evolve --request; insights distill --request
study check; study ready; study stale; skill list; skill diff; semantic status; team list; audit
"""
ENTRIES = {
    "contract": {"may_run": "yes"},
    "step": {"id": "1", "topic": "The two functions"},
    "scenario": {"id": "RUN-encode", "name": "Encode a word"},
    "node": {"id": "NODE-001", "io": "Arguments in, an exit code out"},
    "item": {"item": "Memory use", "needed": "One measurement"},
    "mapping": {"claim": "It is linear", "source_a": "rle.py:8", "source_b": "none", "judgement": "Agrees"},
    "comparison": {"level": "same-task", "subject": "gzip", "shared": "Repeats", "difference": "No window"},
    "milestone": {"summary": "The entry point is known"},
    "sitting": {"goal": "Read main", "result": "advanced"},
    "note": {"text": "Guessing first helps me"},
    "feedback": {"text": "Too fast"},
    "repin": {"reason": "The code moved on"},
}


class Tour(World):
    def __init__(self, folder):
        super().__init__(folder)
        self.fields = defaultdict(set)

    def run(self, *arguments, **options):
        done = super().run(*arguments, **options)
        if "--json" in arguments:
            answer = json.loads(done.out)
            with self.inside():
                name = parse(map(str, arguments)) if done.code == 0 else "(failure)"
            self.fields[name] |= set(fields_of(answer))
        return done

    def each(self, lines):
        for line in re.split(r"[;\n]", lines.strip()):
            self.json(*line.split())


def fields_of(value, prefix=""):
    """`results.id` for the ids in the list `results`. A key that is data, such as a path, is `*`."""
    if isinstance(value, list):
        for item in value:
            yield from fields_of(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            name = prefix + (key if re.fullmatch(r"[a-z_]+", key) else "*")
            yield name
            yield from fields_of(item, f"{name}.")


def take(folder):
    world = Tour(folder)
    history.live(world)
    world.json("install", "claude")
    for _ in range(FEWEST_SESSIONS):  # enough for an alert
        world.json("task", "start", "Write the weekly sales report", "--done-when", "sent")
        world.each("task result drafted; task confirm 1; task current; task done; feedback neutral")
    world.json("memory", "alias", "API", "backend")
    world.each(READING)
    for part in (_learning, _moving, _skills, _teams, _study, _tools, _removing):
        part(world)
    return dict(world.fields)


def _learning(world):
    world.json("propose", world.session("Never use yarn, always use pnpm.", session="s2"), "--explain")
    world.json("propose", "--request")
    world.each(
        "proposals; instinct contradict use-uv; pause; resume; observer run; observer refresh; maintain"
        "; observer facts --session s1 --folder ."
    )
    pattern = world.json("insights", "patterns")["patterns"][0]["name"]
    world.json("insights", "confirm", pattern)
    world.json("insights", "reject", pattern)
    world.each("feedback bad; task start Tidy; task cancel; dashboard --output page.html")
    world.error("show", "nothing")
    world.report(
        "Never edit the lock file by hand.",
        {"quote": "leave it", "kind": "correction", "rule": "Never edit the lock file by hand."},
    )
    world.each("review --yes; demo")


def _moving(world):
    source = world.write(
        world.folder / "ecc/instincts/personal/pin.md", instinct_text("pin", "Pin versions.")
    )
    world.json("migrate", "ecc", world.folder / "ecc", "--dry-run")
    broken = world.write(world.folder / "broken.md", instinct_text("broken", confidence=-1))
    world.json("import", source, broken)
    world.json("validate", source)
    world.fields["validate"] |= set(fields_of(json.loads(world.run("validate", broken, "--json").out)))
    notes = world.write(world.folder / ".workbuddy/memory/2025-12-01.md", "- The shop opened in May.\n")
    world.json("migrate", "workbuddy", notes.parent)
    world.json(
        "memory", "import", world.write(world.folder / "facts.jsonl", '{"text": "Rent is monthly."}\n')
    )
    fact = world.json("memory", "add", "The logo has a fox.")["id"]
    world.each(f"memory edit {fact} --tag brand; memory unhelpful {fact}; memory forget {fact}")


def _skills(world):
    text = "---\nname: deploy\ndescription: Use when deploying.\n---\n\nRun the script.\n"
    world.json("skill", "add", world.write(world.folder / "deploy/SKILL.md", text).parent)
    world.each("skill link deploy; skill unlink deploy; skill deprecate deploy")
    (world.project / "CLAUDE.md").write_text("# Shop\n\n## Rules\n\n- Keep it tiny.\n")
    world.json("skill", "reapply")


def _teams(world):
    team = world.folder / "team.git"
    world.git("init", "-q", "--bare", "-b", "main", team, cwd=world.folder)
    world.json("team", "init", team)
    world.json("team", "add", "acme", team)
    world.json("publish", "--dry-run")
    branch = world.json("share", "use-uv", "--team", "acme", "--yes")["branch"]
    world.git("update-ref", "refs/heads/main", branch, cwd=team)
    world.each("team update; team mute use-uv; team list; team unmute use-uv; team remove acme")


def _study(world):
    world.each("study document --request; study document --no-model")
    world.json("study", "cold-start", "pass", "--evidence", "A new session answered every self-check.")
    world.each("study mastery --id K-001 --level applied --evidence unaided")
    world.each("study review --subject K-001 --result fail")
    (log,) = world.store.glob("projects/*/study/*/PROJECT_STUDY_LOG.md")
    world.write(log, log.read_text("utf-8").replace("| explain | fail |", "| explain | pass |"))
    world.each("save; study repair")
    world.each("study review --subject K-001 --result pass --due 2026-03-01")
    world.each("study export ../copy; study import ../copy --study copy; study migrate --yes")
    world.json("study", "start", "--goal", "Read it again", "--study", "again", "--language", "en")
    studying.play(world, until=studying.PAUSED, since=1)
    (world.project / "rle.py").write_text((world.project / "rle.py").read_text() + "# The end.\n")
    question = studying.side_question(world)["id"]
    studying.save(world, "question", id=question, reason="Put more plainly", conclusion="It has no length")
    read = {"checked": "encode", "status": "confirmed"}
    studying.refusal(world, "evidence", location="rle.py:800", **read)
    studying.save(world, "retry", location="rle.py:8")
    studying.refusal(world, "evidence", location="rle.py:900", **read)
    world.json("study", "discard")
    for operation, fields in ENTRIES.items():
        studying.save(world, operation, **fields)


def _tools(world):
    async def conversation(client):
        async def call(tool, **arguments):
            answer = await client.call_tool(tool, arguments)
            assert not answer.is_error, answer.content
            world.fields[f"mcp {tool}"] |= set(fields_of(answer.structured_content))
            return answer.structured_content

        signal = {"quote": "sort them", "kind": "rule", "rule": "Sort the exports by name."}
        proposed = await call("propose", signals=[signal])
        await call("proposals")
        await call("reading_request", since="30d")
        await call("wording_request", job="daily-note")
        await call("wording_answer", job="daily-note", answer={"days": []})
        await call("wording_answer", job="playbooks", answer={"procedures": []})
        await call("wording_answer", job="evolve", answer={"request": "", "duplicates": [], "clusters": []})
        await call("apply", ids=[proposed["proposals"][0]["id"]])
        await call("search", query="uv")
        await call("show", id="use-uv")
        await call("context", prompt="pip")
        await call("task", action="start", text="Count the stock")
        await call("task", action="done")
        await call("feedback", rating="good")
        await call("study_status")
        await call("study", operation="note", fields={"text": "Examples help me"})

    with_client(world, conversation)


def _removing(world):
    home = world.cwd
    for name in ("fork", "attic", "draft"):
        world.cwd = world.repository(name, f"https://example.com/acme/{name}.git")
        world.add(f"in-{name}")
    world.cwd = home
    world.each("projects link fork; projects merge attic shop --yes; projects delete draft --yes")
    world.each("projects gc --yes; prune; instinct remove pin; uninstall claude")
    world.each("config unset context.prompt_lessons --shared; completion bash; help status")
    world.json("purge", "--yes", stdin="Rent is monthly")
    world.json("skill", "new", "audit")
