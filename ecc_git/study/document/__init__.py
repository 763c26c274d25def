"""PROJECT_STUDY_DOCUMENT.md: what a finished study leaves for a reader who was not there.

`generator.generate` makes it and commits it; `check` validates any one, of schema 1.0 to 1.2.
"""

from ecc_git.study.document.checks import check
from ecc_git.study.document.graph import call_graph

__all__ = ["call_graph", "check"]
