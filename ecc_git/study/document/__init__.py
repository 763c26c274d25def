"""The study document, which teaches a finished study to a reader who was not there.

`generator.generate` writes and commits it. `check` validates a document of schema 1.0 to 1.2.
"""

from ecc_git.study.document.checks import check
from ecc_git.study.document.sections import call_graph

__all__ = ["call_graph", "check"]
