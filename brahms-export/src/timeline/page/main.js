// The page as a whole: which run is open, and when to draw.

class App {
  constructor() {
    this.chart = new Chart();
    /** @type {View | null} None while the results are shown. */
    this.view = null;
    /** @type {Map<RunData, View>} */
    this.views = new Map();
    this.isDrawPending = false;
  }

  /** Shows what the address names, so that the browser's Back button leads to the results. */
  route() {
    const { index, moment } = readAddress();
    const data = page.runs[index ?? (page.opens_at_results || location.hash === "#results" ? -1 : 0)];
    part("report").hidden = Boolean(data);
    part("timeline").hidden = !data;
    part("to-results").hidden = !data || page.reports.length === 0;
    part("to-run").hidden = Boolean(data) || page.opens_at_results;
    this.view = data ? (this.views.get(data) ?? this.open(data)) : null;
    if (!this.view) return;
    this.views.set(data, this.view);
    goToMoment(this.view, moment);
    drawHeadline(this.view);
    input("search").value = this.view.query;
    input("messages").checked = this.view.showsMessages;
    listPerformers();
    this.change((view) => this.chart.layOut(view));
    this.chart.reveal(this.view);
  }

  /** @param {RunData} data */
  open(data) {
    const view = new View(new Run(data), casesOfRun(page.runs.indexOf(data)));
    view.moveToStep(view.run.instantOf(0).after - 1);
    const position = view.flags()[0]?.position ?? (data.loop_from && view.run.positionOf(data.loop_from));
    if (position === null) return view;
    view.moveTo(position);
    view.lane = view.run.lanes[data.steps[view.step][1] ?? -1] ?? view.lane;
    return view;
  }

  /** @param {(view: View) => unknown} action */
  change(action) {
    const { view } = this;
    if (!view) return;
    const { step, change } = view;
    action(view);
    if (change !== null && view.change === change && view.step !== step) {
      // An open chain follows its slot.
      const [holder, slot] = view.run.data.changes[change];
      view.change = view.run.changeAt(holder, slot, view.step) ?? null;
    }
    drawPanel(view);
    writeAddress(view);
    part("matches").textContent = view.query ? `${grouped(view.matches.length)} found` : "";
    part("performer-count").textContent = `${grouped(view.shown.size)} of ${grouped(view.run.lanes.length)}`;
    this.redraw();
  }

  /** @param {string} tab */
  openTab(tab) {
    part("pane").scrollTop = 0;
    this.change((view) => ([view.tab, view.change] = [tab, null]));
  }

  /**
   * Moves the cursor, and leaves the chain that the reader has opened as it is.
   * @param {number} step
   */
  moveBehindPane(step) {
    if (!this.view) return;
    this.view.moveToStep(step);
    drawMoment(this.view);
    writeAddress(this.view);
    this.redraw();
  }

  redraw() {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => {
      this.isDrawPending = false;
      if (this.view) this.chart.draw(this.view);
    });
  }

  start() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const recolour = () => {
      this.chart.colours.clear();
      this.redraw();
    };
    prefersDark.addEventListener("change", recolour);
    part("theme").addEventListener("click", () => {
      const { dataset } = document.documentElement;
      dataset.theme = (dataset.theme ?? (prefersDark.matches ? "dark" : "light")) === "dark" ? "light" : "dark";
      recolour();
    });
    for (const tab of TABS) part(`tab-${tab}`).addEventListener("click", () => this.openTab(tab));
    // Laying out can bring a scroll bar, and so change the size again.
    const layOut = () => {
      if (!this.view) return;
      this.chart.layOut(this.view);
      this.chart.draw(this.view);
    };
    new ResizeObserver(() => requestAnimationFrame(layOut)).observe(this.chart.scroller);
    addEventListener("hashchange", () => this.route());
    // In a notebook's frame, the browser would take a link's `#…` for a place in the notebook.
    addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
      if (!(link instanceof HTMLAnchorElement) || location.href.split("#")[0] !== "about:srcdoc") return;
      event.preventDefault();
      location.hash = link.hash;
    });
    bindToolbar();
    bindKeyboard();
    bindPointer();
    drawReport();
    this.route();
  }
}

const app = new App();
// A script from outside, such as a test's, sees only the window's properties.
Object.assign(window, { app });
app.start();
