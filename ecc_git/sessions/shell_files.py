"""The files that a shell script plainly reads and writes. The hook loads this only if it may name one."""

import os
from itertools import islice, takewhile

from ecc_git.text import shell
from ecc_git.text.globs import alternatives

_TAKE_A_SCRIPT = ("sed", "awk", "grep", "rg")  # their first argument is no file
_COPIERS = ("cp", "mv", "install", "ln", "rsync")
_REMOVERS = ("rm", "rmdir", "unlink", "shred")
# The options that take a value, for each program that writes to its operands.
_VALUED = {
    **dict.fromkeys(("cp", "mv", "ln"), ("-t", "--target-directory", "-S", "--suffix")),
    **dict.fromkeys(("rm", "rmdir", "unlink", "tee"), ()),
    "install": ("-t", "--target-directory", "-m", "-o", "-g"),
    "rsync": ("-e", "--exclude", "--include"),
    "shred": ("-n", "-s"),
    "touch": ("-r", "-d", "-t"),
    "truncate": ("-s", "-r"),
    "sed": ("-e", "--expression", "-f", "--file", "-l"),
    "perl": ("-e", "-E"),
}
_MOST_MATCHES = 50


class ShellFiles:
    """Follows a script's `cd`s. `removed` holds those of the written paths that go with all inside them."""

    def __init__(self, steps: list[list[str]], folder: str, readers: tuple[str, ...]) -> None:
        self.read: list[str] = []
        self.written: list[str] = []
        self.removed: list[str] = []
        self._folder: str | None = folder  # None after a `cd` to a place that is known only at run time
        self._earlier: list[str | None] = []
        self._loops: dict[str, list[str]] = {}  # the words that each `for` variable takes
        outer: list[str | None] = []
        for words in steps:
            name, arguments = shell.program(words), words[1:]
            if name == shell.SUBSHELL_START:
                outer.append(self._folder)
            elif name == shell.SUBSHELL_END:
                self._folder = outer.pop() if outer else self._folder
            elif name in ("cd", "pushd", "popd"):
                self._change_folder("-" if name == "popd" else [*_parse(arguments)[0], "~"][0])
            else:
                self._note_writes(name, arguments)
            if name in readers:
                names = _parse(arguments)[0][name in _TAKE_A_SCRIPT :][:_MOST_MATCHES]
                self.read += filter(os.path.isfile, self._paths(names))

    def _change_folder(self, name: str) -> None:
        if name == "-":
            self._folder = self._earlier.pop() if self._earlier else None
        else:
            self._earlier.append(self._folder)
            self._folder = next(iter(self._paths([name])), None)

    def _note_writes(self, name: str, arguments: list[str]) -> None:
        if name == shell.OUTPUT:
            self.written += self._paths(arguments)
        elif name == "dd":
            self.written += self._paths([word[3:] for word in arguments if word.startswith("of=")])
        elif name == "git" and arguments[:1] == ["-C"] and len(arguments) > 2:
            self._change_folder(arguments[1])
            self._note_writes(name, arguments[2:])
            self._change_folder("-")
        elif name == "git" and arguments[:1] in (["rm"], ["mv"]):
            if {"--cached", "-n", "--dry-run"}.isdisjoint(arguments):
                self._note_writes(arguments[0], arguments[1:])
        elif name == "find":
            self._note_find(arguments)
        elif name == "for" and arguments[1:2] == ["in"]:
            self._loops[arguments[0]] = arguments[2:]
        elif name in _VALUED:
            operands, options = _parse(arguments, _VALUED[name])
            if name in _COPIERS:
                self._note_copy(name, operands, options)
            elif name in ("sed", "perl"):
                self.written += self._paths(_edited_in_place(operands, options))
            else:
                self.written += (paths := self._paths(operands))
                self.removed += paths if name in _REMOVERS else []

    def _note_find(self, arguments: list[str]) -> None:
        """Count the folders that `find` searches as written if it deletes or changes what it finds."""
        folders = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments))
        if "-delete" in arguments:
            self.written += self._paths(folders)
        for number, word in enumerate(arguments):
            command = list(takewhile(lambda part: part not in (";", "+"), arguments[number + 1 :]))
            if word in ("-exec", "-execdir") and command and command[0] != "find":
                filled = [name for part in command[1:] for name in (folders if part == "{}" else [part])]
                before = len(self.removed)
                self._note_writes(shell.program(command), filled)
                del self.removed[before:]  # only some files in the folders go

    def _note_copy(self, name: str, operands: list[str], options: dict[str, str]) -> None:
        into = options.get("-t") or options.get("--target-directory")
        if not into and len(operands) < 2:
            return
        sources = self._paths(operands if into else operands[:-1])
        for target in self._paths([into or operands[-1]]):
            is_folder = into or target.endswith("/") or len(sources) > 1 or os.path.isdir(target)
            inside = [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
            self.written += inside if is_folder and inside else [target]
        if name == "mv":
            self.written += sources
            self.removed += sources

    def _paths(self, names: list[str]) -> list[str]:
        """Return the paths that these words name, without those that begin with an unknown variable."""
        found: list[str] = []
        looped = (self._loops.get(word.strip("${}")) if word.startswith("$") else None for word in names)
        names = [name for word, values in zip(names, looped, strict=True) for name in values or [word]]
        for name in (one for word in names if word and "\0" not in word for one in alternatives(word)):
            for variable, value in (("PWD", self._folder), ("HOME", "~")):
                start, slash, rest = name.partition("/")
                if value and start in (f"${variable}", f"${{{variable}}}"):
                    name = value + slash + rest
            name = os.path.expanduser(name)
            if not name.startswith("$") and (self._folder is not None or os.path.isabs(name)):
                found += _expanded(self._folder or "", name)
        return found


def _parse(arguments: list[str], valued: tuple[str, ...] = ()) -> tuple[list[str], dict[str, str]]:
    """Split a command's arguments into its operands, and its options with their values."""
    operands: list[str] = []
    options: dict[str, str] = {}
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("-") and word != "-":
            option, has_value, value = word.partition("=")
            if option[1:].isalpha() and option[-1] == "t" and "--target-directory" in valued:
                option = "-t"  # the last of several letters, as in `cp -rt DIR`
            options[option] = next(words, "") if option in valued and not has_value else value
        else:
            operands.append(word)
    return operands, options


def _edited_in_place(operands: list[str], options: dict[str, str]) -> list[str]:
    """Return the files that `sed` or `perl` rewrites, which it does only with `-i`."""
    if not any(o == "--in-place" or o[1:].lstrip("0Ealnprsuwz").startswith("i") for o in options):
        return []
    has_script = any(options.get(option) for option in ("-e", "-E", "-f", "--expression", "--file"))
    return [name for name in operands if name][not has_script :]  # BSD's sed takes `-i ''`


def _expanded(folder: str, name: str) -> list[str]:
    matches = []
    if "*" in name or "?" in name:
        from glob import iglob

        matches = list(islice(iglob(name, root_dir=folder or None), _MOST_MATCHES))
    return [os.path.join(folder, match) for match in matches or [name]]
