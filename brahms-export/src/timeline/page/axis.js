// The time axis, the steps of an instant, and the flags for the cursor, a failure and a loop.

const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

/** @param {View} view */
function ticksOf(view) {
  const least = (view.right + page.start >= DAY ? 130 : 90) / view.scale;
  const interval = TICKS.find((tick) => tick >= least) ?? DAY * 2 ** Math.max(0, Math.ceil(Math.log2(least / DAY)));
  const first = Math.ceil((Math.max(0, view.left) + page.start) / interval) * interval - page.start;
  const length = Math.floor((Math.min(view.right, view.run.end) - first) / interval) + 1;
  return { times: Array.from({ length }, (_, index) => first + index * interval), interval };
}

/**
 * The ticks, with their lines down through the lanes.
 * @param {Brush} brush
 * @param {View} view
 */
function drawAxis(brush, view) {
  const { context } = brush;
  const { times, interval } = ticksOf(view);
  brush.font(12);
  for (const time of times) {
    const x = Math.round(view.x(time));
    context.fillStyle = brush.colour("grid");
    context.fillRect(x, 24, 1, view.height);
    context.fillStyle = brush.colour("muted");
    const label = timeOfDay(time, interval < 60);
    if (x + 5 + context.measureText(label).width < view.width) context.fillText(label, x + 5, 31);
  }
  if (times.length === 0) {
    context.fillStyle = brush.colour("muted");
    context.fillText(timeOfDay(Math.max(0, view.left)), GUTTER + 5, 31);
  }
}

/**
 * Once a second is wide enough, shades each instant and numbers its steps.
 * @param {Brush} brush
 * @param {View} view
 */
function drawInstants(brush, view) {
  const { context } = brush;
  const { run } = view;
  if (view.scale * SPREAD < 8) return;
  const last = run.stepAt(view.right);
  brush.font(10);
  for (let step = run.stepAt(view.left); step <= last; ) {
    const { time, first, after } = run.instantOf(step);
    const left = Math.max(0, view.x(time));
    context.fillStyle = brush.colour("instant");
    context.fillRect(left, 40, clamp(view.x(time + SPREAD), left, view.width) - left, view.height);
    const room = (view.scale * SPREAD) / (after - first + 1);
    for (; room >= 16 && step < after && step <= last; step++) {
      const x = Math.round(view.x(run.positions[step]));
      const number = String(step - first + 1);
      const label = room >= 84 ? `${number} ${run.data.texts[run.data.steps[step][2]]}` : number;
      context.fillStyle = brush.colour("grid");
      context.fillRect(x, AXIS_HEIGHT, 1, view.height);
      context.fillStyle = brush.colour("muted");
      context.fillText(label, x - context.measureText(label).width / 2, 47);
    }
    step = after;
  }
}

/**
 * @param {Brush} brush
 * @param {View} view
 */
function drawFlags(brush, view) {
  const { context } = brush;
  const { run } = view;
  const { loop_from: loop } = run.data;
  /** @type {[number, number][]} */
  const taken = [];
  /** @type {(position: number, label: string, colour: string, dashes: number[]) => void} */
  const flag = (position, label, colour, dashes) => {
    const x = Math.round(view.x(position)) + 0.5;
    if (x < GUTTER || x > view.width) return;
    context.strokeStyle = context.fillStyle = brush.colour(colour);
    context.lineWidth = dashes.length > 0 ? 2 : 1;
    context.setLineDash(dashes);
    context.beginPath();
    context.moveTo(x, 20);
    context.lineTo(x, view.height);
    context.stroke();
    context.setLineDash([]);
    brush.font(11, 600);
    const width = context.measureText(label).width + 14;
    let left = clamp(x - width / 2, GUTTER, view.width - width - 2);
    for (const [from, to] of taken) if (left < to && left + width > from) left = from - width - 3;
    taken.push([left, left + width]);
    context.beginPath();
    context.roundRect(left, 3, width, 18, 4);
    context.fill();
    context.fillStyle = brush.colour("paper");
    context.fillText(label, left + 7, 12.5);
  };
  const flags = view.flags();
  for (const { position, label, tone } of flags) flag(position, label, tone, [6, 3]);
  if (loop) {
    const [from, to] = [run.positionOf(loop), run.end].map((it) => clamp(view.x(it), GUTTER, view.width));
    context.fillStyle = brush.colour("loop-wash");
    context.fillRect(from, 22, to - from, view.height);
    context.fillStyle = brush.colour("loop");
    context.fillRect(from, AXIS_HEIGHT - 3, to - from, 3);
    flag(run.end, "and round again", "loop", [2, 3]);
    flag(run.positionOf(loop), "↻ the loop begins", "loop", [2, 3]);
  }
  if (flags.every((it) => it.position !== view.cursor)) flag(view.cursor, timeOfDay(view.cursor), "ink", []);
}
