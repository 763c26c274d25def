"""Where a project keeps its exported sessions."""

import os
from pathlib import Path

from ecc_git.sessions.project import Project, working_folder

FOLDER = Path(".specstory", "history")


def files_of(project: Project) -> list[Path]:
    """List the files in the project's history folders, from the working folder up to the project's root."""
    here = Path(os.path.realpath(working_folder()))
    inside = [f for f in (here, *here.parents) if project.worktree and f.is_relative_to(project.worktree)]
    folders = [*inside, Path(project.worktree), Path(project.root)] if project.root else [here]
    return [path for folder in dict.fromkeys(folders) for path in files_in(folder / FOLDER)]


def files_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.glob("*.md") if path.is_file())
    except OSError:
        return []
