// The panel beside the chart: the beliefs, the frames and the steps at the picked moment.

const TABS = ["beliefs", "frames", "steps"];

/** The steps listed on each side of the picked one. */
const STEPS_AROUND = 60;

/**
 * @param {View} view
 * @param {string} tab
 */
function drawPanel(view, tab) {
  const pane = part("pane");
  const focused = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.key : null;
  drawMoment(view);
  for (const name of TABS) part(`tab-${name}`).setAttribute("aria-pressed", String(name === tab));
  const content = () => {
    if (view.change !== null) return provenancePane(view, view.change);
    return tab === "beliefs" ? beliefsPane(view) : tab === "frames" ? framesPane(view) : stepsPane(view);
  };
  pane.replaceChildren(...content());
  pane.querySelector(".picked")?.scrollIntoView({ block: "nearest" });
  const again = focused && pane.querySelector(`[data-key="${focused}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @param {View} view */
function drawMoment({ run, step, cursor }) {
  const { time, first, after } = run.instantOf(step);
  const place = `after step ${grouped(step - first + 1)} of ${grouped(after - first)}`;
  const words = cursor >= time + 1 ? "between instants" : place;
  part("moment").replaceChildren(element("strong", "", timeOfDay(cursor)), ` ${words}`);
}

/**
 * A section for each performer that is shown, with the picked one open.
 * @param {View} view
 * @param {(lane: Lane) => {remark: Child, content: () => Child[]} | null} describe
 */
function performerSections(view, describe) {
  const lanes = view.run.lanes.filter((lane) => view.shown.has(lane));
  if (view.lane && lanes.indexOf(view.lane) >= 30) lanes.unshift(...lanes.splice(lanes.indexOf(view.lane), 1));
  const section = (/** @type {Lane} */ lane) => {
    const described = describe(lane);
    if (!described) return null;
    const summary = element("summary", "performer", element("strong", "", lane.name), described.remark);
    summary.dataset.key = `lane ${lane.index}`;
    summary.addEventListener("click", () => {
      view.lane = lane;
      app.redraw();
    });
    return disclosure(summary, described.content, lane === view.lane || view.query !== "");
  };
  return someOf(element("div", "sections"), lanes, section, 30);
}

/** @param {View} view */
function beliefsPane(view) {
  const { run, step } = view;
  const held = (/** @type {Lane | null} */ lane) => {
    const holder = lane && lane.index;
    const rows = [...run.store(holder).keys()].map((slot) => {
      const [value, fact] = [run.valueAt(holder, slot, step), run.valueAt(null, slot, step)];
      const isFalse = fact !== null && value !== fact && value !== "unknown";
      // False beliefs come first, and those that never change come last.
      const isConstant = run.data.changes[run.store(holder).get(slot)?.at(-1) ?? 0][3] === 0;
      return { slot, name: run.data.texts[slot], value, fact, isFalse, rank: isFalse ? 0 : isConstant ? 2 : 1 };
    });
    const sought = rows.filter((row) => row.value !== null && view.isSought(`${lane?.name} ${row.name}`));
    return sought.sort((left, right) => left.rank - right.rank || (left.name < right.name ? -1 : 1));
  };
  /** @type {(holder: number | null, slot: number, label: string) => HTMLElement} */
  const follow = (holder, slot, label) => followButton(run.changeAt(holder, slot, step) ?? 0, label);
  /** @type {(holder: number | null, rows: ReturnType<typeof held>) => HTMLElement} */
  const table = (holder, rows) => {
    const titles = holder === null ? ["Slot", "Fact"] : ["Slot", "Belief", "Fact"];
    const head = element("tr", "", ...titles.map((title) => element("th", "", title)));
    return someOf(element("table", "beliefs", head), rows, ({ slot, name, value, fact, isFalse }) =>
      element(
        "tr",
        isFalse ? "false" : "",
        element("td", "", follow(holder, slot, name)),
        element("td", "", value, isFalse && element("span", "wrong", "≠ fact")),
        holder !== null && element("td", "muted", fact === null ? "–" : follow(null, slot, fact)),
      ),
    );
  };
  const sections = performerSections(view, (lane) => {
    const rows = held(lane);
    const wrong = rows.filter((row) => row.isFalse).length;
    const count = `${grouped(rows.length)} belief${rows.length === 1 ? "" : "s"}`;
    const remark = element("span", "muted", count, wrong > 0 && element("span", "wrong", `${wrong} false`));
    return rows.length > 0 || !view.query ? { remark, content: () => [table(lane.index, rows)] } : null;
  });
  const facts = element("summary", "performer", element("strong", "", "The facts"));
  return [sections, disclosure(facts, () => [table(null, held(null))], false)];
}

/** @param {View} view */
function framesPane(view) {
  const { run, step } = view;
  const { texts, frames } = run.data;
  const sections = performerSections(view, (lane) => {
    const isSought = (/** @type {number} */ frame) => view.isSought(`${lane.name} ${texts[frames[frame][0]]}`);
    const rows = [...lane.obstacles.keys()].filter(isSought).flatMap((frame) => {
      const reason = run.reasonAt(lane, frame, step);
      return reason ? [{ frame, reason, rank: rankOf(texts[reason[0]], texts[frames[frame][1]]) }] : [];
    });
    rows.sort((left, right) => left.rank - right.rank);
    const running = rows.filter((row) => row.rank === 0).map((row) => texts[frames[row.frame][0]]);
    const list = () => [someOf(element("div", ""), rows, (row) => frameRow(view, lane, row.frame, row.reason))];
    return rows.length > 0 ? { remark: element("span", "muted", running.join(" › ") || "idle"), content: list } : null;
  });
  return [sections];
}

/**
 * Running workframes come first, then those that are close to it, the other workframes, and thoughtframes.
 * @param {string} words
 * @param {string} kind
 */
function rankOf(words, kind) {
  if (words.startsWith("running")) return 0;
  return kind === "thoughtframe" ? 3 : /^(suspended|in impasse|released|outranked|eligible)/.test(words) ? 1 : 2;
}

/**
 * @param {View} view
 * @param {Lane} lane
 * @param {number} frame
 * @param {RunData["reasons"][number]} reason
 */
function frameRow(view, lane, frame, [words, source, aboutFacts, slots]) {
  const { run, step } = view;
  const { texts } = run.data;
  const [name, kind, declared] = run.data.frames[frame];
  const holder = aboutFacts ? null : lane.index;
  const values = slots.map((slot) => {
    const change = run.changeAt(holder, slot, step);
    const fact = holder === null ? null : run.valueAt(null, slot, step);
    const isOtherwise = fact !== null && fact !== run.valueAt(holder, slot, step);
    const never = `${aboutFacts ? "No fact" : `${lane.name} has no belief`} about ${texts[slot]}`;
    return element(
      "div",
      "reading",
      change === undefined ? never : followButton(change, statementOf(run, change)),
      isOtherwise && element("span", "wrong", `the fact is ${fact}`),
    );
  });
  const isPicked = lane === view.lane && frame === view.frame;
  const summary = element(
    "summary",
    texts[words].startsWith("running") ? "running" : "",
    element("strong", "", (texts[kind] === "thoughtframe" ? "◆ " : "") + texts[name]),
    ` ${texts[words]}`,
    source !== null && element("code", "", run.data.sources[source][1]),
  );
  summary.dataset.key = `frame ${lane.index} ${frame}`;
  const row = disclosure(summary, () => [sourceLine(run, source ?? declared), ...values], isPicked);
  summary.addEventListener("click", () => {
    view.lane = lane;
    view.frame = row.open ? null : frame;
  });
  row.className = isPicked ? "frame picked" : "frame";
  return row;
}

/** @type {Record<string, string>} */
const EXITS = { end: "ends", suspend: "suspends", impasse: "sets aside in impasse", abort: "aborts" };

/** @param {View} view */
function stepsPane(view) {
  const { run, step: picked } = view;
  const { time, first, after } = run.instantOf(picked);
  const list = element("ol", "steps");
  for (let step = Math.max(first, picked - STEPS_AROUND); step < Math.min(after, picked + STEPS_AROUND); step++) {
    const [, lane, rule] = run.data.steps[step];
    const title = button(
      "step",
      () => app.change((it) => it.moveToStep(step)),
      element("span", "number", String(step - first + 1)),
      element("strong", "", lane === null ? "The start" : run.lanes[lane].name),
      lane !== null && element("code", "muted", run.data.texts[rule]),
    );
    title.dataset.key = `step ${step}`;
    const lines = someOf(element("div", "lines"), step === 0 ? [] : linesOf(run, step), (line) => line(), 30);
    list.append(element("li", step === picked ? "picked" : "", title, lines));
  }
  return [element("div", "heading", element("h3", "", `The steps at ${timeOfDay(time)}, in order`)), list];
}

/**
 * @param {Run} run
 * @param {number} step
 * @returns {(() => HTMLElement)[]}
 */
function linesOf(run, step) {
  const { begun, ended, changes } = run.eventsOf(step);
  const isWork = (/** @type {Item} */ item) =>
    ![...MARKS, ...SET_ASIDE, "location", "message"].includes(item.kind);
  const texts = [
    ...begun.filter((item) => MARKS.includes(item.kind)).map((mark) => {
      const who = mark.lane === run.data.steps[step][1] ? "" : `${run.lanes[mark.lane].name}: `;
      return who + (mark.kind === "thoughtframe" ? `thinks ${mark.label}` : mark.label);
    }),
    ...begun.filter(isWork).map((bar) => `takes up ${bar.label}`),
    ...ended
      .filter((item) => item.kind === "message")
      .map((it) => `${run.lanes[it.lane].name} → ${run.lanes[it.partner ?? 0].name}: ${it.label}`),
    ...ended.filter(isWork).reverse().map((bar) => `${EXITS[bar.exit ?? "end"]} ${bar.label}`),
  ];
  return [
    ...texts.map((text) => () => element("div", "", text)),
    ...changes.map((change) => () => element("div", "", followButton(change, statementOf(run, change)))),
  ];
}
