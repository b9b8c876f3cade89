// The results, each with its conditions. The page words none of them itself.

/** @type {Record<Tone, string>} Only a proof has a tick, and each failure has a cross. */
const SIGNS = { plain: "", good: "✓ ", partial: "◐ ", doubtful: "? ", expected: "✕ ", bad: "✕ " };

function drawReport() {
  const isSweep = page.grid.length > 0;
  const setting = (/** @type {Results} */ report) =>
    element("section", "setting", element("h2", "", `With ${settingsText(report)}`), ...reportParts(report));
  const sheet = element(
    "div",
    "sheet",
    ...page.summary.map(sentence),
    isSweep && element("div", "grid", element("table", "results", ...page.grid.map(gridRow))),
    element("div", "plots", ...page.plots.map(figure)),
    ...(isSweep ? [someOf(element("div", ""), page.reports, setting, 50)] : page.reports.flatMap(reportParts)),
  );
  part("report").replaceChildren(sheet);
}

/**
 * @param {Results} report
 * @returns {Child[]}
 */
function reportParts(report) {
  const titles = ["Name", "Claim", "Result", ""].map((title) => element("th", "", title));
  const rows = [...report.problems, ...report.results].map(resultRow);
  const isRepeated = (/** @type {Sentence} */ it) => page.summary.some((shared) => shared.text === it.text);
  const figures = report.figures.map((row, index) => gridRow(row.map((text) => ({ text, tone: "plain" })), index));
  const conditions = report.conditions.map(({ kind, text }) => element("span", `condition ${kind}`, text));
  return [
    conditions.length > 0 && element("p", "summary", ...conditions),
    ...report.summary.filter((it) => !isRepeated(it)).map(sentence),
    rows.length > 0 && element("table", "results findings", element("tr", "", ...titles), ...rows),
    element("div", "plots", ...report.plots.map(figure)),
    figures.length > 0 && element("div", "grid", element("table", "results figures", ...figures)),
  ];
}

/** @param {Sentence} it */
function sentence({ text, tone }) {
  return element("p", `summary ${tone}`, text);
}

/** @param {Results} report */
function settingsText({ settings }) {
  return settings.map((setting) => setting.join("=")).join(", ");
}

/**
 * @param {Sentence[]} cells
 * @param {number} index
 */
function gridRow(cells, index) {
  return element("tr", "", ...cells.map(({ text, tone }) => element(index === 0 ? "th" : "td", tone, SIGNS[tone] + text)));
}

/** @param {Finding} finding */
function resultRow(finding) {
  const { name, answer, conditions, remarks, differences, cases } = finding;
  const claim = claimOf(finding, conditions.map((condition) => condition.text));
  return element(
    "tr",
    "",
    element("td", "", element("strong", "", name)),
    element("td", "", ...claim, ...[...remarks, ...differences].map((remark) => element("div", "muted", remark))),
    element("td", "", element("span", `verdict ${answer.tone}`, SIGNS[answer.tone] + answer.text)),
    element("td", "", ...cases.map(caseLink)),
  );
}

/**
 * @param {Finding} finding
 * @param {string[]} conditions
 */
function claimOf({ claim, definitions }, conditions) {
  return [
    element("code", "", claim),
    ...conditions.map((text) => element("div", "", element("span", "condition", text))),
    ...definitions
      .map((definition) => (/^reward [^=]/u.test(definition) ? definition : `let ${definition}`))
      .map((line) => element("div", "muted", element("code", "", line))),
  ];
}

/** @param {Case} it */
function caseLink({ run, label }) {
  if (run === null) return element("span", "muted", "The run is not on this page.");
  const link = element("a", "open", `${label} →`);
  link.href = `#run-${run}`;
  return link;
}
