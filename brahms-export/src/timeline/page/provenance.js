// Where a belief or a fact came from, followed back.

/** So many links of a chain are open at first. */
const LINKS_OPEN = 5;

/**
 * @param {View} view
 * @param {number} change
 */
function provenancePane(view, change) {
  const back = button("link", () => app.change((it) => (it.change = null)), "← Back");
  back.dataset.key = "back";
  const heading = element("div", "heading", element("h3", "", "Where it came from"), back);
  const held = element("p", "doubtful", heldText(view));
  held.id = "held";
  return [heading, held, chainFrom(view, change, LINKS_OPEN)];
}

/**
 * A warning, if the change that is being followed is not what its store holds at the picked moment.
 * @param {View} view
 */
function heldText({ run, change, step, cursor }) {
  if (change === null) return "";
  const [holder, slot, , made] = run.data.changes[change];
  const now = run.changeAt(holder, slot, step);
  const instead = now === undefined ? "" : ` ${statementOf(run, now)}.`;
  return now === change ? "" : `At ${timeOfDay(cursor)} this ${step < made ? "is yet to happen" : "has been replaced"}.${instead}`;
}

/**
 * A change, and under it those that it rests on. A chain with no fork stays flat.
 * @param {View} view
 * @param {number} change
 * @param {number} links How many to show before asking.
 * @returns {HTMLElement}
 */
function chainFrom(view, change, links) {
  const { data } = view.run;
  const [, , , step, origin, source, inputs, read] = data.changes[change];
  const guard = data.guards[read];
  const time = button("link time", () => app.moveBehindPane(step), timeOfDay(data.steps[step][0]));
  time.title = "Go to this step";
  const card = element(
    "div",
    "cause",
    element("div", "statement", statementOf(view.run, change)),
    element("div", "muted", time, ` ${data.texts[origin]}`),
    sourceLine(view.run, source),
  );
  /** @type {(changes: number[], left: number) => HTMLElement} */
  const branches = (changes, left) =>
    someOf(element("div", "branches"), changes, (earlier) => chainFrom(view, earlier, left), 20);
  if (guard.length > 0) {
    const summary = element("summary", "guard", "What the frame's guard read");
    card.append(disclosure(summary, () => [branches(guard, 1)], inputs.length === 0 && links > 1));
  }
  const chain = element("div", "chain", card);
  const earlier = (/** @type {number} */ left) =>
    inputs.length === 1 ? chainFrom(view, inputs[0], left) : branches(inputs, 1);
  if (inputs.length > 0 && links > 1) {
    chain.append(element("div", "from", "from"), earlier(links - 1));
  } else if (inputs.length > 0) {
    const follow = button("link follow", () => followBack(), "Follow it back");
    const followBack = () => {
      const more = earlier(LINKS_OPEN);
      follow.replaceWith(element("div", "from", "from"), more);
      more.querySelector("button")?.focus();
    };
    chain.append(follow);
  }
  return chain;
}

/**
 * @param {Run} run
 * @param {number} change
 */
function statementOf(run, change) {
  const [holder, slot, value] = run.data.changes[change];
  const { texts } = run.data;
  const who = holder === null ? null : run.lanes[holder].name;
  if (value === null) return `${who === null ? "No fact" : `${who} has no belief`} about ${texts[slot]}`;
  const isPair = /^[^ (]+ /.test(texts[slot]);
  const rest = !isPair ? ` = ${texts[value]}` : texts[value] === "true" ? "" : ` is ${texts[value]}`;
  return `${who === null ? "Fact:" : `${who} believes`} ${texts[slot]}${rest}`;
}

/**
 * @param {Run} run
 * @param {number | null} source
 */
function sourceLine(run, source) {
  if (source === null) return null;
  const [place, text] = run.data.sources[source];
  return element("div", "source", element("code", "", text), element("span", "place", place));
}

/**
 * A button that follows a change back.
 * @param {number} change
 * @param {string} label
 */
function followButton(change, label) {
  const follow = () => {
    app.change((view) => (view.change = change));
    part("pane").scrollTop = 0;
    part("pane").querySelector("button")?.focus();
  };
  // A long name is best broken after its dot.
  const made = button("link slot", follow, ...label.split(/(?<=\.)/).flatMap((piece) => [piece, element("wbr", "")]));
  made.title = "Where did this come from?";
  made.dataset.key = `change ${change}`;
  return made;
}
