"""The instruction files that a host loads in a project. The hook uses this, so it parses no Markdown."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ecc_git.core import utf8
from ecc_git.hosts.loading import LOADINGS, PERSONAL_FILES, SHARED_FILE, Loading, RuleFolder
from ecc_git.hosts.table import DEFAULT, HOSTS, in_home
from ecc_git.text.globs import covers

_MOST_BYTES = 1 << 20
_CODE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`"
_COMMENT = r"(?s)<!--.*?-->"
_IMPORT = r"(?:^|(?<=[\s(*_]))@((?:\\ |[^\s#()*])+)"

MISSING, OUTSIDE, TOO_DEEP = "missing", "outside", "too-deep"


class Import(NamedTuple):
    """An `@path`. Much that looks like one, such as `@types/node`, is none and counts as missing."""

    line: int
    written: str
    path: str
    problem: str  # MISSING, OUTSIDE or TOO_DEEP, or empty if the host loads the file


class InstructionFile(NamedTuple):
    path: str  # absolute, with links resolved
    name: str  # as the host finds it: relative to the project, or starting with ~/
    text: str
    loaded: int  # how many of its characters the host reads
    is_personal: bool  # it is the person's own, and no teammate has it
    paths: tuple[str, ...] = ()  # if any, it loads only for files that match one of these globs
    on_request: bool = False  # it loads only if the agent or the person asks for it
    imports: tuple[Import, ...] = ()

    @property
    def is_always_loaded(self) -> bool:
        return not self.paths and not self.on_request


def loaded_files(worktree: str, host: str, nested: bool = False) -> list[InstructionFile]:
    """Return the files that a host loads, or the default host if none is named, the project's first.

    With `nested`, the files of subfolders are included, which takes a search of the repository.
    """
    loading = LOADINGS.get(host, LOADINGS[DEFAULT.name])
    reader = _Reader(worktree, loading)
    if worktree:
        for name in _top_files(worktree, loading):
            reader.add(name, is_personal=name in PERSONAL_FILES)
        for folder in loading.rule_folders:
            reader.add_rules(folder, os.path.join(worktree, folder.path), folder.path, is_personal=False)
        for name in _nested_files(worktree, loading) if nested else ():
            reader.add(name, is_personal=False, paths=(f"{os.path.dirname(name)}/**",))
    for name in [name for name in loading.user_files if os.path.isfile(in_home(name))][:1]:
        reader.add(f"~/{name}", is_personal=True)
    if own := loading.user_rule_folder:
        reader.add_rules(own, in_home(own.path), f"~/{own.path}", is_personal=True)
    return list(reader.found.values())


def loaded_text(worktree: str, host: str, touched: Sequence[str] = ()) -> str:
    """Return the instructions that a host loads in every session, and those for the `touched` files."""
    files = (
        file
        for file in loaded_files(worktree, host)
        if file.is_always_loaded or any(covers(list(file.paths), path) for path in touched)
    )
    return "\n\n".join(visible_text(file, host) for file in files)


def visible_text(file: InstructionFile, host: str) -> str:
    """Return the text that the agent sees of a file."""
    text = file.text[: file.loaded]
    drops_comments = "<!--" in text and LOADINGS.get(host, LOADINGS[DEFAULT.name]).drops_comments
    return re.sub(_COMMENT, "", text) if drops_comments else text


def hosts_in_use(worktree: str) -> list[str]:
    """Return the hosts whose files or folders the project has."""
    return [name for name, loading in LOADINGS.items() if _existing(worktree, loading.marks, os.path.exists)]


def main_file(worktree: str, host: str) -> str | None:
    """Return the file that new rules go into: the named host's own, or else that of another host.

    Where that file imports or links to AGENTS.md, they go there, so that other hosts get them too.
    """
    for name in dict.fromkeys([host if host in LOADINGS else DEFAULT.name, *HOSTS]):
        if tops := [top for top in _top_files(worktree, LOADINGS[name]) if top not in PERSONAL_FILES]:
            shared = os.path.realpath(os.path.join(worktree, SHARED_FILE))
            loaded = (file.path for file in loaded_files(worktree, name) if file.is_always_loaded)
            return SHARED_FILE if shared in loaded else tops[0]
    return None


def _existing(
    worktree: str, names: tuple[str, ...], test: Callable[[str], bool] = os.path.isfile
) -> list[str]:
    return [name for name in names if worktree and test(os.path.join(worktree, name))]


def _top_files(worktree: str, loading: Loading) -> Iterator[str]:
    for group in loading.groups:
        yield from next(filter(None, (_existing(worktree, names) for names in group)), [])


def _nested_files(worktree: str, loading: Loading) -> list[str]:
    """Return one file for each subfolder that has any, leaving out what git ignores."""
    from ecc_git.core import git

    if not loading.nested:
        return []
    patterns = [f":(glob)*/**/{name}" for name in loading.nested]
    listed = git.ask(
        worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns
    )
    names = sorted(set(filter(None, (listed or "").split("\0"))))
    names.sort(key=lambda name: -loading.nested.index(os.path.basename(name)))  # the preferred name wins
    return sorted({os.path.dirname(name): name for name in names}.values())


class _Reader:
    """Reads each file once, with the files that it imports, until the host's limit is spent."""

    def __init__(self, worktree: str, loading: Loading) -> None:
        self.root = os.path.realpath(worktree) if worktree else ""
        self.loading = loading
        self.found: dict[str, InstructionFile] = {}

    def add_rules(self, folder: RuleFolder, path: str, name: str, is_personal: bool) -> None:
        for parent, folders, files in os.walk(path):
            folders.sort()
            for file in sorted(file for file in files if file.endswith(folder.suffix)):
                whole = os.path.join(parent, file)
                if is_personal or self._is_inside(os.path.realpath(whole)):
                    inner = os.path.relpath(whole, path).replace(os.sep, "/")
                    self.add(f"{name}/{inner}", is_personal, *_scope_of(_read(whole), folder))

    def add(
        self,
        name: str,
        is_personal: bool,
        paths: tuple[str, ...] = (),
        on_request: bool = False,
        hops: int = 0,
    ) -> None:
        written = in_home(name[2:]) if name.startswith("~/") else os.path.join(self.root, name)
        path = os.path.realpath(written)
        if path in self.found or not os.path.isfile(path):
            return
        text = _read(path)
        imports = tuple(self._imports(written, text, name.startswith(("~/", "/")), hops))
        loaded = self._within_limit(name, text)
        self.found[path] = InstructionFile(path, name, text, loaded, is_personal, paths, on_request, imports)
        for imported in (imported for imported in imports if not imported.problem):
            self.add(self._name_of(imported.path), is_personal, paths, on_request, hops + 1)

    def _within_limit(self, name: str, text: str) -> int:
        """Return how many characters fit. The files of the folders above a file use up the limit first."""
        if self.loading.byte_limit is None or name.startswith("~/"):
            return len(text)
        above = (
            file for file in self.found.values() if name.startswith("".join(file.name.rpartition("/")[:2]))
        )
        room = self.loading.byte_limit - sum(len(utf8.encode(file.text)) for file in above)
        return len(utf8.encode(text)[: max(0, room)].decode(errors="ignore"))

    def _imports(self, file: str, text: str, may_leave: bool, hops: int) -> Iterator[Import]:
        if not self.loading.import_hops or "@" not in text:
            return
        prose = re.sub(_COMMENT, _blanked, re.sub(_CODE, _blanked, text))
        for found in re.finditer(_IMPORT, prose):
            written = found[1].replace("\\ ", " ")
            spellings = (os.path.expanduser(name) for name in (written, written.rstrip(".,;:!?_")))
            paths = [os.path.normpath(os.path.join(os.path.dirname(file), name)) for name in spellings]
            path = next(filter(os.path.isfile, paths), paths[-1])
            problem = ""
            if not os.path.isfile(path):
                problem = MISSING
            elif not may_leave and not self._is_inside(os.path.realpath(path)):
                problem = OUTSIDE
            elif hops >= self.loading.import_hops:
                problem = TOO_DEEP
            yield Import(prose.count("\n", 0, found.start()) + 1, written.rstrip(".,;:!?"), path, problem)

    def _is_inside(self, path: str) -> bool:
        return bool(self.root) and path.startswith(self.root + os.sep)

    def _name_of(self, path: str) -> str:
        home = os.path.expanduser("~") + os.sep
        if self._is_inside(path):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return f"~/{path.removeprefix(home)}" if path.startswith(home) else path


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return utf8.decode(file.read(_MOST_BYTES))
    except OSError:
        return ""


def _blanked(found: re.Match[str]) -> str:
    return " " + "\n" * found[0].count("\n")


def _scope_of(text: str, folder: RuleFolder) -> tuple[tuple[str, ...], bool]:
    """Return a rule file's globs, and whether it loads only on request.

    The hosts accept headers that are not YAML, such as `globs: *.ts`, so this reads them as lines.
    """
    header = re.match(r"(?s)---[ \t]*\r?\n(.*?)\n---", text)
    lines = header[1] if header else ""
    if folder.always_key and re.search(rf"(?mi)^{folder.always_key}:\s*[\"']?true", lines):
        return (), False
    value = re.search(rf"(?m)^{folder.key}:(.*(?:\n(?:[ \t]|- ).*)*)", lines)
    items = re.findall(r"(?:\{[^}\n]*\}|[^,\n])+", value[1].strip().strip("[]")) if value else []
    globs = tuple(filter(None, (item.strip().removeprefix("- ").strip("\"' ") for item in items)))
    if {"**", "**/*"} & set(globs):
        return (), False
    return globs, not globs and bool(folder.always_key)
