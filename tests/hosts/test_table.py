"""Nothing outside hosts/ knows which hosts there are."""

import ast
from pathlib import Path

import ecc_git
from ecc_git.hosts.table import HOSTS

PACKAGE = Path(ecc_git.__file__).parent
ADAPTERS = {path for name in HOSTS for path in (PACKAGE / "hosts" / name).rglob("*.py")}


def names_hosts(node):
    """Tell whether code spells a host's name, has it in an identifier, or lists several hosts in a text."""
    if isinstance(node, ast.Constant):
        text = node.value.lower() if isinstance(node.value, str) else ""
        is_pattern = "(?:" in text  # a pattern of what people type may hold any names
        return text in HOSTS or (sum(name in text for name in HOSTS) > 1 and not is_pattern)
    fields = (getattr(node, field, None) for field in ("id", "attr", "name", "arg", "module"))
    words = {word for text in fields if text for word in text.lower().replace(".", "_").split("_")}
    return not (words - {"cursor"}).isdisjoint(HOSTS)  # in an identifier, that is the terminal's cursor


def test_only_the_table_and_a_hosts_own_folder_name_a_host():
    sources = (
        set(PACKAGE.rglob("*.py"))
        - ADAPTERS
        - {PACKAGE / "hosts" / name for name in ("table.py", "loading.py")}
    )
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in sorted(sources)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if names_hosts(node)
    ]
    assert found == []


def test_a_model_back_end_must_be_in_the_table(store):
    error = store.error("config", "set", "model.backend", "nonesuch")
    assert all(name in error["hint"] for name in ("off", "command", *HOSTS))
