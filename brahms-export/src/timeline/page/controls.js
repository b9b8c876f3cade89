// The pointer, the keyboard and the toolbar.

/** @type {Record<string, (view: View) => void>} By the id of the button, if it has one. */
const ACTIONS = {
  "zoom-in": (view) => view.zoom(2, zoomAnchor(view)),
  "zoom-out": (view) => view.zoom(0.5, zoomAnchor(view)),
  "zoom-fit": (view) => view.fit(),
  "zoom-instant": (view) => view.showInstant(),
  "step-back": (view) => view.moveByStep(-1),
  "step-on": (view) => view.moveByStep(1),
  "instant-back": (view) => view.moveByInstant(-1),
  "instant-on": (view) => view.moveByInstant(1),
  "false-back": (view) => goToItem(view, falsehoodsShown(view), true),
  "false-on": (view) => goToItem(view, falsehoodsShown(view), false),
  "save-figure": (view) => saveFigure(view),
  start: (view) => view.moveToStep(0),
  end: (view) => view.moveTo(Infinity),
  "pan-back": (view) => view.show(view.left - view.span / 4, view.span),
  "pan-on": (view) => view.show(view.left + view.span / 4, view.span),
  "lane-up": (view) => pickNeighbour(view, -1),
  "lane-down": (view) => pickNeighbour(view, 1),
};

/** @type {Record<string, string>} */
const KEYS = {
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "zoom-fit",
  i: "zoom-instant",
  ",": "step-back",
  ".": "step-on",
  ArrowLeft: "instant-back",
  ArrowRight: "instant-on",
  N: "false-back",
  n: "false-on",
  Home: "start",
  End: "end",
  "[": "pan-back",
  "]": "pan-on",
  ArrowUp: "lane-up",
  ArrowDown: "lane-down",
};

/** @param {View} view */
function zoomAnchor(view) {
  return view.cursor >= view.left && view.cursor <= view.right ? view.cursor : view.left + view.span / 2;
}

/**
 * @param {View} view
 * @param {1 | -1} direction
 */
function pickNeighbour(view, direction) {
  const index = view.bands.findIndex((band) => band.lane === view.lane) + direction;
  view.lane = view.bands[clamp(index, 0, view.bands.length - 1)]?.lane;
  view.change = view.frame = null;
  view.opened.delete(`${view.tab} ${view.lane?.index}`);
  app.chart.reveal(view);
}

function bindToolbar() {
  for (const [id, action] of Object.entries(ACTIONS)) {
    document.getElementById(id)?.addEventListener("click", () => app.change(action));
  }
  input("messages").addEventListener("change", () => {
    app.change((view) => (view.showsMessages = input("messages").checked));
  });
  input("search").addEventListener("input", () => app.change((view) => view.search(input("search").value)));
  input("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter") app.change((view) => goToMatch(view, event.shiftKey));
  });
  input("time").addEventListener("input", () => input("time").setCustomValidity(""));
  input("time").addEventListener("keydown", ({ key }) => key === "Enter" && app.change(goToTypedTime));
  input("performer-filter").addEventListener("input", listPerformers);
  part("show-all").addEventListener("click", () => showPerformers(listedPerformers(), true));
  part("show-none").addEventListener("click", () => showPerformers(listedPerformers(), false));
  document.addEventListener("click", ({ target }) => closeMenus(/** @type {Node} */ (target)));
}

/** @param {Node | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu")) {
    if (!menu.contains(except)) menu.removeAttribute("open");
  }
}

/**
 * @param {View} view
 * @param {boolean} backwards
 */
function goToMatch(view, backwards) {
  const isExact = (/** @type {Item} */ { lane, label }) =>
    [view.run.lanes[lane].name, label, `${view.run.lanes[lane].name}.${label}`].some((name) => view.isSoughtExactly(name));
  goToItem(view, view.matches.some(isExact) ? view.matches.filter(isExact) : view.matches, backwards);
}

/**
 * @param {View} view
 * @param {Item[]} items In order.
 * @param {boolean} backwards
 */
function goToItem(view, items, backwards) {
  const later = firstWhere(items.length, (index) => items[index].first > view.step - Number(backwards));
  const item = items.at(backwards ? later - 1 : later % items.length);
  if (item) openItem(view, item);
}

/**
 * @param {View} view
 * @param {Item} item
 */
function openItem(view, item) {
  view.moveToStep(item.first);
  view.lane = view.run.lanes[item.lane];
  view.change = null;
  if (item.kind === "false belief") view.tab = "beliefs";
  view.opened.delete(`${view.tab} ${item.lane}`);
  app.chart.reveal(view);
}

/** @param {View} view */
function falsehoodsShown(view) {
  return view.run.falsehoods.filter((item) => view.isMatch(item));
}

/** @param {View} view */
function goToTypedTime(view) {
  const field = input("time");
  const time = parseTime(field.value);
  const range = `The run goes from ${timeOfDay(0)} to ${timeOfDay(view.run.end)}.`;
  const isOutside = time !== null && (time < 0 || time > view.run.end);
  field.setCustomValidity(time === null ? "A time is like 17:00, 17:00:30, 90 or 1h30m." : isOutside ? range : "");
  if (field.reportValidity() && time !== null) view.moveToTime(time);
}

function listedPerformers() {
  const sought = input("performer-filter").value.trim().toLowerCase();
  return app.view?.run.lanes.filter((lane) => lane.name.toLowerCase().includes(sought)) ?? [];
}

