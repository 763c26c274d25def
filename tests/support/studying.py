"""The study of docs/study-example, driven through the commands."""

import json
import shutil

from ecc_git.study import markup
from tests.support.world import REPOSITORY, World

EXAMPLE = REPOSITORY / "docs/study-example"
TAUGHT, RECALLED, PAUSED, CARDED, DONE = 3, 4, 5, 6, 7  # how many of its operations lead there
LAST_CARD = 24  # the last node is taught, and its card comes next


def script(language="en"):
    return [json.loads(line) for line in (EXAMPLE / f"{language}.jsonl").read_text("utf-8").splitlines()]


def add_program(world):
    shutil.copy(EXAMPLE / "rle.py", world.project)
    world.git("add", "rle.py", cwd=world.project)
    world.git("commit", "-qm", "add the program", cwd=world.project)


def play(world, until=None, language="en", since=0):
    if not since:
        add_program(world)
    return [save(world, step["operation"], **step["fields"]) for step in script(language)[since:until]]


def copy_machine(source, target):
    """Replace the home and the project in the folder `target` with those in `source`."""
    for name in ("home", "shop"):
        shutil.rmtree(target / name, ignore_errors=True)
        shutil.copytree(source / name, target / name, symlinks=True)


class Checkpoints:
    """The example study, played once and copied after each operation."""

    def __init__(self, folder, language="en"):
        self.folder = folder
        self.language = language
        self.world = World(folder / "playing")
        self.receipts = []

    def restore(self, world, until=None):
        count = len(script()[:until])
        for played in range(len(self.receipts), count):
            self.receipts += play(self.world, played + 1, self.language, since=played)
            copy_machine(self.world.folder, self.folder / str(played + 1))
        copy_machine(self.folder / str(count), world.folder)
        return self.receipts[:count]


def save(world, operation, **fields):
    return world.json("study", operation, "--from-json", "-", stdin=json.dumps(fields))


def refusal(world, operation, **fields):
    before = world.git("rev-parse", "HEAD")
    error = world.error("study", operation, "--from-json", "-", stdin=json.dumps(fields))
    assert world.git("rev-parse", "HEAD") == before
    return error


def side_question(world, question="Why a list?", **answer):
    name = save(world, "ask", question=question)["id"]
    usual = {"answer": "A group is an iterator, which has no length.", "evidence": "rle.py:8"}
    return save(world, "answer", **usual | answer) | {"id": name}


def path(world, file="LOG"):
    return world.store / world.json("study", "status")["path"] / f"PROJECT_STUDY_{file}.md"


def sheet(world, file="LOG"):
    return markup.read(path(world, file).read_text("utf-8"))


def pair(world):
    return "--ledger", path(world), "--qa", path(world, "QA")
