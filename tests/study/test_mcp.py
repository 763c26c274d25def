import json

from tests.support.mcp import with_client
from tests.support.studying import PAUSED, add_program, script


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
