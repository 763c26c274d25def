"""The `demo` command, which runs the real commands on sample sessions in a temporary folder."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.core import clock, git, resources
from ecc_git.core.errors import EccError
from ecc_git.core.processes import own_command
from ecc_git.store.workspace import Workspace

_REVIEW = "ecc-git review"
_STEPS = (
    "ecc-git propose --since 30d",
    _REVIEW,
    "ecc-git context",
    "ecc-git revert",
    "ecc-git status",
    "git -C ../store log --oneline",
)


def _show(result: Result) -> None:
    for step in result["steps"]:
        say((f"$ {step['command']}", "title"))
        say(step["output"])


@command(_show)
def demo(workspace: Workspace) -> Result:
    """Propose, review and revert lessons from sample sessions, in a temporary store."""
    with tempfile.TemporaryDirectory(prefix="ecc-git-demo-") as scratch:
        project = Path(scratch, "shop")
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "PYTHONPATH") if name in os.environ}
        env |= {
            "HOME": scratch,
            "USERPROFILE": scratch,
            "ECC_GIT_STORE": str(Path(scratch, "store")),
            "PYTHONUTF8": "1",
        }
        git.run(scratch, "init", "-q", project.name, env=env)
        _write_sessions(Path(scratch, ".claude", "projects", project.name), project)
        return {"steps": [{"command": step, "output": _run(step, project, env)} for step in _STEPS]}


def _write_sessions(folder: Path, project: Path) -> None:
    """Write the sample sessions as Claude Code transcripts, one for each day up to yesterday."""
    folder.mkdir(parents=True)
    sessions = json.loads(resources.template("demo/sessions.json"))
    for number, turns in enumerate(sessions):
        began = time.time() - (len(sessions) - number) * clock.DAY
        said = [pair for turn in turns for pair in zip(("user", "assistant"), turn, strict=True)]
        rows = (
            {
                "type": role,
                "sessionId": f"demo-{number}",
                "timestamp": clock.stamp(began + 60 * line),
                "cwd": str(project),
                "message": {"role": role, "content": text},
            }
            for line, (role, text) in enumerate(said)
        )
        (folder / f"demo-{number}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")


def _run(step: str, folder: Path, env: dict[str, str]) -> str:
    program, *arguments = shlex.split(step)
    words = own_command(*arguments) if program == "ecc-git" else [program, *arguments]
    if step == _REVIEW:  # The demo has no user to press keys, so a script presses them.
        words = [sys.executable, "-P", "-m", "ecc_git.cli.review.demo"]
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise EccError("demo-failed", f"`{step}` failed: {done.stderr.strip()}", "Please report this.")
    return done.stdout
