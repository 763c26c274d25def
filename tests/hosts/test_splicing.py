import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.hosts.codex import settings
from ecc_git.hosts.setup.json_text import JsonText

keys = st.text('a"\\}é,', max_size=3)
values = st.recursive(
    st.none() | st.integers() | keys, lambda v: st.lists(v, max_size=3) | st.dictionaries(keys, v, max_size=3)
)
SERVER = {"command": "/bin/x", "args": ["mcp"], "env": {"A": "b"}}


@given(st.dictionaries(keys, values, max_size=3), st.sampled_from([None, 1, 4, "\t"]), st.booleans())
def test_json_gets_its_bytes_back(data, indent, windows):
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    text = "\ufeff" + text.replace("\n", "\r\n") if windows else text
    document = JsonText(text)
    document.put("new", "list", 0, value=SERVER)
    assert document.data == data | {"new": {"list": [SERVER]}}
    document.remove("new")
    assert document.text == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a = 1",
        "# mine\na = 1\n\n",
        "\ufeffa = 1\r\n",
        '[mcp_servers.x]\ncommand = "x" # why\n[b]\nc = 1\n',
    ],
)
def test_toml_gets_its_bytes_back(text):
    added = settings.with_server(text, "ecc-git", SERVER)
    assert added.startswith(text)
    assert settings.parse(added)["mcp_servers"]["ecc-git"] == SERVER
    assert settings.with_server(added, "ecc-git", None) == text


def test_toml_keeps_what_was_written_below_our_table():
    later = "\n# trusted\n[projects.a]\nb = 1\n"
    added = settings.with_server("a = 1\n", "ecc-git", SERVER)
    assert settings.with_server(added + later, "ecc-git", None) == "a = 1\n" + later


def test_toml_with_an_inline_table_of_servers():
    text = 'mcp_servers = { x = { command = "x" } }\n'
    added = settings.with_server(text, "ecc-git", SERVER)
    assert settings.parse(added)["mcp_servers"] == {"x": {"command": "x"}, "ecc-git": SERVER}
    assert settings.parse(settings.with_server(added, "ecc-git", None)) == settings.parse(text)
