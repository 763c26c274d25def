"""Lessons for coding agents, kept in git."""

# The hook imports this package on every tool call, so the API loads on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ecc_git.api import EccError, KnowledgeStore, SearchResult, open_store

__version__ = "0.2.0"
__all__ = ["EccError", "KnowledgeStore", "SearchResult", "open_store"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'ecc_git' has no attribute {name!r}")
    from ecc_git import api

    return getattr(api, name)
