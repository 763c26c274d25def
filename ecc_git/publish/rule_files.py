"""The files that we write into the hosts' rule folders, one for each set of globs."""

import json
import re
from collections.abc import Sequence

from ecc_git.hosts.loading import LOADINGS, RuleFolder
from ecc_git.instructions.generated import OWN_BLOCK
from ecc_git.publish import block
from ecc_git.publish.items import Item
from ecc_git.text.digest import digest

PREFIX = f"{OWN_BLOCK}-"
OWN_FOLDERS = {host: loading.rule_folders[0] for host, loading in LOADINGS.items() if loading.rule_folders}


def name_for(folder: RuleFolder, globs: tuple[str, ...] = ()) -> str:
    words = re.findall("[a-z0-9]+", " ".join(globs).lower())[:3]
    stem = "-".join([*(word[:20] for word in words), digest(*globs, length=6)]) if globs else "lessons"
    return f"{folder.path}/{PREFIX}{stem}{folder.suffix}"


def folder_of(name: str) -> RuleFolder | None:
    """Return the folder of a file that has the name of one of our rule files."""
    for folder in OWN_FOLDERS.values():
        if name.startswith(f"{folder.path}/{PREFIX}") and name.endswith(folder.suffix):
            return folder
    return None


def render(folder: RuleFolder, globs: tuple[str, ...], items: Sequence[Item]) -> str:
    """Return a rule file that loads for these globs, or always if there are none."""
    lines = []
    if folder.lists_globs:
        quoted = [f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs]
        lines += [f"{folder.key}:", *quoted] if globs else []
    elif globs or not folder.always_key:
        joined = ",".join(globs) or "**"
        lines.append(f"{folder.key}: {json.dumps(joined, ensure_ascii=False) if folder.is_yaml else joined}")
    if folder.always_key:
        lines.append(f"{folder.always_key}: {json.dumps(not globs)}")
    header = "\n".join(["---", *lines, "---", "", ""]) if lines else ""
    return block.render(items, header) + "\n"
