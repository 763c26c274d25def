"""The operations that change a study's ledger. The command line and MCP both use this table."""

from ecc_git.study.operations import entries, knowledge, lifecycle, questions, repair, route

_MIDDLE = (each for module in (route, questions, knowledge, entries, repair) for each in module.OPERATIONS)
OPERATIONS = {operation.name: operation for operation in (*lifecycle.OPENING, *_MIDDLE, *lifecycle.CLOSING)}
