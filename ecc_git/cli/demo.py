"""The real commands, run on a sample session in a folder that is thrown away."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from ecc_git import git, resources
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import say
from ecc_git.errors import EccError
from ecc_git.processes import own_command
from ecc_git.store.workspace import Workspace

_STEPS = (
    "ecc-git propose session.jsonl",
    "ecc-git apply --all",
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
    """Run the whole loop on a sample session, in a throw-away store.

    Example: ecc-git demo
    """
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
        sample = resources.fill("demo/session.jsonl", cwd=json.dumps(str(project)))
        (project / "session.jsonl").write_text(sample, encoding="utf-8")
        return {"steps": [{"command": step, "output": _run(step, project, env)} for step in _STEPS]}


def _run(step: str, folder: Path, env: dict[str, str]) -> str:
    program, *arguments = shlex.split(step)
    words = own_command(*arguments) if program == "ecc-git" else [program, *arguments]
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise EccError("demo-failed", f"`{step}` failed: {done.stderr.strip()}", "Please report this.")
    return done.stdout
