// Why a run is shown: the claim, its conditions, and the account of what the failure depends on.

/**
 * @param {number} run
 * @returns {Shown[]}
 */
function casesOfRun(run) {
  return page.reports.flatMap((report) =>
    [...report.problems, ...report.results].flatMap((finding) =>
      finding.cases.filter((it) => it.run === run).map((it) => ({ report, finding, it })),
    ),
  );
}

/** @param {View} view */
function drawHeadline({ run: { data }, cases }) {
  const ending = data.loop_from ? "The marked loop repeats for ever." : data.ending;
  const claims = cases.flatMap(({ report, finding, it }) => {
    const title = finding.cases.length > 1 ? `${it.title} (${it.label.toLowerCase()})` : it.title;
    const setting = report.settings.length > 0 ? `, with ${settingsText(report)}` : "";
    const others = finding.cases.filter((other) => other !== it).map(caseLink);
    const notes = it.account ? [] : it.notes.map((note) => `${note} `);
    return [element("strong", "", `${title}${setting}: `), `${it.conclusion.text}. `, ...notes, ...others];
  });
  part("about").replaceChildren(...claims, ending);
  part("about").classList.toggle("cut", data.is_cut);
}

/** @param {View} view */
function whyPane(view) {
  return view.cases.map(({ report, finding, it }) => {
    const conditions = [...finding.conditions, ...report.conditions].map((condition) => condition.text);
    const lines = it.account?.lines ?? [];
    const loop = lines.findIndex((line) => line.tone === "loop");
    const picked = lines.findLastIndex((line) => line.step <= view.step);
    const rows = lines.map((line, index) => ({ line, index })).filter(({ line }) => view.hasLine(line));
    const row = (/** @type {{line: Line, index: number}} */ { line, index }) => {
      const go = button("step", () => goTo(line.step, line.who), element("span", "time", timeOfDay(line.time)));
      const mark = line.tone === "decisive" && element("b", "mark", "! ");
      go.append(element("span", "", line.who !== "" && element("strong", "", `${line.who} `), mark, line.text));
      go.dataset.key = `line ${finding.name} ${index}`;
      const classes = [line.tone, loop >= 0 && index >= loop && "looped", index === picked && "here"];
      return element("li", classes.filter(Boolean).join(" "), go);
    };
    const key = lines.some((line) => line.tone === "decisive") && LEGEND;
    const notes = [...finding.differences, ...it.notes, ...(report.problems.includes(finding) ? finding.remarks : []), key];
    return element(
      "section",
      "case",
      element("div", "claim", element("strong", "", `${finding.name} `), ...claimOf(finding, conditions)),
      element("p", `conclusion ${it.conclusion.tone}`, it.conclusion.text),
      ...notes.map((note) => note && element("p", "note", note)),
      someOf(element("ol", "account"), rows, row, 500),
      ...(it.account?.atoms ?? []).map(atomRow),
    );
  });
}

/** @param {Account["atoms"][number]} atom */
function atomRow({ text, changes }) {
  const links = changes.map(([time, step, truth]) =>
    button("link", () => goTo(step, ""), `${truth} from ${timeOfDay(time)}`),
  );
  return element("div", "changes", element("code", "", text), ...(links.length > 0 ? links : ["never true"]));
}

/**
 * @param {number} step
 * @param {string} who
 */
function goTo(step, who) {
  app.change((view) => {
    view.moveToStep(step);
    view.lane = view.run.lanes.find((lane) => lane.name === who) ?? view.lane;
    app.chart.reveal(view);
  });
}
