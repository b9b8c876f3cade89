// The present view as an SVG figure for a paper. `../figure.rs` draws the same bytes for `--svg`, and explains them.

const FIGURE = { width: 640, line: 23, character: 10 };

const FIGURE_HEAD =
  '<defs><marker id="head" markerWidth="14" markerHeight="10" refX="14" refY="5" markerUnits="userSpaceOnUse" ' +
  'orient="auto"><path d="M0 0L14 5L0 10z"/></marker></defs>\n<rect width="100%" height="100%" fill="#fff"/>\n';
const LEGEND = "At each !, another outcome would have avoided it.";

/** @param {View} view */
function saveFigure(view) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([figureOf(view)], { type: "image/svg+xml" }));
  link.download = `${page.title}.svg`;
  link.click();
}

/**
 * While the reader has the account open, the figure is of that.
 * @param {View} view
 */
function figureOf(view) {
  const { line: LINE, character: CHARACTER } = FIGURE;
  const { texts, steps, bars, messages } = view.run.data;
  const shown = view.tab === "why" ? view.cases.find(({ it }) => it.account)?.it : undefined;
  const isInView = (/** @type {Line} */ it) =>
    view.hasLine(it) && it.time + SPREAD >= view.left && it.time <= view.left + view.span;
  const rows = shown?.account?.lines.filter(isInView) ?? rowsOfRun(view.run, isInView);
  const names = new Set(rows.flatMap((row) => [row.who, ...(row.hearers ?? [])]));
  const lanes = view.run.lanes.filter((lane) => view.shown.has(lane) && names.has(lane.name));
  const left = 24 + CHARACTER * (rows.length > 0 ? timeOfDay(rows[rows.length - 1].time).length : 8);
  const pitch = clamp(Math.floor(168 / Math.max(1, lanes.length)), 14, 56);
  const margin = left + pitch * Math.max(0, lanes.length - 1) + 20;
  const width = Math.max(FIGURE.width, margin + 300);
  const xs = new Map(lanes.map((lane, place) => [lane.name, left + place * pitch]));
  const nameOf = (/** @type {number} */ lane) => view.run.lanes[lane].name;

  let [words, shapes, bottom] = ["", "", LINE * (lanes.length + 1) + 12];
  const ys = rows.map((row, index) => {
    const [x, y] = [xs.get(row.who), bottom];
    if (rows[index - 1]?.time !== row.time) words += `<text x="0" y="${y + 6}" font-size="18">${timeOfDay(row.time)}</text>`;
    const isDecisive = row.tone === "decisive";
    const text = row.who ? `${row.who} ${isDecisive ? "! " : ""}${row.text}` : row.text;
    const style = isDecisive ? ' font-weight="bold"' : row.who ? "" : ' font-style="italic"';
    wrapped(text, Math.floor((width - margin) / CHARACTER) - 1).forEach((piece, number) => {
      const who = `<tspan font-weight="bold">${escaped(row.who)}</tspan>`;
      const inner = number === 0 && piece.startsWith(row.who) ? who + escaped(piece.slice(row.who.length)) : escaped(piece);
      words += `<text x="${number === 0 ? margin : margin + CHARACTER}" y="${bottom + 6}"${style}>${inner}</text>`;
      bottom += LINE;
    });
    if (x) words += isDecisive ? `<path d="M${x} ${y - 9}l9 9l-9 9l-9 -9z"/>` : `<circle cx="${x}" cy="${y}" r="4"/>`;
    else if (!row.who) words += `<path d="M${left - 12} ${y}H${margin - 6}" stroke="#000" stroke-dasharray="3 3"/>`;
    words += "\n";
    bottom += 5;
    return y;
  });
  const yOf = (/** @type {number} */ step) => {
    const index = firstWhere(rows.length, (other) => rows[other].step >= step);
    return index === rows.length ? bottom - 12 : ys[index] - (rows[index].time === steps[step][0] ? 0 : 12);
  };

  lanes.forEach(({ name }, place) => {
    const [x, y] = [left + place * pitch, LINE * (place + 1)];
    shapes += `<text x="${x - 5}" y="${y - 4}" font-weight="bold">${escaped(name)}</text>`;
    shapes += `<path d="M${x} ${y}V${bottom - 12}" stroke="#000"/>\n`;
  });
  for (const [lane, row, kind, , , first, last] of bars) {
    const [x, from, to] = [xs.get(nameOf(lane)), yOf(first), last === null ? bottom - 12 : yOf(last)];
    if (!x || row !== 1 || texts[kind] !== "workframe" || from >= to) continue;
    shapes += `<rect x="${x - 5}" y="${from}" width="10" height="${to - from}" fill="#ddd" stroke="#000"/>\n`;
  }
  rows.forEach((row, index) => {
    let next = firstWhere(messages.length, (other) => messages[other][3] >= row.step);
    for (; messages[next]?.[3] === row.step; next++) {
      const [from, to] = messages[next].slice(0, 2).map(nameOf);
      if (from !== row.who || !row.hearers?.includes(to) || xs.get(from) === xs.get(to)) continue;
      const [x1, x2] = [from, to].map((name) => xs.get(name) ?? left - 22);
      const path = `M${x1} ${Math.min(yOf(messages[next][2]), ys[index])}L${x1 < x2 ? x2 - 5 : x2 + 5} ${ys[index]}`;
      shapes += `<path d="${path}" stroke="#000" stroke-width="2" marker-end="url(#head)"/>\n`;
    }
  });
  const loop = rows.findIndex((row) => row.tone === "loop");
  if (loop >= 0) shapes += `<path d="M${left - 6} ${bottom - 12}h-12V${ys[loop]}h8" fill="none" stroke="#000" stroke-width="2"/>\n`;
  const caption = shown ? `${shown.title}: ${shown.conclusion.text}${shown.conditions}.` : "";
  const legend = rows.some((row) => row.tone === "decisive") ? LEGEND : "";
  for (const piece of [caption, legend].flatMap((text) => wrapped(text, Math.floor(width / CHARACTER)))) {
    words += `<text x="0" y="${bottom + 12}">${escaped(piece)}</text>\n`;
    bottom += LINE;
  }
  const [across, down] = [width, bottom].map((units) => Math.ceil((units * 84) / FIGURE.width));
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" width="${across}mm" height="${down}mm" viewBox="0 0 ${width} ${bottom}" ` +
    'font-family="Helvetica, Arial, sans-serif" font-size="19">\n' +
    `<desc>A run, drawn by brahms</desc>\n${FIGURE_HEAD}${shapes}${words}</svg>\n`
  );
}

