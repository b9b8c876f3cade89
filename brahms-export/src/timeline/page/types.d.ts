// What the page is given. `../run.rs` and `../report.rs` write it.

interface PageData {
  title: string;
  start: number;
  summary: string[];
  rows: ResultRow[];
  grid: string[][];
  plots: Plot[];
  runs: RunData[];
}

interface ResultRow {
  name: string;
  claim: string;
  result: string;
  tone: "good" | "bad" | "doubtful" | "plain";
  remarks: string[];
  runs: [index: number, label: string][];
}

type Plot = Histogram | Sweep;

interface Histogram {
  kind: "histogram";
  title: string;
  axis: string;
  bins: { label: string; count: number }[];
}

interface Sweep {
  kind: "sweep";
  title: string;
  axis: string;
  estimates: { label: string; value: number | null; lower: number | null; upper: number | null }[];
}

interface RunPoint {
  time: number;
  rules: number;
  settled: boolean;
}

/** A `text` is an index into `texts`, a `source` into `sources`, and so on. */
interface RunData {
  title: string;
  focus: [point: RunPoint, label: string] | null;
  loop_from: RunPoint | null;
  is_cut: boolean;
  ending: string;
  end: number;
  texts: string[];
  sources: [place: string, text: string][];
  steps: [time: number, lane: number | null, rule: number][];
  lanes: [name: string, kind: number][];
  frames: [name: number, kind: number, source: number][];
  bars: [
    lane: number,
    row: number,
    kind: number,
    label: number,
    frame: number | null,
    first: number,
    last: number | null,
    exit: number | null,
  ][];
  messages: [from: number, to: number, left: number, came: number, label: number][];
  marks: [lane: number, step: number, kind: number, label: number][];
  changes: [
    holder: number | null,
    slot: number,
    value: number | null,
    step: number,
    origin: number,
    source: number | null,
    inputs: number[],
    guard: number[],
  ][];
  obstacles: [lane: number, frame: number, step: number, reason: number][];
  reasons: [words: number, source: number | null, aboutFacts: boolean, slots: number[]][];
}

// What the script makes of it.

/** A bar, a mark or a message. `from` and `to` are positions on the time axis. */
interface Item {
  kind: string;
  label: string;
  lane: number;
  from: number;
  to: number;
  first: number;
  last: number | null;
  exit: string | null;
  frame: number | null;
  /** A message's receiver. */
  partner: number | null;
}

/** For each slot, the indexes of its changes. */
type Indexes = Map<number, number[]>;

interface Lane {
  index: number;
  name: string;
  kind: string;
  /** The location, then workframes and activities from the outside in. */
  rows: Item[][];
  setAside: Item[][];
  marks: Item[];
  beliefs: Indexes;
  /** For each frame, the indexes of its obstacles. */
  obstacles: Indexes;
  isActive: boolean;
}

interface Track {
  items: Item[];
  top: number;
  height: number;
}

/** A lane that is shown, with its place in pixels. */
interface Band {
  lane: Lane;
  top: number;
  height: number;
  tracks: Track[];
  /** Where its arrows begin and end. */
  upperEdge: number;
  lowerEdge: number;
}

/** The items that are drawn as one: how many follow the first, where they end, and where the next begins. */
interface Crowd {
  others: number;
  right: number;
  limit: number;
}

interface Brush {
  context: CanvasRenderingContext2D;
  colour(name: string): string;
  font(size: number, weight?: number): void;
}
