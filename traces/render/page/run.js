// The data that html.cpp writes, and the runs that are made of it.

/**
 * @typedef {[line: number, code: number]} Locations  Indices into TraceData.strings.
 * @typedef {[kind: number, step: number, task: number, time: number, gap: number, text: number,
 *            at: Locations, wokenBy: number, role?: number, message?: number]} PackedEvent
 * @typedef {{task: number, doing: string, aside: string, at: Locations, waitsFor: number | null, step: number,
 *            frames: string[]}} Culprit  `aside` follows the place. Only an access to memory has a step or frames.
 * @typedef {{task: number, text: string, result: string, began: number, returned: number,
 *            unexplained: boolean}} Call  `returned` is 0 while it is open.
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
 * @property {string} replay  The command.
 * @property {string} plainScenario  The failure of an `explore` as a scenario file, or "".
 * @property {Locations} at
 * @property {string[]} tasks
 * @property {Culprit[]} culprits
 * @property {{task: number, frames: string[]}[]} stacks
 * @property {Call[]} calls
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
 * @property {string} role  As the trace names it, or "".
 * @property {number} message  The number of the message that it is about, or 0.
 * @property {number} column
 *
 * @typedef {{send: RunEvent, faults: RunEvent[], receives: RunEvent[]}} Message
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
    // An older trace does not say when the accesses of a race were made.
    this.accesses = this.culprits.filter(it => it.step > 0 || it.frames.length > 0 || trace.property === "data_race");
    this.unfinished = this.culprits.filter(it => !this.accesses.includes(it));
    this.calls = fails ? trace.calls : [];
    /** @type {RunEvent[]} */
    this.events = [];
    /** @type {Column[]} */
    this.columns = [];
    /** @type {number[][]} */
    this.columnsOfTask = tasks.map(() => []);
    /** @type {number[]} The columns whose time is not that of the one before. */
    this.timeChanges = [];
    /** @type {number[]} The columns before which all tasks were idle. */
    this.folds = [];
    /** @type {Map<string, number[]>} What `marked` gives. */
    this.marks = new Map();
    /** @type {Map<number, Message>} */
    this.messages = new Map();
    /** @type {{send: RunEvent, receive: RunEvent}[]} */
    this.deliveries = [];
    /** @type {Map<number, string[]>} What `shortNames` gives. */
    this.names = new Map();
    /** The column at which the two runs part, or -1. */
    this.decision = -1;
    /** Whether the trace holds the run to its end. */
    this.whole = true;
    this.width = 0;

    for (const [kind, step, task, time, gap, text, at, wokenBy, role = 0, message = 0] of packed) {
      if (task >= tasks.length) continue;
      const {strings} = trace;
      this.add({
        kind: EVENT_KINDS[kind], step, task, time: strings[time], gap: strings[gap],
        text: strings[text], at, wokenBy, role: strings[role], message, column: 0,
      });
    }
    for (const it of this.accesses) if (it.step > 0) this.mark("race", it.task, this.columnOfCulprit(it));
    for (const it of this.calls) if (it.unexplained) this.mark("unexplained", it.task, this.columnOfCall(it));
    this.gatherMessages();
    this.unreceived = [...this.messages.values()].filter(it => it.receives.length === 0);
  }

  /** @param {RunEvent} event */
  add(event) {
    if (event.kind === "step" || event.kind === "preempted" || this.columns.length === 0) {
      const waker = event.wokenBy > 0 ? this.columnOf(event.wokenBy) : -1;
      if (event.gap) {
        this.width += FOLD_WIDTH;
        this.folds.push(this.columns.length);
      }
      if (this.last >= 0 && this.columns[this.last].event.time !== event.time) this.timeChanges.push(this.last + 1);
      this.columnsOfTask[event.task].push(this.columns.length);
      this.columns.push({event, row: this.events.length, x: this.width++, waker});
    }
    event.column = this.last;
    this.events.push(event);
    if (markOf(event)) this.mark(markOf(event), event.task, event.column);
    if (event.kind === "preempted") this.mark(event.kind, event.task, event.column);
  }

  /** Sends first, because the fault that hits a message may be noted before its send. */
  gatherMessages() {
    const events = this.events.filter(it => it.message > 0);
    for (const send of events.filter(it => it.role === "send")) {
      entryOf(this.messages, send.message, () => ({send, faults: [], receives: []}));
    }
    for (const event of events) {
      const message = this.messages.get(event.message);
      if (message && event.role === "receive") {
        message.receives.push(event);
        this.deliveries.push({send: message.send, receive: event});
      } else if (message && event.kind === "fault") {
        message.faults.push(event);
      }
    }
  }

  /** @param {string} kind @param {number} task @param {number} column */
  mark(kind, task, column) {
    if (column < 0) return;
    for (const key of ["any", `any ${task}`, kind, `${kind} ${task}`]) {
      const columns = entryOf(this.marks, key, () => []);
      const index = bisect(columns, it => it >= column);
      if (columns[index] !== column) columns.splice(index, 0, column);
    }
  }

  /**
   * The columns that bear a mark, in order.
   * @param {string} kind  One of MARKS, or "any". @param {number} [task]
   */
  marked(kind, task) {
    return this.marks.get(task === undefined ? kind : `${kind} ${task}`) || [];
  }

  /**
   * Those of the sorted `columns` from `first` to `last`, and of these only one in every `spacing` widths of a
   * step. The cost follows the result, not the run.
   * @param {number[]} columns @param {number} first @param {number} last @param {number} spacing
   */
  thinned(columns, first, last, spacing) {
    const kept = [];
    for (let index = bisect(columns, it => it >= first); columns[index] <= last;) {
      kept.push(columns[index]);
      // On a fixed grid, so that panning does not change which ones are kept.
      const next = spacing > 0 ? (Math.floor(this.columns[columns[index]].x / spacing) + 1) * spacing : 0;
      index = Math.max(index + 1, bisect(columns, it => this.columns[it].x >= next));
    }
    return kept;
  }

  /**
   * A detail is drawn pale, unless the failure turns on it, as a deadlock does on an inner lock.
   * @param {RunEvent} event
   */
  isPale({role, kind, task, column}) {
    const isLastOfCulprit = () => column === this.lastColumnOf(task) && this.culprits.some(it => it.task === task);
    return role === "detail" && kind !== "preempted" && column !== this.decision && !isLastOfCulprit();
  }

  /** @param {number} most  Letters. */
  shortNames(most) {
    return entryOf(this.names, most, () => shortened(this.tasks, most));
  }

  /**
   * Whether the step that woke this one also sent what this one receives.
   * @param {number} column
   */
  isWokenByMessage(column) {
    return this.eventsOf(column).some(event => {
      const message = this.messages.get(event.message);
      return event.role === "receive" && message && message.send.column === this.columns[column].waker;
    });
  }

  /**
   * All that happens to the messages of a column: their sends, faults and receives.
   * @param {number} column
   */
  journeysOf(column) {
    return this.eventsOf(column).flatMap(event => {
      const message = this.messages.get(event.message);
      return message ? [message.send, ...message.faults, ...message.receives] : [];
    });
  }

  /**
   * The step of an access, or the last one of an unfinished task. The run's last stands in for one not known.
   * @param {Culprit} culprit
   */
  columnOfCulprit({task, step}) {
    if (step > 0) return this.columnOf(step);
    return this.lastColumnOf(task) < 0 ? this.last : this.lastColumnOf(task);
  }

  /**
   * Where it returned, or where it began if it is still open.
   * @param {Call} call
   */
  columnOfCall({began, returned}) {
    return this.columnOf(returned || began);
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
  if (!run.whole) run.unreceived = [];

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