/**
 * @param {Run} run
 * @param {(line: Line) => boolean} isInView
 */
function rowsOfRun({ data: { steps, lanes, texts, bars, marks, messages } }, isInView) {
  /** @type {(step: number, lane: number, text: string, hearers?: string[]) => Line} */
  const row = (step, lane, text, hearers) => ({ time: steps[step][0], step, who: lanes[lane][0], hearers, tone: "action", text });
  const all = [
    ...messages.map(([from, to, , came, label]) => row(came, from, `tells ${lanes[to][0]}: ${texts[label]}`, [lanes[to][0]])),
    ...marks
      .filter((mark) => ["detection", "note", "warning"].includes(texts[mark[2]]))
      .map(([lane, step, , label]) => row(step, lane, texts[label])),
    ...bars
      .filter((bar) => texts[bar[2]] === "workframe" || (texts[bar[2]] === "location" && bar[5] > 0))
      .map(([lane, place, , label, , first]) => row(first, lane, `${place > 0 ? "takes up" : "arrives at"} ${texts[label]}`)),
  ];
  /** @type {{line: Line, count: number}[]} */
  const rows = [];
  const latest = new Map();
  for (const line of all.filter(isInView).sort((left, right) => left.step - right.step)) {
    if (latest.get(line.who)?.line.text !== line.text) latest.set(line.who, rows[rows.push({ line, count: 0 }) - 1]);
    latest.get(line.who).count++;
  }
  return rows.map(({ line, count }) => (count === 1 ? line : { ...line, text: `${line.text} (${count} times)` }));
}

/**
 * @param {string} text
 * @param {number} most
 */
function wrapped(text, most) {
  const [rest, pieces] = [[...text], /** @type {string[]} */ ([])];
  while (rest.length > most) {
    const space = rest.lastIndexOf(" ", most);
    pieces.push(rest.splice(0, space > 0 ? space : most).join(""));
    if (space > 0) rest.shift();
  }
  return rest.length > 0 ? [...pieces, rest.join("")] : pieces;
}

/** @param {string} text */
function escaped(text) {
  const plain = text.replace(/[^ -\ufffd]/g, " ");
  return plain.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
