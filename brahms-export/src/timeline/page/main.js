// The page as a whole: which run is open, and when to draw.

class App {
  constructor() {
    this.chart = new Chart();
    /** @type {View | null} None while the results are shown. */
    this.view = null;
    /** @type {Map<RunData, View>} */
    this.views = new Map();
    this.tab = "beliefs";
    this.isDrawPending = false;
    this.hasReport = page.summary.length > 0;
  }

  /** Shows what the address names, so that the browser's Back button leads to the results. */
  route() {
    const named = /^#run-(\d+)$/.exec(location.hash);
    const data = page.runs[named ? Number(named[1]) : this.hasReport ? -1 : 0];
    part("report").hidden = Boolean(data);
    part("timeline").hidden = !data;
    part("to-results").hidden = !data || !this.hasReport;
    this.view = data ? (this.views.get(data) ?? this.open(data)) : null;
    if (!this.view) return;
    this.views.set(data, this.view);
    const ending = data.loop_from ? "The marked loop repeats for ever." : data.ending;
    part("about").replaceChildren(element("strong", "", data.title), data.title ? ` ${ending}` : ending);
    part("about").classList.toggle("cut", data.is_cut);
    input("search").value = this.view.query;
    input("messages").checked = this.view.showsMessages;
    listPerformers();
    this.change((view) => this.chart.layOut(view));
  }

  /** @param {RunData} data */
  open(data) {
    const view = new View(new Run(data));
    view.moveToStep(view.run.instantOf(0).after - 1);
    const point = data.focus?.[0] ?? data.loop_from;
    if (point) view.moveTo(view.run.positionOf(point));
    const actor = data.steps[view.step][1];
    if (point && actor !== null) view.lane = view.run.lanes[actor];
    return view;
  }

  /** @param {(view: View) => unknown} action */
  change(action) {
    const { view } = this;
    if (!view) return;
    action(view);
    drawPanel(view, this.tab);
    part("matches").textContent = view.query ? `${grouped(view.matches.length)} found` : "";
    part("performer-count").textContent = `${grouped(view.shown.size)} of ${grouped(view.run.lanes.length)}`;
    this.redraw();
  }

  /** @param {string} tab */
  openTab(tab) {
    this.tab = tab;
    part("pane").scrollTop = 0;
    this.change((view) => (view.change = null));
  }

  /**
   * Moves the cursor, and leaves the chain that the reader has opened as it is.
   * @param {number} step
   */
  moveBehindPane(step) {
    if (!this.view) return;
    this.view.moveToStep(step);
    drawMoment(this.view);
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
    new ResizeObserver(() => {
      if (!this.view) return;
      this.chart.layOut(this.view);
      this.chart.draw(this.view);
    }).observe(this.chart.scroller);
    addEventListener("hashchange", () => this.route());
    bindToolbar();
    bindKeyboard();
    bindPointer();
    drawReport();
    this.route();
  }
}

const app = new App();
app.start();
