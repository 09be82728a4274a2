// Holds the selection, and ties the keys, the buttons and the address to it.

class Page {
  /** @param {TraceData} trace */
  constructor(trace) {
    this.trace = trace;
    this.failing = new Run(trace, trace.tasks, trace.events, true);
    this.passing = trace.passing && passingRun(trace, trace.passing, this.failing);
    /** @type {Selected} */
    this.selected = {run: this.failing, column: this.failing.last, matches: []};
    this.query = /** @type {HTMLInputElement} */ (byId("search"));
    this.address = new Address();
    /** @type {{column: number, left: number} | null} Where the page stood before typing in the box moved it. */
    this.beforeSearch = null;
    /** @type {Select} */
    this.select = (run, column) => {
      if (column < 0) return;
      if (run !== this.selected.run) this.selected.matches = findColumns(trace, run, this.query.value);
      Object.assign(this.selected, {run, column});
      this.beforeSearch = null;
      this.show();
    };

    document.title = `${trace.property}: ${trace.name}`;
    byId("title").textContent = trace.name;
    byId("found").textContent = byId("found").title =
      [trace.title.slice(trace.name.length).trim(), trace.found].filter(Boolean).join(" · ");
    byId("command").textContent = byId("command").title = trace.replay;
    byId("command").after(copyButton("Copy", trace.replay, byId("command")));
    byId("replay").hidden = !trace.replay;
    byId("legend").append(...legendOf(this.passing ? [this.failing, this.passing] : [this.failing]));
    showFailure(trace, this.failing, this.select);
    this.timeline = new Timeline(trace.plots, this.selected, this.select);
    this.lists = [this.list("failing", `Failing run, ${counted(this.failing.columns.length, "step")}`, this.failing)];
    this.addPassing();
    const addressed = this.addressed();
    Object.assign(this.selected, addressed);
    this.show();
    // A history is understood only as a whole.
    if (trace.calls.length > 0 && !addressed) this.timeline.fit();
  }

  /** The step that the address names, or the nearest that the trace holds. */
  addressed() {
    const {step, passing} = Address.read();
    const run = passing && this.passing || this.failing;
    if (step > 0) return {run, column: run.columnOf(step)};
    return run.fails ? null : {run, column: run.decision};
  }

  goToAddress() {
    const {run, column} = this.addressed() || {run: this.failing, column: this.failing.last};
    this.select(run, column);
  }

  /** @param {string} id @param {string} heading @param {Run} run */
  list(id, heading, run) {
    return new StepList(byId(id), heading, this.trace, run, this.selected, this.select);
  }

  addPassing() {
    const {passing, trace: {passing: data}} = this;
    if (!passing || !data) {
      byId("decision").textContent = "The trace holds no passing run that is one decision away.";
      byId("decision").toggleAttribute("disabled");
      byId("passing").hidden = byId("show-passing").hidden = true;
      byId("failing").classList.add("alone");
      return;
    }
    byId("decision").append(html("b", "", "It passes if "), `${data.decision}.`);
    const kept = passing.whole ? "" : `, kept up to step ${passing.columns[passing.last].event.step}`;
    const list = this.list("passing", `Nearest passing run, ${counted(data.steps, "step")}${kept}`, passing);
    this.lists.push(list);
    list.show(passing.decision);
  }

  show() {
    const {selected} = this;
    const {run, column, matches} = selected;
    this.address.follow(selected);
    byId("runs").classList.toggle("on-passing", !run.fails);
    showDetails(this.trace, selected, this.select);
    this.timeline.show();
    for (const list of this.lists) {
      if (list.run === run) list.show(column);
      else if (column === run.decision) list.show(list.run.decision);
      else list.draw();
    }
    byId("show-failing").setAttribute("aria-pressed", String(run.fails));
    byId("show-passing").setAttribute("aria-pressed", String(!run.fails));
    const position = isMatch(selected, column) ? `${matches.indexOf(column) + 1} of ${matches.length}` : "";
    byId("matches").textContent = this.query.value.trim() ? position || `${matches.length} found` : "";
  }

  /** @param {number | undefined} column */
  go(column) {
    const {run} = this.selected;
    if (column !== undefined && column >= 0) this.select(run, Math.min(column, run.last));
  }

  /** @param {number} steps */
  move(steps) {
    this.go(Math.max(this.selected.column + steps, 0));
  }

  /** @param {number} direction */
  moveInTask(direction) {
    const {run, column} = this.selected;
    if (column >= 0) this.go(neighbour(run.columnsOfTask[run.columns[column].event.task], column, direction));
  }

  /**
   * Starts again at the other end, since the page opens on the last step.
   * @param {number[]} columns @param {number} direction
   */
  cycle(columns, direction) {
    const next = neighbour(columns, this.selected.column, direction);
    this.go(next === undefined ? columns[direction > 0 ? 0 : columns.length - 1] : next);
  }

