"""Studying a codebase node by node. A study's ledger is two Markdown files, the LOG and the QA."""
