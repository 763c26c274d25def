"""Telling whether a host that also runs Claude Code's hooks has a working hook of its own."""

import os

from ecc_git.core import files, utf8


def is_registered(hooks_file: str, ending: str) -> bool:
    """Tell whether a JSON file has our hook's command with this ending, and the program is still there."""
    try:
        text = utf8.decode(files.read_bytes(hooks_file) or b"")
    except OSError:
        return False  # then the host cannot read that file either
    for before in text.split(ending)[:-1]:
        command = before.rpartition('"')[2]
        program = command.removesuffix("'").rpartition("'" if command.endswith("'") else " ")[2]
        is_gone = os.path.isabs(program) and not os.path.exists(program)
        if program.endswith(("ecc-git-hook", "ecc-git-hook.exe", "ecc_git.hook")) and not is_gone:
            return True
    return False
