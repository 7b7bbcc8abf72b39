// Each function turns a panel's figures into ECharts options. Formatters are functions, since ECharts reads a string as
// a template, and tooltips are elements, since it reads a string as HTML.
"use strict";

const [INK, MUTED, RULE, SEA, WARM] = ["ink", "muted", "rule", "sea", "warm"].map((name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(),
);
const COLOURS = [SEA, WARM, "#3d8458", "#7a5aa6", "#96750c", "#b8437b"];
const TYPES = ["tool", "expertise", "soft", "certificate", "language"];
const TYPE_COLOURS = [SEA, "#4fa89b", "#d9a441", "#7a5aa6", "#b8437b"];
const FAINT = 0.4;

function tooltip(lines, trigger = "item") {
  const formatter = (point) =>
    element("div", lines(point).filter(Boolean).map((line) => element("div", line)), { className: "tooltip" });
  return { trigger, formatter, confine: true, textStyle: { color: INK, fontSize: 13 } };
}

function valueAxis(formatter, more = {}) {
  const axisLabel = { color: MUTED, formatter, hideOverlap: true };
  const lines = { splitLine: { lineStyle: { color: RULE } }, axisLine: { show: false }, axisTick: { show: false } };
  return { type: "value", axisLabel, ...lines, nameTextStyle: { color: MUTED }, ...more };
}

function skillAxis(names) {
  const axisLabel = { color: INK, fontSize: 13, interval: 0, width: 104, overflow: "truncate" };
  return { type: "category", data: names, inverse: true, axisLabel, axisLine: { show: false }, axisTick: { show: false } };
}

function periodAxis(periods) {
  const data = periods.map((period) => period ?? "…");
  const axisLabel = { color: MUTED, hideOverlap: true };
  return { type: "category", data, axisLabel, axisLine: { lineStyle: { color: RULE } }, axisTick: { show: false } };
}

const shareAxis = (more) => valueAxis((share) => `${+(100 * share).toFixed(2)}%`, more);
const grid = (more) => ({ left: 0, right: 16, top: 12, bottom: 4, outerBoundsMode: "same", ...more });
const legend = { bottom: 0, icon: "circle", itemWidth: 10, itemHeight: 10, selectedMode: false, textStyle: { color: MUTED } };

function topChart(rows, total) {
  const bars = (type, index) => ({
    type: "bar",
    name: nameOf("types", type),
    stack: "all",
    color: TYPE_COLOURS[index],
    barMaxWidth: 15,
    data: rows.map(([, its, asking, small]) =>
      its === type ? { value: asking / total, itemStyle: { opacity: small ? FAINT : 1, borderRadius: 2 } } : null,
    ),
    label: {
      show: true,
      position: "right",
      color: MUTED,
      opacity: 1,
      formatter: ({ value, dataIndex }) => flagged(percent(value), rows[dataIndex][3]),
    },
  });
  return {
    grid: grid({ right: 56, top: 0, bottom: 26 }),
    legend,
    xAxis: { show: false, max: "dataMax" },
    yAxis: skillAxis(rows.map(([name]) => name)),
    series: TYPES.map(bars).filter(({ data }) => data.some(Boolean)),
    tooltip: tooltip(({ dataIndex }) => [rows[dataIndex][0], fraction(rows[dataIndex][2], total)]),
  };
}

function payChart(pay) {
  const rows = [...pay.skills].sort((a, b) => b[3] - a[3]);
  const faded = (value, small) => ({ value, itemStyle: { opacity: small ? FAINT : 1 } });
  const range = { type: "bar", stack: "range", barMaxWidth: 11 };
  const markLine = { silent: true, symbol: "none", label: { show: false }, data: [{ xAxis: pay.median }] };
  return {
    grid: grid({ top: 0 }),
    xAxis: valueAxis((yuan) => `¥${yuan / 1000}k`, { splitNumber: 4 }),
    yAxis: skillAxis(rows.map((row) => flagged(row[0], row[5]))),
    series: [
      { ...range, color: "transparent", data: rows.map((row) => row[2]) },
      { ...range, color: "#b5d5e3", data: rows.map((row) => faded(row[4] - row[2], row[5])) },
      {
        type: "scatter",
        color: SEA,
        symbolSize: 12,
        data: rows.map((row) => faded(row[3], row[5])),
        markLine: { ...markLine, lineStyle: { color: WARM } },
      },
    ],
    tooltip: tooltip(([{ dataIndex }]) => {
      const [name, postings, low, median, high] = rows[dataIndex];
      const yuan = { low: count(low), median: count(median), high: count(high) };
      return [name, say("pay_range", yuan), fraction(postings, pay.postings)];
    }, "axis"),
  };
}

function trendChart(trend, chosen, withRaw, zoom) {
  const series = chosen.flatMap(([, points], index) => {
    const color = COLOURS[index];
    const values = (of) => points.map((point, at) => (point && point[1] !== null ? of(point, at) : null));
    const plain = { type: "line", color, symbol: "none", silent: true };
    const band = { ...plain, stack: `band ${index}`, lineStyle: { opacity: 0 } };
    // A period with no fixed share keeps its raw one, or it would look like a gap.
    const raw = points.map((point, at) =>
      point && (withRaw || point[1] === null) ? point[0] / trend.totals[at] : null,
    );
    return [
      { ...band, data: values((point) => point[2]) },
      { ...band, data: values((point) => point[3] - point[2]), areaStyle: { opacity: 0.12 } },
      { ...plain, data: raw, symbol: "diamond", symbolSize: 5, lineStyle: { type: "dashed", width: 1 } },
      {
        type: "line",
        color,
        symbolSize: 6,
        showAllSymbol: true,
        data: values((point) => ({ value: point[1], symbol: point[4] ? "emptyCircle" : "circle" })),
      },
    ];
  });
  const describe = ([name, points], at) => {
    const [asking, share, low, high, small] = points[at];
    const fixed = share === null ? "–" : `${percent(share)} (${span(percent(low), percent(high))})`;
    const crawled = say("crawled", { share: percent(asking / trend.totals[at]), asking: count(asking) });
    return element("div", [element("b", flagged(name, small)), ` ${fixed}`, element("div", crawled, { className: "none" })]);
  };
  return {
    grid: grid({ bottom: 40 }),
    xAxis: periodAxis(trend.periods),
    yAxis: shareAxis(),
    dataZoom: { startValue: zoom[0], endValue: zoom[1], height: 16, bottom: 8, showDataShadow: false, showDetail: false, brushSelect: false },
    series,
    tooltip: tooltip(
      ([{ dataIndex: at }]) =>
        trend.totals[at] ? [periodLine(trend, at), ...chosen.map((skill) => describe(skill, at))] : [say("gap")],
      "axis",
    ),
  };
}

const periodLine = (trend, at) => say("in_period", { period: trend.periods[at], postings: count(trend.totals[at]) });

function heatChart(heat, chosenCity) {
  const data = heat.skills.flatMap(([, cells], y) => {
    const weighted = (of) => cells.reduce((sum, cell, x) => sum + (cell[1] === null ? 0 : of(cell) * heat.totals[x]), 0);
    const mean = weighted((cell) => cell[1]) / weighted(() => 1);
    return cells.map(([, share, small], x) => ({
      value: [x, y, share === null || !mean ? 0 : Math.log2(Math.max(share / mean, 0.25))],
      itemStyle: { opacity: small ? FAINT : 1 },
    }));
  });
  const cell = ([x, y]) => heat.skills[y][1][x];
  const share = (value, digits) => (cell(value)[1] === null ? "–" : flagged(percent(cell(value)[1], digits), cell(value)[2]));
  const cities = heat.cities.map((value) => ({ value, textStyle: value === chosenCity ? { color: WARM, fontWeight: "bold" } : {} }));
  return {
    grid: grid({ right: 0, top: 0, bottom: 34 }),
    xAxis: { ...skillAxis(cities), inverse: false, position: "top" },
    yAxis: skillAxis(heat.skills.map(([name]) => name)),
    visualMap: {
      ...{ min: -1, max: 1, orient: "horizontal", left: 100, bottom: 0, itemWidth: 10, hoverLink: false },
      text: [say("twice"), say("half")],
      textStyle: { color: MUTED },
      inRange: { color: ["#eab08d", "#f6f6f3", "#5fabce"] },
    },
    series: {
      type: "heatmap",
      data,
      itemStyle: { borderColor: "#fff", borderWidth: 2 },
      label: { show: true, color: INK, opacity: 1, formatter: ({ value }) => share(value, 0) },
    },
    tooltip: tooltip(({ value }) => [
      `${heat.skills[value[1]][0]} · ${heat.cities[value[0]]}`,
      say("fixed", { share: share(value, 1) }),
      fraction(cell(value)[0], heat.totals[value[0]]),
    ]),
  };
}

function networkChart(network, total, width) {
  const { skills, links } = network;
  const largest = Math.max(...skills.map((skill) => skill[2]));
  const types = TYPES.filter((type) => skills.some((skill) => skill[1] === type));
  const scale = Math.min(Math.sqrt(width / 520), 1);
  return {
    legend,
    series: {
      type: "graph",
      layout: "force",
      force: { initLayout: "circular", layoutAnimation: false, repulsion: 340 * scale ** 4, gravity: 0.42, edgeLength: 58 * scale },
      bottom: 50,
      categories: types.map((type) => ({ name: nameOf("types", type), itemStyle: { color: TYPE_COLOURS[TYPES.indexOf(type)] } })),
      data: skills.map(([, type, asking], at) => ({
        id: String(at),
        category: types.indexOf(type),
        symbolSize: 6 + 18 * scale * Math.sqrt(asking / largest),
      })),
      links: links.map(([one, other, , lift, small]) => ({
        source: String(one),
        target: String(other),
        lineStyle: { width: Math.min(0.5 + Math.log2(lift), 4), type: small ? "dashed" : "solid" },
      })),
      lineStyle: { color: "#9fb1bd" },
      label: { show: true, position: "bottom", distance: 1, color: INK, fontSize: 11, formatter: ({ dataIndex }) => skills[dataIndex][0] },
      labelLayout: { hideOverlap: true },
      emphasis: { focus: "adjacency" },
    },
    tooltip: tooltip(({ dataType, dataIndex }) => {
      if (dataType === "node") return [skills[dataIndex][0], fraction(skills[dataIndex][2], total)];
      const [one, other, both, lift, small] = links[dataIndex];
      return [`${skills[one][0]} + ${skills[other][0]}`, flagged(say("lift", { lift }), small), fraction(both, total)];
    }),
  };
}

function tailChart(curve, top) {
  const logarithmic = (name, nameGap) => valueAxis(count, { type: "log", min: 1, name, nameGap, nameLocation: "middle" });
  return {
    grid: grid({ right: 24, bottom: 12 }),
    xAxis: logarithmic(say("rank"), 26),
    yAxis: logarithmic(say("postings"), 52),
    series: { type: "line", color: SEA, showSymbol: curve.length < 3, data: curve, areaStyle: { opacity: 0.08 } },
    tooltip: tooltip(
      ([{ value: [rank, asking] }]) => [top[rank - 1]?.[0], say("at_rank", { rank: count(rank), postings: count(asking) })],
      "axis",
    ),
  };
}

function volumeChart(trend) {
  return {
    grid: grid(),
    xAxis: periodAxis(trend.periods),
    yAxis: valueAxis(count, { splitNumber: 3, minInterval: 1 }),
    series: { type: "bar", color: SEA, barMaxWidth: 36, barMinHeight: 1, data: trend.totals.map((total) => total || null) },
    tooltip: tooltip(([{ dataIndex: at }]) => [trend.totals[at] ? periodLine(trend, at) : say("gap")], "axis"),
  };
}
