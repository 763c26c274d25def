"""The table of operations, which serves both the command line and MCP."""

from ecc_git.study.operations import closing, entries, knowledge, questions, route, starting

OPERATIONS = {
    operation.name: operation
    for module in (starting, route, questions, knowledge, entries, closing)
    for operation in module.OPERATIONS
}
