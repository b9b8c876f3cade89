// What the reader has chosen to see of a run: the stretch of time, the lanes, the moment and the search.

/** Pixels. */
const GUTTER = 150;
const AXIS_HEIGHT = 54;
const RIGHT_MARGIN = 16;

class View {
  /**
   * @param {Run} run
   * @param {Shown[]} cases
   */
  constructor(run, cases) {
    this.run = run;
    this.cases = cases;
    this.tab = cases.length > 0 ? "why" : "beliefs";
    /** @type {Map<string, boolean>} The sections that the reader has opened or closed. */
    this.opened = new Map();
    this.left = 0;
    this.span = 1;
    this.width = 1000;
    this.height = 600;
    this.scroll = 0;
    this.cursor = 0;
    const active = run.lanes.filter((lane) => lane.isActive);
    this.shown = new Set(active.length > 0 ? active : run.lanes);
    /** Those that nobody has hidden. */
    this.usual = [...this.shown];
    /** @type {Lane | undefined} */
    this.lane = active[0] ?? run.lanes[0];
    /** @type {number | null} The workframe that was picked. */
    this.frame = null;
    /** @type {number | null} The change that is being followed back. */
    this.change = null;
    this.showsMessages = true;
    this.query = "";
    /** @type {Item[]} */
    this.matches = [];
    /** @type {Map<Item[], Item[]>} The matches of each track, found when it is first drawn. */
    this.matchesOfTrack = new Map();
    /** @type {Band[]} */
    this.bands = [];
    /** @type {Map<number, Band>} */
    this.bandOfLane = new Map();
    /** @type {Set<string>} */
    this.shownNames = new Set();
    this.fit();
  }

  get step() {
    return this.run.stepAt(this.cursor);
  }

  /** Pixels to a second. */
  get scale() {
    return Math.max(1, this.width - GUTTER - RIGHT_MARGIN) / this.span;
  }

  get right() {
    return this.positionAt(this.width);
  }

  /** @param {number} position */
  x(position) {
    return GUTTER + (position - this.left) * this.scale;
  }

  /** @param {number} x */
  positionAt(x) {
    return this.left + (x - GUTTER) / this.scale;
  }

  /**
   * @param {number} left
   * @param {number} span
   */
  show(left, span) {
    const margin = 0.015;
    this.span = clamp(span, (SPREAD * 4) / (this.run.mostSteps + 4), this.run.end * (1 + 2 * margin));
    this.left = clamp(left, -this.span * margin, this.run.end - this.span * (1 - margin));
  }

  fit() {
    this.show(-Infinity, Infinity);
  }

  /**
   * @param {number} factor Above 1 to zoom in.
   * @param {number} anchor The position that stays where it is.
   */
  zoom(factor, anchor) {
    const share = (anchor - this.left) / this.span;
    this.show(this.left, this.span / factor);
    this.show(anchor - share * this.span, this.span);
  }

  /** The states that show each case, as far as the page has the run. */
  flags() {
    return this.cases.flatMap(({ it: { focus, flag, conclusion } }) =>
      focus && focus.rules < this.run.positions.length
        ? [{ position: this.run.positionOf(focus), label: flag, tone: conclusion.tone }]
        : [],
    );
  }

  /** Fills the width with the steps of the cursor's instant. */
  showInstant() {
    const { time, first, after } = this.run.instantOf(this.step);
    this.cursor = Math.min(this.cursor, this.run.positions[after - 1]);
    const readable = (SPREAD * (this.width - GUTTER)) / 24 / (after - first + 1);
    this.show(time - SPREAD * 0.05, Math.min(SPREAD * 1.1, readable));
    this.moveTo(this.cursor);
  }

  /** @param {number} position */
  moveTo(position) {
    this.cursor = clamp(position, 0, this.run.end);
    if (this.cursor < this.left || this.cursor > this.left + this.span) {
      this.show(this.cursor - this.span / 2, this.span);
    }
  }

  /** @param {number} step */
  moveToStep(step) {
    this.moveTo(this.run.positions[clamp(step, 0, this.run.positions.length - 1)]);
  }

  /**
   * To the outcome of the instant at a time, if there is one.
   * @param {number} time
   */
  moveToTime(time) {
    const step = this.run.stepAt(time + SPREAD);
    this.moveTo(this.run.data.steps[step][0] === time ? this.run.positions[step] : time);
  }

  /**
   * The nearest step from this one on in which a performer that is shown acts, or comes to believe something.
   * @param {number} step
   * @param {1 | -1} direction
   */
  nearestShown(step, direction) {
    const { run } = this;
    if (this.usual.every((lane) => this.shown.has(lane))) return step;
    const isShown = (/** @type {number | null} */ lane) => lane !== null && this.shown.has(run.lanes[lane]);
    for (; step > 0 && step < run.positions.length; step += direction) {
      const { ended, changes } = run.eventsOf(step);
      const hearers = [...ended.map((item) => item.partner), ...changes.map((change) => run.data.changes[change][0])];
      if ([run.data.steps[step][1], ...hearers].some(isShown)) return step;
    }
    return direction < 0 ? 0 : this.step;
  }

  /** @param {1 | -1} direction */
  moveByStep(direction) {
    const isPast = direction < 0 && this.cursor > this.run.positions[this.step];
    this.moveToStep(this.nearestShown(this.step + (isPast ? 0 : direction), direction));
  }

