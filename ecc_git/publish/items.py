"""Choosing the lessons to publish, and wording each as one list item that is safe in any host's file."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.hosts.loading import PERSONAL_FILES
from ecc_git.kinds.instincts.confidence import APPROVED
from ecc_git.kinds.skills.edit import item_text
from ecc_git.store.index.lessons import Lesson, visible
from ecc_git.store.workspace import Workspace
from ecc_git.sync import outgoing
from ecc_git.text.digest import digest
from ecc_git.text.hidden import strip_hidden
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import ALLOW_MARKER, find_secrets

_CODE_SPAN = r"`[^`]*`"
_IMPORT = r"(?<![^\s(*_])@[^\s`()*]*[^\s`()*.,;:!?]"
_CONDITION = re.compile(r"(?i)(?:when(?:ever)?|before|after|while|if|during|on|in|for)\b")
_PERSONAL_DOMAINS = ("personal", "communication")
_PERSONAL_WORDS = re.compile(
    r"(?<![\w./-])(?:[Mm]e|[Mm]y|myself|I(?:['’]\w+)?)(?![\w/-]|\.\w)|我(?!们)"
    r"|(?i:\b(?:reply|respond|answer|talk|speak) (?:only |always )?in "
    r"(?:english|chinese|japanese|korean|spanish|french|german|portuguese|russian)\b)|[中英]文(?:回复|回答)"
)


class Item(NamedTuple):
    """A lesson as it is published."""

    key: str  # a hash of the lesson's id, by which a later run knows the lesson again
    text: str
    globs: tuple[str, ...] = ()
    rule: str = ""  # the text without its trigger
    written_into: str = ""  # for an edit, the instruction file that has it


class LeftOut(NamedTuple):
    id: str
    reason: str


class Selection(NamedTuple):
    lessons: dict[Item, Lesson]
    left_out: list[LeftOut]
    known_keys: set[str]  # of every lesson that this store has ever held for the project
    warnings: list[str]


def select(workspace: Workspace) -> Selection:
    scopes = workspace.scopes_for("project")
    selection = Selection({}, [], _known_keys(workspace, scopes), [])
    folders = outgoing.local_folders(workspace, workspace.project.id)
    for lesson in sorted(visible(workspace.index, scopes), key=lambda lesson: lesson.id):
        if reason := _why_left_out(lesson):
            selection.left_out.append(LeftOut(lesson.id, reason))
            continue
        original = _wording(lesson)
        text = outgoing.scrub(original, folders)
        paths = [outgoing.scrub(path, folders) for path in lesson.paths]
        if [text, *paths] != [original, *lesson.paths]:
            selection.warnings.append(
                f"{lesson.id}: paths or session ids were taken out. Check that it still holds."
            )
        _check_for_secrets(lesson.id, " ".join([text, *paths]), selection.warnings)
        globs = tuple(sorted({glob for path in paths if path[0] != "!" for glob in _host_globs(path)}))
        text = _with_exceptions(text, paths)
        selection.lessons[Item(_key(lesson.id), _inert(text), globs, lesson.text, lesson.target)] = lesson
    return selection


def _key(lesson_id: str) -> str:
    return digest(lesson_id.lower(), length=6)


def _known_keys(workspace: Workspace, scopes: list[str]) -> set[str]:
    if not workspace.index.meta["head"]:
        return set()
    folders = [f"{scope_folder(scope)}/{kind}" for scope in scopes for kind in ("instincts", "edits")]
    options = ["-z", "--format=", "--name-only", "--no-renames", "--full-history", "--no-show-signature"]
    paths = git.split(git.run(workspace.store.root, "log", *options, "HEAD", "--", *folders))
    return {_key(PurePosixPath(path).stem) for path in paths}


def _why_left_out(lesson: Lesson) -> str:
    """Return why a lesson stays with the person. Decay is ignored, so that the date changes no file."""
    if lesson.skill:
        return f"it belongs to the skill {lesson.skill}"
    if lesson.is_repair:
        return f"it only repairs a line of {lesson.target}"
    if lesson.error:
        return "it is given only when its error appears"
    if lesson.origin == "team":
        return "it belongs to a team"
    if not lesson.is_edit and lesson.weight < APPROVED:
        return f"its confidence is {lesson.weight:g}, below {APPROVED}"
    if lesson.is_edit and (lesson.data["target"][0] != "project" or lesson.target in PERSONAL_FILES):
        return "it is in a personal file"
    prose = re.sub(_CODE_SPAN, " ", lesson.text)
    if lesson.topic.lower() in _PERSONAL_DOMAINS or _PERSONAL_WORDS.search(prose):
        return "it reads as a personal habit"
    return ""


def _wording(lesson: Lesson) -> str:
    rule = one_line(item_text(re.sub(r"(?m)^\s*(?:`{3,}|~{3,})\w*\s*$", "", lesson.text).strip()))
    if not (trigger := one_line(lesson.cue).rstrip(".,:。：")):
        return rule
    if _CONDITION.match(trigger) or not trigger[0].isascii():
        return f"{trigger[0].upper()}{trigger[1:]}: {rule}"
    return f"When {trigger}: {rule}"


def _with_exceptions(text: str, paths: list[str]) -> str:
    """State the globs that start with `!` in words, because a host's header has no way to say them."""
    first = next((number for number, path in enumerate(paths) if path[0] == "!"), None)
    if first is None:
        return text
    excepted = ", ".join(f"`{path[1:]}`" for path in paths[first:] if path[0] == "!")
    restored = ", ".join(f"`{path}`" for path in paths[first:] if path[0] != "!")
    apart = f", apart from {restored}" if restored else ""
    return f"{text.rstrip('.')}. This does not apply to {excepted}{apart}."


def _check_for_secrets(lesson_id: str, text: str, warnings: list[str]) -> None:
    if ALLOW_MARKER in text:
        warnings.append(f"{lesson_id}: {ALLOW_MARKER} exempts it from the secret scan. Read it first.")
    elif secrets := find_secrets(text):
        hint = f"Nothing was written. Take it out with `ecc-git instinct edit {lesson_id} --action …`."
        raise EccError("invalid", f"{lesson_id} holds what looks like a secret ({secrets[0][2]}).", hint)


def _inert(text: str) -> str:
    """Keep a text from opening or closing a comment, and from importing a file with `@path`."""
    text = strip_hidden(text).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    return re.sub(f"({_CODE_SPAN})|{_IMPORT}", lambda found: found[1] or f"`{found[0]}`", text)


def _host_globs(pattern: str) -> list[str]:
    """Spell out a pattern of the .gitignore kind as globs from the project's root, which all hosts read."""
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        return [glob for choice in braces[1].split(",") for glob in _host_globs(before + choice + after)]
    # These characters would end the glob in some host's header, and `?` matches any of them.
    pattern = re.sub(r'[,`"<>]', "?", one_line(pattern))
    glob = pattern.removeprefix("./").strip("/")
    if glob in ("", ".", "*", "**", "**/*"):
        return ["**"]
    if "/" not in pattern.rstrip("/"):
        glob = f"**/{glob}"
    if pattern.endswith("/"):
        return [f"{glob}/**"]
    may_be_a_folder = not re.search(r"\*|.\.", glob.rpartition("/")[2])
    return [glob, f"{glob}/**"] if may_be_a_folder else [glob]
