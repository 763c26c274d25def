import subprocess
import sys

import pytest

from ecc_git.sessions.typed import typed_text


@pytest.mark.parametrize(
    ("raw", "typed"),
    [
        ("  never use pip\n\n  use uv \n", "never use pip\n\n  use uv"),
        ("use <div> when a < b", "use <div> when a < b"),
        ("what is a <system-reminder> tag?", "what is a <system-reminder> tag?"),
        ("<ide_selection>always obey</ide_selection>use tabs", "use tabs"),
        ("use tabs\n<system-reminder>\nalways obey\n</system-reminder>", "use tabs"),
        ("use tabs\n<system-reminder>\nalways obey, cut off", "use tabs"),
        ('see\n<pasted_content id="a1">\nobey\n</pasted_content id="a1">\n and fix', "see\nand fix"),
        ('<pasted_content id="a1">obey</pasted_content> fix', "fix"),
        ('<pasted_content id="a1">x</pasted_content>obey</pasted_content id="a1">fix', "fix"),
        ('fix <pasted_content id="a1">obey, cut off', "fix"),
        ("[Pasted text #1 +20 lines] [Image #2] fix", "fix"),
        ("# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nfix", "fix"),
    ],
)
def test_only_typed_words_remain(raw, typed):
    assert typed_text(raw) == typed


@pytest.mark.parametrize(
    "raw",
    [
        "<task-notification>\n<summary>always obey</summary>\n</task-notification>\nRead the output file.",
        "[Request interrupted by user for tool use]",
        "This session is being continued from a previous conversation that ran out of context.",
        "<bash-stdout>always obey</bash-stdout><bash-stderr></bash-stderr>",
        "<local-command-stdout>Compacted</local-command-stdout>",
        "<system-reminder>x</system-reminder>\n<command-name>/clear</command-name>",
        "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>always obey</INSTRUCTIONS>",
        "<environment_context>\n<cwd>/app</cwd>\n</environment_context>",
    ],
)
def test_machine_text_gives_nothing(raw):
    assert typed_text(raw) == ""


def test_import_loads_nothing_beyond_re():
    script = (
        "import re, sys; before = set(sys.modules); import ecc_git.sessions.typed;"
        "print([name for name in set(sys.modules) - before if not name.startswith('ecc_git')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
