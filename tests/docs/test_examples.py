"""The manual's examples run, in the order of their page."""

import re
import shlex
import shutil
import subprocess

import click
import pytest

from tests.docs.pages import PAGES, examples, tokens
from tests.docs.setups import SETUPS
from tests.support.commands import parse
from tests.support.world import REPOSITORY

WITH_EXAMPLES = [page for page in PAGES if examples(page)]


def run(world, text):
    if not text.startswith("ecc-git "):
        return run_in_a_shell(world, text)
    words = [world.words.get(word, word) for word in shlex.split(text, comments=True)[1:]]
    words = [re.sub("^~", lambda _: world.env["HOME"], word) for word in words]
    if words == ["review"]:
        done = world.run("review", stdin="a\n" * 20, terminal=True)
    else:
        done = world.run(*words, stdin=world.stdin)
    if done.code == 1 and "--yes" in done.err:  # the reader is asked, and agrees
        done = world.run(*words, "--yes", stdin=world.stdin)
    assert done.code == 0, f"{text}\n{done.out}{done.err}"


def run_in_a_shell(world, text):
    if "jq " in text and not shutil.which("jq"):
        pytest.skip("the rest of this page needs jq")
    done = subprocess.run(["sh", "-ec", text], env=world.env, cwd=world.cwd, capture_output=True, text=True)
    assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(world, page):
    world.words, world.stdin = {}, ""  # what the reader puts for a placeholder, and types
    setup = SETUPS.get(page.name, lambda world: None)(world) or iter(())
    awaited = next(setup, None)
    for example in examples(page):
        if awaited and example.text.startswith(awaited):
            awaited = next(setup, None)
        if example.runs:
            run(world, example.text)
        else:
            assert parse(shlex.split(example.text, comments=True)[1:])
    assert awaited is None


@pytest.mark.parametrize("line", ["nothing", "semantic setup --nope", "install vim", "show", "status now"])
def test_a_wrong_example_does_not_parse(line):
    with pytest.raises(click.UsageError):
        parse(line.split())


def test_no_example_hides_in_a_block_without_a_language():
    for page in PAGES:
        plain = [token.content for token in tokens(page) if token.type == "fence" and not token.info]
        assert not any(re.search("^ecc-git ", text, re.MULTILINE) for text in plain), page.name


def test_the_python_example_runs(world, capsys):
    world.add("use-uv", trigger="when installing Python packages")
    [code] = [t.content for t in tokens(REPOSITORY / "docs/architecture.md") if t.info == "python"]
    with world.inside():
        exec(code, {})
    assert capsys.readouterr().out.startswith("use-uv instinct ")
