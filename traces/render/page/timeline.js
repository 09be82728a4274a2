// Keeps the axis, lanes, calls, plots and overview in step with the selection and the pointer.

/** With more tasks than this, most lanes would be empty at any one time. */
const MANY_TASKS = 24;

class Timeline {
  /** @param {Plot[]} plots @param {Selected} selected @param {Select} select */
  constructor(plots, selected, select) {
    this.plots = plotsToShow(plots);
    this.callRows = callRows(selected.run.last < 0 ? [] : selected.run.calls);
    this.selected = selected;
    this.view = new Viewport(selected.run);
    this.allLanes = selected.run.tasks.length <= MANY_TASKS;
    this.scroller = byId("lane-scroller");
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.resize())).observe(byId("timeline"));
    byId("timeline").addEventListener("wheel", event => this.wheel(event), {passive: false});
    for (const id of ["axis", "lanes", "calls", "plots"]) this.panOrSelect(byId(id), select);
    this.scrub(byId("overview"), select);
  }

  /** @param {MouseEvent} event */
  pixelOf(event) {
    return event.clientX - this.scroller.getBoundingClientRect().left;
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const {view} = this;
    if (event.ctrlKey) {
      view.zoom(Math.exp(-event.deltaY / 300), this.pixelOf(event));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.panTo(view.left + (event.deltaX || event.deltaY) / view.scale);
    } else {
      return;
    }
    event.preventDefault();
    this.draw();
  }

  /** @param {HTMLElement} surface @param {Select} select */
  panOrSelect(surface, select) {
    const {view} = this;
    let grip = {pixel: 0, left: 0, dragged: false};
    surface.addEventListener("pointerdown", event => {
      if (event.button !== 0) return;
      grip = {pixel: event.clientX, left: view.left, dragged: false};
      surface.setPointerCapture(event.pointerId);
    });
    surface.addEventListener("pointermove", event => {
      if (!surface.hasPointerCapture(event.pointerId)) return;
      if (Math.abs(event.clientX - grip.pixel) > 4) grip.dragged = true;
      if (!grip.dragged) return;
      view.panTo(grip.left - (event.clientX - grip.pixel) / view.scale);
      this.draw();
    });
    surface.addEventListener("pointerup", event => {
      const pixel = this.pixelOf(event);
      if (event.button === 0 && !grip.dragged && pixel >= view.gutter) {
        select(view.run, view.columnUnder(pixel));
      }
    });
  }

  /** @param {HTMLElement} strip @param {Select} select */
  scrub(strip, select) {
    const {view} = this;
    /** @param {PointerEvent} event */
    const follow = event => {
      if (event.buttons !== 1) return;
      if (event.type === "pointerdown") strip.setPointerCapture(event.pointerId);
      if (!strip.hasPointerCapture(event.pointerId)) return;
      select(view.run, view.run.columnAt(overviewX(view, this.pixelOf(event))));
    };
    strip.addEventListener("pointerdown", follow);
    strip.addEventListener("pointermove", follow);
  }

  /**
   * About the selected step, or about the middle if that step has been panned away.
   * @param {number} factor
   */
  zoom(factor) {
    const {view, selected: {column}} = this;
    const follows = view.shows(column);
    view.zoom(factor, follows ? view.middle(column) : (view.gutter + view.width) / 2);
    this.draw(follows);
  }

  fit() {
    this.view.fit();
    this.draw(true);
  }

  toggleLanes() {
    this.allLanes = !this.allLanes;
    this.draw(this.view.shows(this.selected.column));
  }

  /** Keeps the selected step in view only if it was, so that a pan survives. */
  resize() {
    const {view, scroller, selected: {run, column}} = this;
    const follows = view.shows(column);
    view.adapt(run, scroller.clientWidth);
    if (follows && !view.shows(column)) view.reveal(column);
    this.draw(follows);
  }

  /** Gives the lanes their room, and returns their tasks. */
  layOut() {
    const {run} = this.view;
    const tasks = this.allLanes ? run.tasks.map((_, task) => task) : tasksInView(this.view);
    // A height that followed the tasks in view would make the page jump with each step.
    const lanes = Math.max(tasks.length, Math.min(run.tasks.length, MANY_TASKS));
    byId("lane-space").style.height = `${lanes * LANE_HEIGHT}px`;
    byId("calls").style.height = `${run.fails ? this.callRows.length * CALL_HEIGHT : 0}px`;
    byId("plots").style.height = `${run.fails ? this.plots.length * PLOT_HEIGHT : 0}px`;
    return tasks;
  }

  /** Brings the selected step into view. */
  show() {
    const {view, scroller, selected: {run, column}} = this;
    view.adapt(run, scroller.clientWidth);
    view.reveal(column);
    this.draw(true);
  }

  /** @param {boolean} showLane  Whether to scroll to the lane of the selected step. */
  draw(showLane = false) {
    const {view, selected, scroller} = this;
    const tasks = this.layOut();
    if (showLane && selected.column >= 0) {
      const top = tasks.indexOf(view.run.columns[selected.column].event.task) * LANE_HEIGHT;
      const furthest = Math.min(top, tasks.length * LANE_HEIGHT - scroller.clientHeight);
      scroller.scrollTop = clamp(scroller.scrollTop, top + LANE_HEIGHT - scroller.clientHeight, furthest);
    }
    const height = Math.min(scroller.clientHeight, byId("lane-space").clientHeight);
    byId("lanes").style.height = `${height}px`;
    byId("axis").replaceChildren(arrowHeads(), ...drawAxis(view));
    byId("lanes").replaceChildren(...new LanePicture(view, selected, tasks, scroller.scrollTop, height).draw());
    const rows = view.run.fails ? this.callRows : [];
    byId("call-scroller").hidden = rows.length === 0;
    byId("calls").replaceChildren(...rows.length > 0 ? drawBands(view, selected, rows.length * CALL_HEIGHT) : [],
      ...rows.map((row, index) => drawCallRow(view, row, index * CALL_HEIGHT)));
    const plots = view.run.fails && selected.column >= 0 ? this.plots : [];
    byId("plots").replaceChildren(...plots.length > 0 ? drawBands(view, selected, plots.length * PLOT_HEIGHT) : [],
      ...plots.map((plot, index) => drawPlot(view, selected, plot, index * PLOT_HEIGHT)));
    byId("overview").replaceChildren(...drawOverview(view, selected));
    byId("all-lanes").setAttribute("aria-pressed", String(this.allLanes));
  }
}
