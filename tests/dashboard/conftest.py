import shutil

import pytest

from ecc_git.core import clock, files
from ecc_git.insights.effectiveness.outcomes import Outcome
from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.storage import write_task
from tests.support import studying
from tests.support.world import NOW, World

LESSONS = [
    ("use-uv", "when installing Python packages", "Use uv, never pip.", "tooling", "+++"),
    (
        "real-database",
        "when testing queries",
        "Test against a real Postgres, not a mock.",
        "testing",
        "+-+++",
    ),
    ("money-in-cents", "when storing prices", "Keep amounts as whole cents.", "code-style", "+"),
    ("short-subjects", "when committing", "Keep the subject under 60 characters.", "git", ""),
    ("no-snapshots", "when testing components", "Assert on behaviour, not on snapshots.", "testing", "--"),
]


def _add_lessons(world):
    for number, (name, trigger, action, domain, events) in enumerate(LESSONS):
        world.at(f"2025-12-0{number + 1}")
        world.add(
            name,
            action,
            "--domain",
            domain,
            "--scope",
            "global" if domain == "git" else "project",
            trigger=trigger,
        )
        for week, event in enumerate(events):
            world.at(f"2025-12-{8 + 5 * week:02}")
            world.json("instinct", "confirm" if event == "+" else "contradict", name)
    world.at(NOW)
    world.json("instinct", "guard", "use-uv", "--command", "pip install *", "--mode", "deny", "--yes")


def _add_sessions(world):
    with world.inside():
        workspace, now = open_workspace(None), clock.now()
        with workspace.transaction(workspace.project.id) as transaction:
            for age in range(1, 9):
                task = {
                    "goal": "Update the changelog",
                    "status": "done",
                    "started": clock.stamp(now - age * clock.DAY),
                }
                write_task(transaction, workspace.project.id, task)
            transaction.commit("TX(task): record 8 tasks")
        relapses = [("use-uv", now - 9000, True), ("no-snapshots", now - 8000, False)]
        outcome = Outcome(
            "s1", workspace.project.id, now, ["use-uv"], [], [], relapses, [("use-uv", now, "deny")]
        )
        files.write_state(workspace.store.local("outcomes", "2026-01-10-a.json"), outcome._asdict())


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A made-up project with something in every panel. Tests only read it."""
    world = World(tmp_path_factory.mktemp("shop"))
    _add_lessons(world)
    _add_sessions(world)
    studying.play(world, studying.DONE)
    world.json("memory", "add", "The API runs on port 8080.", "--category", "environment")
    world.hear(
        "From now on, always run the linter before you commit.", "Never edit generated migrations by hand."
    )
    return world


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: playwright's event loop would be in the way of other tests' own."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a world's dashboard. Any other request, console message or error fails the test."""
    complaints, pages = [], []

    def open_page(world, **options):
        path = tmp_path / f"page-{len(pages)}.html"
        world.json("dashboard", "--output", path)
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.set_default_timeout(10_000)
        page.on("request", lambda r: r.url == path.as_uri() or complaints.append(r.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []
