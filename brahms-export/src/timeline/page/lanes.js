// A lane's bars and marks. Each kind differs in row, shape or sign as well as in colour.

/** @type {Record<string, string>} */
const PREFIXES = {
  move: "→ ",
  communication: "» ",
  composite: "▾ ",
  suspended: "suspended: ",
  impasse: "in impasse: ",
  released: "released: ",
};

/** A bar of fewer pixels than this has no room for its label, nor one of fewer than `BADGED` for a badge. */
const NARROW = 32;
const BADGED = 16;

/** A label beside a bar could be taken for its length, so it may lie over no more seconds than this. */
const LONGEST_LABEL = 60;

const MARKS = ["thoughtframe", "notice", "detection", "note", "warning"];

/**
 * @param {Brush} brush
 * @param {View} view
 * @param {Track} track
 * @param {Item[]} items
 */
function drawTrack(brush, view, track, items) {
  const middle = track.top + track.height / 2;
  if (track.items[0].kind === "false belief") {
    brush.font(13, 700);
    brush.context.fillStyle = brush.colour("bad");
    return view.eachVisible(items, 10, (mark) => brush.context.fillText("≠", view.x(mark.from) - 4, middle));
  }
  if (MARKS.includes(track.items[0].kind)) {
    view.eachVisible(items, 8, (mark, crowd) => {
      drawMark(brush, mark.kind, view.x(mark.from), middle);
      labelBeside(brush, mark, crowd, view.x(mark.from) + 9, middle);
    });
    return;
  }
  view.eachVisible(items, 2, (bar, crowd) => {
    const left = Math.max(GUTTER - 8, view.x(bar.from));
    const right = Math.min(view.width + 8, view.x(bar.to));
    if (right - left >= 4) drawBar(brush, bar, left, track.top, right - left, track.height);
    if (right - left < 4 || crowd.others > 0) {
      const from = Math.round(right - left < 4 ? left : right);
      brush.context.fillStyle = brush.colour(bar.kind === "location" ? "place" : bar.kind);
      brush.context.fillRect(from, track.top, Math.max(2, Math.round(crowd.right) - from), track.height);
    }
    if (right - left < NARROW && bar.kind !== "location" && 150 / view.scale <= LONGEST_LABEL) {
      labelBeside(brush, bar, crowd, crowd.right + (bar.exit === "end" ? 6 : 10), middle);
    }
  });
  // Where a badge would hide its bar, an interruption shows as a notch above it.
  view.eachVisible(interruptedAmong(items), 8, (bar) => {
    const x = view.x(bar.to);
    if (x - view.x(bar.from) >= BADGED) return drawExit(brush, bar.exit, x, middle);
    brush.context.fillStyle = exitColour(brush, bar.exit);
    brush.context.fillRect(x - 2, track.top - 3, 4, 3);
  });
}

/** @type {WeakMap<Item[], Item[]>} */
const interrupted = new WeakMap();

/** @param {Item[]} items */
function interruptedAmong(items) {
  const found = interrupted.get(items) ?? items.filter((bar) => bar.exit !== null && bar.exit !== "end");
  interrupted.set(items, found);
  return found;
}

/**
 * @param {Brush} brush
 * @param {Item} bar
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {number} height
 */
function drawBar(brush, bar, left, top, width, height) {
  const { context } = brush;
  const isPlace = bar.kind === "location";
  const edge = brush.colour(isPlace ? "place" : bar.kind);
  context.fillStyle = brush.colour(isPlace ? `place-${shadeOf(bar.label)}` : `${bar.kind}-fill`);
  if (isPlace) {
    context.fillRect(left, top, width, height);
    context.fillStyle = edge;
    context.fillRect(left, top, 1.5, height);
  } else {
    context.strokeStyle = edge;
    context.lineWidth = 1;
    context.setLineDash(SET_ASIDE.includes(bar.kind) ? [4, 3] : []);
    context.beginPath();
    context.roundRect(left + 0.5, top + 0.5, width - 1, height - 1, bar.kind === "workframe" ? 2 : 6);
    context.fill();
    context.stroke();
    context.setLineDash([]);
    if (bar.kind === "impasse") hatch(context, left, top, width, height);
  }
  if (width < NARROW) return;
  brush.font(isPlace || SET_ASIDE.includes(bar.kind) ? 11 : 12, bar.kind === "workframe" ? 600 : 400);
  context.fillStyle = brush.colour("ink");
  const start = Math.max(left, GUTTER) + 6;
  const room = left + width - start - (bar.exit && bar.exit !== "end" ? 12 : 4);
  writeWithin(context, (PREFIXES[bar.kind] ?? "") + bar.label, start, top + height / 2 + 0.5, room);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {number} height
 */
function hatch(context, left, top, width, height) {
  context.save();
  context.clip();
  context.globalAlpha *= 0.25;
  context.beginPath();
  for (let x = left - height; x < left + width; x += 7) {
    context.moveTo(x, top + height);
    context.lineTo(x + height, top);
  }
  context.stroke();
  context.restore();
}

/** @type {Map<string, number>} */
const shades = new Map();

/** @param {string} area */
function shadeOf(area) {
  const shade = shades.get(area) ?? shades.size % 6;
  shades.set(area, shade);
  return shade;
}

/**
 * @param {Brush} brush
 * @param {string | null} exit
 */
function exitColour(brush, exit) {
  return brush.colour(exit === "suspend" ? "suspended" : exit === "abort" ? "bad" : "impasse");
}

/**
 * A badge at the end of a bar: a cross for an abort, two lines for a suspension, one for an impasse.
 * @param {Brush} brush
 * @param {string | null} exit
 * @param {number} x
 * @param {number} y
 */
function drawExit(brush, exit, x, y) {
  const { context } = brush;
  context.fillStyle = exitColour(brush, exit);
  context.beginPath();
  context.arc(x, y, 6.5, 0, 2 * Math.PI);
  context.fill();
  const abort = [-2.5, -2.5, 2.5, 2.5, -2.5, 2.5, 2.5, -2.5];
  const ends = exit === "abort" ? abort : exit === "suspend" ? [-2, -3, -2, 3, 2, -3, 2, 3] : [-4, 0, 4, 0];
  context.strokeStyle = brush.colour("paper");
  context.lineWidth = 1.8;
  context.beginPath();
  for (let index = 0; index < ends.length; index += 4) {
    context.moveTo(x + ends[index], y + ends[index + 1]);
    context.lineTo(x + ends[index + 2], y + ends[index + 3]);
  }
  context.stroke();
}

/**
 * @param {Brush} brush
 * @param {string} kind
 * @param {number} x
 * @param {number} y
 */
function drawMark(brush, kind, x, y) {
  const { context } = brush;
  context.fillStyle = context.strokeStyle = brush.colour(kind);
  context.lineWidth = 1.5;
  context.beginPath();
  if (kind === "notice" || kind === "detection") {
    context.arc(x, y, kind === "notice" ? 3.5 : 4.5, 0, 2 * Math.PI);
  } else if (kind === "note") {
    context.rect(x - 3, y - 3, 6, 6);
  } else {
    const corners = kind === "warning" ? [0, -5, 5, 4, -5, 4] : [0, -5, 4.5, 0, 0, 5, -4.5, 0];
    for (let index = 0; index < corners.length; index += 2) context.lineTo(x + corners[index], y + corners[index + 1]);
  }
  if (kind === "notice") context.stroke();
  else context.fill();
}

/**
 * @param {Brush} brush
 * @param {Item} item
 * @param {Crowd} crowd
 * @param {number} x
 * @param {number} y
 */
function labelBeside({ context, colour, font }, item, { others, limit }, x, y) {
  const room = limit - x - 8;
  if (room < 44) return;
  font(11);
  context.fillStyle = colour("muted");
  const label = others > 0 ? `${item.label} +${others}` : (PREFIXES[item.kind] ?? "") + item.label;
  writeWithin(context, label, x, y + 0.5, room);
}

/**
 * Writes as much of a text as fits, or nothing if that is too little to read. Names often differ only at their
 * ends, so with room for both, it is the middle that goes.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function writeWithin(context, text, x, y, room) {
  if (room < 24) return;
  const width = context.measureText(text).width;
  const kept = Math.floor((text.length * room) / width) - 2;
  const tail = kept >= 10 ? Math.floor(kept / 3) : 0;
  if (width <= room) context.fillText(text, x, y);
  else if (kept >= 4) context.fillText(`${text.slice(0, kept - tail)}…${text.slice(text.length - tail)}`, x, y, room);
}
