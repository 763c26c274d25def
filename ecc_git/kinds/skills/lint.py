"""Checks of a whole skill: its links and triggers, and a team skill's members, roles and workflow."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

from ecc_git.kinds.skills.folder import Folder
from ecc_git.kinds.skills.record import deprecation_of, metadata
from ecc_git.records import markdown, yaml12
from ecc_git.records.document import Document
from ecc_git.records.problems import Fault, Problem
from ecc_git.text.advice import gist
from ecc_git.text.secrets import redact

MARK = {"kind": "team"}  # the metadata of a team skill that follows our layout
REQUIRED_FILES = ("workflow.md", "bind.md", "dependencies.yaml")
KEYWORDS = ("graph", "flowchart", "subgraph", "end", "direction", "style", "class", "click")  # of Mermaid
_STATEMENT = re.compile(rf"\s*(?:{'|'.join(KEYWORDS)}|classDef|linkStyle|accTitle|accDescr)(?![\w-])")
_MEMBER = re.compile(r"(?<![\w-])roles/([\w.-]+)\.md")
_LABEL = re.compile(r'"[^"]*"|\|[^|]*\||%%.*|:::[\w-]+|(?<![-=.])(?:--|==|-\.) .*? (?=--|==|\.-)')
_ARROW_HEAD = re.compile(r"(?<=--|==)[ox](?=\s)")
_NODE = re.compile(r"(\w+(?:-\w+)*)(\[[^]]*\]+|\([^)]*\)+|@?\{[^}]*\}+|>[^]]*\])?")

_TRIGGER = re.compile(
    r"\b(?:when(?:ever)?|any ?time|if|before|after|while|during|trigger\w*|keywords?"
    r"|(?:used?|useful|invoke|activates?)(?: (?:this skill|this|it|proactively))? (?:for|to|on|in|at))\b"
    r"|用于|适用|触发|当|(?=时)|場合|とき|\b(?:cuando|quando|quand|lorsque|wenn|когда)\b",
    re.IGNORECASE,
)
_EXCLUSION = re.compile(r"\b(?:do not|don't|never) (?:use|trigger)|\bnot for\b", re.IGNORECASE)
_NOT_A_FILE = re.compile(r"^(?:[a-z][a-z0-9+.-]*:|[/#~]|$)|[${}<>*]", re.IGNORECASE)
_SAME_TRIGGER = 0.8  # the share of their words that two triggers must have in common


def disagreements(folder: Folder) -> Iterator[Problem]:
    document = folder.document()
    if document is None:
        return
    marked = MARK.items() <= metadata(document).items()
    if not marked and not (folder.roles and folder.exists("workflow.md") and folder.exists("bind.md")):
        return
    for part in REQUIRED_FILES if marked else ():
        if not folder.exists(part):
            yield Problem(folder.shown("SKILL.md"), 1, f"the team has no {part}; add it")
    yield from _check_members(folder, document)
    if folder.exists("workflow.md"):
        yield from _check_graph(folder) if marked else _check_mentions(folder)
    yield from _check_dependencies(folder)


def _check_members(folder: Folder, document: Document) -> Iterator[Problem]:
    listed = document.fields.get("roles")
    members = {
        str(item.get("id") or item.get("name") if isinstance(item, dict) else item): document.line_of("roles")
        for item in (listed if isinstance(listed, list) else ())
    }
    for number, line in enumerate(document.body.split("\n"), document.body_line):
        members = dict.fromkeys(_MEMBER.findall(line), number) | members
    if not members and not folder.roles:
        yield Problem(folder.shown("SKILL.md"), 1, "the team has no members; add roles/<name>.md")
    for name in members.keys() - set(folder.roles):
        message = f"the member {name} has no role; add roles/{name}.md or remove the member"
        yield Problem(folder.shown("SKILL.md"), members[name], message)
    for role in set(folder.roles) - members.keys():
        message = f"the role {role} is not a member; link to it in SKILL.md or remove it"
        yield Problem(folder.shown(f"roles/{role}.md"), 1, message)


def _check_graph(folder: Folder) -> Iterator[Problem]:
    path, nodes = folder.shown("workflow.md"), list(_nodes(folder.text("workflow.md")))
    if not nodes:
        yield Problem(path, 1, "there is no Mermaid flowchart; add one with a box for each role")
        return
    # A node names a role by its id or its label. A node that is not drawn as a box is a step.
    labels = {name: shape[1:-1].strip().lower().replace(" ", "-") for _, name, shape in nodes if shape}
    steps = {name for _, name, shape in nodes if shape and not re.match(r"\[(?![\[(/\\])", shape)}
    for role in set(folder.roles) - {name for _, name, _ in nodes} - set(labels.values()):
        yield Problem(path, nodes[0][0], f"the role {role} is not in the graph; add it or remove the role")
    for name, line in {name: line for line, name, _ in reversed(nodes)}.items():
        if name not in steps and {name, labels.get(name)}.isdisjoint(folder.roles):
            fix = f"add roles/{name}.md, or draw a step as {name}([...])"
            yield Problem(path, line, f"the graph names {name}, which is not a role; {fix}")


def _nodes(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the id and the shape of each mention of a node in a Mermaid flowchart."""
    for block in markdown.blocks(text):
        is_chart = re.search(r"^\s*(?:graph|flowchart)\b", block.content, re.MULTILINE)
        if block.type == "fence" and block.info.strip() == "mermaid" and block.map and is_chart:
            first = block.map[0] + 2 + block.content.count("\n", 0, is_chart.start())
            for number, line in enumerate(block.content[is_chart.start() :].split("\n"), first):
                plain = _ARROW_HEAD.sub("", _LABEL.sub(_without_label, line))
                for statement in plain.split(";"):
                    if not _STATEMENT.match(statement):
                        yield from ((number, name, shape) for name, shape in _NODE.findall(statement))


