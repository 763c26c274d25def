"""The passages that both layouts of the document take from the ledger, and the call graph."""

import re
from collections.abc import Iterable
from typing import Literal, TypedDict

from ecc_git.study import citations, markup, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import chat_phrase
from ecc_git.study.document.material import Material, Question, Said, Unit, in_a_row, joined
from ecc_git.study.document.rules import COLD_START, DONE, SKIPPED, step_id
from ecc_git.study.markup import Row, is_empty, word
from ecc_git.study.markup.scan import as_field, as_prose, as_quote
from ecc_git.study.references import ids_in
from ecc_git.text.phrases import one_line

_LONGEST_HEADING = 160
_MILESTONE_DATE = re.compile(r"(?m)^\*\*\d{4}-\d\d-\d\d, Step .*\*\*\n+")
_CARD_ID = re.compile(r"`[^`]*`|\[[^\]]*\]|(?<![A-Za-z0-9])K-\d+")
_OPENING_CARDS = re.compile(r"(?:K-\d+(?:,? and |[,;] +|[，、；]|[.。]?$))+")
_PATH = re.compile(r"[\w./\\-]*[./][\w./\\-]+(?::\d[\w,@:-]*)?", re.ASCII)


class Node(TypedDict):
    id: str
    label: str
    kind: Literal["scenario", "node"]
    status: str
    step: str


class Edge(TypedDict):
    source: str
    target: str


class Graph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]


def call_graph(log_text: str) -> Graph:
    """Build the graph from the calls that the ledger states. The order of teaching adds no edges."""
    log = markup.read(log_text, words.LOG)
    scenarios, rows = log.rows("scenarios"), log.rows("nodes")
    nodes = [
        Node(id=r["id"], label=r["name"], kind="scenario", status=r["status"], step="") for r in scenarios
    ]
    nodes += [
        Node(id=r["id"], label=r["symbol"], kind="node", status=r["status"], step=r["micro_step"])
        for r in rows
    ]
    calls = []
    for row in rows:
        calls += [(caller, row["id"]) for caller in _named(row["caller"], rows)]
        calls += [(row["id"], callee) for callee in _named(row["downstream"], rows)]
    entries = []
    for scenario in scenarios:
        members = [row["id"] for row in rows if scenario["id"] in (row["scenario"], *ids_in(row["scenario"]))]
        called = {callee for caller, callee in calls if caller in members and caller != callee}
        roots = [member for member in members if member not in called] or members[:1]
        entries += [(scenario["id"], root) for root in roots]
    return Graph(nodes=nodes, edges=[Edge(source=a, target=b) for a, b in dict.fromkeys(entries + calls)])


def mermaid(graph: Graph) -> str:
    names = {node["id"]: f"n{number}" for number, node in enumerate(graph["nodes"], 1)}
    lines = ["flowchart TD"]
    for node in graph["nodes"]:
        aside = f" ({node['status']})" if node["status"] in ("deferred", "skipped", "stale") else ""
        label = " ".join(f"{node['id']} {node['label']}{aside}".split())
        label = re.sub(r'[#"<>&`]', lambda found: f"#{ord(found[0])};", label)
        shape = f'(["{label}"])' if node["kind"] == "scenario" else f'["{label}"]'
        lines.append(f"  {names[node['id']]}{shape}")
    lines += [f"  {names[edge['source']]} --> {names[edge['target']]}" for edge in graph["edges"]]
    return "\n".join(["```mermaid", *lines, "```"])


def _named(cell: str, rows: list[markup.Row]) -> list[str]:
    """Return the ids of the nodes that a cell names, by id or by a symbol that only one node has."""
    found = [name for name in ids_in(cell, "NODE") if any(row["id"] == name for row in rows)]
    for written in re.split(r"[,，、;]", cell):
        matches = [row["id"] for row in rows if row["symbol"] == written.strip("` ")]
        found += matches if len(matches) == 1 else []
    return found


def code(text: str) -> str:
    """Set a command, an output or a symbol as code, unless its writer has marked it up already."""
    if is_empty(text) or "```" in text:
        return text
    if "\n" in text:
        return f"```text\n{text}\n```"
    return text if "`" in text else f"`{text}`"


