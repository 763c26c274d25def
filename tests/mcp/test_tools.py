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
        assert await call("proposals") == {"proposals": [proposal], "unreadable": []}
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


def test_a_damaged_index_is_rebuilt_for_the_agent(store):
    store.add("a")
    index = store.store / ".git/ecc/index.sqlite"
    data = index.read_bytes()
    index.write_bytes(data[:12288] + b"x" * (len(data) - 12288))
    answer = with_client(store, lambda client: client.call_tool("search", {"query": "uv"}))
    assert [result["id"] for result in answer.structured_content["results"]] == ["a"]
