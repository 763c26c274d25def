"""What a host gives its agent by itself, and the hook therefore does not repeat."""

from collections.abc import Sequence
from functools import cached_property

from ecc_git.text.phrases import comparable

_STARTS = ("- ", "* ", "+ ", ". ", "! ", "。", "--> ")
_ENDS = (".", " .", "!", "。", " - ", " * ", " + ", " #", " <!--")


class Loaded:
    def __init__(self, text: str = "") -> None:
        self._written = text
        self.text = comparable(text)

    @cached_property
    def _sentences(self) -> str:
        """Return the text with a full stop wherever a heading, a paragraph or a numbered item ends."""
        lines = []
        for line in map(str.strip, self._written.splitlines()):
            is_numbered = line[:1].isdigit() and line.lstrip("0123456789")[:2] in (". ", ") ")
            is_break = not line or line.startswith(("#", "---"))
            lines.append(f"{line} ." if is_break else f". {line.partition(' ')[2]}" if is_numbered else line)
        return f". {_plain(' '.join(lines))}."

    def states(self, rule: str, trigger: str = "", paths: Sequence[str] = ()) -> bool:
        """Tell whether a whole sentence or list item is this rule, alone or with its own condition."""
        rule = _plain(rule) if self.text else ""
        if len(rule) <= 5 or rule not in self._sentences:
            return False
        forms = [rule]
        if cue := _plain(trigger).rstrip(":,"):
            for when in (cue, f"when {cue}"):
                forms += [f"{when}{mark}{rule}" for mark in (": ", ", ", " ", " - ", "：", "，")]
                forms += [f"{rule}{mark}{when}" for mark in (" ", ", ")]
                forms.append(f"{rule} ({when})")
        found = (form for form in forms if form in self._sentences)
        if any(
            f"{start}{form}{end}" in self._sentences for form in found for start in _STARTS for end in _ENDS
        ):
            return True
        # A host without rule files for paths is told the files in the same line as the rule.
        lines = map(_plain, self._written.splitlines()) if paths else ()
        return any(rule in line and all(_plain(glob) in line for glob in paths) for line in lines)


def _plain(text: str) -> str:
    text = text.replace("&lt;!--", "<!--").replace("--&gt;", "-->")  # as `publish` escapes them
    return comparable(text.replace("**", "").replace("`", "")).rstrip("!")
