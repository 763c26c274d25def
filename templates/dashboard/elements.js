"use strict";
// Small parts that every panel uses. A string only ever becomes a text node or an attribute's value.

const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 50;

function filled(element, classes, content) {
  if (classes.length) element.classList.add(...classes);
  for (const item of content.flat(Infinity)) {
    if (item instanceof Node || typeof item === "string") element.append(item);
    else if (item) for (const [key, value] of Object.entries(item)) element.setAttribute(key, value);
  }
  return element;
}

/** `html("p.dim", {title: "…"}, "text", child)`. Content that is null, false or 0 is skipped. */
function html(selector, ...content) {
  const [name, ...classes] = selector.split(".");
  return filled(document.createElement(name), classes, content);
}

function svg(selector, ...content) {
  const [name, ...classes] = selector.split(".");
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), classes, content);
}

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share === null ? "–" : `${Math.round(share * 100)}%`);
const day = (time) => (time ? new Date(time * 1000).toLocaleDateString("en", { dateStyle: "medium" }) : "undated");
const tag = (text, tone) => html(tone ? `span.tag.${tone}` : "span.tag", text);
const empty = (title, help, words) => html("div.empty", html("strong", title), html("p", help), words && command(words));
const tiles = (...items) => html("div.tiles", items);

/** A command is a button. A click, Enter or Space selects and copies it. */
function command(words) {
  const text = `${data.program} ${words}`;
  const code = html("code.command", { tabindex: 0, role: "button", title: "Copy", "aria-label": `Copy ${text}` }, text);
  async function copy() {
    getSelection().selectAllChildren(code);
    const notice = document.getElementById("notice");
    try {
      await navigator.clipboard.writeText(text);
      notice.textContent = `Copied: ${text}`;
    } catch {
      notice.textContent = "The command is selected. Copy it with Ctrl+C or ⌘C.";
    }
  }
  code.addEventListener("click", copy);
  code.addEventListener("blur", () => {
    document.getElementById("notice").replaceChildren();
    if (getSelection().containsNode(code, true)) getSelection().removeAllRanges();
  });
  code.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    copy();
  });
  return code;
}

function tile(label, value, note, panel) {
  const parts = [html("span.dim", label), html("strong", value), html("span.dim", note)];
  return panel ? html("a.card.tile", { href: `#${panel}` }, parts) : html("div.card.tile", parts);
}

function meter(share) {
  const bar = html("div");
  bar.style.width = percent(Math.min(share, 1));
  return html("div.meter", { role: "img", "aria-label": percent(share) }, bar);
}

/** A row that opens. What is inside is built when it first does. */
function expandable(summary, inside) {
  const details = html("details", html("summary.row", summary));
  details.addEventListener("toggle", () => details.append(html("div.detail", inside())), { once: true });
  return details;
}

/** Only a page of rows is in the document, until more are asked for. */
function list(items, row) {
  const card = html("div.card");
  const more = html("button.more", { type: "button" });
  let shown = 0;
  function extend() {
    const rows = items.slice(shown, (shown += PAGE_SIZE)).map(row);
    more.remove();
    card.append(...rows);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown < items.length) card.append(more);
    return rows[0];
  }
  more.addEventListener("click", () => {
    const first = extend();
    (first.querySelector("summary") ?? Object.assign(first, { tabIndex: -1 })).focus();
  });
  extend();
  return card;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

/** A search box and menus over a list. Each menu is `{element, apply(items)}`. */
function searchable(items, noun, textOf, row, menus = []) {
  const box = html("input", { type: "search", placeholder: `Search ${noun}s  ( / )`, "aria-label": `Search ${noun}s` });
  const status = html("p.dim", { role: "status" });
  const results = html("div");
  const texts = items.map((item) => textOf(item).toLowerCase());
  function update() {
    const words = box.value.toLowerCase().split(/\s+/);
    const matching = items.filter((_, at) => words.every((word) => texts[at].includes(word)));
    const found = menus.reduce((left, one) => one.apply(left), matching);
    status.textContent = `${number(found.length)} of ${counted(items.length, noun)}`;
    results.replaceChildren(found.length ? list(found, row) : html("div.empty", "Nothing matches. Try fewer words or filters."));
  }
  const filters = html("div.filters", { role: "search" }, box, menus.map((one) => one.element));
  filters.addEventListener("input", update);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault(); // The browser would empty the box later, with no input event.
    box.value = "";
    update();
  });
  update();
  return [filters, status, results];
}

/** Each choice is a label and a function from items to items. */
function menu(label, choices) {
  const element = html("select", { "aria-label": label }, choices.map(([text]) => html("option", text)));
  return { element, apply: (items) => choices[element.selectedIndex][1](items) };
}
