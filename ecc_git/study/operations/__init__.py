"""The table of operations, which serves both the command line and MCP."""

from ecc_git.study.operations import audit, entries, knowledge, questions, repin, route, start

OPERATIONS = {
    operation.name: operation
    for module in (start, repin, route, questions, knowledge, entries, audit)
    for operation in module.OPERATIONS
}
