// Histograms, the plots of a sweep, and trade-off curves. Only a value is a point: bounds are a hollow box, open where one is missing.

/** The units of a plot's drawing. What is infinite goes at `beyond`. */
const PLOT = { width: 520, height: 270, left: 72, right: 504, beyond: 16, top: 44, bottom: 220 };

const SERIES_SIGNS = ["●", "■", "▲", "◆", "▼", "★"];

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

/** @param {number} number */
function rounded(number) {
  const isExtreme = number !== 0 && (Math.abs(number) < 1e-3 || Math.abs(number) >= 1e7);
  return isExtreme ? Number(number.toPrecision(4)).toExponential() : number.toLocaleString("en", { maximumSignificantDigits: 5 });
}

/** @param {Plot} plot */
function figure(plot) {
  const { svg, rows, key } = plot.kind === "histogram" ? histogram(plot) : plot.kind === "curve" ? curve(plot) : sweepPlot(plot);
  const cells = (/** @type {string[]} */ row) => element("tr", "", ...row.map((it) => element("td", "", it)));
  const numbers = () => [element("table", "beliefs", ...rows.map(cells))];
  const notes = plot.notes.map((note) => element("div", "muted", note));
  const caption = element("figcaption", "", element("strong", "", plot.title), ...notes);
  return element("figure", "", caption, svg, ...key, disclosure(element("summary", "muted", "As numbers"), numbers, false));
}

/** @param {Histogram} plot */
function histogram(plot) {
  const rows = plot.bins.map(({ label, count }) => [label, grouped(count)]);
  const { svg, x, y, pitch } = plotFrame(plot, rows.map((row) => row[0]), Math.max(...plot.bins.map((bin) => bin.count)));
  const width = Math.min(56, pitch * 0.88);
  plot.bins.forEach(({ count, open }, index) => {
    /** @type {(kind: string, from: number, to: number) => Element[]} */
    const bar = (kind, from, to) => {
      const height = Math.max(1, y(from) - y(to));
      return from < to ? [shape("rect", { class: kind, x: x(index) - width / 2, y: y(from) - height, width, height })] : [];
    };
    const tip = shape("title", {}, rows[index].join(": "));
    svg.append(shape("g", { class: "bin" }, tip, ...bar("known", 0, count - open), ...bar("bounds", count - open, count)));
  });
  return { svg, rows, key: [] };
}

/** @param {Sweep} plot */
function sweepPlot(plot) {
  const amounts = plot.series.flatMap((series) => series.points.flatMap((point) => point[1] ?? []));
  const ends = amounts.flatMap((it) => (it.kind === "infinite" ? [] : [it.upper ?? it.value ?? it.lower]));
  const { svg, x, y, pitch } = plotFrame(plot, plot.labels, Math.max(0, ...ends));
  const spacing = Math.min(16, pitch / (plot.series.length + 1));
  const rows = plot.series.flatMap(({ name, points }, number) => {
    const group = svg.appendChild(shape("g", { class: `series series-${number % SERIES_SIGNS.length}` }));
    let [path, previous] = ["", -2];
    const rows = points.map(([column, amount, text]) => {
      const at = x(column) + spacing * (number - (plot.series.length - 1) / 2);
      const row = [[plot.labels[column], name].filter(Boolean).join(", "), text];
      const tip = shape("title", {}, row.join(": "));
      if (amount === null || amount.kind === "infinite") {
        const place = { class: amount ? "infinite" : "none", x: at, y: amount ? PLOT.beyond + 6 : PLOT.bottom - 6 };
        group.append(shape("text", place, amount ? "∞" : "none", tip));
        return row;
      }
      const [low, high] = [y(amount.lower), amount.upper === null ? PLOT.beyond : y(amount.upper)];
      if (amount.value === undefined) {
        const top = amount.upper === null ? `V${high + 10}h-3l8,-10l8,10h-3` : `V${Math.min(high, low - 2)}h10`;
        group.append(shape("path", { class: "bounds", d: `M${at - 5},${low}${top}V${low}z` }, tip));
        return row;
      }
      path += `${previous === column - 1 ? "L" : "M"}${at},${y(amount.value)}`;
      previous = column;
      group.append(shape("path", { class: "whisker", d: `M${at - 4},${low}h8m-4,0V${high}${amount.upper === null ? "" : "m-4,0h8"}` }));
      group.append(shape("text", { class: "dot", x: at, y: y(amount.value) }, SERIES_SIGNS[number % SERIES_SIGNS.length], tip));
      return row;
    });
    group.append(shape("path", { class: "trend", d: path }));
    return rows;
  });
  const names = plot.series.filter((series) => series.name).map(({ name }, number) => {
    const style = number % SERIES_SIGNS.length;
    return element("span", `key series-${style}`, `${SERIES_SIGNS[style]} ${name}`);
  });
  const boxes = "A hollow box is no answer: the value is somewhere in it, or with an arrow, anywhere above.";
  const isOpen = amounts.some((amount) => amount.kind === "open");
  return { svg, rows, key: [element("div", "", ...names), isOpen && element("div", "doubtful", boxes)] };
}

