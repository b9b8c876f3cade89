// What the page is given. `../run.rs` and `../../report.rs` write it.

interface PageData {
  title: string;
  start: number;
  reports: Results[];
  summary: Sentence[];
  grid: Sentence[][];
  plots: Plot[];
  opens_at_results: boolean;
  runs: RunData[];
}

interface Results {
  settings: [slot: string, value: string][];
  conditions: Condition[];
  problems: Finding[];
  results: Finding[];
  summary: Sentence[];
  figures: string[][];
  plots: Plot[];
}

type Tone = "plain" | "good" | "partial" | "doubtful" | "expected" | "bad";

interface Sentence {
  text: string;
  tone: Tone;
}

interface Condition {
  kind: string;
  text: string;
}

interface Finding {
  name: string;
  claim: string;
  definitions: string[];
  answer: Sentence;
  conditions: Condition[];
  remarks: string[];
  cases: Case[];
  differences: string[];
}

interface Case {
  title: string;
  label: string;
  flag: string;
  conditions: string;
  focus: RunPoint | null;
  conclusion: Sentence;
  notes: string[];
  account: Account | null;
  run: number | null;
}

interface Account {
  lines: Line[];
  atoms: { text: string; changes: [time: number, step: number, truth: boolean][] }[];
}

interface Line {
  time: number;
  step: number;
  who: string;
  hearers?: string[];
  tone: string;
  text: string;
}

type Plot = Histogram | Sweep | Curve;

interface PlotHeadings {
  title: string;
  axes: [across: string, up: string];
  notes: string[];
}

interface Histogram extends PlotHeadings {
  kind: "histogram";
  bins: { label: string; count: number; open: number }[];
}

interface Sweep extends PlotHeadings {
  kind: "sweep";
  labels: string[];
  series: { name: string; points: [column: number, amount: Amount | null, text: string][] }[];
}

interface Curve extends PlotHeadings {
  kind: "curve";
  points: [across: number, up: number][];
}

/** One that is open has no value. An upper end that is infinite is `null`. */
type Amount = { kind: "infinite" } | { kind: "value" | "open"; value?: number; lower: number; upper: number | null };

interface RunPoint {
  time: number;
  rules: number;
  settled: boolean;
}

/** A `text` is an index into `texts`, a `source` into `sources`, and so on. */
interface RunData {
  loop_from: RunPoint | null;
  is_cut: boolean;
  ending: string;
  end: number;
  texts: string[];
  sources: [place: string, text: string][];
  steps: [time: number, lane: number | null, rule: number][];
  lanes: [name: string, kind: number, born: number, gone: number | null][];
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
    guard: number,
  ][];
  guards: number[][];
  obstacles: [lane: number, frame: number, step: number, reason: number][];
  reasons: [words: number, source: number | null, aboutFacts: boolean, slots: number[]][];
}

// What the script makes of it.

/** A case, with where it stands. */
interface Shown {
  report: Results;
  finding: Finding;
  it: Case;
}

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
  /** The instants that leave one of its beliefs newly false. */
  falsehoods: Item[];
  /** The steps at which it is created and deleted. */
  born: number;
  gone: number | null;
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
