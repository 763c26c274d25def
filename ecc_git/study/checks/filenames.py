"""Finding files that a text cites without a line number, and that the project does not have.

A text also names files that are not the project's: an input, an output, a library's source. So the less a
field is meant for citations, the more plainly a name must be one.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from ecc_git.study import revisions
from ecc_git.study.citations import HOST, PLAIN_NAMES, SUFFIXES, without_urls
from ecc_git.study.markup import Sheet

LOCATIONS = ("location", "locations")  # fields that hold nothing but places
EVIDENCE = ("evidence", "source_b")  # fields that may also speak of a run or a library
# A name that a line number follows is a citation, and `citations` checks it.
_NAME = re.compile(
    rf"(?<![\w.+@~/\\$*{{}}<>-])(?:\./)?((?:[\w.-]+/)*(?:[\w.-]*\w\.[A-Za-z]\w*|{'|'.join(PLAIN_NAMES)}))"
    r"(?![\w(/*@-]|\.\w|:\d|#L\d)",
    re.ASCII,
)
_DATA = re.compile(r"\.(txt|csv|jsonl?|xml|html|md|rst|tex|ya?ml|toml|ini|cfg)")
_PRODUCT = re.compile(r"[A-Z]\w*\.js")  # such as Node.js
_STARTS_AN_ITEM = re.compile(r"(?:^|[\n,;，；、]|\band|和|与)[\s`*-]*\Z")
_ENDS_AN_ITEM = re.compile(
    r"[`*]*(?:::?[A-Za-z_][\w.]*`?)?\s*(?:$|[\n,;，；、。|)）]|[:：]\s|\(SRC-|\.(?!\w)|and\b|[和与的中里])"
)
_POINTS_TO = re.compile(
    r"(?:\bsee(?: also)?|\b(?:defined|implemented|lives) in|见|位于|定义在)[\s`]*\Z", re.I
)
_STATEMENTS = ("explanation", "answer", "")  # "" is a line of the document
_SENTENCE_END = re.compile(r"[。！？]|[.!?]\s|\n\n")
# A sentence with one of these may speak of a file that could be, that was, or that is made by a build.
_IMAGINES = re.compile(
    r"\b(?:new|add|creat|writ|wrote|mov|renam|remov|delet|generat|buil|suppos|imagin|example|former)"
    r"|\b(?:if|could|would|might|can|such as|e\.g|say|no|not|was|your?)\b|n't"
    r"|[新加建写移改删若如假可没不曾]|生成",
    re.IGNORECASE,
)


class Project:
    """The files that the studied project has today, or had at any revision that the study was pinned to."""

    def __init__(self, root: Path, log: Sheet) -> None:
        repins = (row["change"].split(" → ") for row in log.rows("adjustments") if " → " in row["change"])
        self._root = root
        self._pinned = log.front["commit"]
        self._earlier = {pair[0] for pair in repins if revisions.is_fixed(pair[0])}

    @cached_property
    def _names(self) -> set[str] | None:
        """Return None if an earlier revision is not on this machine, since any file may have been in it."""
        earlier = [revisions.at(self._root, revision) for revision in self._earlier]
        if not all(code.pinned for code in earlier):
            return None
        codes = (revisions.Code(self._root), revisions.at(self._root, self._pinned), *earlier)
        return {name for code in codes for name in code.names}

    def missing(self, key: str, text: str) -> Iterator[str]:
        """Yield the absent files that the field `key` cites."""
        text = without_urls(text)
        for found in _NAME.finditer(text) if "." in text or key in LOCATIONS else ():
            name, before, after = (
                found[1],
                text[max(0, found.start() - 40) : found.start()],
                text[found.end() :],
            )
            is_plain = key in LOCATIONS + EVIDENCE or _POINTS_TO.search(before)
            is_cited = is_plain and self._is_cited(key, name, before, after)
            is_cited = is_cited or (
                key in _STATEMENTS and self._is_stated(name, text[: found.start()], after)
            )
            if is_cited and not self._has(name, before):
                yield name

    def _is_stated(self, name: str, before: str, after: str) -> bool:
        """Return whether a statement of fact names a source file in a folder that holds others like it."""
        folder, suffix = name.rpartition("/")[0], PurePosixPath(name).suffix
        if not folder or not suffix or _DATA.fullmatch(suffix) or after.lstrip("` ").startswith(("(", "（")):
            return False
        sentence = f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}"
        alike = (other for other in self._names or () if other.endswith(suffix))
        return not _IMAGINES.search(sentence) and any(other.rpartition("/")[0] == folder for other in alike)

    def _is_cited(self, key: str, name: str, before: str, after: str) -> bool:
        suffix, names = PurePosixPath(name).suffix, self._names or ()
        is_file = name.rpartition("/")[2] in PLAIN_NAMES or SUFFIXES.fullmatch(suffix)
        is_own = bool(suffix) and any(other.endswith(suffix) for other in names)
        if not (is_file or is_own) or HOST.match(name) or _PRODUCT.fullmatch(name) or name.startswith(".."):
            return False
        is_code = not _DATA.fullmatch(suffix)
        is_inside = "/" in name and any(other.startswith(name.partition("/")[0] + "/") for other in names)
        starts, ends = _STARTS_AN_ITEM.search(before), _ENDS_AN_ITEM.match(after)
        if key in LOCATIONS:
            return bool(is_inside or (starts and ends) or (is_code and is_own and (starts or ends)))
        is_pointed_to = _POINTS_TO.search(before) or (starts and key in EVIDENCE)
        is_cited_whole = is_pointed_to and ends
        return bool((is_code or is_cited_whole) if is_inside else (is_code and is_cited_whole))

    def _has(self, name: str, before: str) -> bool:
        if self._names is None or revisions.Code(self._root).lines(name) is not None:
            return True
        # The start of a name with spaces or non-ASCII letters is in the text before the match.
        alike = (other for other in self._names if other.endswith(name))
        return any(
            f"/{other}".endswith(f"/{name}") or (before + name).endswith(other.rpartition("/")[2][-40:])
            for other in alike
        )
