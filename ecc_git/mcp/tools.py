"""Registration of functions as MCP tools. Each function takes a workspace as its first argument."""

import inspect
import sqlite3
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ecc_git.core.errors import EccError
from ecc_git.kinds.opening import open_workspace

Result = dict[str, Any]
Tool = Callable[..., Result]


class Tools:
    def __init__(self, server: MCPServer, store: str | None) -> None:
        self.server = server
        self.store = store

    def reads(self, function: Tool) -> None:
        self._add(function, ToolAnnotations(read_only_hint=True, open_world_hint=False))

    def records(self, function: Tool) -> None:
        """Add a tool that writes to the store but does not change how agents behave."""
        annotations = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
        self._add(function, annotations)

    def needs_approval(self, function: Tool) -> None:
        """Add a tool that changes how agents behave, so that the host asks the user before each call."""
        annotations = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
        self._add(function, annotations, {"anthropic/requiresUserInteraction": True})

    def _add(self, function: Tool, annotations: ToolAnnotations, meta: dict[str, Any] | None = None) -> None:
        @wraps(function)
        def tool(**arguments: Any) -> Result:
            try:
                return function(open_workspace(self.store), **arguments)
            except EccError as error:  # only a ToolError's message reaches the agent
                raise ToolError(f"{error.message} {error.hint}") from None
            except (OSError, sqlite3.DatabaseError) as error:
                raise ToolError(f"The store cannot be used: {error}. See `ecc-git doctor`.") from None

        signature = inspect.signature(function)
        tool.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])  # type: ignore[attr-defined]
        self.server.add_tool(tool, description=inspect.getdoc(function), annotations=annotations, meta=meta)
