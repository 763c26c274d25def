// The overview, relapses, memory and tasks.

const LAYERS = { lessons: "Lessons", facts: "Key facts", pointers: "Pointers to more", task: "Open task", study: "Study", days: "Recent days" };

function proposalRow(proposal) {
  return html("div.pad",
    html("div.line", tag(proposal.level, proposal.level === "HIGH" ? "good" : "warn"), html("span.text", proposal.summary)),
    proposal.signals.slice(0, 3).map((signal) => signal.quote && html("blockquote.text", signal.quote, !signal.verified && " (unverified)")),
    proposal.question && html("p", html("strong", proposal.question)),
    html("div.line.dim", `Score ${proposal.sum}, for ${proposal.target}`,
      proposal.guard && tag("with a guard", "good"), command(`apply ${proposal.id}`), command(`reject ${proposal.id}`)));
}

function healthTile(panel) {
  const { health, enough_data: enough, days } = data.tasks.signals;
  const note = enough ? `of 100, over ${days} days` : "too few tasks to tell";
  return tile("Task health", enough ? String(health) : "–", note, panel);
}

function overviewPanel() {
  const { lessons, outcomes, memory, proposals, timeline } = data;
  return [
    tiles(
      tile("Lessons", number(lessons.length), `${number(lessons.filter((one) => one.here).length)} in effect here`, "lessons"),
      tile("Relapses", number(outcomes.relapses.length), `in ${counted(outcomes.sessions, "session")}`, "relapses"),
      tile("Context used", percent(memory.used / (memory.budget || 1)), `of ${number(memory.budget)} bytes`, "memory"),
      healthTile("tasks")),
    html("h2", "Awaiting review"),
    proposals.length
      ? [list(proposals, proposalRow), html("p.dim", "To see each change before you decide: ", html("code", "ecc-git review"))]
      : empty("Nothing awaits review", "Corrections that you give your agent wait here until you approve them. To look in your latest session:", "propose"),
    timeline.total && [html("h2", "Latest changes"), list(timeline.commits.slice(0, 4), commitRow)],
  ];
}

function outcomeRow(id, events, tags) {
  const lesson = data.lessons.find((one) => one.id === id);
  return html("div.pad",
    html("p.text", lesson?.action ?? `${id} (no longer stored)`),
    html("div.line.dim", tags, `Last on ${day(events[0].time)}`, command(`why ${id}`)));
}

function relapseRow([id, relapses]) {
  const kinds = new Map([[true, ["shown and ignored", "bad"]], [false, ["not shown", "warn"]], [null, ["unknown whether shown"]]]);
  const tags = [...grouped(relapses, (one) => one.was_shown)].map(([shown, group]) => {
    const [words, tone] = kinds.get(shown);
    return tag(`${group.length} × ${words}`, tone);
  });
  return outcomeRow(id, relapses, tags);
}

function hitRow([id, hits]) {
  return outcomeRow(id, hits, [...grouped(hits, (one) => one.mode)].map(([mode, group]) => tag(`${group.length} × ${mode}`, "good")));
}

function relapsesPanel() {
  const { relapses, guard_hits: hits, sessions } = data.outcomes;
  const count = (shown) => number(relapses.filter((one) => one.was_shown === shown).length);
  const mostFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
  if (!sessions) return empty("No sessions recorded", "The hook notes which lessons each session was shown, and when you had to repeat one.", "install");
  return [
    tiles(
      tile("Shown and ignored", count(true), "a guard may help"),
      tile("Not shown", count(false), "a better trigger may help"),
      tile("Guard hits", number(hits.length), `in ${counted(sessions, "session")}`)),
    html("h2", "Said again"),
    relapses.length ? list(mostFirst(relapsesOf), relapseRow) : empty("No relapse noticed", "To compare corrections before and after each lesson:", "impact"),
    html("h2", "Caught by a guard"),
    hits.length ? list(mostFirst(hitsOf), hitRow) : empty("No guard has stepped in", "A guard reminds the agent at the moment it goes against a lesson.", 'instinct guard ID --command "pip install *"'),
  ];
}

function factRow(fact) {
  return html("div.row",
    html("div", html("div.text", fact.text), html("div.line.dim", html("code", fact.id), tag(fact.category), fact.shown && tag("in every session", "good"))),
    html("span.dim", `trust ${percent(fact.trust)}`));
}

function memoryPanel() {
  const { used, budget, layers, facts, text, left_out: leftOut } = data.memory;
  const layerRow = (layer) => html("div.row",
    html("div", LAYERS[layer.name] ?? layer.name, html("div.dim", `${counted(layer.ids.length, "record")} · ${number(layer.size)} bytes`)),
    meter(layer.size / budget));
  return [
    html("div.card",
      html("div.pad", html("strong", `${number(used)} of ${number(budget)} bytes`), meter(used / (budget || 1)),
        leftOut && html("div.line", tag(`${number(leftOut)} left out for lack of room`, "warn"), command("context --explain"))),
      layers.map(layerRow),
      text && expandable(html("div", "What the agent reads"), () => html("pre", text))),
    html("h2", "Facts"),
    facts.length
      ? searchable(facts, "fact", (one) => `${one.id} ${one.text} ${one.category}`, factRow)
      : empty("No facts yet", "A fact is something true of you or this project that the agent should not have to ask again.", 'memory add "The API runs on port 8080."'),
  ];
}

function patternRow(pattern) {
  return html("div.row",
    html("div", pattern.name, html("div.line.dim", `${counted(pattern.frequency, "time")}, and ${pattern.previous} in the period before`,
      pattern.has_playbook ? tag("has a playbook", "good") : pattern.worth_a_playbook && tag("worth a playbook", "warn"))),
    meter(pattern.score / 100), html("span.figure", { title: "Score of 100" }, pattern.score.toFixed(0)));
}

function tasksPanel() {
  const { tasks, days, signals, patterns, alerts } = data.tasks;
  if (!tasks) return empty(`No tasks in the last ${days} days`, "The hook records tasks as your agent works. You can also start one yourself.", 'task start "Move to Postgres"');
  return [
    tiles(
      healthTile(),
      tile("Tool success", percent(signals.tool_success_rate), "of tool calls"),
      tile("Cancelled", percent(signals.cancel_rate), `of ${counted(signals.tasks, "task")}`),
      tile("Rated", percent(signals.feedback_rate), "of tasks"),
      tile("Repeated", percent(signals.repeat_rate), "of distinct tasks")),
    html("h2", "Alerts"),
    alerts.length
      ? list(alerts, (alert) => html("div.pad.line", tag(alert.level, "warn"), html("span", alert.text)))
      : empty("No alerts", "Work that keeps coming up, or grows, raises one.", "insights alerts"),
    html("h2", `Patterns in ${days} days`),
    patterns.length ? list(patterns, patternRow) : empty("No patterns yet", "A pattern is a kind of task that has come up several times.", "insights patterns"),
  ];
}