function listPerformers() {
  const list = someOf(element("div", ""), listedPerformers(), (lane) => {
    const box = element("input", "");
    box.type = "checkbox";
    box.checked = app.view?.shown.has(lane) ?? false;
    box.addEventListener("change", () => showPerformers([lane], box.checked));
    return element("label", "", box, lane.name, !lane.isActive && element("span", "muted", "does nothing"));
  });
  part("performer-list").replaceChildren(list);
}

/**
 * @param {Lane[]} lanes
 * @param {boolean} isShown
 */
function showPerformers(lanes, isShown) {
  app.change((view) => {
    for (const lane of lanes) {
      if (isShown) view.shown.add(lane);
      else view.shown.delete(lane);
    }
    view.search(view.query);
    app.chart.layOut(view);
  });
  if (!part("performer-list").contains(document.activeElement)) listPerformers();
}

function bindKeyboard() {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!app.view || event.ctrlKey || event.metaKey || event.altKey) return;
    const isVertical = ["ArrowUp", "ArrowDown", "Home", "End"].includes(key);
    if (key === "Escape") {
      closeMenus(null);
      app.chart.canvas.focus({ preventScroll: true });
      return app.change((view) => (view.change = null));
    }
    if (target instanceof HTMLInputElement && target.type === "search") return;
    // Those keys scroll the panel while it has the focus.
    if (isVertical && part("panel").contains(/** @type {Node} */ (target))) return;
    const tab = TABS.find((name) => name[0] === key);
    if (key === "/" || key === "t") input(key === "/" ? "search" : "time").focus();
    else if (tab) app.openTab(tab);
    else if (Object.hasOwn(KEYS, key)) app.change(ACTIONS[KEYS[key]]);
    else return;
    event.preventDefault();
  });
}

function bindPointer() {
  const { canvas, scroller } = app.chart;
  /** @type {{x: number, left: number, hasMoved: boolean} | null} */
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, left: app.view?.left ?? 0, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const { view } = app;
    if (!view) return;
    if (drag) drag.hasMoved ||= Math.abs(event.clientX - drag.x) > 4;
    const { lane, item } = app.chart.under(view, event);
    showTip(drag ? [] : item ? tipOf(view.run, item) : lane && event.offsetX < GUTTER ? [lane.name, lane.kind] : [], event);
    if (drag?.hasMoved) {
      view.show(drag.left - (event.clientX - drag.x) / view.scale, view.span);
      app.redraw();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.hasMoved) app.change((view) => pickUnder(view, event));
    drag = null;
  });
  canvas.addEventListener("pointercancel", () => (drag = null));
  canvas.addEventListener("pointerleave", () => (part("tip").hidden = true));
  canvas.addEventListener("dblclick", (event) => {
    app.change((view) => view.zoom(4, view.positionAt(event.offsetX)));
  });
  const onWheel = (/** @type {WheelEvent} */ event) => {
    const { view } = app;
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const scrollsLanes = scroller.scrollHeight > scroller.clientHeight && event.offsetY > AXIS_HEIGHT;
    if (!view || (scrollsLanes && !isSideways && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    if (isSideways) view.show(view.left + event.deltaX / view.scale, view.span);
    else view.zoom(2 ** (-event.deltaY / 200), view.positionAt(event.offsetX));
    part("tip").hidden = true;
    app.redraw();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
  scroller.addEventListener("scroll", () => app.redraw());
}

/**
 * @param {View} view
 * @param {MouseEvent} event
 */
function pickUnder(view, event) {
  const { lane, item } = app.chart.under(view, event);
  view.lane = lane ?? view.lane;
  view.change = null;
  view.frame = item?.frame ?? null;
  const x = event.offsetX;
  const isOnTick = (/** @type {number} */ time) => x >= view.x(time) - 5 && x <= view.x(time) + 40;
  const tick = event.offsetY >= 22 && event.offsetY < 40 ? ticksOf(view).times.find(isOnTick) : undefined;
  if (tick !== undefined) {
    view.moveToTime(tick);
  } else if (item?.kind === "false belief") {
    openItem(view, item);
  } else if (item && (item.kind === "message" || MARKS.includes(item.kind))) {
    view.moveTo(item.to);
    view.tab = "steps";
  } else if (x >= GUTTER) {
    view.pick(x, item);
    if (view.frame !== null) view.tab = "frames";
  }
  view.opened.delete(`${view.tab} ${lane?.index}`);
  view.opened.delete(`frame ${lane?.index} ${view.frame}`);
}

/**
 * @param {Run} run
 * @param {Item} item
 */
function tipOf(run, item) {
  const [from, to] = [item.from, item.to].map((position) => timeOfDay(position));
  const ending = item.exit && item.exit !== "end" ? `, then ${item.exit}` : "";
  const partner = item.partner === null ? "" : ` → ${run.lanes[item.partner].name}`;
  return [item.label, `${item.kind} · ${run.lanes[item.lane].name}${partner}`, (from === to ? from : `${from} to ${to}`) + ending];
}

/**
 * @param {string[]} lines With none, it is hidden.
 * @param {MouseEvent} event
 */
function showTip([title, ...others], { clientX, clientY }) {
  const tip = part("tip");
  tip.hidden = title === undefined;
  if (tip.hidden) return;
  tip.replaceChildren(element("strong", "", title), ...others.map((line) => element("div", "muted", line)));
  tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${Math.min(clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
}
