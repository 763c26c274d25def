"""A study's files wherever they lie, and all the checks on them at once."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ecc_git.core import git
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST
from ecc_git.records.problems import Problem
from ecc_git.records.validate import text_faults
from ecc_git.study import checks
from ecc_git.study.checks import layout, locations
from ecc_git.study.markup import read
from ecc_git.study.record import FILES, STUDY
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA
from ecc_git.text.secrets import redact


@dataclass(frozen=True)
class Bundle:
    texts: dict[str, str]  # by the standard name of each file that is there
    paths: dict[str, str]  # the same, as the reader knows them
    root: Path | None  # the studied code, if it is at hand

    @property
    def ledger(self) -> tuple[str, str]:
        return self.texts.get(LOG, ""), self.texts.get(QA, "")

    @property
    def is_older(self) -> bool:
        """The whole ledger: an older label on one of its files relaxes nothing."""
        return all(checks.is_older(read(self.texts[name], name)) for name in (LOG, QA) if name in self.texts)


def read_text(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(STUDY.max_bytes + 1)
    except OSError as error:
        raise EccError("not-found", f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if len(data) > STUDY.max_bytes:
        raise EccError("too-large", f"{path} passes the limit of 16 MiB.", "Shorten it.")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EccError("invalid", f"{path} is not UTF-8.", "Save it as UTF-8.") from None


def beside(path: Path) -> dict[str, Path]:
    """The study files of a folder, or of the folder that holds a file."""
    folder = path if path.is_dir() else path.parent
    found = {name: folder / name for name in FILES if (folder / name).is_file()}
    if not path.is_dir() and path.name not in FILES:
        found[read(read_text(path)).file] = path
    if not found or not path.exists():
        raise EccError("not-found", f"There is no study at {path}.", f"Name the folder that holds {LOG}.")
    return found


def load(files: dict[str, Path], project: Path | None = None) -> Bundle:
    texts = {name: read_text(path) for name, path in files.items()}
    bundle = Bundle(texts, {name: str(path) for name, path in files.items()}, project)
    return bundle if project else replace(bundle, root=_find_code(bundle))


def _find_code(bundle: Bundle) -> Path | None:
    """A bundle travels, so `project_path` is only the first place to look."""
    name = next(name for name in FILES if name in bundle.texts)
    folder = Path(bundle.paths[name]).resolve().parent
    stated = folder / read(bundle.texts[name], name).front["project_path"]
    own = {Path(path).name for path in bundle.paths.values()} | set(FILES)
    near = [stated if _is_folder(stated) else folder, *_repository(folder)]
    places = [place for place in near if _holds_code(place, own)]

    @cache
    def faults(place: Path) -> int:
        return len(locations.problems(*bundle.ledger, place))

    if places and not faults(places[0]):
        return places[0]
    # The repository that we happen to stand in counts only if some cited line is there.
    places += [place for place in _repository(Path.cwd()) if faults(place) < faults(folder)]
    return min(places, key=faults, default=None)


def _repository(folder: Path) -> list[Path]:
    top = git.ask(folder, "rev-parse", "--show-toplevel")
    return [Path(top)] if top and not Path(top, MANIFEST).exists() else []


def _holds_code(folder: Path, own: set[str]) -> bool:
    return any(entry.name not in own and not entry.name.startswith(".") for entry in folder.iterdir())


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except (OSError, ValueError):
        return False


def problems(
    bundle: Bundle, *, strict: bool = False, template: bool = False, preflight: bool = False
) -> list[Problem]:
    """Strict in any case, unless the whole ledger is of an older schema."""
    texts, found = bundle.texts, []
    if template:
        for sheet in (read(texts[name], name) for name in (LOG, QA) if name in texts):
            found += checks.located(sheet, layout.faults(sheet, strict, template))
    elif LOG in texts or QA in texts:
        found += checks.check(*bundle.ledger, strict=strict or not bundle.is_older)
        found += locations.problems(*bundle.ledger, bundle.root) if bundle.root else []
    if DOCUMENT in texts:
        from ecc_git.study.document.checks import check

        found += check(
            texts[DOCUMENT], *bundle.ledger, preflight=preflight, template=template, project_root=bundle.root
        )
    found += [Problem(name, f.line, str(f)) for name, text in texts.items() for f in text_faults(text)]
    return [Problem(bundle.paths.get(p.path, p.path), p.line, redact(p.message)) for p in found]
