"""Split a shell script into its simple commands. The hook uses this, so it imports nothing.

It follows quotes, lists, pipes, substitutions, here-documents and common wrappers. It runs nothing and
expands nothing, so a command built at run time is not seen.
"""

_KEYWORDS = frozenset(("if", "then", "else", "elif", "while", "until", "do", "!", "{", "}", "fi", "done"))
# The programs that run another command, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-C", "-D"),
    "doas": ("-u", "-C"),
    "env": ("-u", "-C"),
    "xargs": ("-n", "-I", "-P", "-L", "-d", "-a"),
    "timeout": ("-s", "-k"),
    "nice": ("-n",),
    **dict.fromkeys(("command", "exec", "nohup", "time", "builtin", "setsid", "stdbuf"), ()),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_MAX_DEPTH = 8

# The first words of the steps that are no commands. No program can have such a name.
OUTPUT, SUBSHELL_START, SUBSHELL_END = "\0>", "\0(", "\0)"


def commands(script: str) -> list[list[str]]:
    """Return each command's words: `cd x && A=1 pip list` gives ["cd", "x"] and ["pip", "list"]."""
    return list(filter(is_command, steps(script)))


def is_command(words: list[str]) -> bool:
    return words[0] not in (OUTPUT, SUBSHELL_START, SUBSHELL_END)


def steps(script: str, depth: int = 0) -> list[list[str]]:
    """Return the commands, and among them `[OUTPUT, file]` for a redirection and the bounds of subshells."""
    if depth > _MAX_DEPTH:
        return []
    found: list[list[str]] = []
    for words in map(_unwrapped, _Scanner(script, depth).scan()):
        if not words:
            continue
        found.append(words)
        if words[0] == "eval":
            found += steps(" ".join(words[1:]), depth + 1)
        elif program(words) in _SHELLS:
            flags = (n for n, word in enumerate(words[:-1]) if word[:1] == "-" != word[1:2] and "c" in word)
            if (flag := next(flags, None)) is not None:
                found += [[SUBSHELL_START], *steps(words[flag + 1], depth + 1), [SUBSHELL_END]]
    return found


def program(words: list[str]) -> str:
    return words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _unwrapped(words: list[str]) -> list[str]:
    """Drop the keywords, assignments and wrappers such as `sudo` that come before the program."""
    position = 0
    while position < len(words):
        word, name = words[position], program(words[position : position + 1])
        if word in _KEYWORDS or ("=" in word and word.partition("=")[0].isidentifier()):
            position += 1
        elif name in _WRAPPERS and words[position : position + 2] != ["command", "-v"]:
            position += 1
            while position < len(words) and words[position].startswith("-"):
                position += 2 if words[position] in _WRAPPERS[name] else 1
            position += name == "timeout"  # its duration
        else:
            break
    return words[position:]


class _Scanner:
    def __init__(self, text: str, depth: int, start: int = 0) -> None:
        self.text = text
        self.depth = depth
        self.position = start
        self.found: list[list[str]] = []
        self.words: list[str] = []
        self.word: list[str] | None = None
        self.redirection = ""
        self.heredoc_ends: list[str] = []

    def scan(self, closer: str = "") -> list[list[str]]:
        groups = 0
        while char := self.take():
            if char == closer and not groups:
                break
            if char in " \t\r":
                self.end_word()
            elif char in "<>" or (char == "&" and self.peek() == ">"):
                self.redirect(char)
            elif char in ";&|\n()":
                groups = max(0, groups + (char == "(") - (char == ")"))
                self.end_command()
                if char in "()":
                    self.found.append([SUBSHELL_START if char == "(" else SUBSHELL_END])
                elif char == "\n":
                    self.skip_heredocs()
            elif char == "#" and self.word is None:
                self.until("\n")
                self.position -= self.text[self.position - 1 : self.position] == "\n"
            elif char == "'":
                self.add(self.until("'"))
            elif char == '"':
                self.double_quoted()
            else:
                self.ordinary(char)
        self.end_command()
        return self.found

    def take(self) -> str:
        self.position += 1
        return self.text[self.position - 1 : self.position]

    def peek(self) -> str:
        return self.text[self.position : self.position + 1]

    def until(self, end: str) -> str:
        start, stop = self.position, self.text.find(end, self.position)
        self.position = len(self.text) + 1 if stop < 0 else stop + 1
        return self.text[start : self.position - 1]

    def add(self, text: str) -> None:
        if self.word is None:
            self.word = []
        self.word.append(text)

    def ordinary(self, char: str) -> None:
        if char == "\\":
            if (escaped := self.take()) != "\n":
                self.add(escaped)
        elif (char == "`" or (char == "$" and self.peek() == "(")) and self.depth < _MAX_DEPTH:
            inner = _Scanner(self.text, self.depth + 1, self.position + (char == "$"))
            self.found += [[SUBSHELL_START], *inner.scan(")" if char == "$" else "`"), [SUBSHELL_END]]
            self.position = inner.position
            self.add("$PWD" if inner.found == [["pwd"]] else "$()")
        else:
            self.add(char)

    def double_quoted(self) -> None:
        self.add("")
        while (char := self.take()) not in ('"', ""):
            self.ordinary(char)

    def redirect(self, operator: str) -> None:
        if self.word and "".join(self.word).isdigit():
            self.word = None
        self.end_word()
        while self.peek() in ("<", ">", "&") or operator + self.peek() in ("<<-", ">|"):
            operator += self.take()
        self.redirection = "" if self.peek() == "(" else operator

    def end_word(self) -> None:
        if self.word is not None:
            if self.redirection in ("<<", "<<-"):
                self.heredoc_ends.append("".join(self.word))
            elif not self.redirection:
                self.words.append("".join(self.word))
            elif ">" in self.redirection and "[[" not in self.words:
                target = "".join(self.word)
                if not (self.redirection.endswith("&") and (target.isdigit() or target == "-")):
                    self.found.append([OUTPUT, target])
            self.word, self.redirection = None, ""

    def end_command(self) -> None:
        self.end_word()
        if self.words:
            self.found.append(self.words)
        self.words, self.redirection = [], ""

    def skip_heredocs(self) -> None:
        for delimiter in self.heredoc_ends:
            while self.position < len(self.text) and self.until("\n").strip() != delimiter:
                pass
        self.heredoc_ends = []
