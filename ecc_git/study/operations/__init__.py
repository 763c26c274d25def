"""The table of operations, which serves both the command line and MCP."""

from ecc_git.study.operations import closing, entries, knowledge, questions, repin, route, starting

OPERATIONS = {
    operation.name: operation
    for module in (starting, repin, route, questions, knowledge, entries, closing)
    for operation in module.OPERATIONS
}
