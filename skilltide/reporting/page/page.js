// The page's controls, and which view's figures each panel shows.
"use strict";

const TOP_SKILLS = 18;
const find = (selector) => document.querySelector(selector);
const state = { city: null, industry: null, type: null, skills: null, zoom: null, width: null };
const viewOf = (city, industry) => report.views.find((view) => view.city === city && view.industry === industry);
const current = () => viewOf(state.city, state.industry);

function draw(id, options) {
  const box = find(`#${id} .chart`);
  const chart = echarts.getInstanceByDom(box) ?? echarts.init(box, null, { renderer: "svg" });
  chart.resize();
  const textStyle = { fontFamily: getComputedStyle(box).fontFamily };
  chart.setOption({ animation: false, textStyle, ...options }, true);
  return chart;
}

/** Sets a panel's heading and note, and tells whether it has anything to show. */
function panel(id, present, values = () => ({})) {
  find(`#${id} h2`).textContent = say(id);
  find(`#${id} .note`).textContent = present ? say(`${id}_note`, values()) : say(`${id}_empty`);
  find(`#${id} .body`).hidden = !present;
  return present;
}

function choose(key, values, label, isOffered = () => true) {
  const select = find(`#${key}`);
  const option = (value) => element("option", value === null ? say(`every_${key}`) : label(value), {
    value: value ?? "",
    selected: value === state[key],
    disabled: !isOffered(value),
  });
  select.replaceChildren(...[...new Set([null, ...values])].map(option));
  select.onchange = () => {
    Object.assign(state, { [key]: select.value || null, zoom: null });
    show();
  };
}

function showFrame({ coverage, tail, trend, pay }) {
  document.documentElement.lang = language;
  document.title = say("title");
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = node.placeholder = say(node.dataset.label);
  const places = (key) => report.views.map((view) => view[key]);
  choose("city", places("city"), String, (city) => viewOf(city, state.industry));
  choose("industry", places("industry"), (name) => nameOf("industries", name), (industry) => viewOf(state.city, industry));

  const dates = trend && span(trend.periods[0], trend.periods.at(-1));
  const filters = report.filters.map((name) => nameOf("industries", name));
  find("#scope").textContent = [say("subtitle"), dates, ...filters].filter(Boolean).join(" · ");
  find("#headline").replaceChildren(
    ...figures([
      [say("counted"), flagged(count(coverage.postings), coverage.small)],
      [say("distinct_skills"), count(tail?.distinct_skills ?? 0)],
      [say("skills_each"), ((tail?.mentions ?? 0) / coverage.postings).toFixed(1)],
      [say("median_pay"), pay ? flagged(`¥${count(pay.median)}`, pay.postings < report.least.postings) : "–"],
    ]),
  );
  find("#thin").hidden = !coverage.small;
  find("#method").textContent = say("method", report.least);
}

function showTop({ top, coverage }) {
  const types = TYPES.filter((type) => top.some((row) => row[1] === type));
  if (!types.includes(state.type)) state.type = null;
  choose("type", types, (type) => nameOf("types", type));
  const rows = top.filter((row) => !state.type || row[1] === state.type).slice(0, TOP_SKILLS);
  if (panel("top", rows.length, () => ({ total: count(coverage.postings) }))) draw("top", topChart(rows, coverage.postings));
}

function showPay({ pay }) {
  const values = () => ({ postings: count(pay.postings), median: count(pay.median) });
  if (panel("pay", pay?.skills.length, values)) draw("pay", payChart(pay));
}

const followed = () => (state.skills ?? current().opening).slice(-COLOURS.length);

function follow(names) {
  state.skills = [...new Set(names)];
  showTrend(current());
}

function showTrend({ trend }) {
  if (!panel("trend", trend)) return;
  const series = new Map(trend.series);
  const chosen = followed().filter((name) => series.has(name));
  const chip = (name, index) =>
    element("button", `${name} ×`, {
      type: "button",
      style: `background: ${COLOURS[index]}`,
      onclick: () => follow(followed().filter((other) => other !== name)),
    });
  find("#chosen").replaceChildren(...chosen.map(chip));
  find("#skills").replaceChildren(...[...series.keys()].map((value) => element("option", [], { value })));
  showMissing(followed().filter((name) => !series.has(name)));
  const lines = chosen.map((name) => [name, series.get(name)]);
  const chart = draw("trend", trendChart(trend, lines, find("#raw").checked, state.zoom ?? trend.window));
  chart.off("datazoom");
  chart.on("datazoom", () => {
    const [{ startValue, endValue }] = chart.getOption().dataZoom;
    state.zoom = [startValue, endValue];
  });
}

