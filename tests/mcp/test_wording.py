from tests.insights.test_distill import REPORTS, did
from tests.suggest.test_evolve import add_migrations
from tests.support.mcp import with_client
from tests.support.proposals import waiting
from tests.support.wording import items, step


def answered(world, job, answer_to):
    """Ask for a job's requests, answer the first, and return the tool's result."""

    async def conversation(client):
        asked = await client.call_tool("wording_request", {"job": job})
        answer = answer_to(items(asked.structured_content["requests"][0]))
        return await client.call_tool("wording_answer", {"job": job, "answer": answer})

    return with_client(world, conversation)


def test_an_agent_words_a_skill_that_then_waits_for_review(world):
    def answer_to(asked):
        steps = [step("Back up the schema.", "backup"), step("Write a rollback script.", "rollback")]
        steps.append(step("Set a lock timeout of five seconds.", "lock"))
        skill = {"id": asked[-1]["id"], "skip": "", "kind": "skill", "name": "migrate-safely", "steps": steps}
        skill["description"] = "Use when changing the schema."
        return {"request": "", "duplicates": [], "clusters": [skill]}

    add_migrations(world)
    answered(world, "evolve", answer_to)
    assert waiting(world) == ["Evolve 3 instincts into the skill migrate-safely"]


def test_an_agent_words_a_playbook_that_then_waits_for_review(world):
    def answer_to(asked):
        first, second, *_ = (task["id"] for task in asked[0]["tasks"])
        steps = [step("Export the orders and draw the charts.", first), step("Mail finance.", second)]
        playbook = {"id": asked[0]["id"], "skip": "", "name": "report-sales", "steps": steps}
        return {"procedures": [playbook | {"description": "Use when asked for the weekly sales figures."}]}

    did(world, REPORTS)
    answered(world, "playbooks", answer_to)
    assert "Add the playbook report-sales" in waiting(world)


def test_an_agent_words_the_day_and_a_malformed_answer_is_refused_with_its_place(store):
    store.prompt("Fix the login timeout in the checkout service")
    refusal = answered(store, "daily-note", lambda _: {"days": [1]})
    assert refusal.is_error and "days/0" in refusal.content[0].text
    day = {"date": "2026-01-10", "done": ["Fixed the login timeout."], "open": []}
    assert answered(store, "daily-note", lambda _: {"days": [day]}).structured_content["commit"]
    assert "Fixed the login timeout." in store.injected(session="s2")
