// The axis of the timeline: virtual time above, and the numbers of steps below.

const DIGIT_WIDTH = 7;

/**
 * Divides the steps in view into cells, each wide enough for a label that is true of all its steps. Where time
 * moves too often for that, the label is a range.
 */
class TimeCells {
  /** @param {Viewport} view */
  constructor(view) {
    this.view = view;
    this.last = view.last;
    /** @type {[from: number, to: number][]} Columns, both included. */
    this.cells = [];
    for (let from = view.first; from <= this.last; from = this.cells[this.cells.length - 1][1] + 1) this.add(from);
  }

  /** @param {number} column */
  edge(column) {
    const {view} = this;
    return column > this.last ? view.width : Math.max(view.start(column), view.gutter);
  }

  /** @param {number} from @param {number} to */
  text(from, to) {
    const [early, late] = [from, to].map(column => this.view.run.columns[column].event.time);
    return early === late ? early : `${early} – ${late}`;
  }

  /** @param {string} text */
  static room(text) {
    return text.length * DIGIT_WIDTH + 8;
  }

  /** @param {number} from @param {number} to */
  fits(from, to, text = this.text(from, to)) {
    return TimeCells.room(text) <= this.edge(to + 1) - this.edge(from);
  }

  /** @param {number} from */
  add(from) {
    const {view, cells, last} = this;
    let to = Math.min((neighbour(view.run.timeChanges, from, 1) || Infinity) - 1, last);
    while (to < last && !this.fits(from, to)) {
      to = clamp(view.columnUnder(this.edge(from) + TimeCells.room(this.text(from, to))), to + 1, last);
    }
    // The last cell cannot grow to the right, so it takes steps from those before it.
    while (!this.fits(from, to) && cells.length > 0) {
      const [before] = /** @type {[number, number]} */ (cells.pop());
      from = Math.min(view.columnUnder(view.width - TimeCells.room(this.text(before, to))), from - 1);
      if (from > before && this.fits(before, from - 1)) cells.push([before, from - 1]);
      else from = before;
    }
    cells.push([from, to]);
  }

  draw() {
    return this.cells.flatMap(([from, to]) => {
      const {time, gap} = this.view.run.columns[from].event;
      const [x, plain, withGap] = [this.edge(from), this.text(from, to), `${time} (+${gap})`];
      const text = gap && plain === time && this.fits(from, to, withGap) ? withGap : plain;
      return [line("tick", x, 3, x, 19), label("time", x + 3, 11, text)];
    });
  }
}

/**
 * Numbers every step, or every 2nd, 5th, 10th and so on, as room allows.
 * @param {Viewport} view
 */
function drawStepNumbers(view) {
  const {run, scale, first, last} = view;
  if (last < 0) return [];
  const width = String(run.columns[last].event.step).length * DIGIT_WIDTH;
  const least = Math.max((width + (view.dense ? 40 : 12)) / scale, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const stride = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
  const parts = [];
  for (let column = Math.ceil((first + 1) / stride) * stride - 1; column <= last; column += stride) {
    const x = view.middle(column);
    if (x - width / 2 < view.gutter - 8 || x + width / 2 > view.ending + 16) continue;
    parts.push(label("faint middle", x, 28, String(run.columns[column].event.step)));
    if (stride > 1) parts.push(line("tick", x, 34, x, 38));
  }
  return parts;
}

/** @param {Viewport} view */
function drawAxis(view) {
  const {run} = view;
  const outcome = run.fails ? "fails" : run.whole ? "passes" : "goes on";
  return [
    ...new TimeCells(view).draw(), ...drawStepNumbers(view),
    label(`middle ${run.fails ? "bad" : "good"}`, view.ending + ENDING_WIDTH / 2, 28, outcome),
    label("faint", 10, 11, "virtual time"), label("faint", 10, 28, "step"), line("rule", 0, 37.5, view.width, 37.5),
  ];
}
