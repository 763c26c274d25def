"""Runs the manual's examples and writes their output into its pages: `make manual`.

Name pages, as in `python -m tests.docs.manual docs/study.md`, to refresh only those.
"""

import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tests.docs.pages import PAGES, examples
from tests.docs.reader import Reader
from tests.docs.setups import SETUPS
from tests.support.commands import parse

WITH_EXAMPLES = [page for page in PAGES if examples(page)]


def lacks_jq(page):
    return not shutil.which("jq") and any("jq " in example.command for example in examples(page))


def render(page, folder):
    """Run the page's examples in a scratch folder, and return its text with their output."""
    reader = Reader(folder)
    setup = SETUPS.get(page.name, lambda reader: None)(reader) or iter(())
    awaited = next(setup, None)
    outputs = []
    for example in examples(page):
        if awaited and example.command.startswith(awaited):
            awaited = next(setup, None)
        if not example.runs:
            assert parse(shlex.split(example.command, comments=True)[1:])
            continue
        output = reader.run(example.command)
        if example.output_lines:
            outputs.append((example.output_lines, output))
    assert awaited is None, f"The set-up of {page.name} waits for `{awaited}`, which the page lacks."

    lines = page.read_text("utf-8").splitlines()
    for place, output in reversed(outputs):
        lines[place] = output
    return "\n".join(lines) + "\n"


def without_hashes(text):
    """Mask commit hashes and task ids, which hold random parts and so differ between runs."""
    return re.sub(r"\b[0-9a-f]{7,8}\b", "<hash>", text)


def refresh(page):
    if lacks_jq(page):
        sys.exit(f"The examples of {page.name} need jq.")
    with tempfile.TemporaryDirectory() as scratch:
        text = render(page, Path(scratch))
    if without_hashes(text) != without_hashes(page.read_text("utf-8")):
        page.write_text(text, "utf-8")
        print(f"Refreshed {page.name}")


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or WITH_EXAMPLES:
        refresh(page)
