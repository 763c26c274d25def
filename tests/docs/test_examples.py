"""The manual's examples run in the order of their page, and print what the page shows."""

import re

import click
import pytest

from tests.docs import manual
from tests.docs.pages import PAGES, examples, tokens
from tests.support.commands import parse
from tests.support.world import REPOSITORY

NOT_TASKS = ("contributing.md", "figures.md", "reference.md")
# The study page replays a whole study, with one process for each operation.
CASES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page.name == "study.md" else [])
    for page in manual.WITH_EXAMPLES
]


@pytest.mark.parametrize("page", CASES)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    if manual.lacks_jq(page):
        pytest.skip("this page needs jq")
    printed = manual.without_hashes(manual.render(page, tmp_path))
    assert manual.without_hashes(page.read_text("utf-8")) == printed, "Run `make manual`."


def test_a_refresh_replaces_old_output_and_keeps_the_prose(tmp_path):
    page = tmp_path / "page.md"
    text = "Before.\n\n```console\n$ ecc-git config get context.budget\n{}$ echo hi\n{}```\n\nAfter.\n"
    page.write_text(text.format("old\n\nlines\n", ""))
    manual.refresh(page)
    assert page.read_text() == text.format("9000\n", "hi\n")


def test_each_task_page_opens_with_a_command_and_its_output():
    for page in PAGES:
        if page.name not in NOT_TASKS:
            opening = page.read_text("utf-8").partition("\n## ")[0].count("\n")
            shown = examples(page)[0].output_lines
            assert shown and shown.start < shown.stop <= opening, page.name


@pytest.mark.parametrize("line", ["nothing", "semantic setup --nope", "install vim", "show", "status now"])
def test_a_wrong_example_does_not_parse(line):
    with pytest.raises(click.UsageError):
        parse(line.split())


def test_no_example_hides_in_a_block_that_is_not_run():
    for page in PAGES:
        plain = [
            token.content for token in tokens(page) if token.type == "fence" and token.info in ("", "text")
        ]
        assert not any(re.search(r"^(\$ )?ecc-git ", text, re.MULTILINE) for text in plain), page.name


def test_the_python_example_runs(world, capsys):
    world.add("use-uv", trigger="when installing Python packages")
    [code] = [t.content for t in tokens(REPOSITORY / "docs/contributing.md") if t.info == "python"]
    with world.inside():
        exec(code, {})
    assert capsys.readouterr().out.startswith("use-uv instinct ")


def test_the_python_example_of_tasks_runs(world):
    [code] = [t.content for t in tokens(REPOSITORY / "docs/memory.md") if t.info == "python"]
    with world.inside():
        exec(code, {})
    assert world.subjects()[0].startswith("TX(task): ")
