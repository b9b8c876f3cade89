// The table of results, and the plots.

const SIGNS = { good: "✓ ", bad: "✕ ", doubtful: "? ", plain: "" };

/** The units of a plot's drawing. */
const PLOT = { width: 520, height: 250, left: 56, right: 504, top: 12, bottom: 200 };

function drawReport() {
  const titles = ["Name", "Claim", "Result", ""].map((title) => element("th", "", title));
  const table = element("table", "results", element("tr", "", ...titles), ...page.rows.map(resultRow));
  const sheet = element(
    "div",
    "sheet",
    ...page.summary.map((sentence) => element("p", "summary", sentence)),
    page.rows.length > 0 && table,
    element("div", "plots", ...page.plots.map(figure)),
    element("div", "grid", element("table", "results", ...page.grid.map(gridRow))),
  );
  part("report").replaceChildren(sheet);
}

/**
 * @param {string[]} cells
 * @param {number} index
 */
function gridRow(cells, index) {
  return element("tr", "", ...cells.map((cell) => element(index === 0 ? "th" : "td", "", cell)));
}

/** @param {ResultRow} row */
function resultRow({ name, claim, result, tone, remarks, runs }) {
  const links = runs.map(([index, label]) => {
    const link = element("a", "open", `${label} →`);
    link.href = `#run-${index}`;
    return link;
  });
  return element(
    "tr",
    "",
    element("td", "", element("strong", "", name)),
    element("td", "", element("code", "", claim), ...remarks.map((remark) => element("div", "muted", remark))),
    element("td", "", element("span", `verdict ${tone}`, SIGNS[tone] + result)),
    element("td", "", ...links),
  );
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {number | null} number */
function rounded(number) {
  return number === null ? "none" : number.toLocaleString("en", { maximumSignificantDigits: 5 });
}

/** @param {Plot} plot */
function figure(plot) {
  const rows =
    plot.kind === "histogram"
      ? plot.bins.map(({ label, count }) => [label, grouped(count)])
      : plot.estimates.map((it) => [it.label, rounded(it.value), `${rounded(it.lower)} to ${rounded(it.upper)}`]);
  const values = plot.kind === "histogram" ? plot.bins.map((bin) => bin.count) : plot.estimates.map((it) => it.upper ?? it.value);
  const lows = plot.kind === "histogram" ? [] : plot.estimates.map((it) => it.lower ?? it.value ?? 0);
  const { svg, x, y, pitch } = plotFrame(
    plot,
    rows.map((row) => row[0]),
    Math.min(0, ...lows),
    Math.max(0, ...values.map((value) => value ?? 0)),
  );
  const tip = (/** @type {number} */ index) => shape("title", {}, rows[index].join(": "));
  if (plot.kind === "histogram") {
    const width = Math.min(56, pitch * 0.88);
    plot.bins.forEach(({ count }, index) => {
      const height = count > 0 ? Math.max(1, y(0) - y(count)) : 0;
      svg.append(shape("rect", { class: "bin", x: x(index) - width / 2, y: y(0) - height, width, height }, tip(index)));
    });
  } else {
    let path = "";
    plot.estimates.forEach(({ value, lower, upper }, index) => {
      if (value === null) return;
      path += `${(plot.estimates[index - 1]?.value ?? null) === null ? "M" : "L"}${x(index)},${y(value)}`;
      const whisker = `M${x(index) - 4},${y(lower ?? value)}h8m-4,0V${y(upper ?? value)}m-4,0h8`;
      svg.append(shape("path", { class: "whisker", d: whisker }));
      svg.append(shape("circle", { class: "dot", cx: x(index), cy: y(value), r: 3.5 }, tip(index)));
    });
    svg.append(shape("path", { class: "trend", d: path }));
  }
  const cells = (/** @type {string[]} */ row) => element("tr", "", ...row.map((it) => element("td", "", it)));
  const numbers = () => [element("table", "beliefs", ...rows.map(cells))];
  const caption = element("figcaption", "", plot.title);
  return element("figure", "", caption, svg, disclosure(element("summary", "muted", "As numbers"), numbers, false));
}

/**
 * The axes of a plot, with the functions that place a label's index and a value.
 * @param {Plot} plot
 * @param {string[]} labels
 * @param {number} least
 * @param {number} most
 */
function plotFrame(plot, labels, least, most) {
  const rough = Math.max((most - least) / 4 || 0.25, plot.kind === "histogram" ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const interval = power * ([1, 2, 2.5, 5].find((it) => power * it >= rough && (power > 1 || it !== 2.5)) ?? 10);
  const first = Math.floor(least / interval);
  const last = Math.max(first + 1, Math.ceil(most / interval));
  const pitch = (PLOT.right - PLOT.left) / labels.length;
  const x = (/** @type {number} */ index) => PLOT.left + (index + 0.5) * pitch;
  const y = (/** @type {number} */ value) =>
    PLOT.bottom - ((value / interval - first) / (last - first)) * (PLOT.bottom - PLOT.top);
  const svg = shape("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": plot.title });
  for (let tick = first; tick <= last; tick++) {
    const at = y(tick * interval);
    svg.append(shape("line", { class: "rule", x1: PLOT.left, x2: PLOT.right, y1: at, y2: at }));
    svg.append(shape("text", { class: "level", x: PLOT.left - 8, y: at + 4 }, rounded(tick * interval)));
  }
  const every = Math.ceil((Math.max(...labels.map((label) => label.length)) * 7 + 14) / pitch);
  labels.forEach((label, index) => {
    if (index % every === 0) svg.append(shape("text", { x: x(index), y: PLOT.bottom + 18 }, label));
  });
  svg.append(shape("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 8 }, plot.axis));
  return { svg, x, y, pitch };
}
