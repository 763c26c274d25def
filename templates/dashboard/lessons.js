// The lessons: search, filters, and confidence over time.

// Outcomes name a lesson by its position, because projects may share an id.
const lessonOf = (event) => data.lessons[event.lesson];
const relapsesOf = grouped(data.outcomes.relapses, lessonOf);
const hitsOf = grouped(data.outcomes.guard_hits, lessonOf);
const timesShown = new Map(data.outcomes.shown.map(([position, counts]) => [data.lessons[position], counts]));
const whyCommand = (lesson) => command(`why ${lesson.reference ?? lesson.id}`);
const ORIGINS = { user: "from you", observed: "from observed sessions", agent: "from the agent", imported: "by import", team: "from a team" };
const EVENTS = { confirm: "confirmed", contradict: "contradicted", uncontested: "shown and not corrected" };

/** Where each step lies in a box, on a scale from 0 to 1, and the line from the first to today's value. */
function course(lesson, left, top, width, height) {
  const times = lesson.steps.map(([time]) => time).filter((time) => time !== null);
  const start = Math.min(...times, data.now);
  const span = Math.max(...times, data.now) - start || 1;
  const y = (value) => top + (1 - value) * height;
  const points = lesson.steps.map(([time, , value]) => [left + (((time ?? start) - start) / span) * width, y(value)]);
  const steps = points.map(([across, down], at) => (at ? `H${across}V${down}` : `M${across} ${down}`));
  return { start, y, points, trace: svg("path.trace", { d: `${steps.join("")}L${left + width} ${y(lesson.confidence)}` }) };
}

function confidenceChart(lesson) {
  const { start, y, points, trace } = course(lesson, 50, 10, 460, 100);
  return svg("svg.course", { viewBox: "0 0 520 134", role: "img", "aria-label": "Confidence over time" },
    [0, 0.5, 1].map((value) => [
      svg("path.rule", { d: `M50 ${y(value)}H510` }),
      svg("text", { x: 43, y: y(value) + 4, "text-anchor": "end" }, percent(value)),
    ]),
    trace,
    points.map(([cx, cy]) => svg("circle.dot", { cx, cy, r: 3 })),
    svg("text", { x: 50, y: 128 }, day(start)),
    svg("text", { x: 510, y: 128, "text-anchor": "end" }, day(data.now)));
}

function confidenceStory(lesson) {
  const [time, event, value] = lesson.steps.at(-1);
  const decay = percent(lesson.confidence) !== percent(value) ? ` It has decayed to ${percent(lesson.confidence)} since.` : "";
  return [confidenceChart(lesson), html("p.dim", `Last ${EVENTS[event] ?? event} at ${percent(value)} (${day(time)}).${decay}`)];
}

/** One line for each project in whose sessions something happened to the lesson. */
function lessonCounts(lesson) {
  const shown = new Map(timesShown.get(lesson));
  const [relapses, hits] = [relapsesOf, hitsOf].map((events) => grouped(events.get(lesson) ?? [], (one) => one.project));
  const projects = [...new Set([...shown.keys(), ...relapses.keys(), ...hits.keys()])];
  if (!projects.length) return !lesson.target && html("p.dim", "No recorded session has been shown it yet.");
  return projects.map((project) => html("p.dim", `In ${project}: `, [
    shown.has(project) && `shown in ${counted(shown.get(project), "session")}`,
    counted(relapses.get(project)?.length ?? 0, "relapse"),
    (lesson.guard || hits.has(project)) && counted(hits.get(project)?.length ?? 0, "guard hit"),
  ].filter(Boolean).join(", "), "."));
}

function lessonDetail(lesson) {
  const learned = lesson.learned ? `Learned on ${day(lesson.learned)}` : "Learned at an unknown date";
  const written = lesson.overlay ? `The hook adds it to ${lesson.target}.` : `Written in ${lesson.target}.`;
  const name = lesson.reference ?? lesson.id;
  return [
    html("p", `${learned}, ${ORIGINS[lesson.origin] ?? `from ${lesson.origin}`}. `, lesson.target && written),
    lesson.said ? html("blockquote.text", lesson.said.join("\n")) : html("p.dim", "None of your words were saved with it."),
    lesson.paths && html("div.line", "Only for files that match", lesson.paths.map((glob) => html("code.tag", glob))),
    lesson.steps && confidenceStory(lesson),
    lessonCounts(lesson),
    html("div.line", "Its history:", whyCommand(lesson)),
    lesson.team
      ? html("div.line", "Turn it off for yourself:", command(`team mute ${lesson.id}`))
      : html("div.line", "Undo it:", command(`revert ${name}`),
        lesson.reference === lesson.id && html("span.dim", `Run it ${data.project ? `in ${data.project}` : "outside any project"}, since another record has this id.`)),
  ];
}

function lessonRow(lesson) {
  const relapses = relapsesOf.get(lesson)?.length;
  return expandable([
    html("div",
      html("div.text", lesson.action),
      html("div.line.dim",
        html("span", lesson.trigger ?? (lesson.paths ? "for some files" : "always applies")), html("code", lesson.id),
        tag(lesson.place), tag(lesson.domain ?? `in ${lesson.target}`),
        lesson.guard && tag(`guard: ${lesson.guard.mode}`, "good"),
        relapses && tag(counted(relapses, "relapse"), "warn"))),
    !lesson.target && svg("svg.spark", { width: 84, height: 36, "aria-hidden": true }, course(lesson, 2, 2, 80, 32).trace),
    !lesson.target && html("span.figure", { title: "Confidence" }, percent(lesson.confidence)),
  ], () => lessonDetail(lesson));
}

function lessonMenus() {
  const all = (items) => items;
  const only = (test) => (items) => items.filter(test);
  const by = (value) => (items) => items.toSorted((a, b) => value(a) - value(b));
  const each = (key) => [...new Set(data.lessons.map((one) => one[key]))].filter(Boolean).sort()
    .map((value) => [value, only((one) => one[key] === value)]);
  return [
    menu("Scope", [["All scopes", all], ["Applies here", only((one) => one.here)], ...each("place")]),
    menu("Domain", [["All domains", all], ...each("domain")]),
    menu("State", [
      ["Any state", all],
      ["Relapsed", only((one) => relapsesOf.has(one))],
      ["Guarded", only((one) => one.guard)],
      ["In a file or skill", only((one) => one.target)],
      ["For some files", only((one) => one.paths)],
      ["Under 70%", only((one) => one.confidence < 0.7)],
      ["Never shown", only((one) => !one.target && !timesShown.has(one))],
    ]),
    menu("Order", [
      ["Most confident", all],
      ["Least confident", by((one) => one.confidence ?? 2)],
      ["Newest", by((one) => -(one.learned ?? 0))],
    ]),
  ];
}

function lessonsPanel() {
  if (!data.lessons.length) {
    return data.proposals.length
      ? empty("No lessons yet", "A proposal becomes a lesson when you approve it.", "review")
      : empty("No lessons yet", "Install the hook, then correct your agent as usual. What it notices waits for your review.", "install");
  }
  const textOf = (one) => [one.id, one.trigger, one.action, one.domain, one.target, one.place, one.paths].join(" ");
  return searchable(data.lessons, "lesson", textOf, lessonRow, lessonMenus());
}
