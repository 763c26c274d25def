"""The table of operations, which serves both the command line and MCP."""

from ecc_git.study.operations import entries, knowledge, lifecycle, questions, repin, route

_MIDDLE = (each for module in (repin, route, questions, knowledge, entries) for each in module.OPERATIONS)
OPERATIONS = {operation.name: operation for operation in (*lifecycle.OPENING, *_MIDDLE, *lifecycle.CLOSING)}
