"""The call graph of a study's route, as JSON and as a Mermaid diagram."""

import re
from typing import Literal, TypedDict

from ecc_git.study import markup, vocabulary
from ecc_git.study.references import ids_in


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
    log = markup.read(log_text, vocabulary.LOG)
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
        label = _quoted(f"{node['id']} {node['label']}{aside}")
        lines.append(
            f"  {names[node['id']]}" + (f"([{label}])" if node["kind"] == "scenario" else f"[{label}]")
        )
    lines += [f"  {names[edge['source']]} --> {names[edge['target']]}" for edge in graph["edges"]]
    return "\n".join(["```mermaid", *lines, "```"])


def _named(cell: str, rows: list[markup.Row]) -> list[str]:
    """Return the ids of the nodes that a cell names, by id or by a symbol that only one node has."""
    found = [name for name in ids_in(cell, "NODE") if any(row["id"] == name for row in rows)]
    for written in re.split(r"[,，、;]", cell):
        matches = [row["id"] for row in rows if row["symbol"] == written.strip("` ")]
        found += matches if len(matches) == 1 else []
    return found


def _quoted(label: str) -> str:
    return '"' + re.sub(r'[#"<>&`]', lambda found: f"#{ord(found[0])};", " ".join(label.split())) + '"'
