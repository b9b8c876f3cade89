// Messages, as arrows from where the sender began to speak to where the receiver heard.

/** More arrows than this are a wash of colour, and slow to draw. */
const MOST_ARROWS = 400;
const MOST_LABELLED_ARROWS = 16;

/** @typedef {{message: Item, x1: number, y1: number, x2: number, y2: number}} Arrow */

/**
 * @param {View} view
 * @returns {{arrows: Arrow[], isThinned: boolean}}
 */
function visibleArrows(view) {
  if (!view.showsMessages) return { arrows: [], isThinned: false };
  const channels = [];
  for (const messages of view.run.channels.values()) {
    const from = view.bandOfLane.get(messages[0].lane);
    const to = view.bandOfLane.get(messages[0].partner ?? -1);
    const band = from ?? to;
    if (!band) continue;
    // A message to or from a performer that is hidden ends in the air, below its lane or above.
    const isDown = !from || !to || from.top <= to.top;
    const air = Math.min(72, band.upperEdge - band.top);
    const y1 = !from ? band.upperEdge - air : isDown ? from.lowerEdge : from.upperEdge;
    const y2 = !to ? y1 + air : from === to ? y1 + 9 : isDown ? to.upperEdge : to.lowerEdge;
    if ([y1, y2].some((y) => y >= view.scroll - view.height && y <= view.scroll + 2 * view.height)) {
      channels.push({ messages: view.query ? view.matchesIn(messages) : messages, y1, y2 });
    }
  }
  /** @type {Arrow[]} */
  const arrows = [];
  // Thinning is only for arrows that would lie on top of one another, unless there are too many.
  for (const gap of [3, Math.max(8, (view.width * channels.length) / MOST_ARROWS)]) {
    arrows.length = 0;
    for (const { messages, y1, y2 } of channels) {
      if (arrows.length > MOST_ARROWS) break;
      view.eachVisible(messages, gap, (message) => {
        arrows.push({ message, x1: view.x(message.from), y1, x2: view.x(message.to), y2 });
      });
    }
    if (arrows.length <= MOST_ARROWS) return { arrows, isThinned: gap > 3 };
  }
  return { arrows, isThinned: true };
}

/**
 * @param {Brush} brush
 * @param {View} view
 * @param {Arrow[]} arrows
 */
function drawArrows(brush, view, arrows) {
  const { context } = brush;
  const isSparse = arrows.length <= MOST_LABELLED_ARROWS;
  const size = isSparse ? 10 : 6;
  context.globalAlpha = isSparse ? 1 : clamp(30 / arrows.length, 0.28, 0.75);
  context.strokeStyle = context.fillStyle = brush.colour("message");
  context.lineWidth = isSparse ? 1.75 : 1;
  for (const { x1, y1, x2, y2 } of arrows) {
    const angle = Math.atan2(y2 - y1, x2 - x1);
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x2 - Math.cos(angle) * 3, y2 - Math.sin(angle) * 3);
    context.stroke();
    context.beginPath();
    context.moveTo(x2, y2);
    for (const side of [angle - 0.4, angle + 0.4]) {
      context.lineTo(x2 - size * Math.cos(side), y2 - size * Math.sin(side));
    }
    context.fill();
  }
  context.globalAlpha = 1;
  if (isSparse) labelArrows(brush, view, arrows);
}

/**
 * Puts each label against its arrow, at the first place that is clear of the bars, arrows and other labels.
 * @param {Brush} brush
 * @param {View} view
 * @param {Arrow[]} arrows
 */
function labelArrows(brush, view, arrows) {
  const { context } = brush;
  const height = 18;
  const taken = view.visibleBands().map(({ upperEdge, lowerEdge }) => [0, upperEdge, view.width, lowerEdge]);
  brush.font(11, 500);
  for (const arrow of arrows) {
    const label = arrowLabel(view, arrow.message);
    const width = Math.min(280, context.measureText(label).width) + 12;
    const length = Math.abs(arrow.y2 - arrow.y1);
    const count = clamp(Math.floor((length - 28) / 22), 0, 16);
    const distances = [...Array.from({ length: count }, (_, index) => 28 + 22 * index), length / 2];
    const boxes = distances.flatMap((distance) => {
      const y = arrow.y1 + Math.sign(arrow.y2 - arrow.y1) * distance;
      const x = crossingOf(arrow, y);
      // A label would hide most of a short arrow, so it goes to one side.
      const offsets = length < 70 ? [7, -7 - width] : [-width / 2, -1, 1 - width];
      const lefts = x === null ? [] : offsets.map((offset) => x + offset);
      return lefts.map((left) => [left, y - height / 2, left + width, y + height / 2]);
    });
    const box = boxes.find(([left, top, right, bottom]) => {
      const covers = (/** @type {Arrow} */ other) =>
        [top, bottom].map((y) => crossingOf(other, y)).some((x) => x !== null && x > left - 6 && x < right + 6);
      return (
        left > GUTTER &&
        right < view.width &&
        !taken.some((it) => left < it[2] + 2 && right > it[0] - 2 && top < it[3] + 2 && bottom > it[1] - 2) &&
        !arrows.some((other) => other !== arrow && covers(other))
      );
    });
    if (!box) continue;
    taken.push(box);
    context.fillStyle = brush.colour("paper");
    context.lineWidth = 1;
    context.beginPath();
    context.roundRect(box[0], box[1], width, height, 9);
    context.fill();
    context.stroke();
    context.fillStyle = brush.colour("message");
    writeWithin(context, label, box[0] + 6, box[1] + height / 2 + 0.5, width - 11.5);
  }
}

/**
 * @param {View} view
 * @param {Item} message
 */
function arrowLabel({ run, shown }, { lane, partner, label }) {
  const [from, to] = [run.lanes[lane], run.lanes[partner ?? lane]];
  return !shown.has(from) ? `from ${from.name}: ${label}` : !shown.has(to) ? `to ${to.name}: ${label}` : label;
}

/**
 * Where an arrow passes a height, if it does.
 * @param {Arrow} arrow
 * @param {number} y
 */
function crossingOf({ x1, y1, x2, y2 }, y) {
  const share = (y - y1) / (y2 - y1);
  return share >= 0 && share <= 1 ? x1 + (x2 - x1) * share : null;
}

/**
 * @param {Arrow} arrow
 * @param {number} x
 * @param {number} y
 */
function isOnArrow({ x1, y1, x2, y2 }, x, y) {
  const [across, down] = [x2 - x1, y2 - y1];
  const share = clamp(((x - x1) * across + (y - y1) * down) / (across ** 2 + down ** 2), 0, 1);
  return Math.hypot(x1 + across * share - x, y1 + down * share - y) <= 4;
}
