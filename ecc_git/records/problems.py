"""What a validator reports."""

from typing import NamedTuple

from ecc_git.core.errors import EccError


class Fault(Exception):
    """Something wrong at a line of a text whose path is not known here."""

    def __init__(self, line: int, what: str, fix: str) -> None:
        super().__init__(f"{what}; {fix}")
        self.line = line


class Problem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Invalid(EccError):
    def __init__(self, problems: list[Problem], hint: str = "Nothing was saved. Fix it and retry.") -> None:
        details = [problem._asdict() for problem in problems]
        super().__init__("invalid", "\n".join(map(str, problems)), hint, problems=details)
        self.problems = problems
