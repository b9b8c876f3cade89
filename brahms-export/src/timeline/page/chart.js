// The canvas: drawing a view on it, and finding what is under the pointer.

class Chart {
  constructor() {
    this.canvas = /** @type {HTMLCanvasElement} */ (part("canvas"));
    this.scroller = part("chart");
    /** @type {Arrow[]} */
    this.arrows = [];
    this.isThinned = false;
    /** @type {Map<string, string>} */
    this.colours = new Map();
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
    const family = getComputedStyle(document.body).fontFamily;
    /** @type {Brush} */
    this.brush = {
      context,
      colour: (name) => this.colours.get(name) ?? this.readColour(name),
      font: (size, weight = 400) => (context.font = `${weight} ${size}px ${family}`),
    };
  }

  /**
   * The style sheet has the colours, for both light and dark.
   * @param {string} name
   */
  readColour(name) {
    const { style } = this.canvas;
    style.color = `var(--${name})`;
    const colour = getComputedStyle(this.canvas).color;
    this.colours.set(name, colour);
    return colour;
  }

  /** @param {View} view */
  layOut(view) {
    view.width = this.scroller.clientWidth;
    view.height = this.scroller.clientHeight;
    part("lanes").style.height = `${Math.max(view.height, view.layOut())}px`;
    this.canvas.style.width = `${view.width}px`;
    this.canvas.style.height = `${view.height}px`;
    this.canvas.width = Math.round(view.width * devicePixelRatio);
    this.canvas.height = Math.round(view.height * devicePixelRatio);
  }

  /** @param {View} view */
  draw(view) {
    const { brush } = this;
    const { context } = brush;
    view.scroll = this.scroller.scrollTop;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.textBaseline = "middle";
    context.fillStyle = brush.colour("paper");
    context.fillRect(0, 0, view.width, view.height);
    drawInstants(brush, view);
    drawAxis(brush, view);
    this.amongLanes(view, () => this.drawLanes(view));
    context.fillStyle = brush.colour("paper");
    context.fillRect(0, 0, GUTTER - 1, view.height);
    this.amongLanes(view, () => this.drawNames(view));
    context.fillStyle = brush.colour("line");
    context.fillRect(GUTTER - 1, 0, 1, view.height);
    context.fillRect(0, AXIS_HEIGHT - 1, view.width, 1);
    if (this.isThinned) {
      brush.font(11);
      context.fillStyle = brush.colour("muted");
      ["Zoom in to see", "every message"].forEach((line, index) => context.fillText(line, 16, 20 + 15 * index));
    }
    drawFlags(brush, view);
  }

  /**
   * @param {View} view
   * @param {() => void} draw Its coordinates are those of the bands.
   */
  amongLanes(view, draw) {
    const { context } = this.brush;
    context.save();
    context.beginPath();
    context.rect(0, AXIS_HEIGHT, view.width, view.height);
    context.clip();
    context.translate(0, AXIS_HEIGHT - view.scroll);
    draw();
    context.restore();
  }

  /** @param {View} view */
  drawLanes(view) {
    const { brush } = this;
    brush.context.fillStyle = brush.colour("line");
    for (const { top, height } of view.visibleBands()) brush.context.fillRect(0, top + height - 1, view.width, 1);
    for (const band of view.visibleBands()) this.drawAbsence(view, band);
    ({ arrows: this.arrows, isThinned: this.isThinned } = visibleArrows(view));
    drawArrows(brush, view, this.arrows);
    for (const track of view.visibleBands().flatMap((band) => band.tracks)) {
      brush.context.globalAlpha = view.query ? 0.2 : 1;
      drawTrack(brush, view, track, track.items);
      brush.context.globalAlpha = 1;
      if (view.query) drawTrack(brush, view, track, view.matchesIn(track.items));
    }
  }

  /**
   * @param {View} view
   * @param {Band} band
   */
  drawAbsence(view, { lane: { born, gone }, top, height }) {
    const { context, colour, font } = this.brush;
    /** @type {(label: string, from: number, to: number) => void} */
    const shade = (label, from, to) => {
      const [left, right] = [from, to].map((position) => clamp(view.x(position), GUTTER, view.width));
      context.fillStyle = colour("grid");
      context.fillRect(left, top, right - left, height - 1);
      context.fillStyle = colour("muted");
      font(11);
      writeWithin(context, label, left + 8, top + 9, right - left - 16);
    };
    if (born > 0) shade("not yet created", -Infinity, view.run.positions[born]);
    if (gone !== null) shade("deleted", view.run.positions[gone], Infinity);
  }

  /** @param {View} view */
  drawNames(view) {
    const { brush } = this;
    const { context } = brush;
    for (const { lane, top, height, upperEdge, lowerEdge } of view.visibleBands()) {
      if (lane === view.lane) {
        context.fillStyle = brush.colour("wash");
        context.fillRect(0, top, GUTTER - 1, height);
        context.fillStyle = brush.colour("accent");
        context.fillRect(0, top, 3, height);
      }
      context.fillStyle = brush.colour("line");
      context.fillRect(0, top + height - 1, GUTTER, 1);
      const middle = (upperEdge + Math.max(lowerEdge, upperEdge + 34)) / 2;
      brush.font(13, 600);
      context.fillStyle = brush.colour("ink");
      writeWithin(context, lane.name, 16, middle - 8, GUTTER - 22);
      brush.font(11);
      context.fillStyle = brush.colour("muted");
      context.fillText(lane.kind, 16, middle + 9);
    }
  }

  /**
   * @param {View} view
   * @param {MouseEvent} event
   */
  under(view, { offsetX: x, offsetY }) {
    const y = offsetY - AXIS_HEIGHT + view.scroll;
    const bands = offsetY < AXIS_HEIGHT ? [] : view.visibleBands();
    const band = bands.find(({ top, height }) => y >= top && y < top + height);
    if (!band || x < GUTTER) return { lane: band?.lane, item: undefined };
    const items = band.tracks.find(({ top, height }) => y >= top && y < top + height)?.items ?? [];
    const reaching = [0, 5].map((slack) => {
      const item = items[firstWhere(items.length, (index) => view.x(items[index].to) >= x - slack)];
      return item && view.x(item.from) <= x + slack ? item : undefined;
    });
    const item = reaching[0] ?? reaching[1] ?? this.arrows.find((it) => isOnArrow(it, x, y))?.message;
    return { lane: band.lane, item };
  }

  /**
   * Scrolls the picked lane into sight.
   * @param {View} view
   */
  reveal(view) {
    const band = view.bandOfLane.get(view.lane?.index ?? -1);
    if (!band) return;
    const lowest = band.top + band.height + AXIS_HEIGHT - view.height;
    this.scroller.scrollTop = Math.min(band.top, Math.max(this.scroller.scrollTop, lowest));
  }
}
