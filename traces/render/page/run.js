// The data that html.cpp writes, and the runs that are made of it.

/**
 * @typedef {[line: number, code: number]} Locations  Indices into TraceData.strings.
 * @typedef {[kind: number, step: number, task: number, time: number, gap: number, text: number,
 *            at: Locations, wokenBy: number]} PackedEvent
 * @typedef {{task: number, doing: string, at: Locations, waitsFor: number | null}} Culprit
 * @typedef {{name: string, limit: number | null, points: [step: number, value: number][]}} Plot
 * @typedef {{decision: string, shared: number, steps: number, tasks: string[], events: PackedEvent[]}} PassingData
 *
 * @typedef {object} TraceData
 * @property {string} title
 * @property {string} name
 * @property {string} property
 * @property {string} message
 * @property {string} found
 * @property {string} output
 * @property {string} plainScenario  The failure of an `explore` as a scenario file, or "".
 * @property {Locations} at
 * @property {string[]} tasks
 * @property {Culprit[]} culprits
 * @property {{task: number, frames: string[]}[]} stacks
 * @property {Plot[]} plots
 * @property {PackedEvent[]} events
 * @property {PassingData | null} passing
 * @property {string[]} strings
 * @property {string[]} sources  For each of the strings that is a source location, the text of that line.
 *
 * @typedef {object} RunEvent
 * @property {string} kind  One of EVENT_KINDS.
 * @property {number} step
 * @property {number} task
 * @property {string} time
 * @property {string} gap  The virtual time that passed since the step before.
 * @property {string} text
 * @property {Locations} at
 * @property {number} wokenBy
 * @property {number} column
 *
 * @typedef {object} Column  A step, with the notes that were made during it.
 * @property {RunEvent} event
 * @property {number} row  Of the step among all events.
 * @property {number} x  In widths of a step.
 * @property {number} waker  A column, or -1.
 */

const EVENT_KINDS = ["step", "preempted", "note", "fault"];
/** However long the tasks were idle, in widths of a step. */
const FOLD_WIDTH = 0.6;

/**
 * The first index at which `reached` holds, given that it then holds to the end.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} reached
 */
function bisect(items, reached) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Run {
  /** @param {TraceData} trace @param {string[]} tasks @param {PackedEvent[]} packed @param {boolean} fails */
  constructor(trace, tasks, packed, fails) {
    this.tasks = tasks;
    this.fails = fails;
    this.culprits = fails ? trace.culprits : [];
    /** @type {RunEvent[]} */
    this.events = [];
    /** @type {Column[]} */
    this.columns = [];
    /** @type {number[][]} */
    this.columnsOfTask = tasks.map(() => []);
    /** @type {RunEvent[]} Preemptions and faults. */
    this.marks = [];
    /** The column at which the two runs part, or -1. */
    this.decision = -1;
    /** Whether the trace holds the run to its end. */
    this.whole = true;
    this.width = 0;

    for (const [kind, step, task, time, gap, text, at, wokenBy] of packed) {
      if (task >= tasks.length) continue;
      const {strings} = trace;
      this.add({
        kind: EVENT_KINDS[kind], step, task, time: strings[time], gap: strings[gap],
        text: strings[text], at, wokenBy, column: 0,
      });
    }
  }

  /** @param {RunEvent} event */
  add(event) {
    if (event.kind === "step" || event.kind === "preempted" || this.columns.length === 0) {
      const waker = event.wokenBy > 0 ? this.columnOf(event.wokenBy) : -1;
      if (event.gap) this.width += FOLD_WIDTH;
      this.columnsOfTask[event.task].push(this.columns.length);
      this.columns.push({event, row: this.events.length, x: this.width++, waker});
    }
    event.column = this.last;
    this.events.push(event);
    if (event.kind === "preempted" || event.kind === "fault") this.marks.push(event);
  }

  get last() {
    return this.columns.length - 1;
  }

  /**
   * The column of this step, or the last if the run ends before it.
   * @param {number} step
   */
  columnOf(step) {
    return Math.min(bisect(this.columns, column => column.event.step >= step), this.last);
  }

  /** @param {number} x */
  columnAt(x) {
    return Math.min(bisect(this.columns, column => column.x + 1 > x), this.last);
  }

  /**
   * The step, then its notes.
   * @param {number} column
   */
  eventsOf(column) {
    return this.events.slice(this.columns[column].row, column < this.last ? this.columns[column + 1].row : undefined);
  }

  /**
   * The column of the task's last step, or -1 if it never ran.
   * @param {number} task
   */
  lastColumnOf(task) {
    const columns = this.columnsOfTask[task];
    return columns.length > 0 ? columns[columns.length - 1] : -1;
  }
}

/**
 * The trace holds the passing run only from the last shared step on; the failing one gives the rest.
 * @param {TraceData} trace @param {PassingData} data @param {Run} failing
 */
function passingRun(trace, data, failing) {
  const before = trace.events.filter(([, step]) => step < data.shared);
  const run = new Run(trace, data.tasks, before.concat(data.events), false);
  if (run.last < 0) return null;
  run.whole = run.columns[run.last].event.step >= data.steps;

  // A fault or a draw parts the runs within the last shared step, and a switch of tasks after it.
  /** @param {Run} either */
  const eventTexts = either => either.eventsOf(either.columnOf(data.shared)).map(event => event.text).join("\n");
  const step = failing.last >= 0 && eventTexts(run) !== eventTexts(failing) ? data.shared : data.shared + 1;
  run.decision = run.columnOf(step);
  failing.decision = failing.columnOf(step);
  return run;
}

/**
 * The nearest of the sorted `columns` in a direction, if there is one.
 * @param {number[]} columns @param {number} from @param {number} direction
 * @returns {number | undefined}
 */
function neighbour(columns, from, direction) {
  return columns[direction > 0 ? bisect(columns, it => it > from) : bisect(columns, it => it >= from) - 1];
}

/** @param {Plot} plot @param {number} step */
function valueAt(plot, step) {
  const index = bisect(plot.points, ([from]) => from > step) - 1;
  return index < 0 ? null : plot.points[index][1];
}

/**
 * @typedef {object} Selected  All that the views show.
 * @property {Run} run
 * @property {number} column
 * @property {number[]} matches  The columns that the search found, in order.
 *
 * @typedef {(run: Run, column: number) => void} Select
 */
