"""The errors that parsers and validators report."""

from typing import NamedTuple

from ecc_git.core.errors import EccError


class Fault(Exception):
    """An error at a line of a text, with advice on fixing it. The caller knows the file's path."""

    def __init__(self, line: int, what: str, fix: str) -> None:
        super().__init__(f"{what}; {fix}")
        self.line = line


class LimitExceeded(Fault):
    """The text is too large or too deeply nested, so no other way of reading it should be tried."""


class Problem(NamedTuple):
    """A fault together with the path of its file."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Invalid(EccError):
    """The error of a command that refuses to go on because validation found problems."""

    def __init__(self, problems: list[Problem], hint: str = "Nothing was saved. Fix it and retry.") -> None:
        details = [problem._asdict() for problem in problems]
        super().__init__("invalid", "\n".join(map(str, problems)), hint, problems=details)
        self.problems = problems