def fits_a_heading(text: str) -> bool:
    return "\n" not in text and len(text) <= _LONGEST_HEADING and not chat_phrase(text)


def titled_link(unit: Unit) -> str:
    return unit.link(re.sub(r"[\[\]]", r"\\\g<0>", unit.title))


class Sections:
    """Renders passages as paragraphs and labelled lists. One instance serves one document."""

    def __init__(self, material: Material, revision: str, is_worded: bool) -> None:
        self.material = material
        self.say = material.say
        self.said = Said()
        self._revision = revision
        self._is_worded = is_worded

    def facts(self, **values: str) -> str:
        """List the values that are not empty, each under the phrase that its keyword names."""
        labelled = ((self.say(key) + self.say("colon"), value) for key, value in values.items())
        return "".join(as_field(label, value) for label, value in labelled if not is_empty(value)).rstrip()

    def entry(self, title: str, name: str, **values: str) -> str:
        """Render a row of the ledger as a list item with its facts, or nothing if it has no title."""
        head = self.say("named", title=one_line(title), id=name)
        return "" if is_empty(title) else as_field("", joined([head, self.facts(**values)], "\n")).rstrip()

    def places(self, text: str) -> str:
        """Set a list of paths as code, with each SRC id resolved. Any other text stays as it is."""
        known = {row["id"]: row["location"] for row in self.material.sources}
        items = [known.get(item, item) for item in re.split(r"[,;] +|[，、；\n]", text.strip())]
        if all(_PATH.fullmatch(item) for item in items):
            return joined(map(code, items), ", ")
        return text

    def prerequisites(self, unit: Unit, units: list[Unit], understood: list[Unit]) -> str:
        """Name what a unit needs. A listed card becomes the title of its unit, unless that is understood."""
        unit_of = {card["id"]: each for each in units for card in each.cards}
        needs: list[str] = []
        for text in (card["prerequisites"] for card in unit.cards):
            listed = found[0] if (found := _OPENING_CARDS.match(text)) else ""
            others = (unit_of[name] for name in ids_in(listed) if name in unit_of)
            needs += (titled_link(other) for other in others if other not in understood)
            needs.append(self.linked(text.removeprefix(listed), units))
        return in_a_row(needs, self.say("between"))

    def linked(self, text: str, units: list[Unit]) -> str:
        """Put a link to its unit in place of each card's id, which the document shows nowhere."""
        links = {
            card["id"]: unit.link(self.say("chapter", number=number, id=unit.id))
            for number, unit in enumerate(units, 1)
            for card in unit.cards
        }
        return _CARD_ID.sub(lambda found: links.get(found[0], found[0]), text)

    def answer(self, question: Question) -> str:
        """Render a question's answer and its evidence, after the question if no heading could hold that."""
        asked = "" if fits_a_heading(question.text) else as_quote(question.text)
        if not question.answer:
            return asked
        evidence = self.say("evidence") + self.say("colon") + self.places(question.evidence)
        return joined(
            [asked, as_prose(question.answer, 4), "" if is_empty(question.evidence) else as_prose(evidence)]
        )

    def is_under_corrections(self, question: Question) -> bool:
        """A question with retired wording is quoted whole, which is allowed only beside the corrections."""
        return self.material.is_retired(f"{question.text}\n{question.answer}\n{question.evidence}")

    def corrections(self, rows: Iterable[Row]) -> str:
        entries = (
            self.entry(
                self.say("mistaken") + self.say("colon") + row["original"],
                row["id"],
                problem=row["problem"],
                right=row["canonical"],
                evidence=self.places(row["evidence"]),
            )
            for row in rows
            if self.said.once(row["id"])
        )
        return joined(entries, "\n")

    def identity(self) -> str:
        material, contract = self.material, self.material.values("contract")
        notes = [
            self.say("basis", revision=revisions.short(self._revision)),
            self.say("marks") if citations.has_marks(material.log.text + material.qa.text) else "",
            self.say("worded") if self._is_worded else "",
        ]
        reader = self.facts(background=contract["background"], known=contract["prerequisites"])
        return joined([joined(notes, self.say("space")), reader])

    def project(self) -> str:
        goal, contract = self.material.values("current")["goal"], self.material.values("contract")
        goal = "" if goal in words.GOALS else goal
        return self.facts(goal=goal, motivation=contract["motivation"], success=contract["success"])

    def milestones(self) -> str:
        text = _MILESTONE_DATE.sub("", self.material.log.content("milestones"))
        return as_prose(self.material.current(text), deepest=3)

    def left_out(self, with_skipped_steps: bool) -> str:
        """List what the study does not cover: unfinished or skipped Steps, and nodes that were put off."""
        entries = []
        for step in self.material.rows("steps"):
            name = f"Step {step['id']}"
            if step.status not in DONE + SKIPPED:
                entries.append(self.entry(step["topic"], f"{name}, {step['status']}"))
            elif step.status in SKIPPED and with_skipped_steps:
                impact = joined(self.said.once(row["impact"]) for row in self._adjustments(step))
                entries.append(self.entry(step["topic"], name, reason=self.why_skipped(step), impact=impact))
        for node in self.material.rows("nodes"):
            if node.status in ("deferred", *SKIPPED):
                facts = {key: self.said.once(node[key]) for key in ("reason", "impact", "revisit")}
                entries.append(self.entry(code(node["symbol"]), node["id"], **facts))
        entries.append(self.facts(out_of_scope=self.material.values("contract")["out_of_scope"]))
        return joined([self.say("left_out"), listed]) if (listed := joined(entries, "\n")) else ""

    def why_skipped(self, step: Row) -> str:
        reasons = (row["reason"] for row in self._adjustments(step))
        why = in_a_row([step["evidence"], *reasons, step["next"]], self.say("between"))
        self.said.once(why)
        return why

    def _adjustments(self, step: Row) -> list[Row]:
        about, rows = f" step {step_id(step['id'])} ", self.material.rows("adjustments")
        return [row for row in rows if about in re.sub("[:：]", " ", f" {word(row['change'])} ")]

    def scenarios(self) -> str:
        entries = (
            self.entry(
                row["name"],
                row["id"],
                entry=code(row["entry"]),
                output=row["output"],
                checked=row["verification"],
            )
            for row in self.material.rows("scenarios")
        )
        graph = call_graph(self.material.log.text)
        for node in graph["nodes"]:
            node["label"] = self.material.current(node["label"])
        return joined([joined(entries, "\n"), mermaid(graph) if graph["edges"] else ""])

    def mappings(self) -> str:
        entries = (
            self.entry(
                row["claim"],
                row["id"],
                claimed=self.places(row["source_a"]),
                in_code=self.places(row["source_b"]),
                judgement=row["judgement"],
                how_to_check=row["verification"],
                status="" if row.status in words.SETTLED else row["status"],
            )
            for row in self._current("conflicts")
        )
        return joined(entries, "\n")

    def comparisons(self) -> str:
        keys = ("shared", "difference", "hypothesis")
        rows = self._current("comparisons")
        return joined((self.entry(r["subject"], r["id"], **{k: r[k] for k in keys}) for r in rows), "\n")

    def experiments(self) -> str:
        entries = (
            self.entry(
                row["purpose"],
                row["id"],
                command=code(row["command"]),
                result=row["result"],
                artifact=code(row["artifact"]),
                meaning=row["explanation"],
                action=row["next"],
            )
            for row in self.material.rows("experiments")
            if not (COLD_START.match(row["purpose"]) and "PROJECT_STUDY_DOCUMENT" in row["purpose"])
        )
        return joined(entries, "\n")

    def open_items(self) -> str:
        rows = (row for row in self.material.rows("open_items") if row.status not in words.SETTLED)
        return joined(
            (self.entry(r["item"], r["id"], needed=r["needed"], action=r["next"]) for r in rows), "\n"
        )

    def evidence(self) -> str:
        items = []
        for row in self.material.sources:
            place = self.say("named", title=self.places(row["location"]), id=f"{row['id']}, {row['status']}")
            items.append(as_field("", joined([place, self.said.once(row["checked"])], self.say("colon"))))
        return "".join(items).rstrip()

    def _current(self, table: str) -> list[Row]:
        return [row for row in self.material.rows(table) if row.status != "stale"]
