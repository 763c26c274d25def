"""Package scripts, make targets, just recipes and mise tasks: how commands call them and files define them."""

import json
import posixpath
import re
import tomllib
from typing import NamedTuple

SCRIPT, TARGET, RECIPE, MISE_TASK = "script", "make target", "just recipe", "mise task"
MANIFESTS = {
    SCRIPT: ("package.json",),
    TARGET: ("Makefile", "makefile", "GNUmakefile", "*.mk"),
    RECIPE: ("justfile", "Justfile", ".justfile", "*.just"),
    MISE_TASK: ("mise.toml", ".mise.toml"),
}
_KINDS = {"make": TARGET, "gmake": TARGET, "just": RECIPE, "mise": MISE_TASK}
_KINDS |= dict.fromkeys(("npm", "pnpm", "yarn", "bun"), SCRIPT)
_COMMON = "add audit bin config create exec help i info init install link list ls outdated pack patch publish"
_COMMON += " remove rm uninstall unlink up update upgrade version why"
_BUILT_IN = {
    "pnpm": f"{_COMMON} dedupe deploy dlx doctor env fetch import licenses prune rebuild root setup store",
    "yarn": f"{_COMMON} cache check dedupe dlx import licenses node plugin rebuild set workspaces",
    "bun": f"{_COMMON} build pm repl test x",
}
_FOLDER_OPTIONS = {"-C", "--dir", "--directory", "--prefix", "--cwd"}
_PACKAGE_OPTIONS = {"--filter", "-F", "--workspace", "workspace"}
_ANY_PACKAGE_OPTIONS = {"-r", "--recursive", "--workspaces", "-ws"}
_RULE = re.compile(r"(?m)^([^\s#:=][^#:=\n]*)::?(?![:=])(.*(?:\n\t.*)*)")
_RECIPE = re.compile(r"(?m)^(?:alias +([\w-]+) *:=|@?([\w-]+)[^:\n]*:(?!=))(.*(?:\n[ \t].*)*)")


class Call(NamedTuple):
    kind: str
    program: str
    name: str
    folder: str  # from an option such as -C
    package: str  # the workspace that the command names, `*` for all, or empty
    may_be_binary: bool  # `pnpm eslint` runs an installed program if there is no such script


def calls_in(words: list[str]) -> list[Call]:
    """Return the tasks that a command runs."""
    program, kind = words[0], _KINDS.get(words[0])
    if kind is None or {"-f", "--file", "--justfile", "--if-present"} & set(words):
        return []
    folder = package = ""
    names: list[str] = []
    rest = iter(words[1 : words.index("--") if "--" in words else None])
    for word in rest:
        option, _, value = word.partition("=")
        if option in _FOLDER_OPTIONS:
            folder = value or next(rest, "")
        elif option in _PACKAGE_OPTIONS or (program, option) == ("npm", "-w"):
            package = value or next(rest, "")
        elif option in _ANY_PACKAGE_OPTIONS:
            package = "*"
        elif not word.startswith("-") and "=" not in word:
            names.append(word)
    says_run = kind in (SCRIPT, MISE_TASK) and names[:1] in (["run"], ["run-script"])
    if kind != TARGET:
        names = names[1:2] if says_run else [name for name in names[:1] if _is_shorthand(program, name)]
    may_be_binary = kind == SCRIPT and program != "npm" and not (says_run and program == "pnpm")
    plain = (name for name in names if re.fullmatch(r"\w[\w:./-]*", name))
    return [Call(kind, program, name, folder, package, may_be_binary) for name in plain]


def _is_shorthand(program: str, name: str) -> bool:
    """Say whether the program, given this name without `run`, looks for a task."""
    if program == "npm":
        return name in ("test", "start", "stop")
    return program != "mise" and name not in _BUILT_IN.get(program, "").split()


def is_manifest(kind: str, path: str) -> bool:
    name = posixpath.basename(path)
    return name in MANIFESTS[kind] or f"*{posixpath.splitext(name)[1]}" in MANIFESTS[kind]


def tasks_in(kind: str, text: str) -> dict[str, str] | None:
    """Return each task of a manifest with what it runs, or None if the manifest cannot be parsed."""
    if kind == RECIPE:
        return {alias or name: body.strip() for alias, name, body in _RECIPE.findall(text)}
    if kind == TARGET:
        rules = _RULE.findall(re.sub(r"\\\r?\n", " ", text))
        return {name: re.sub("#.*", "", body).strip() for names, body in rules for name in names.split()}
    try:
        tasks = (
            json.loads(text or "{}").get("scripts") if kind == SCRIPT else tomllib.loads(text).get("tasks")
        )
        return {name: str(body) for name, body in (tasks or {}).items()}
    except (ValueError, AttributeError):
        return None


def may_define(call: Call, text: str) -> bool:
    """Say whether a manifest defines the task, or could in a way that takes running it to see."""
    tasks = tasks_in(call.kind, text)
    if tasks is None or call.name in tasks:
        return True
    name = re.escape(call.name)
    if call.kind == MISE_TASK:
        return bool(re.search(rf"alias.*[\"']{name}[\"']", text))
    if call.kind == SCRIPT:
        package = "typescript" if call.name == "tsc" else name
        return call.may_be_binary and bool(re.search(rf'"(?:@[\w-]+/)?{package}(?:/\w+|-cli)?"\s*:', text))
    patterns = (re.escape(task) for task in tasks if "%" in task or ("$" in task and task[0] != "$"))
    if any(re.fullmatch(re.sub(r"%|\\\$.*", ".+", pattern), call.name) for pattern in patterns):
        return True
    is_computed = any(task.startswith("$") for task in tasks) or "$(eval" in text
    assigned = re.search(rf"(?m)^\w+\s*[:+?]?=.*(?<![\w/.-]){name}(?![\w/.-])", text.replace("\\\n", " "))
    return ".DEFAULT" in tasks or (is_computed and bool(assigned))


def includes_in(text: str) -> list[str]:
    """Return the files that a Makefile or justfile includes, as they are written."""
    lines = re.findall(r"(?m)^[-s]?(?:include|import\??) +([^#\n]+)", text)
    return [name.strip("'\"") for line in lines for name in line.split()]


def package_name(text: str) -> str:
    found = re.search(r'"name"\s*:\s*"([^"]*)"', text)
    return found[1] if found else ""


def renamed_call(call: Call, written: str, new_name: str) -> str:
    """Rewrite a command, which ends in its task's name, for a new name. `npm test` may then need `run`."""
    start = written.removesuffix(call.name)
    needs_run = not _is_shorthand(call.program, new_name) and not {"run", "run-script"} & set(start.split())
    return f"{start}run {new_name}" if needs_run else start + new_name
