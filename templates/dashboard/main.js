// Navigation, keys and the theme.

const PANELS = [
  ["Overview", overviewPanel, data.proposals.length, "What your agent has learned, and what waits for you."],
  ["Lessons", lessonsPanel, data.lessons.length, "From all projects and teams, with confidence over time."],
  ["Timeline", timelinePanel, data.timeline.total, "Each change to the store is one commit."],
  ["Relapses", relapsesPanel, data.outcomes.relapses.length, "Corrections that you repeated although a lesson covered them."],
  ["Memory", memoryPanel, data.memory.facts.length, "What a new session in this project starts with."],
  ["Tasks", tasksPanel, data.tasks.alerts.length, "How work in this project has gone lately."],
  ["Studies", studiesPanel, data.studies.length, "How far you are through each codebase."],
  ["Audit", auditPanel, data.audit.findings.length, "What is wrong in this project's instruction files, and what they cost."],
].map(([title, build, count, lead]) => {
  const hash = `#${title.toLowerCase()}`;
  return { title, build, lead, hash, link: html("a", { href: hash }, title, count && html("span.dim", number(count))) };
});
const main = document.querySelector("main");

/** A panel is built when it is first seen, and then keeps its search and filters. */
function show() {
  const panel = PANELS.find((one) => one.hash === location.hash) ?? PANELS[0];
  panel.element ??= html("section", html("h1", panel.title), html("p.lead", panel.lead), panel.build());
  main.replaceChildren(panel.element);
  for (const { link } of PANELS) link.ariaCurrent = link === panel.link ? "page" : null;
  document.title = `${panel.title} · ecc-git`;
}

function go(hash) {
  if (location.hash !== hash) history.pushState(null, "", hash);
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") main.focus({ preventScroll: true });
  } else if (event.key === "/") {
    event.preventDefault();
    if (!main.querySelector("input")) go("#lessons");
    main.querySelector("input")?.focus();
  } else if (PANELS[event.key - 1]) {
    go(PANELS[event.key - 1].hash);
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

document.querySelector("nav").append(...PANELS.map((panel) => panel.link));
document.getElementById("project").textContent = data.project ?? "Outside any project";
document.getElementById("written").textContent = `As of ${new Date(data.now * 1000).toLocaleString("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" })}`;
document.getElementById("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", () => go(location.hash));
addEventListener("keydown", onKey);
show();
