import json

from tests.support.mcp import with_client
from tests.support.studying import LAST_CARD, PAUSED, add_program, script


def test_an_agent_teaches_over_mcp(world):
    add_program(world)

    async def conversation(client):
        for step in script()[:PAUSED]:
            assert not (await client.call_tool("study", step)).is_error
        calls = [{"operation": "help", "fields": {"operation": "card"}}, {"operation": "card"}]
        results = [await client.call_tool("study", call) for call in calls]
        return [result.content[0].text for result in (*results, await client.call_tool("study_status", {}))]

    told, refused, status = with_client(world, conversation)
    assert list(json.loads(told)) == ["card"]
    assert "self_check is missing" in refused
    assert json.loads(status)["transaction"] == "TX-0005"
    assert "Origin: agent" in world.git("log", "-1", "--format=%B")


def test_an_agent_writes_the_document_over_mcp(world, study_at):
    study_at(LAST_CARD)

    async def conversation(client):
        for step in script()[LAST_CARD:]:
            assert not (await client.call_tool("study", step)).is_error
        reader = {"result": "pass", "evidence": "A new session answered all 3 self-checks correctly."}
        calls = [{"operation": "stale"}, {"operation": "ready"}]
        calls += [{"operation": "document", "fields": {"dry_run": flag}} for flag in (True, False)]
        calls += [{"operation": "cold-start", "fields": reader}]
        return [json.loads((await client.call_tool("study", call)).content[0].text) for call in calls]

    stale, ready, shown, document, cold_start = with_client(world, conversation)
    assert (stale["stale"], ready["ready"], shown["commit"]) == ([], True, None)
    assert (document["receipt"], cold_start["receipt"]) == ("saved", "saved")
    assert "Origin: agent" in world.git("log", "-1", "--format=%B", document["commit"])
    assert world.json("study", "check")["problems"] == []
