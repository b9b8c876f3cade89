// A recorded run, indexed for drawing and for asking about any moment.

/** The steps of an instant take no time. They are spread over this much of its second, to show their order. */
const SPREAD = 0.4;

const SET_ASIDE = ["suspended", "impasse", "released"];

const MOST_FALSEHOODS = 200_000;

/**
 * @param {string | null} belief
 * @param {string | null} fact
 */
function isFalse(belief, fact) {
  return belief !== null && fact !== null && belief !== fact && belief !== "unknown";
}

/**
 * Why a performer is not there after a step, if it is not.
 * @param {Lane} lane
 * @param {number} step
 */
function absence({ born, gone }, step) {
  return step < born ? "not yet created" : gone !== null && step >= gone ? "deleted" : null;
}

class Run {
  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    /** Where each step is on the time axis. */
    this.positions = new Float64Array(data.steps.length);
    this.mostSteps = 1;
    for (let first = 0; first < data.steps.length; ) {
      const after = this.instantOf(first).after;
      for (let step = first; step < after; step++) {
        this.positions[step] = data.steps[step][0] + (SPREAD * (step - first + 1)) / (after - first + 1);
      }
      this.mostSteps = Math.max(this.mostSteps, after - first);
      first = after;
    }
    this.end = data.end + SPREAD;
    /** @type {Lane[]} */
    this.lanes = data.lanes.map(([name, kind, born, gone], index) => ({
      index,
      name,
      kind: data.texts[kind],
      rows: [],
      setAside: [],
      marks: [],
      falsehoods: [],
      born,
      gone,
      beliefs: new Map(),
      obstacles: new Map(),
      isActive: false,
    }));
    /** @type {Indexes} */
    this.facts = new Map();
    /** @type {Item[]} */
    this.items = [];
    /** @type {Map<number, Item[]>} The messages between each two lanes, in one direction. */
    this.channels = new Map();
    this.addBars();
    this.addMarksAndMessages();
    data.changes.forEach(([holder, slot], index) => addTo(this.store(holder), slot, index));
    data.obstacles.forEach(([lane, frame], index) => addTo(this.lanes[lane].obstacles, frame, index));
    this.falsehoods = this.findFalsehoods();
    this.items.sort((left, right) => left.first - right.first);
    this.ended = this.items.filter((item) => item.exit !== null);
    this.ended.sort((left, right) => (left.last ?? 0) - (right.last ?? 0));
  }

  addBars() {
    for (const [index, row, kind, label, frame, first, last, exit] of this.data.bars) {
      const lane = this.lanes[index];
      const bar = this.addItem(index, this.data.texts[kind], label, first, last);
      bar.frame = frame;
      bar.exit = exit === null ? null : this.data.texts[exit];
      const rows = SET_ASIDE.includes(bar.kind) ? lane.setAside : lane.rows;
      while (rows.length <= row) rows.push([]);
      rows[row].push(bar);
      lane.isActive ||= first > 0;
    }
  }

  addMarksAndMessages() {
    for (const [lane, step, kind, label] of this.data.marks) {
      this.lanes[lane].marks.push(this.addItem(lane, this.data.texts[kind], label, step, step));
      this.lanes[lane].isActive = true;
    }
    for (const [from, to, left, came, label] of this.data.messages) {
      const message = this.addItem(from, "message", label, left, came);
      message.partner = to;
      message.exit = "end";
      addTo(this.channels, from * this.lanes.length + to, message);
      this.lanes[from].isActive = this.lanes[to].isActive = true;
    }
  }

  /** Within an instant a belief may lag behind its fact, so only what the instant leaves counts. */
  findFalsehoods() {
    const { changes, texts } = this.data;
    /** @type {Map<number, Map<number | null, number | null>>} For each slot, its value in each store. */
    const values = new Map();
    const [wrong, found] = [new Set(), /** @type {Item[]} */ ([])];
    for (let next = 0; next < changes.length && found.length < MOST_FALSEHOODS; ) {
      const step = this.instantOf(changes[next][3]).after - 1;
      /** @type {Map<number, (number | null)[]>} */
      const touched = new Map();
      for (; next < changes.length && changes[next][3] <= step; next++) {
        const [holder, slot, value] = changes[next];
        values.set(slot, (values.get(slot) ?? new Map()).set(holder, value));
        addTo(touched, slot, holder);
      }
      for (const [slot, holders] of touched) {
        const held = values.get(slot) ?? new Map();
        for (const lane of holders.includes(null) ? held.keys() : holders) {
          const [belief, fact, key] = [texts[held.get(lane)] ?? null, texts[held.get(null)] ?? null, `${lane} ${slot}`];
          if (!isFalse(belief, fact)) wrong.delete(key);
          else if (!wrong.has(key)) {
            wrong.add(key);
            const [label, at] = [`${texts[slot]} is ${fact}, but believed to be ${belief}`, this.positions[step]];
            found.push({ kind: "false belief", label, lane, from: at, to: at, first: step, last: step, exit: null, frame: null, partner: null });
            this.lanes[lane].falsehoods.push(found[found.length - 1]);
          }
        }
      }
    }
    return found;
  }

  /**
   * @param {number} lane
   * @param {string} kind
   * @param {number} text
   * @param {number} first
   * @param {number | null} last
   */
  addItem(lane, kind, text, first, last) {
    const from = first === 0 ? 0 : this.positions[first];
    const to = last === null ? this.end : this.positions[last];
    const label = this.data.texts[text];
    /** @type {Item} */
    const item = { kind, label, lane, from, to, first, last, exit: null, frame: null, partner: null };
    this.items.push(item);
    return item;
  }

  /** @param {number | null} holder A lane, or none for the facts. */
  store(holder) {
    return holder === null ? this.facts : this.lanes[holder].beliefs;
  }

  /**
   * The latest step at or before a position.
   * @param {number} position
   */
  stepAt(position) {
    return Math.max(0, firstWhere(this.positions.length, (step) => this.positions[step] > position) - 1);
  }

  /**
   * The steps that share a step's time.
   * @param {number} step
   */
  instantOf(step) {
    const { steps } = this.data;
    const time = steps[step][0];
    const first = firstWhere(step, (other) => steps[other][0] >= time);
    return { time, first, after: firstWhere(steps.length, (other) => steps[other][0] > time, step) };
  }

  /** @param {RunPoint} point */
  positionOf({ time, rules, settled }) {
    const step = Math.min(rules, this.positions.length - 1);
    return Math.min(this.end, Math.max(this.positions[step], settled ? time + SPREAD : time));
  }

  /**
   * The change that gave a slot the value that it has after a step.
   * @param {number | null} holder
   * @param {number} slot
   * @param {number} step
   * @returns {number | undefined}
   */
  changeAt(holder, slot, step) {
    const changes = this.store(holder).get(slot) ?? [];
    return changes[firstWhere(changes.length, (index) => this.data.changes[changes[index]][3] > step) - 1];
  }

  /**
   * @param {number | null} holder
   * @param {number} slot
   * @param {number} step
   */
  valueAt(holder, slot, step) {
    const change = this.changeAt(holder, slot, step);
    const value = change === undefined ? null : this.data.changes[change][2];
    return value === null ? null : this.data.texts[value];
  }

  /**
   * Why a frame is not running after a step. A performer that has yet to be created has no reason.
   * @param {Lane} lane
   * @param {number} frame
   * @param {number} step
   */
  reasonAt(lane, frame, step) {
    const { obstacles, reasons } = this.data;
    const history = lane.obstacles.get(frame) ?? [];
    const count = firstWhere(history.length, (index) => obstacles[history[index]][2] > step);
    return count === 0 ? null : reasons[obstacles[history[count - 1]][3]];
  }

  /**
   * What began, ended and changed in one step.
   * @param {number} step
   */
  eventsOf(step) {
    /** @type {(length: number, stepOf: (index: number) => number) => [number, number]} */
    const range = (length, stepOf) => [
      firstWhere(length, (index) => stepOf(index) >= step),
      firstWhere(length, (index) => stepOf(index) > step),
    ];
    const [first, after] = range(this.data.changes.length, (index) => this.data.changes[index][3]);
    return {
      begun: this.items.slice(...range(this.items.length, (index) => this.items[index].first)),
      ended: this.ended.slice(...range(this.ended.length, (index) => this.ended[index].last ?? 0)),
      changes: Array.from({ length: after - first }, (_, offset) => first + offset),
    };
  }
}