function showMissing(names) {
  Object.assign(find("#missing"), { hidden: !names.length, textContent: say("missing", { skill: names.join(", ") }) });
}

function search(box) {
  const plain = (text) => text.normalize("NFKC").trim().toLowerCase();
  const [typed, names] = [plain(box.value), current().trend.series.map(([name]) => name)];
  if (!typed) return;
  const tests = [(name) => name === typed, (name) => name.startsWith(typed), (name) => name.includes(typed)];
  const found = tests.map((test) => names.find((name) => test(plain(name)))).find(Boolean);
  if (!found) return showMissing([box.value]);
  box.value = "";
  follow([...followed(), found]);
}

function showEmerging({ emerging }) {
  const during = (at) => say("window", { months: emerging.windows[at].replace("..", " – "), postings: count(emerging.totals[at]) });
  const values = () => ({ before: during(0), recent: during(1) });
  if (!panel("emerging", emerging, values)) return;
  const row = (skill) => [
    element("button", flagged(skill.skill, skill.small), {
      type: "button",
      onclick: () => {
        follow([skill.skill]);
        find("#trend").scrollIntoView();
      },
    }),
    ...["before", "recent"].map((side) => `${percent(skill[`fixed_share_${side}`])} (${count(skill[`postings_${side}`])})`),
  ];
  const header = ["skill", "before", "recent"].map((key) => say(key));
  const list = (status) => table(say(status), header, emerging.skills.filter((skill) => skill.status === status).map(row));
  find("#emerging .body").replaceChildren(...["rising", "falling", "new"].map(list));
}

function showHeat() {
  const { heat } = viewOf(null, state.industry);
  if (!panel("heat", heat)) return;
  find("#heat .chart").style.setProperty("--cities", heat.cities.length);
  draw("heat", heatChart(heat, state.city));
}

function showNetwork({ network, coverage }) {
  if (!panel("network", network.links.length)) return;
  draw("network", networkChart(network, coverage.postings, find("#network .chart").clientWidth));
}

function showTail({ tail, top }) {
  if (!panel("tail", tail)) return;
  draw("tail", tailChart(tail.curve, top));
  const decimal = (number) => number.toFixed(2);
  const formats = {
    ...{ skills_for_80: count, top1_share: percent, singleton_share: percent },
    ...{ gini: decimal, zipf_exponent: decimal, rarefied_skills: count },
  };
  const pair = ([key, format]) => [say(key), tail[key] === null ? "–" : flagged(format(tail[key]), tail.small)];
  find("#tail .figures").replaceChildren(...figures(Object.entries(formats).map(pair)));
}

function showCoverage({ coverage, trend }) {
  panel("coverage", true);
  find("#coverage .chart").hidden = !trend;
  if (trend) draw("coverage", volumeChart(trend));
  const sources = coverage.sources.map(([name, postings, first, last]) => [
    name ?? say("unnamed"),
    first ? span(first, last) : say("undated"),
    count(postings),
  ]);
  const others = coverage.sources.reduce((left, source) => left - source[1], coverage.postings);
  if (others) sources.push([say("others"), "", count(others)]);
  const unknown = coverage.unknown.map(([field, n]) => [nameOf("fields", field), count(n), percent(n / coverage.postings)]);
  const { run } = report;
  const facts = [
    ["loaded", count(run.postings)],
    ["reposts", count(run.reposts)],
    ["run", String(run.number)],
    ["published", run.finished_at?.slice(0, 10) ?? "–"],
    ["model", run.model ?? "–"],
  ];
  find("#coverage .columns").replaceChildren(
    table(say("sources"), ["", say("dated"), say("postings")], sources),
    table(say("unknown"), ["", say("postings"), say("share")], unknown),
    table(say("warehouse"), null, facts.map(([key, value]) => [say(key), value])),
  );
}

function show() {
  state.width = document.body.clientWidth;
  // In a hidden frame there is no room to draw in.
  if (!state.width) return;
  const parts = [showFrame, showTop, showPay, showTrend, showEmerging, showHeat, showNetwork, showTail, showCoverage];
  for (const part of parts) part(current());
}

find("#language").onclick = () => {
  language = Object.keys(report.words).find((other) => other !== language);
  show();
};
find("#search").onchange = ({ target }) => search(target);
find("#raw").onchange = () => showTrend(current());
let redrawing;
addEventListener("resize", () => {
  clearTimeout(redrawing);
  // Only the width matters: a phone's address bar changes the height with every scroll.
  redrawing = setTimeout(() => state.width === document.body.clientWidth || show(), 100);
});
show();
