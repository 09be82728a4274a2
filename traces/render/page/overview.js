// The whole run in one strip, with the stretch that is in view.

/** @param {Viewport} view @param {Selected} selected */
function drawOverview(view, selected) {
  const {run, gutter} = view;
  const scale = (view.width - gutter - ENDING_WIDTH) / Math.max(run.width, 1);
  /** @param {number} column */
  const pixel = column => gutter + run.columns[column].x * scale;
  /**
   * At most one for every few pixels, however many there are.
   * @param {string} classes @param {number[]} columns @param {number} y @param {number} height
   */
  const ticks = (classes, columns, y, height) =>
    [...new Set(columns.map(column => Math.round((pixel(column) + scale / 2) / 3) * 3))]
      .map(x => box(classes, x - 1.5, y, 3, height));
  /** @param {string} kind */
  const marks = kind => ticks(kind, run.marks.filter(it => it.kind === kind).map(it => it.column), 7, 12);
  const shown = Math.min(view.span, run.width - view.left);
  return [
    label("faint", 10, 13, "whole run"), box("activity", gutter, 12, run.width * scale, 2),
    box("window", gutter + view.left * scale, 3.5, Math.max(shown * scale, 4), 18),
    ...ticks("match", selected.matches, 4, 18), ...ticks("decision", run.decision < 0 ? [] : [run.decision], 4, 18),
    ...marks("preempted"), ...marks("fault"),
    ...ticks("here", selected.column < 0 ? [] : [selected.column], 4, 18),
  ];
}

/**
 * The position in the run under a pixel of the strip.
 * @param {Viewport} view @param {number} pixel
 */
function overviewX(view, pixel) {
  return (pixel - view.gutter) / (view.width - view.gutter - ENDING_WIDTH) * view.run.width;
}
