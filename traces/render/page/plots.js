// Observables over the steps, under the lanes and on their axis.

const PLOT_HEIGHT = 42;

/** @typedef {Plot & {low: number, high: number}} RangedPlot */

/**
 * The plots that change or have a limit. A plot that passes its limit comes first.
 * @param {Plot[]} plots
 * @returns {RangedPlot[]}
 */
function plotsToShow(plots) {
  /** @param {Plot} plot */
  const rank = ({limit, points}) => limit === null ? 2 : points.some(([, value]) => value > limit) ? 0 : 1;
  return plots
    .filter(plot => plot.points.length > (plot.limit === null ? 1 : 0))
    .sort((a, b) => rank(a) - rank(b))
    .map(plot => ({
      ...plot,
      low: plot.points.reduce((low, [, value]) => Math.min(low, value), Math.min(plot.limit || 0, 0)),
      high: plot.points.reduce((high, [, value]) => Math.max(high, value), plot.limit || 0),
    }));
}

/** @param {number} value */
function numberText(value) {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

/** @param {Plot} plot @param {number} step */
function readingText(plot, step) {
  const value = valueAt(plot, step);
  return (value === null ? "–" : numberText(value)) + (plot.limit === null ? "" : ` of ${numberText(plot.limit)}`);
}

/**
 * The plot's values in view, between pixels. Changes within two pixels are joined, and keep their extremes.
 * @param {Viewport} view @param {Plot} plot
 */
function stretchesOf(view, {points}) {
  const {run} = view;
  const [firstStep, lastStep] = [view.first, view.last].map(column => run.columns[column].event.step);
  const end = Math.min(view.ending, view.width);
  /** @type {{from: number, to: number, least: number, most: number, value: number}[]} */
  const stretches = [];
  let joinedUntil = -Infinity;
  const inView = points.slice(
    Math.max(bisect(points, ([step]) => step > firstStep) - 1, 0), bisect(points, ([step]) => step > lastStep));
  for (const [step, value] of inView) {
    const previous = stretches[stretches.length - 1];
    if (step <= joinedUntil) {
      previous.least = Math.min(previous.least, value);
      previous.most = Math.max(previous.most, value);
      previous.value = value;
      continue;
    }
    const from = view.start(run.columnOf(Math.max(step, firstStep)));
    if (previous) previous.to = from;
    stretches.push({from, to: end, least: value, most: value, value});
    joinedUntil = run.columns[view.columnUnder(from + 2)].event.step;
  }
  return stretches;
}

/** @param {Viewport} view @param {Selected} selected @param {RangedPlot} plot @param {number} top */
function drawPlot(view, selected, plot, top) {
  const {run} = view;
  const {limit, low, high} = plot;
  /** @param {number} value */
  const y = value => top + PLOT_HEIGHT - 4 - (value - low) / (high - low || 1) * (PLOT_HEIGHT - 10);
  const parts = [];
  let [curve, start] = ["", 0];
  for (const {from, to, least, most, value} of stretchesOf(view, plot)) {
    if (!curve) start = from;
    curve += `${curve ? "V" : `M${from} `}${y(most)}V${y(least)}V${y(value)}H${to}`;
    if (limit !== null && most > limit) {
      parts.push(box("excess", from, y(most), Math.max(to - from, 2), y(limit) - y(most)));
    }
  }
  if (curve) {
    parts.push(svg("path", {class: "area", d: `${curve}V${y(0)}H${start}z`}), svg("path", {class: "curve", d: curve}));
  }
  if (limit !== null) {
    parts.push(line("limit", 0, y(limit), view.width, y(limit)),
      label("bad end", view.width - 6, y(limit) + (y(limit) - top < 14 ? 8 : -7), `limit ${numberText(limit)}`));
  }
  const {step} = run.columns[selected.column].event;
  const over = limit !== null && (valueAt(plot, step) || 0) > limit;
  return svg("g", {class: "plot"}, ...parts,
    box("gutter", 0, top, view.gutter, PLOT_HEIGHT), line("rule", 0, top + 0.5, view.width, top + 0.5),
    label("plot-name", 10, top + 14, plot.name, view.gutter - 14),
    label(over ? "reading bad" : "reading faint", 10, top + 29, readingText(plot, step), view.gutter - 14));
}
