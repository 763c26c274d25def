"""The MCP server, which offers each tool with a hint about what the tool may change."""

import inspect
import sqlite3
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ecc_git import __version__
from ecc_git.core.errors import EccError
from ecc_git.kinds.opening import open_workspace
from ecc_git.mcp import tools

Tool = Callable[..., tools.Result]

_INSTRUCTIONS = (
    "This server holds what the user has taught their agents. Report a lasting preference or a correction"
    " with `propose`. Call `apply` only after the user has said yes to that proposal."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_RECORDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# Such a tool changes how agents behave, so the host asks the user before each call.
_NEEDS_APPROVAL = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_TOOLS: list[tuple[ToolAnnotations, list[Tool]]] = [
    (_READS, [tools.search, tools.show, tools.context, tools.proposals]),
    (_RECORDS, [tools.reading_request, tools.propose, tools.wording_request, tools.wording_answer]),
    (_NEEDS_APPROVAL, [tools.apply]),
    (_RECORDS, [tools.task, tools.feedback]),
    (_READS, [tools.study_status]),
    (_RECORDS, [tools.study]),
]


def build(store: str | None) -> MCPServer:
    server = MCPServer("ecc-git", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for hints, functions in _TOOLS:
        meta = {"anthropic/requiresUserInteraction": True} if hints is _NEEDS_APPROVAL else None
        for function in functions:
            tool = _with_workspace(function, store)
            server.add_tool(tool, description=inspect.getdoc(function), annotations=hints, meta=meta)
    return server


def _with_workspace(function: Tool, store: str | None) -> Tool:
    """Supply a tool's first argument, and hide that argument from the agent."""

    @wraps(function)
    def tool(**arguments: Any) -> tools.Result:
        try:
            workspace = open_workspace(store)
            with workspace.store.in_use():
                return function(workspace, **arguments)
        except EccError as error:  # only a ToolError's message reaches the agent
            raise ToolError(f"{error.message} {error.hint}") from None
        except (OSError, sqlite3.DatabaseError) as error:
            raise ToolError(f"The store cannot be used: {error}. See `ecc-git doctor`.") from None

    signature = inspect.signature(function)
    tool.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])  # type: ignore[attr-defined]
    return tool
