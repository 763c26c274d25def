"""The other ways to spell a command, which a guard has to see through. The hook uses this."""

from ecc_git.text.shell import program

_PYTHONS = ("python", "pypy", "py")
_NUMBERED = ("pip", "python", "pypy", "ipython", "pytest")  # elsewhere a digit is part of the name
_RUNNERS = (
    *((name, "run") for name in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "conda", "mamba")),
    *(("pyenv", "exec"), ("uvx",), ("npx",), ("corepack",)),
)
_INSTALLERS = ("pip", "npm", "yarn", "pnpm")
_VALUED = (
    *("-W", "-X", "-n", "--name", "-p", "--prefix", "--python", "--with", "--from", "--project"),
    *("--directory", "--proxy", "--cache-dir", "--log", "--timeout", "--retries"),
)


def spellings(words: list[str], pattern: list[str]) -> list[list[str]]:
    """Return the forms of a command to try a pattern on: `python3 -m pip list` is also `pip list`.

    A ban often exists to enforce another spelling, which must stay open. So `python *` leaves `python3`
    alone, and a runner such as `uv run` is only seen through when it starts a package installer.
    """
    forms = _forms(words)
    if pattern == ["python", "*"]:
        return [words]
    runner = next((r for r in _RUNNERS if (program(words), *words[1 : len(r)]) == r), None)
    if runner and (inner := _after_options(words[len(runner) :])):
        inner_forms = _forms(inner)
        forms += inner_forms if inner_forms[-1][0] in _INSTALLERS else []
    return forms


def _forms(words: list[str]) -> list[list[str]]:
    """Return the command as it is, and then in ever plainer forms."""
    name = _without_version(program(words))
    forms = [words, [name, *words[1:]]]
    if name in _PYTHONS and (module := _module_call(words[1:])):
        forms += [["python", "-m", *module], module]
    if forms[-1][0] == "pip":
        forms.append(["pip", *_after_options(forms[-1][1:])])
    return forms


def _without_version(name: str) -> str:
    stem = name.rstrip("0123456789.")
    is_version = stem in _NUMBERED or "." in name[len(stem) :] or stem.endswith(("-", "@"))
    return stem.rstrip("-@") if is_version else name


def _module_call(arguments: list[str]) -> list[str]:
    """Return the module that Python is told to run, with its arguments, or nothing for a script."""
    for position, word in enumerate(arguments):
        if position and arguments[position - 1] in _VALUED:
            continue
        flags, has_module, module = word.partition("m")
        if not word.startswith("-") or flags.startswith("-c"):
            break
        if has_module and not flags[1:].strip("BEIOPSbdqsuv"):
            return [module] * bool(module) + arguments[position + 1 :]
    return []


def _after_options(words: list[str]) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in _VALUED else 1
    return words[position:]
