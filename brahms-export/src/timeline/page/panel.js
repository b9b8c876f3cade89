// The panel beside the chart: the beliefs, the frames and the steps at the picked moment.

const TABS = ["why", "beliefs", "frames", "steps"];

/** The steps listed on each side of the picked one. */
const STEPS_AROUND = 60;

/** @param {View} view */
function drawPanel(view) {
  if (view.tab === "why" && view.cases.length === 0) view.tab = "beliefs";
  const { tab } = view;
  part("tab-why").hidden = view.cases.length === 0;
  const pane = part("pane");
  const focused = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.key : null;
  drawMoment(view);
  for (const name of TABS) part(`tab-${name}`).setAttribute("aria-pressed", String(name === tab));
  const content = () => {
    if (view.change !== null) return provenancePane(view, view.change);
    if (tab === "why") return whyPane(view);
    return tab === "beliefs" ? beliefsPane(view) : tab === "frames" ? framesPane(view) : stepsPane(view);
  };
  const { scrollTop } = pane;
  pane.replaceChildren(...content());
  pane.scrollTop = scrollTop;
  pane.querySelector(".picked")?.scrollIntoView({ block: "nearest" });
  const again = focused && pane.querySelector(`[data-key="${focused}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @param {View} view */
function drawMoment(view) {
  const { run, step, cursor } = view;
  document.getElementById("held")?.replaceChildren(heldText(view));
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
  const lanes = view.run.lanes.filter((lane) => view.shown.has(lane) && (!view.query || describe(lane)));
  if (view.lane && lanes.indexOf(view.lane) >= 30) lanes.unshift(...lanes.splice(lanes.indexOf(view.lane), 1));
  lanes.sort((left, right) => Number(view.isSoughtExactly(right.name)) - Number(view.isSoughtExactly(left.name)));
  const section = (/** @type {Lane} */ lane) => {
    const described = describe(lane);
    if (!described) return null;
    const away = absence(lane, view.step);
    const remark = away ? element("span", "muted", away) : described.remark;
    const summary = element("summary", "performer", element("strong", "", lane.name), remark);
    summary.addEventListener("click", () => {
      view.lane = lane;
      app.redraw();
    });
    return remembered(view, `${view.tab} ${lane.index}`, summary, described.content, lane === view.lane || view.query !== "");
  };
  return someOf(element("div", "sections"), lanes, section, 30);
}

/**
 * A disclosure that stays as the reader has left it.
 * @param {View} view
 * @param {string} key
 * @param {HTMLElement} summary
 * @param {() => Child[]} content
 * @param {boolean} isOpenAtFirst
 */
function remembered(view, key, summary, content, isOpenAtFirst) {
  const details = disclosure(summary, content, view.opened.get(key) ?? isOpenAtFirst);
  summary.dataset.key = key;
  summary.addEventListener("click", () => {
    // The click picks this one, which must not close the one that was open for being picked.
    for (const open of part("pane").querySelectorAll("details[open] > summary[data-key]")) {
      if (open instanceof HTMLElement && !view.query) view.opened.set(open.dataset.key ?? "", true);
    }
    view.opened.set(key, !details.open);
  });
  return details;
}

/** @param {View} view */
function beliefsPane(view) {
  const { run, step } = view;
  const held = (/** @type {Lane | null} */ lane) => {
    const holder = lane && lane.index;
    const rows = [...run.store(holder).keys()].map((slot) => {
      const [value, fact] = [run.valueAt(holder, slot, step), run.valueAt(null, slot, step)];
      const isWrong = isFalse(value, fact);
      // False beliefs come first, and those that never change come last.
      const isConstant = run.data.changes[run.store(holder).get(slot)?.at(-1) ?? 0][3] === 0;
      return { slot, name: run.data.texts[slot], value, fact, isWrong, rank: isWrong ? 0 : isConstant ? 2 : 1 };
    });
    const present = rows.filter((row) => row.value !== null);
    return present.sort((left, right) => left.rank - right.rank || (left.name < right.name ? -1 : 1));
  };
  /** @type {(holder: number | null, slot: number, label: string) => HTMLElement} */
  const follow = (holder, slot, label) => followButton(run.changeAt(holder, slot, step) ?? 0, label);
  /** @type {(holder: number | null, rows: ReturnType<typeof held>) => HTMLElement} */
  const table = (holder, rows) => {
    const titles = holder === null ? ["Slot", "Fact"] : ["Slot", "Belief", "Fact"];
    const head = element("tr", "", ...titles.map((title) => element("th", "", title)));
    return someOf(element("table", "beliefs", head), rows, ({ slot, name, value, fact, isWrong }) =>
      element(
        "tr",
        isWrong ? "false" : "",
        element("td", "", follow(holder, slot, name)),
        element("td", "", value, isWrong && element("span", "wrong", "≠ fact")),
        holder !== null && element("td", "muted", fact === null ? "–" : follow(null, slot, fact)),
      ),
    );
  };
  const sections = performerSections(view, (lane) => {
    const rows = held(lane);
    const wrong = rows.filter((row) => row.isWrong).length;
    const count = `${grouped(rows.length)} belief${rows.length === 1 ? "" : "s"}`;
    const remark = element("span", "muted", count, wrong > 0 && element("span", "wrong", `${wrong} false`));
    const sought = rows.filter((row) => view.isSought(lane, row.name));
    return sought.length > 0 || view.isSought(lane, "") ? { remark, content: () => [table(lane.index, sought)] } : null;
  });
  const facts = element("summary", "performer", element("strong", "", "The facts"));
  const content = () => [table(null, held(null).filter((row) => view.isSought(null, row.name)))];
  return [sections, remembered(view, "facts", facts, content, false)];
}

/** @param {View} view */
function framesPane(view) {
  const { run, step } = view;
  const { texts, frames } = run.data;
  const sections = performerSections(view, (lane) => {
    const rows = [...lane.obstacles.keys()].flatMap((frame) => {
      const reason = run.reasonAt(lane, frame, step);
      return reason ? [{ frame, reason, rank: rankOf(texts[reason[0]], texts[frames[frame][1]]) }] : [];
    });
    rows.sort((left, right) => left.rank - right.rank);
    const running = rows.filter((row) => row.rank === 0).map((row) => texts[frames[row.frame][0]]);
    const sought = rows.filter((row) => view.isSought(lane, texts[frames[row.frame][0]]));
    const content = () => [someOf(element("div", ""), sought, (row) => frameRow(view, lane, row.frame, row.reason))];
    const isListed = sought.length > 0 || (step < lane.born && view.isSought(lane, ""));
    return isListed ? { remark: element("span", "muted", running.join(" › ") || "idle"), content } : null;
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
  const content = () => [sourceLine(run, source ?? declared), ...values];
  const row = remembered(view, `frame ${lane.index} ${frame}`, summary, content, isPicked);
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
  const [from, to] = [Math.max(first, picked - STEPS_AROUND), Math.min(after, picked + STEPS_AROUND)];
  /** @type {(count: number, side: string, step: number) => Child} */
  const others = (count, side, step) =>
    count > 0 && button("link more", () => app.change((it) => it.moveToStep(step)), `${grouped(count)} ${side} at this instant`);
  for (let step = from; step < to; step++) {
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
  const heading = element("div", "heading", element("h3", "", `The steps at ${timeOfDay(time)}, in order`));
  return [heading, element("div", "", others(from - first, "earlier", from - 1), list, others(after - to, "later", to))];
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
