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

/** A bar of fewer pixels than this has its label beside it, if there is room. */
const NARROW = 36;

const MARKS = ["thoughtframe", "notice", "detection", "note", "warning"];

/**
 * @param {Brush} brush
 * @param {View} view
 * @param {Track} track
 * @param {Item[]} items
 */
function drawTrack(brush, view, track, items) {
  if (MARKS.includes(track.items[0].kind)) {
    view.eachVisible(items, 7, (mark, next) => {
      const room = (next ? view.x(next.from) : view.width) - view.x(mark.from);
      drawMark(brush, mark, view.x(mark.from), track.top + track.height / 2, room);
    });
    return;
  }
  view.eachVisible(items, 1.5, (bar, next) => {
    const left = Math.max(GUTTER - 8, view.x(bar.from));
    const width = Math.min(view.width + 8, view.x(bar.to)) - left;
    drawBar(brush, bar, left, track.top, width, track.height);
    const room = (next ? view.x(next.from) : view.width) - left - width - 16;
    if (width < NARROW && room > 40 && bar.kind !== "location") {
      brush.font(11);
      brush.context.fillStyle = brush.colour("muted");
      const start = left + width + (bar.exit === "end" ? 5 : 10);
      writeWithin(brush.context, (PREFIXES[bar.kind] ?? "") + bar.label, start, track.top + track.height / 2, room);
    }
  });
  // An interruption must show even where its bar is too thin to.
  view.eachVisible(interruptedAmong(items), 8, (bar) => {
    drawExit(brush, bar.exit, view.x(bar.to), track.top + track.height / 2);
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
  if (width < 4) {
    context.fillStyle = edge;
    context.fillRect(left, top, Math.max(1.5, width), height);
    return;
  }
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
 * A badge at the end of a bar: a cross for an abort, two lines for a suspension, one for an impasse.
 * @param {Brush} brush
 * @param {string | null} exit
 * @param {number} x
 * @param {number} y
 */
function drawExit(brush, exit, x, y) {
  const { context } = brush;
  context.fillStyle = brush.colour(exit === "suspend" ? "suspended" : exit === "abort" ? "bad" : "impasse");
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
 * @param {Item} mark
 * @param {number} x
 * @param {number} y
 * @param {number} room Up to the next mark.
 */
function drawMark(brush, mark, x, y, room) {
  const { context } = brush;
  context.fillStyle = context.strokeStyle = brush.colour(mark.kind);
  context.lineWidth = 1.5;
  context.beginPath();
  if (mark.kind === "notice" || mark.kind === "detection") {
    context.arc(x, y, mark.kind === "notice" ? 3.5 : 4.5, 0, 2 * Math.PI);
  } else if (mark.kind === "note") {
    context.rect(x - 3, y - 3, 6, 6);
  } else {
    const corners = mark.kind === "warning" ? [0, -5, 5, 4, -5, 4] : [0, -5, 4.5, 0, 0, 5, -4.5, 0];
    for (let index = 0; index < corners.length; index += 2) context.lineTo(x + corners[index], y + corners[index + 1]);
  }
  if (mark.kind === "notice") context.stroke();
  else context.fill();
  if (room < 90) return;
  brush.font(11);
  context.fillStyle = brush.colour("muted");
  writeWithin(context, mark.label, x + 9, y + 0.5, room - 18);
}

/**
 * Writes as much of a text as fits, or nothing if that is too little to read.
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
  if (width <= room) context.fillText(text, x, y);
  else if (kept >= 4) context.fillText(`${text.slice(0, kept)}…`, x, y, room);
}
