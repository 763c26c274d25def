// Each study's progress, and its call graph drawn from the top down.

const BOX = { width: 176, height: 46, across: 200, down: 84, margin: 20, letters: 22 };
const isKnown = (status) => status === "done" || status === "verified";

/** By id, the fewest calls from an entry. A cycle that nothing enters starts at its first node. */
function depths({ nodes, edges }) {
  const callsOf = grouped(edges, (edge) => edge.source);
  const called = new Set(edges.map((edge) => edge.target));
  const found = new Map();
  for (const root of [...nodes.filter((node) => !called.has(node.id)), ...nodes]) {
    if (found.has(root.id)) continue;
    found.set(root.id, 0);
    const queue = [root.id];
    for (const id of queue) {
      for (const { target } of callsOf.get(id) ?? []) {
        if (found.has(target)) continue;
        found.set(target, found.get(id) + 1);
        queue.push(target);
      }
    }
  }
  return found;
}

/** The middle of the top of each box. */
function layout(graph) {
  const levels = grouped(depths(graph), ([, depth]) => depth);
  const width = Math.max(...[...levels.values()].map((level) => level.length)) * BOX.across + 2 * BOX.margin;
  const places = new Map();
  for (const [depth, level] of levels) {
    level.forEach(([id], at) => places.set(id, [width / 2 + (at - (level.length - 1) / 2) * BOX.across, BOX.margin + depth * BOX.down]));
  }
  return { places, width, height: (levels.size - 1) * BOX.down + BOX.height + 2 * BOX.margin };
}

function arrow([x1, y1], [x2, y2]) {
  const head = (x, y, sign) => svg("path.arrow", { d: `M${x} ${y}l-4 ${7 * sign}h8z` });
  const from = y1 + BOX.height;
  if (y2 > y1) return [svg("path.edge", { d: `M${x1} ${from}C${x1} ${y2 - 14} ${x2} ${from + 8} ${x2} ${y2 - 6}` }), head(x2, y2, -1)];
  // A call back up, sideways or to itself enters from below, beside the calls that go down.
  const [x, y] = [x2 + 64, y2 + BOX.height];
  return [svg("path.edge", { d: `M${x1 + 30} ${from}C${x1 + 30} ${from + 22} ${x} ${y + 26} ${x} ${y + 6}`, "stroke-dasharray": "4 3" }), head(x, y, 1)];
}

function graphNode(node, [x, y], current) {
  const letters = [...node.label.replaceAll("`", "")];
  const room = /[\u2e80-\ud7ff]/.test(node.label) ? BOX.letters / 2 + 2 : BOX.letters;
  return svg(`g.node${isKnown(node.status) ? ".known" : ""}${node.id === current ? ".current" : ""}`,
    svg("title", `${node.id} ${node.label}`),
    svg("rect", { x: x - BOX.width / 2, y, width: BOX.width, height: BOX.height, rx: node.kind === "scenario" ? 23 : 7 }),
    svg("text.name", { x, y: y + 20 }, letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join("")),
    svg("text", { x, y: y + 36 }, node.id === current ? `${node.status} · you are here` : node.status));
}

function callGraph({ graph, node: current }) {
  const { places, width, height } = layout(graph);
  return html("div.graph", { tabindex: 0, role: "group", "aria-label": "Call graph" },
    svg("svg", { width, height },
      graph.edges.map((edge) => arrow(places.get(edge.source), places.get(edge.target))),
      graph.nodes.map((node) => graphNode(node, places.get(node.id), current))));
}

function studyCard(study) {
  const done = study.steps.filter((step) => isKnown(step.status)).length;
  const counts = [`${done} of ${counted(study.steps.length, "step")} done`, counted(study.open_questions.length, "open question"), `${counted(study.due_reviews.length, "review")} due`];
  return [
    html("h2.line", study.study, tag(study.state.toLowerCase().replaceAll("_", " "))),
    html("div.card",
      html("div.pad", html("p", study.goal), meter(done / (study.steps.length || 1)), html("p.dim", counts.join(" · "))),
      study.graph.nodes.length ? callGraph(study) : html("div.pad.dim", "The call graph appears once the study has a route."),
      expandable(html("div", "Steps"), () => study.steps.map((step) => html("div.line", tag(step.status, isKnown(step.status) && "good"), `${step.id}. ${step.topic}`))),
      html("div.pad.line", `Next: ${study.next.why}`, command("study status"))),
  ];
}

function studiesPanel() {
  if (data.studies.length) return data.studies.map(studyCard);
  return empty("No studies in this project", "Learn a codebase with your agent, one call at a time, and keep what you learned.", 'study start --goal "Follow one request to its response"');
}
