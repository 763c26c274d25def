from tests.support.mcp import with_client


def test_an_agent_runs_the_loop_through_the_tools(store):
    store.prompt("we install with uv, never pip")

    async def conversation(client):
        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["apply"]
        signal = {"quote": "we install with uv", "kind": "rule", "rule": "Install with uv."}
        (proposal,) = (await call("propose", signals=[signal]))["proposals"]
        assert proposal["origin"] == "user"
        assert await call("proposals") == {"proposals": [proposal]}
        assert (await call("context"))["text"] == ""
        (applied,) = (await call("apply", ids=[proposal["id"]]))["applied"]
        assert "Install with uv." in (await call("context"))["text"]
        assert (await call("search", query="uv"))["results"][0]["id"] == applied["record"]
        assert (await call("search", query="uv", until="2020-01-01"))["results"] == []
        assert "## Action" in (await call("show", id=applied["record"]))["text"]
        return await client.call_tool("show", {"id": "nothing"})

    refusal = with_client(store, conversation)
    assert refusal.is_error
    assert "ecc-git search" in refusal.content[0].text