  goToWaker() {
    const {run, column} = this.selected;
    if (column >= 0) this.go(run.columns[column].waker);
  }

  followMessage() {
    const {run, column} = this.selected;
    if (column >= 0) this.cycle(run.journeysOf(column).map(it => it.column).sort((a, b) => a - b), 1);
  }

  /**
   * Past the decision, the same number is another step, so the runs meet there.
   * @param {Run | null} run
   */
  switchTo(run) {
    if (run && run !== this.selected.run) this.select(run, Math.min(this.selected.column, run.decision));
  }

  /** Each letter searches afresh from where typing began, so a search that finds nothing ends up there. */
  search() {
    const {selected, timeline} = this;
    const before = this.beforeSearch || {column: selected.column, left: timeline.view.left};
    selected.column = before.column;
    selected.matches = findColumns(this.trace, selected.run, this.query.value);
    if (selected.matches.length === 0 || isMatch(selected, selected.column)) this.show();
    else this.cycle(selected.matches, 1);
    if (selected.matches.length === 0) {
      timeline.view.panTo(before.left);
      timeline.draw();
    }
    this.beforeSearch = before;
  }
}

/**
 * @param {Page} page
 * @returns {[shown: string, meaning: string, actions: Record<string, () => void>][]}
 */
function keysOf(page) {
  const {selected, timeline, failing} = page;
  const [back, forth] = [() => page.move(-1), () => page.move(1)];
  const marks = () => selected.run.marked("any");
  return [
    ["← →  ↑ ↓  k j", "Previous and next step",
      {ArrowLeft: back, ArrowUp: back, k: back, ArrowRight: forth, ArrowDown: forth, j: forth}],
    ["[ ]", "Previous and next step of the same task", {"[": () => page.moveInTask(-1), "]": () => page.moveInTask(1)}],
    ["PgUp PgDn", "100 steps back and on", {PageUp: () => page.move(-100), PageDown: () => page.move(100)}],
    ["Home End", "First and last step", {Home: () => page.go(0), End: () => page.go(Infinity)}],
    ["f", "The failure", {f: () => page.select(failing, failing.last)}],
    ["w", "The step that woke this one", {w: () => page.goToWaker()}],
    ["s", "Along a message: its send, its faults and its receives", {s: () => page.followMessage()}],
    ["m M", "Next and previous mark, such as a fault, a crash or a side of a race",
      {m: () => page.cycle(marks(), 1), M: () => page.cycle(marks(), -1)}],
    ["d", "The decision that differs", {d: () => page.go(selected.run.decision)}],
    ["o", "The other run", {o: () => page.switchTo(selected.run.fails ? page.passing : failing)}],
    ["/", "Search; Esc leaves the box", {"/": () => page.query.select()}],
    ["n N", "Next and previous match",
      {n: () => page.cycle(selected.matches, 1), N: () => page.cycle(selected.matches, -1)}],
    ["+ -", "Zoom", {"+": () => timeline.zoom(1.5), "=": () => timeline.zoom(1.5), "-": () => timeline.zoom(1 / 1.5)}],
    ["0", "Fit the whole run", {0: () => timeline.fit()}],
    ["a", "All tasks, or only those in view", {a: () => timeline.toggleLanes()}],
    ["?", "These keys", {"?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal()}],
  ];
}

/** @param {Page} page */
function listen(page) {
  const keys = keysOf(page);
  const actions = Object.fromEntries(keys.flatMap(([, , byKey]) => Object.entries(byKey)));
  byId("keys").append(...keys.map(([shown, meaning]) =>
    html("tr", "", html("th", "", shown), html("td", "", meaning))));

  const buttons = {
    "show-failing": () => page.switchTo(page.failing), "show-passing": () => page.switchTo(page.passing),
    "all-lanes": actions.a, "zoom-in": actions["+"], "zoom-out": actions["-"], "show-help": actions["?"],
    "zoom-fit": actions[0], "decision": actions.d,
  };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);

  page.query.addEventListener("input", () => page.search());
  page.query.addEventListener("blur", () => {
    page.beforeSearch = null;
  });
  addEventListener("hashchange", () => page.goToAddress());
  document.addEventListener("keydown", event => {
    // Many keyboards need AltGr or Option for the brackets.
    const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    if (shortcut || byId("help").hasAttribute("open")) return;
    const typing = {Enter: event.shiftKey ? actions.N : actions.n, Escape: () => page.query.blur()};
    /** @type {Record<string, (() => void) | undefined>} */
    const available = event.target === page.query ? typing : actions;
    const action = available[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

listen(new Page(JSON.parse(byId("trace").textContent || "")));
