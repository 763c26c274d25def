"""Study ledgers: learning a codebase node by node."""
