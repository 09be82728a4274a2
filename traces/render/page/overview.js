// The whole run in one strip, with the stretch that is in view.

/** @param {Viewport} view @param {Selected} selected */
function drawOverview(view, selected) {
  const {run, gutter, fittingScale: scale} = view;
  /** @param {string} classes @param {number[]} columns @param {number} y @param {number} height */
  const ticks = (classes, columns, y, height) => run.thinned(columns, 0, run.last, 3 / scale)
    .map(column => box(classes, gutter + (run.columns[column].x + 0.5) * scale - 1.5, y, 3, height));
  const shown = Math.min(view.span, run.width - view.left);
  return [
    label("faint", 10, 13, "whole run"), box("activity", gutter, 12, run.width * scale, 2),
    box("window", gutter + view.left * scale, 3.5, Math.max(shown * scale, 4), 18),
    ...ticks("match", selected.matches, 4, 18), ...ticks("decision", [run.decision], 4, 18),
    ...Object.keys(MARKS).flatMap(kind => ticks(kind, run.marked(kind), 7, 12)),
    ...ticks("here", [selected.column], 4, 18),
  ];
}

/**
 * The position in the run under a pixel of the strip.
 * @param {Viewport} view @param {number} pixel
 */
function overviewX(view, pixel) {
  return (pixel - view.gutter) / view.fittingScale;
}
