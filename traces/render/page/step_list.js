// The events of one run as a list, of which only the rows in view exist.

const ROW_HEIGHT = 22;
/** Browsers limit the height of an element, so a longer list scrolls faster instead. */
const TALLEST_LIST = 8e6;
const LONGEST_LISTED_NAME = 15;

class StepList {
  /**
   * @param {HTMLElement} root @param {string} heading @param {TraceData} trace @param {Run} run
   * @param {Selected} selected @param {Select} select
   */
  constructor(root, heading, trace, run, selected, select) {
    this.root = root;
    this.trace = trace;
    this.run = run;
    this.selected = selected;
    this.select = select;
    this.scroller = /** @type {HTMLElement} */ (root.querySelector(".scroller"));
    this.rows = /** @type {HTMLElement} */ (root.querySelector(".rows"));
    this.fullHeight = run.events.length * ROW_HEIGHT;
    this.height = Math.min(this.fullHeight, TALLEST_LIST);
    /** @type {HTMLElement} */ (this.rows.parentElement).style.height = `${this.height}px`;
    root.children[0].textContent = heading;

    this.names = run.shortNames(LONGEST_LISTED_NAME);
    /** @param {string} name @param {(event: RunEvent) => string} text */
    const fit = (name, text) => {
      const letters = run.events.reduce((most, event) => Math.max(most, text(event).length), 1) + 1;
      root.style.setProperty(name, `${letters}ch`);
      return letters;
    };
    /** Of the three columns before the text. */
    this.letters = fit("--step-width", event => String(event.step)) + fit("--time-width", event => event.time) +
      fit("--task-width", event => this.names[event.task]);

    /** What was last brought into view, which a change of size must not push out. */
    this.anchor = -1;
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.show(this.anchor))).observe(this.scroller);
  }

  /** Pixels of the list for a pixel of scrolling. */
  get scrollRatio() {
    const room = this.scroller.clientHeight;
    return this.height > room ? (this.fullHeight - room) / (this.height - room) : 1;
  }

  /** @param {number} column */
  show(column) {
    const {scroller, run, scrollRatio} = this;
    this.anchor = column;
    if (column >= 0) {
      const [top, room] = [scroller.scrollTop * scrollRatio, scroller.clientHeight];
      const from = run.columns[column].row * ROW_HEIGHT;
      const to = from + run.eventsOf(column).length * ROW_HEIGHT;
      const near = from >= top - ROW_HEIGHT && from <= top + room;
      const wanted = near ? top : from - Math.floor(room / 3 / ROW_HEIGHT) * ROW_HEIGHT;
      scroller.scrollTop = Math.min(Math.max(wanted, to - room), from) / scrollRatio;
    }
    this.draw();
  }

  draw() {
    // The time gives way before the text does. The axis and the details have it too.
    this.root.classList.toggle("timeless", this.letters * NAME_LETTER_WIDTH > this.root.clientWidth * 0.45);
    const top = this.scroller.scrollTop * this.scrollRatio;
    const room = Math.min(this.scroller.clientHeight, this.height);
    const first = Math.floor(top / ROW_HEIGHT);
    const rows = this.run.events.slice(first, Math.ceil((top + room) / ROW_HEIGHT)).map(event => this.row(event));
    if (rows.length > 0) rows[0].style.marginTop = `${first * ROW_HEIGHT - top}px`;
    this.rows.style.height = `${room}px`;
    this.rows.replaceChildren(...rows);
  }

  /** @param {RunEvent} event */
  row(event) {
    const {run, selected} = this;
    const {kind, role, column, at} = event;
    const row = html("div", `row ${kind === "step" ? "" : kind} ${role}`,
      html("span", "faint", run.columns[column].event === event ? String(event.step) : ""),
      html("span", "when faint", event.time), html("span", "", this.names[event.task]),
      html("span", "what", signOf(markOf(event)) + event.text),
      html("span", "where faint", this.trace.strings[at[0] || at[1]]));
    row.title = `${run.tasks[event.task]}, at ${event.time}: ${event.text}`;
    row.classList.toggle("pale", run.isPale(event));
    row.classList.toggle("decision", column === run.decision);
    row.classList.toggle("current", selected.run === run && column === selected.column);
    row.classList.toggle("match", selected.run === run && isMatch(selected, column));
    row.addEventListener("click", () => this.select(run, column));
    return row;
  }
}
