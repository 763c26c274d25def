"""Telling when a prompt and a lesson, or a whole store, are about different programming languages."""

from collections.abc import Iterable
from functools import cache

from ecc_git.store.index.reader import Index
from ecc_git.store.index.search import frequencies
from ecc_git.text.tokens import stem

# The words that give a language away: its name, its tools, its file suffix and the words of its errors.
_SIGNS = (
    "python pip pytest django flask fastapi pandas numpy traceback venv conda pytorch valueerror keyerror"
    " attributeerror importerror modulenotfounderror indexerror nameerror nonetype",
    "typescript javascript tsx jsx npm pnpm react vitest jest eslint",
    "rust rustc cargo rs clippy tokio",
    "golang goroutine gofmt",
    "java kotlin jvm maven gradle nullpointerexception",
    "ruby rails rb rspec nilclass nomethoderror",
    "php laravel symfony",
    "cpp gcc clang cmake segfault malloc",
    "csharp dotnet nuget nullreferenceexception",
    "swift xcode swiftui",
    "elixir erlang",
    "haskell ghc",
    "dart flutter",
    "scala sbt",
    "perl",
    "lua",
)
_LEAST_MENTIONS = 10  # a store with fewer has no language of its own
_DOMINANCE = 4


@cache
def _languages() -> list[set[str]]:
    return [set(map(stem, signs.split())) for signs in _SIGNS]


def signs_of(terms: Iterable[str]) -> set[str]:
    """Return all the signs of each language that these terms name."""
    named = set(terms)
    return {sign for signs in _languages() if signs & named for sign in signs}


def foreign_signs(index: Index, prompt_terms: list[str]) -> set[str]:
    """Return the signs of the prompt's languages if the store is plainly about another, or else nothing."""
    languages, named = _languages(), signs_of(prompt_terms)
    if not named:
        return set()
    counts = frequencies(index, (sign for signs in languages for sign in signs))
    own = sum(counts.get(sign, 0) for sign in named)
    most = max(sum(counts.get(sign, 0) for sign in signs - named) for signs in languages)
    return named if most >= max(_LEAST_MENTIONS, _DOMINANCE * own) else set()
