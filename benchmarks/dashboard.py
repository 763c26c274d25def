"""Writing, loading and filtering the dashboard: python -m benchmarks.dashboard [RECORDS...]"""

import shutil
import statistics
from importlib.util import find_spec
from pathlib import Path

from benchmarks.machine import Prose, report, scratch, seconds, sizes

# Both read a height, so that layout is part of the time.
_LOADED = "document.body.offsetHeight && performance.now()"
_FILTER = """words => {
    const box = document.querySelector("input"), start = performance.now();
    box.value = words;
    box.dispatchEvent(new Event("input", {bubbles: true}));
    return document.body.offsetHeight && performance.now() - start;
}"""


def in_browser(path: Path, program: str, prose: Prose) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page(offline=True)
        loads = []
        for _ in range(5):
            page.goto("about:blank")
            page.goto(f"{path.as_uri()}#lessons")
            loads.append(page.evaluate(_LOADED))
        report("load the lessons panel, ms", statistics.median(loads))
        report("elements in the document", page.locator("*").count())
        times = [page.evaluate(_FILTER, prose(1)[: 1 + number % 6]) for number in range(30)]
        report("filter after a key, median ms", statistics.median(times))
        report("filter after a key, slowest ms", max(times))


def main(count: int) -> None:
    with scratch() as machine:
        prose = Prose()
        machine.stock_instincts(prose, count)
        times = [seconds(lambda: machine.json("dashboard")) for _ in range(3)]
        report(f"write the dashboard, {count:,} records, s", statistics.median(times))
        written = machine.json("dashboard")
        report("its size, MB", written["bytes"] / 1e6)
        if find_spec("playwright") and (program := shutil.which("chromium")):
            in_browser(Path(written["path"]), program, prose)
        else:
            print("Loading and filtering were not measured: that needs playwright and Chromium.")


if __name__ == "__main__":
    for size in sizes():
        main(size)