/** @param {Curve} plot */
function curve(plot) {
  const [across, up] = [0, 1].map((axis) => plot.points.map((point) => point[axis]));
  const { interval, first, last } = scale(Math.min(...across), Math.max(...across));
  const labels = Array.from({ length: last - first + 1 }, (_, index) => rounded((first + index) * interval));
  const { svg, x, y } = plotFrame(plot, labels, Math.max(...up), Math.min(...up));
  const places = plot.points.map((point) => [x(point[0] / interval - first), y(point[1])]);
  const rows = plot.points.map((point) => point.map(rounded));
  const dots = places.map(([x, y], index) => shape("text", { class: "dot", x, y }, SERIES_SIGNS[0], shape("title", {}, rows[index].join(", "))));
  svg.append(shape("g", { class: "series series-0" }, shape("path", { class: "trend", d: `M${places.join("L")}` }), ...dots));
  return { svg, rows, key: [element("div", "muted", "Tossing a coin between two neighbouring plans gives any point on the line.")] };
}

/**
 * Round ticks that span two numbers: their interval, and which multiples of it are the first and the last.
 * @param {number} least
 * @param {number} most
 */
function scale(least, most, finest = 0) {
  const rough = Math.max((most - least || most) / 4 || 0.25, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const interval = power * ([1, 2, 2.5, 5].find((it) => power * it * 1.000001 >= rough && (power !== 1 || it !== 2.5)) ?? 10);
  const first = Math.floor(least / interval + 1e-9);
  return { interval, first, last: Math.max(first + 1, Math.ceil(most / interval - 1e-9)) };
}

/**
 * The axes of a plot, with the functions that place a label's index and a value.
 * @param {Plot} plot
 * @param {string[]} labels
 * @param {number} most
 */
function plotFrame(plot, labels, most, least = 0) {
  const { interval, first, last } = scale(least, most, plot.kind === "histogram" ? 1 : 0);
  const pitch = (PLOT.right - PLOT.left) / labels.length;
  const x = (/** @type {number} */ index) => PLOT.left + (index + 0.5) * pitch;
  const y = (/** @type {number} */ value) => PLOT.bottom - ((value / interval - first) / (last - first)) * (PLOT.bottom - PLOT.top);
  const svg = shape("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": plot.title });
  for (let tick = first; tick <= last; tick++) {
    const at = y(tick * interval);
    svg.append(shape("line", { class: "rule", x1: PLOT.left, x2: PLOT.right, y1: at, y2: at }));
    svg.append(shape("text", { class: "level", x: PLOT.left - 8, y: at + 4 }, rounded(tick * interval)));
  }
  // Outcomes that are no number follow those that are, and each must be named.
  const words = plot.kind === "histogram" && pitch < 92 ? labels.filter((label) => !/^\d/.test(label)) : [];
  const usual = labels.slice(0, labels.length - words.length);
  const every = Math.ceil((Math.max(0, ...usual.map((label) => label.length)) * 7 + 14) / pitch);
  usual.forEach((label, index) => {
    if (index % every === 0) svg.append(shape("text", { x: x(index), y: PLOT.bottom + 18 }, label));
  });
  words.forEach((label, index) => {
    const transform = `translate(${x(usual.length + index) + 4},${PLOT.bottom + 8}) rotate(-35)`;
    svg.append(shape("text", { class: "level", transform }, label));
  });
  svg.append(shape("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 8 }, plot.axes[0]));
  svg.append(shape("text", { class: "level unit", x: PLOT.left - 8, y: PLOT.beyond + 6 }, plot.axes[1]));
  return { svg, x, y, pitch };
}
