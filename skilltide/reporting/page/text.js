// Words, numbers and elements. Text reaches the page only as text nodes, never as markup.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
let language = report.language;

function say(key, values = {}) {
  return report.words[language][key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function nameOf(kind, stored) {
  const names = report.words[language][kind];
  return Object.hasOwn(names, stored) ? names[stored] : stored;
}

const count = (number) => Math.round(number).toLocaleString("en");
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const flagged = (text, small) => (small ? `${text} †` : text);
const fraction = (asking, total) => say("fraction", { asking: count(asking), total: count(total) });
const span = (first, last) => (first === last ? first : `${first} – ${last}`);

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[children].flat());
  return made;
}

function table(heading, header, rows) {
  const row = (tag, cells) => element("tr", cells.map((cell) => element(tag, cell)));
  const lines = [...(header ? [row("th", header)] : []), ...rows.map((cells) => row("td", cells))];
  const body = rows.length ? element("table", lines) : element("p", say("none"), { className: "none" });
  return element("div", [element("h3", heading), body]);
}

function figures(pairs) {
  return pairs.map(([label, value]) => element("div", [element("dt", label), element("dd", value)]));
}
