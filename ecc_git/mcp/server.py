"""The MCP server, assembled from the lesson, task and study tools."""

from mcp.server import MCPServer

from ecc_git import __version__
from ecc_git.mcp import lessons, study, tasks
from ecc_git.mcp.tools import Tools

_INSTRUCTIONS = (
    "This server holds what the user has taught their agents. Report a lasting preference or a correction"
    " with `propose`. Call `apply` only after the user has said yes to that proposal."
)


def build(store: str | None) -> MCPServer:
    server = MCPServer("ecc-git", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(server, store)
    lessons.register(tools)
    tasks.register(tools)
    study.register(tools)
    return server
