"""What applying a proposal would change. Each kind of proposal has its own type."""

from msgspec import Struct

from ecc_git.kinds.instincts.confidence import APPROVED
from ecc_git.kinds.skills.discovery import Target


class NewInstinct(Struct, tag="instinct"):
    confidence: float = APPROVED


class NewFact(Struct, tag="fact"):
    pass


class NewSkill(Struct, tag="skill"):
    name: str
    steps: list[str] = []  # if empty, the proposal's rule is the only step


class FileEdit(Struct, tag="edit"):
    """One line for a skill or an instruction file."""

    target: Target
    file: str  # where the target lay when the edit was planned
    label: str  # the file's name as a person would write it
    section: str
    new_section: bool
    replaces: str = ""
    overlay: bool = False  # the file stays as it is, and the hook supplies the line
    overlaps: list[str] = []  # the ids of other proposals that touch the same lines


class WholeFiles(Struct, tag="files"):
    """Files of the store that the tool has written out in full."""

    kind: str
    files: dict[str, str | None]  # the text by path, the record first; None deletes the file
    bases: dict[str, str]  # the texts that those files had when this was proposed
    executable: list[str] = []
    evolves: list[str] = []  # the ids of the instincts that the record is made of
    team: str = ""  # the team that offers it
    rejection_deletes: list[str] = []

    @property
    def record_path(self) -> str:
        return next(iter(self.files))


Change = NewInstinct | NewFact | NewSkill | FileEdit | WholeFiles
