import click
from click.shell_completion import get_completion_class

from ecc_git.cli.options import Result, command
from ecc_git.store.workspace import Workspace

# Git's bash completion calls this function for `git ecc`, after setting `words` and `cword`.
_AFTER_GIT = """
_git_ecc() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(ecc-git "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    _ecc_git_completion ecc-git
}
"""


@command(lambda result: print(result["script"], end=""))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(workspace: Workspace, shell: str) -> Result:
    """Print a script that makes your shell complete ecc-git's commands.

    \b
    bash, in ~/.bashrc:    eval "$(ecc-git completion bash)"
    zsh, in ~/.zshrc:      eval "$(ecc-git completion zsh)"
    fish, in config.fish:  ecc-git completion fish | source

    Example: ecc-git completion bash
    """
    root, completer = click.get_current_context().find_root().command, get_completion_class(shell)
    assert completer
    scripts = [completer(root, {}, name, "_ECC_GIT_COMPLETE").source() for name in ("ecc-git", "git-ecc")]
    return {"script": "\n".join(scripts) + (_AFTER_GIT if shell == "bash" else "")}
