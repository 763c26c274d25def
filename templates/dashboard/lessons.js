// The lessons: search, filters, and confidence over time.

const relapsesOf = grouped(data.outcomes.relapses, (relapse) => relapse.lesson);
const hitsOf = grouped(data.outcomes.guard_hits, (hit) => hit.lesson);
const timesShown = new Map(data.outcomes.shown);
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

function lessonDetail(lesson) {
  if (lesson.target) {
    return [html("p.dim", `Written in ${lesson.target}. Origin: ${lesson.origin}.`), html("div.line", command(`why ${lesson.id}`))];
  }
  const [time, event, value] = lesson.steps.at(-1);
  const decay = lesson.confidence < value ? ` It has decayed to ${percent(lesson.confidence)} since.` : "";
  const hits = hitsOf.get(lesson.id)?.length ?? 0;
  return [
    confidenceChart(lesson),
    html("p.dim",
      `Last ${EVENTS[event] ?? event} at ${percent(value)} (${day(time)}).${decay} Origin: ${lesson.origin}. `,
      `Shown in ${counted(timesShown.get(lesson.id) ?? 0, "session")}`,
      lesson.guard ? `, with ${counted(hits, "guard hit")}.` : "."),
    html("div.line", command(`why ${lesson.id}`)),
  ];
}

function lessonRow(lesson) {
  const relapses = relapsesOf.get(lesson.id)?.length;
  return expandable([
    html("div",
      html("div.text", lesson.action),
      html("div.line.dim",
        html("span", lesson.trigger || "always applies"), html("code", lesson.id),
        tag(lesson.place), tag(lesson.domain),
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
  const each = (key) => [...new Set(data.lessons.map((one) => one[key]))].sort()
    .map((value) => [value, only((one) => one[key] === value)]);
  return [
    menu("Scope", [["All scopes", all], ["Applies here", only((one) => one.here)], ...each("place")]),
    menu("Domain", [["All domains", all], ...each("domain")]),
    menu("State", [
      ["Any state", all],
      ["Relapsed", only((one) => relapsesOf.has(one.id))],
      ["Guarded", only((one) => one.guard)],
      ["Under 70%", only((one) => one.confidence < 0.7)],
      ["Never shown", only((one) => !one.target && !timesShown.has(one.id))],
    ]),
    menu("Order", [
      ["Most confident", all],
      ["Least confident", by((one) => one.confidence)],
      ["Newest", by((one) => -one.learned)],
    ]),
  ];
}

function lessonsPanel() {
  if (!data.lessons.length) {
    return empty("No lessons yet", "Correct your agent as usual, then look for lessons in that session and review them.", "propose");
  }
  const textOf = (one) => `${one.id} ${one.trigger} ${one.action} ${one.domain} ${one.place}`;
  return searchable(data.lessons, "lesson", textOf, lessonRow, lessonMenus());
}