def _without_label(found: re.Match[str]) -> str:
    """Blank out an edge's label or a comment. Keep a node's quoted label, without its punctuation."""
    return re.sub(r"[^\w -]", "", found[0]) if found[0].startswith('"') else " "


def _check_mentions(folder: Folder) -> Iterator[Problem]:
    """Check that the workflow names every role, for a team skill that does not follow our layout."""
    text = re.sub("[-_]", " ", folder.text("workflow.md").lower())
    for role in folder.roles:
        if re.sub("[-_]", " ", role.lower()) not in text:
            yield Problem(folder.shown("workflow.md"), 1, f"the workflow never names the role {role}; add it")


def _check_dependencies(folder: Folder) -> Iterator[Problem]:
    path = folder.shown("dependencies.yaml")
    try:
        fields, spans = yaml12.load(folder.text("dependencies.yaml"))
    except Fault as fault:
        yield Problem(path, fault.line, str(fault))
        return
    roles = fields.get("roles") if isinstance(fields, dict) else None
    for name in roles.keys() - set(folder.roles) if isinstance(roles, dict) else ():
        line = spans["roles"].key[0] + 1
        yield Problem(path, line, f"{name} is not a role; add roles/{name}.md or remove it")


class Findings(NamedTuple):
    problems: list[Problem]
    warnings: list[Problem]


def lint(folders: list[Folder], others: list[Folder]) -> Findings:
    """Check `folders`. The `others` are only compared with them, to find a shared trigger."""
    problems = [problem for folder in folders for problem in disagreements(folder)]
    warnings = [warning for folder in folders for warning in _dead_links(folder)]
    warnings += _check_triggers(folders, others) if folders else ()
    return Findings(_redacted(problems), _redacted(warnings))


def _redacted(found: list[Problem]) -> list[Problem]:
    return sorted({problem._replace(message=redact(problem.message)) for problem in found})


def _dead_links(folder: Folder) -> Iterator[Problem]:
    document = folder.document()
    texts = {"SKILL.md": "\n" * (document.body_line - 1) + document.body} if document else {}
    parts = ["workflow.md", "bind.md", *(f"roles/{role}.md" for role in folder.roles)]
    for name, text in (texts | {part: folder.text(part) for part in parts}).items():
        for line, address in _links(text):
            path = unquote(re.split("[#?]", address)[0])
            if not _NOT_A_FILE.search(path) and not folder.exists(str(PurePosixPath(name).parent / path)):
                yield Problem(folder.shown(name), line, f"the link to {path} is dead; fix it or add the file")


def _links(text: str) -> Iterator[tuple[int, str]]:
    for block in MarkdownIt().parse(text) if "]" in text else ():
        line = block.map[0] + 1 if block.map else 1
        for token in block.children or ():
            line += token.type in ("softbreak", "hardbreak")
            if address := token.attrGet("href") or token.attrGet("src"):
                yield line, str(address)


def _check_triggers(folders: list[Folder], others: list[Folder]) -> Iterator[Problem]:
    earlier = [(other, document, _trigger_words(document)) for other, document in _chosen_by_model(others)]
    for folder, document in _chosen_by_model(folders):
        at, words = (folder.shown("SKILL.md"), document.line_of("description")), _trigger_words(document)
        if words is None:
            yield Problem(*at, 'the description has no trigger; add "Use when ..."')
            continue
        for other, theirs, their_words in earlier:
            alike = their_words and len(words & their_words) >= _SAME_TRIGGER * len(words | their_words)
            # A copy under the same name, as for a second host, is the same skill.
            if alike and theirs.string("name") != document.string("name") and _coexist(folder, other):
                yield Problem(*at, f"{other.shown('SKILL.md')} has the same trigger; say how they differ")
                break
        earlier.append((folder, document, words))


def _coexist(first: Folder, second: Folder) -> bool:
    """Return whether a session can see both skills, which it cannot if they are in different projects."""
    a, b = first.path.parts, second.path.parts
    return not (a[:1] == b[:1] == ("projects",) and a[:2] != b[:2])


def _chosen_by_model(folders: list[Folder]) -> Iterator[tuple[Folder, Document]]:
    """Yield the skills that a model picks by their description, each with its parsed SKILL.md."""
    for folder in folders:
        document = folder.document()
        if document and document.string("description"):
            by_hand = document.fields.get("disable-model-invocation") is True
            if not by_hand and not deprecation_of(document):
                yield folder, document


def names_a_trigger(description: str) -> bool:
    """Tell whether a description says when to load its skill."""
    return bool(_TRIGGER.search(_EXCLUSION.split(description)[0]))


def _trigger_words(document: Document) -> frozenset[str] | None:
    if own := document.string("when_to_use") or " ".join(document.strings("triggers")):
        return gist(own)
    text = _EXCLUSION.split(document.string("description"))[0]
    found = _TRIGGER.search(text)
    return gist(text[found.end() :]) if found else None
