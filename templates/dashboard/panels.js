// The overview, relapses, memory and tasks.

const LAYERS = { lessons: "Lessons", facts: "Key facts", pointers: "Pointers to more", task: "Open task", study: "Study", days: "Recent days" };

function proposalRow(proposal) {
  return html("div.pad",
    html("div.line", tag(proposal.level, proposal.level === "HIGH" ? "good" : "warn"), html("span.text", proposal.summary)),
    proposal.signals.slice(0, 3).map((signal) => signal.quote && html("blockquote.text", signal.quote, !signal.verified && " (unverified)")),
    proposal.question && html("p", html("strong", proposal.question)),
    html("div.line.dim", tag(proposal.place), `Score ${proposal.sum}, for ${proposal.target.replace(/^projects\/[^/]+\//, "")}`,
      proposal.guard && tag("with a guard", "good"), command(`apply ${proposal.id}`), command(`reject ${proposal.id}`)));
}

function healthTile(panel) {
  const { health, enough_data: enough, days } = data.tasks.signals;
  const note = enough ? `of 100, over ${days} days` : "too few tasks to tell";
  return tile("Task health", enough ? String(health) : "–", note, panel);
}

/** How many sessions these events happened in, of all that are recorded. */
function inSessions(events) {
  const { sessions } = data.outcomes;
  return sessions ? `in ${number(new Set(events.map((one) => one.session)).size)} of ${counted(sessions, "session")}` : "no sessions recorded";
}

function firstSteps() {
  const step = (text, words) => html("div.pad", html("p", text), html("div.line", command(words)));
  return [
    html("h2", "Start here"),
    html("div.card.steps",
      step("1. Install the hook, so that your agent's sessions are noticed.", "install"),
      step("2. Correct your agent as usual. Then approve what is worth keeping.", "review"),
      step("3. See what applies in this project.", "status")),
  ];
}

function overviewPanel() {
  const { lessons, outcomes, memory, proposals, timeline } = data;
  const changes = timeline.commits.filter((one) => !one.is_upkeep).slice(0, 4);
  const isNew = !lessons.length && !proposals.length && !outcomes.sessions;
  return [
    isNew && firstSteps(),
    tiles(
      tile("Lessons", number(lessons.length), `${number(lessons.filter((one) => one.here).length)} in effect here`, "lessons"),
      tile("Relapses", number(outcomes.relapses.length), inSessions(outcomes.relapses), "relapses"),
      tile("Context used", percent(memory.used / (memory.budget || 1)), `of ${number(memory.budget)} bytes`, "memory"),
      tile("Audit findings", number(data.audit.findings.length), `${counted(data.audit.files.length, "file")} checked`, "audit"),
      healthTile("tasks")),
    html("h2", "Awaiting review"),
    proposals.length
      ? [list(proposals, proposalRow), html("p.dim", "To see each change before you decide: ", command("review"))]
      : empty("Nothing awaits review", "Corrections that you give your agent wait here until you approve them."),
    changes.length && [html("h2", "Latest changes"), list(changes, commitRow)],
  ];
}

/** The events of one lesson in one project. */
function outcomeRow(events, tags) {
  const [{ id, project, time }] = events;
  const lesson = lessonOf(events[0]);
  return html("div.pad",
    html("p.text", lesson?.action ?? `${id} (no longer stored)`),
    html("div.line.dim", tag(project), lesson && lesson.place !== project && tag(`${lesson.place} lesson`), tags,
      `Last on ${day(time)}`, lesson ? whyCommand(lesson) : command(`log ${id}`)));
}

function relapseRow(relapses) {
  const kinds = new Map([[true, ["shown and ignored", "bad"]], [false, ["not shown", "warn"]], [null, ["unknown whether shown"]]]);
  const tags = [...grouped(relapses, (one) => one.was_shown)].map(([shown, group]) => {
    const [words, tone] = kinds.get(shown);
    return tag(`${group.length} × ${words}`, tone);
  });
  return outcomeRow(relapses, tags);
}

function hitRow(hits) {
  return outcomeRow(hits, [...grouped(hits, (one) => one.mode)].map(([mode, group]) => tag(`${group.length} × ${mode}`, "good")));
}

function relapsesPanel() {
  const { relapses, guard_hits: hits, sessions } = data.outcomes;
  const count = (shown) => number(relapses.filter((one) => one.was_shown === shown).length);
  const mostFirst = (events) => [...grouped(events, (one) => `${one.lesson ?? `/${one.id}`} ${one.project}`).values()].sort((a, b) => b.length - a.length);
  if (!sessions) return empty("No sessions recorded", "The hook notes which lessons each session was shown, and when you had to repeat one.", "install");
  return [
    tiles(
      tile("Shown and ignored", count(true), "a guard may help"),
      tile("Not shown", count(false), "a better trigger may help"),
      tile("Guard hits", number(hits.length), inSessions(hits))),
    html("h2", "Said again"),
    relapses.length ? list(mostFirst(relapses), relapseRow) : empty("No relapse noticed", "To compare corrections before and after each lesson:", "impact"),
    html("h2", "Caught by a guard"),
    hits.length ? list(mostFirst(hits), hitRow) : empty("No guard has stepped in", "A guard reminds the agent at the moment it goes against a lesson.", "instinct guard --help"),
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
    html("div", pattern.label, html("div.line.dim", `${counted(pattern.frequency, "time")}, and ${pattern.previous} in the period before`,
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
      ? list(alerts, (alert) => html("div.pad.line", tag(alert.level, "warn"), html("span", `${alert.text} ${alert.next_step}`)))
      : empty("No alerts", "Work that keeps coming up, or grows, raises one.", "insights alerts"),
    html("h2", `Patterns in ${days} days`),
    patterns.length ? list(patterns, patternRow) : empty("No patterns yet", "A pattern is a kind of task that has come up several times.", "insights patterns"),
  ];
}