  /**
   * To the outcome of the next instant, or of the one before.
   * @param {1 | -1} direction
   */
  moveByInstant(direction) {
    const { time, first, after } = this.run.instantOf(this.step);
    const hasLeft = this.cursor >= time + 1;
    const step = this.nearestShown(direction > 0 ? this.step + 1 : hasLeft ? after - 1 : first - 1, direction);
    this.moveToStep(this.run.instantOf(clamp(step, 0, this.run.positions.length - 1)).after - 1);
  }

  /**
   * A click lands on the nearest step, or on the outcome of an instant too small to show its steps. A click on a
   * bar lands within it.
   * @param {number} x
   * @param {Item} [bar]
   */
  pick(x, bar) {
    const { run } = this;
    const distance = (/** @type {number} */ step) => Math.abs(this.x(run.positions[step] ?? Infinity) - x);
    const before = run.stepAt(this.positionAt(x));
    const near = distance(before + 1) < distance(before) ? before + 1 : before;
    const { first, after } = run.instantOf(near);
    const isReadable = (this.scale * SPREAD) / (after - first + 1) >= 5;
    this.moveTo(distance(near) <= 5 ? run.positions[isReadable ? near : after - 1] : this.positionAt(x));
    if (!bar) return;
    const last = Math.max(bar.first, (bar.last ?? Infinity) - 1);
    if (this.step < bar.first || (bar.to - bar.from) * this.scale < 10) {
      this.moveToStep(Math.min(run.instantOf(bar.first).after - 1, last));
    } else if (this.step > last) {
      this.moveToStep(last);
    }
  }

  /** @param {string} query */
  search(query) {
    this.query = query.trim().toLowerCase();
    this.matchesOfTrack.clear();
    this.matches = this.query ? this.run.items.filter((item) => this.isMatch(item)) : [];
  }

  /**
   * A name may follow its performer's, in either form that `explain` takes.
   * @param {Lane | null} lane
   * @param {string} name
   */
  isSought(lane, name) {
    return `${lane?.name ?? ""}.${name}\n${lane?.name ?? ""}: ${name}`.toLowerCase().includes(this.query);
  }

  /** @param {string} name */
  isSoughtExactly(name) {
    return name.toLowerCase() === this.query;
  }

  /** @param {Item} item */
  isMatch(item) {
    const lane = this.run.lanes[item.lane];
    const isShown = this.shown.has(lane) || (item.partner !== null && this.shown.has(this.run.lanes[item.partner]));
    return isShown && this.isSought(lane, item.label);
  }

  /** @param {Line} line */
  hasLine({ who, hearers = [] }) {
    return who === "" || [who, ...hearers].some((name) => this.shownNames.has(name));
  }

  /** @param {Item[]} items */
  matchesIn(items) {
    const matches = this.matchesOfTrack.get(items) ?? items.filter((item) => this.isMatch(item));
    this.matchesOfTrack.set(items, matches);
    return matches;
  }

  /** Gives each lane that is shown its place, and returns the height of them all. */
  layOut() {
    const lanes = this.run.lanes.filter((lane) => this.shown.has(lane));
    this.shownNames = new Set(lanes.map((lane) => lane.name));
    const stacks = lanes.map((lane) =>
      [
        { items: lane.rows[0] ?? [], top: 0, height: 16 },
        ...lane.rows.slice(1).map((items) => ({ items, top: 0, height: 22 })),
        ...lane.setAside.map((items) => ({ items, top: 0, height: 18 })),
        { items: lane.marks, top: 0, height: 14 },
        { items: lane.falsehoods, top: 0, height: 12 },
      ].filter((track) => track.items.length > 0),
    );
    const heights = stacks.map((tracks) => Math.max(34, tracks.reduce((sum, it) => sum + it.height + 3, 0)));
    // Room that is left over goes between the lanes, where the arrows are.
    const spare = this.height - AXIS_HEIGHT - heights.reduce((sum, height) => sum + height, 0);
    const padding = clamp(Math.floor(spare / lanes.length / 2), 10, 110);
    let top = 0;
    this.bands = lanes.map((lane, index) => {
      const height = heights[index] + 2 * padding;
      let lowerEdge = top + padding;
      for (const track of stacks[index]) {
        track.top = lowerEdge;
        lowerEdge += track.height + 3;
      }
      const band = { lane, top, height, tracks: stacks[index], upperEdge: top + padding - 1, lowerEdge };
      top += height;
      return band;
    });
    this.bandOfLane = new Map(this.bands.map((band) => [band.lane.index, band]));
    return top + AXIS_HEIGHT;
  }

  visibleBands() {
    const { bands } = this;
    const first = firstWhere(bands.length, (index) => bands[index].top + bands[index].height > this.scroll);
    return bands.slice(
      first,
      firstWhere(bands.length, (index) => bands[index].top > this.scroll + this.height),
    );
  }

  /**
   * Visits the items in view. Of those that fall within `gap` pixels of one another it takes only the first,
   * so the cost follows the width of the window, and not the length of the run.
   * @param {Item[]} items In order, and not overlapping.
   * @param {number} gap
   * @param {(item: Item, crowd: Crowd) => void} visit
   */
  eachVisible(items, gap, visit) {
    const { left, right } = this;
    const seconds = gap / this.scale;
    let index = firstWhere(items.length, (other) => items[other].to >= left);
    while (index < items.length && items[index].from <= right) {
      const item = items[index];
      const next = firstWhere(items.length, (other) => items[other].to >= item.to + seconds, index + 1);
      const limit = next < items.length ? this.x(items[next].from) : this.width;
      visit(item, { others: next - index - 1, right: this.x(items[next - 1].to), limit });
      index = next;
    }
  }
}
