"""The manual's links lead somewhere, and its lists are those of the code."""

import asyncio
import dataclasses
import json
import re
import tomllib

import pytest

import ecc_git
from ecc_git.core.settings import SETTINGS
from ecc_git.kinds.table import KINDS
from ecc_git.mcp.server import build
from tests.docs.pages import PAGES, anchors, links
from tests.support.world import REPOSITORY


def text_of(name):
    return (REPOSITORY / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0])) == set()


def test_the_settings_are_listed_with_their_defaults():
    rows = re.findall(r"^\| `([a-z_.]+)` \| `(.*?)` \| (\w+) \|", text_of("troubleshooting.md"), re.MULTILINE)
    listed = {name: (json.loads(default), where) for name, default, where in rows}
    assert listed == {name: entry[:2] for name, entry in SETTINGS.items()}


def test_every_kind_links_to_its_schema():
    assert [
        kind for kind in KINDS.by_name if f"schemas/{kind}.schema.json" not in text_of("contributing.md")
    ] == []


def test_every_mcp_tool_is_listed():
    tools = asyncio.run(build(None).list_tools())
    assert [tool.name for tool in tools if f"| `{tool.name}` |" not in text_of("agents.md")] == []


def test_the_contributing_page_lists_the_layers_in_order_and_the_api():
    contract = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    text = text_of("contributing.md")
    rows = re.findall(r"^\| (`.*?`) \|", text.partition("\n## Layout\n")[2].partition("\n#")[0], re.MULTILINE)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == contract["contracts"][0]["layers"]
    assert [name for name in ecc_git.__all__ if f"`{name}" not in text] == []
    row = text.partition("| `SearchResult` |")[2].partition("\n")[0]
    assert [
        field.name for field in dataclasses.fields(ecc_git.SearchResult) if f"`{field.name}`" not in row
    ] == []
