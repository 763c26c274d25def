"""The text that the ledger supplies for each of the document's sixteen sections."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypedDict

from ecc_git.study import citations, markup
from ecc_git.study import vocabulary as words
from ecc_git.study.document.rules import COLD_START, DONE, SKIPPED, step_id
from ecc_git.study.document.units import Material, Unit, joined
from ecc_git.study.markup import Row, is_empty, word
from ecc_git.study.markup.edit import render_block, render_grid, render_table
from ecc_git.study.markup.scan import as_prose
from ecc_git.study.references import ids_in
from ecc_git.text.phrases import one_line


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


def _is_cold_start(row: Row) -> bool:
    return bool(COLD_START.match(row["purpose"])) and "PROJECT_STUDY_DOCUMENT" in row["purpose"]


class Sections:
    """Renders sections. Each has a method, named by its heading's key, that returns its paragraphs."""

    def __init__(self, material: Material, units: list[Unit], revision: str) -> None:
        self._material = material
        self._log = material.log
        self._language = material.language
        self._say = material.say
        self._none = words.NONE.of(material.language)
        self._units = units
        self._revision = revision
        self._experiments = [row for row in self._log.rows("experiments") if not _is_cold_start(row)]
        self._runs = [row for row in self._experiments if word(row["result"]) != "not-run"]

    def text(self, key: str) -> str:
        text = joined(getattr(self, key)())
        return text if key in ("corrections", "units") else self._material.current(text)

    def identity(self) -> list[str]:
        counts = {"sources": len(self._log.rows("evidence")), "runs": len(self._runs)}
        basis = self._say("basis", revision=self._revision, **counts)
        has_marks = citations.has_marks(self._log.text + self._material.qa.text)
        contract = self._values("contract", "background", "prerequisites", "out_of_scope")
        return [basis, self._say("marks") if has_marks else "", contract]

    def summary(self) -> list[str]:
        learned = self._by_unit(lambda unit: self._taught(unit.step))
        return [learned, as_prose(self._log.content("milestones"), deepest=3)]

    def project(self) -> list[str]:
        first = [unit.link + self._say("colon") + self._taught(unit.step) for unit in self._units[:1]]
        aims = [self._values("current", "goal"), self._values("contract", "motivation", "success")]
        return [joined(aims, "\n"), self._copy("scenarios", "id", "name", "output"), *first]

    def route(self) -> list[str]:
        done, skipped = len(self._units), len(self._log.having("steps", *SKIPPED))
        counts = {"done": done, "mapped": done, "skipped": skipped, "unmapped": self._none}
        labels = words.LABELS[words.DOCUMENT]["totals"]
        totals = ({"item": labels[k].of(self._language), "value": str(n)} for k, n in counts.items())
        coverage = map(self._coverage, self._log.having("steps", *DONE, *SKIPPED))
        rest = self._log.not_having("steps", *DONE, *SKIPPED)
        left = [self._material.bullet(f"Step {r['id']}", f"{r['topic']} ({r['status']})") for r in rest]
        return [
            self._table("totals", totals),
            self._table("coverage", coverage),
            "\n".join([self._say("remaining"), "", *left]) if left else "",
            self._copy("mastery", "id", "concept", "level", "evidence"),
        ]

    def scenarios(self) -> list[str]:
        calls = call_graph(self._log.text)
        return [
            self._copy("scenarios", "id", "name", "entry", "verification", "status"),
            mermaid(calls) if calls["nodes"] else "",
            self._copy("nodes", "scenario", "id", "symbol", "caller", "downstream", "status"),
        ]

    def units(self) -> list[str]:
        return [unit.render(self._language) for unit in self._units]

    def data(self) -> list[str]:
        return [self._card_field_by_unit("io")]

    def objectives(self) -> list[str]:
        return [self._copy("scenarios", "id", "output", "verification")]

    def mappings(self) -> list[str]:
        keys = {"concept": "claim", "paper": "source_a", "code": "source_b", "impact": "judgement"}
        rows = [
            {**{key: row[column] for key, column in keys.items()}, "status": f"{row['id']} {row['status']}"}
            for row in self._log.rows("conflicts")
        ]
        return [self._table("mappings", rows) if rows else "", self._card_field_by_unit("rationale")]

    def questions(self) -> list[str]:
        return [self._question(row) for row in self._material.questions]

    def corrections(self) -> list[str]:
        rows = self._log.rows("corrections")
        return [self._table("corrections", rows) if rows else ""]

    def comparisons(self) -> list[str]:
        return [self._copy("comparisons")]

    def experiments(self) -> list[str]:
        put_off = self._log.having("nodes", "deferred", *SKIPPED)
        return [
            self._copy("experiments", rows=self._experiments),
            self._copy("open_items"),
            self._copy("nodes", "id", "symbol", "status", "reason", "impact", "revisit", rows=put_off),
            self._by_unit(lambda unit: unit.texts["boundary"]),
        ]

    def reproduction(self) -> list[str]:
        runs = self._copy("experiments", "id", "command", "result", "artifact", rows=self._runs)
        return [self._copy("scenarios", "id", "entry", "output"), runs]

    def next(self) -> list[str]:
        bullet = self._material.bullet
        items = self._log.not_having("open_items", "closed", "resolved")
        last = [card for unit in self._units[-1:] for card in self._material.cards(unit.step)[-1:]]
        actions = [bullet(row["id"], row["next"]) for row in items]
        actions += [bullet(row["id"], row["hypothesis"]) for row in self._log.rows("comparisons")]
        return [joined([*actions, *(bullet(card.id, card.fields["next"]) for card in last)], "\n")]

    def evidence(self) -> list[str]:
        rows = [
            {**row, "id": f"{row['id']} / {row['type']}", "supports": row["checked"]}
            for row in self._log.rows("evidence")
        ]
        return [self._table("evidence", rows) if rows else ""]

    def _taught(self, step: Row) -> str:
        return joined((row["conclusion"] for row in self._material.card_rows(step)), "; ") or step["topic"]

    def _coverage(self, step: Row) -> dict[str, str]:
        material = self._material
        unit = next((unit for unit in self._units if unit.step is step), None)
        if unit is None:
            return {"id": step["id"], "status": step["status"], "knowledge": self._why_skipped(step)}
        nodes, cards = material.nodes(step), material.cards(step)
        links = [*(row["scenario"] for row in nodes), *(row["id"] for row in nodes), *(c.id for c in cards)]
        asked = (row["id"] for row in (*material.questions_of(step), *material.corrections_of(step)))
        return {
            "id": step["id"],
            "status": "done",
            "knowledge": self._taught(step),
            "links": joined(links, " / "),
            "evidence": joined([step["evidence"], *(card.fields["mastery"] for card in cards)], "; "),
            "questions": joined(asked, ", "),
            "units": unit.link,
        }

    def _why_skipped(self, step: Row) -> str:
        about = f" step {step_id(step['id'])} "
        changes = (
            r for r in self._log.rows("adjustments") if about in f" {word(r['change'])} ".replace(":", " ")
        )
        return joined([step["evidence"], *(row["reason"] for row in changes), step["next"]], "; ")

    def _question(self, row: Row) -> str:
        block = self._material.answers[row["id"]]
        asked = block.fields
        claims = word(asked["evidence"])
        status = "inferred" if any(claim in claims for claim in words.CLAIMS["inferred"]) else "confirmed"
        doubts = (*words.CLAIMS["unverified"], *words.VERDICTS["insufficient"])
        if row.status != "closed" or any(doubt in f"{claims} {asked['verdict']}" for doubt in doubts):
            status = "unresolved"
        fields = {
            "where": row["where"],
            "question": asked["question"],
            "why": self._why_it_matters(row, asked) or self._none,
            "answer": asked["answer"],
            "evidence": asked["evidence"],
            "changes": asked["changes"],
            "corrections": ", ".join(ids_in(f"{row['corrections']} {asked['links']}", "M", "C"))
            or self._none,
            "status": status,
        }
        title = one_line(block.title or row["summary"])
        return render_block(words.DOCUMENT, self._language, block.id, title, fields).rstrip()

    def _why_it_matters(self, row: Row, asked: Row) -> str:
        """Return the gap that a question revealed, or else the aim of the Step where it was asked."""
        was_missed = word(asked["verdict"]) in (*words.VERDICTS["wrong"], *words.VERDICTS["partial"])
        if was_missed and not is_empty(asked["missing"]) and asked["missing"] not in words.NOTHING:
            return asked["missing"]
        step = self._log.row("steps", step_id(row["where"].split("/")[0]))
        return f"Step {step['id']}{self._say('colon')}{step['criterion']}" if step else ""

    def _values(self, table: str, *keys: str) -> str:
        labels, values = words.LABELS[words.LOG][table], self._log.values(table)
        return joined((self._material.bullet(labels[k].of(self._language), values[k]) for k in keys), "\n")

    def _table(self, table: str, rows: Iterable[Mapping[str, str]]) -> str:
        columns = words.TABLES[words.DOCUMENT][table]
        filled = ({key: row.get(key) or self._none for key in columns} for row in rows)
        return render_table(words.DOCUMENT, table, self._language, filled).rstrip()

    def _copy(self, table: str, *keys: str, rows: list[Row] | None = None) -> str:
        """Render the non-empty columns of a LOG table, or nothing if only one column would remain."""
        rows = self._log.rows(table) if rows is None else rows
        terms = words.TABLES[words.LOG][table]
        used = [key for key in keys or terms if not all(is_empty(row[key]) for row in rows)]
        titles = [terms[key].of(self._language) for key in used]
        cells = ([row[key] for key in used] for row in rows)
        return render_grid(titles, cells).rstrip() if len(used) > 1 else ""

    def _card_field_by_unit(self, key: str) -> str:
        cards = self._material.cards
        return self._by_unit(lambda unit: joined(card.fields[key] for card in cards(unit.step)))

    def _by_unit(self, text_of: Callable[[Unit], str]) -> str:
        return joined((self._material.bullet(unit.link, text_of(unit)) for unit in self._units), "\n")
