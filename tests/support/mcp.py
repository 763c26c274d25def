"""A session of the SDK's client with the real server."""

import asyncio

from mcp import Client, StdioServerParameters

from ecc_git.core.processes import own_command


def with_client(world, conversation):
    program, *arguments = own_command("mcp")

    async def talk():
        server = StdioServerParameters(command=program, args=arguments, env=world.env, cwd=world.cwd)
        async with Client(server) as client:
            return await conversation(client)

    return asyncio.run(talk())
