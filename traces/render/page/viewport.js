// The stretch of a run that is in view. Only that is drawn, so a long run costs no more than a short one.

/** Pixels after the last step, for the outcome. */
const ENDING_WIDTH = 76;
/** Below this many pixels, steps are drawn in bulk. */
const DISTINCT_STEP = 6;
const LEGIBLE_STEP = 48;
const WIDEST_STEP = 260;
const NAME_LETTER_WIDTH = 7.5;

class Viewport {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.longestName = run.tasks.reduce((most, name) => Math.max(most, name.length), 0);
    /** Pixels before the first step, for the names. */
    this.gutter = 0;
    this.width = 0;
    /** Pixels for a step. */
    this.scale = 0;
    /** In widths of a step. */
    this.left = 0;
  }

  /** How many widths of a step are in view. */
  get span() {
    return (this.width - this.gutter) / this.scale;
  }

  /** The scale at which the whole run fills the width. */
  get fittingScale() {
    return (this.width - this.gutter - ENDING_WIDTH) / Math.max(this.run.width, 1);
  }

  get leastScale() {
    return Math.min(this.fittingScale, LEGIBLE_STEP);
  }

  get dense() {
    return this.scale < DISTINCT_STEP;
  }

  get first() {
    return Math.max(this.run.columnAt(this.left), 0);
  }

  get last() {
    return this.run.columnAt(this.left + this.span);
  }

  /** Where the outcome starts. */
  get ending() {
    return this.pixel(this.run.width);
  }

  /** @param {number} x */
  pixel(x) {
    return this.gutter + (x - this.left) * this.scale;
  }

  /** @param {number} column */
  start(column) {
    return this.pixel(this.run.columns[column].x);
  }

  /** @param {number} pixel */
  xAt(pixel) {
    return this.left + (pixel - this.gutter) / this.scale;
  }

  /** @param {number} column */
  middle(column) {
    return this.start(column) + this.scale / 2;
  }

  /** @param {number} pixel */
  columnUnder(pixel) {
    return this.run.columnAt(this.xAt(pixel));
  }

  /** @param {number} column */
  shows(column) {
    return column >= this.first && column <= this.last;
  }

  /**
   * Those of the sorted `columns` that are in view, and at most one in every so many pixels.
   * @param {number[]} columns @param {number} pixels
   */
  thinned(columns, pixels) {
    return this.run.thinned(columns, this.first, this.last, pixels / this.scale);
  }

  /** @param {number} task @param {number} indent  Pixels of the gutter that are taken. */
  nameOf(task, indent = 0) {
    return this.run.shortNames(Math.floor((this.gutter - indent - 14) / NAME_LETTER_WIDTH))[task];
  }

  /**
   * A short run fills the width at first; a long one gets steps that still hold a word. One that was zoomed out
   * to fit goes on fitting.
   * @param {Run} run @param {number} width
   */
  adapt(run, width) {
    const fitted = this.scale > 0 && this.scale < LEGIBLE_STEP && this.scale <= this.fittingScale;
    this.run = run;
    this.gutter = clamp(this.longestName * NAME_LETTER_WIDTH + 20, 130, Math.min(width * 0.3, 200));
    this.width = Math.max(width, this.gutter + 2 * ENDING_WIDTH);
    if (this.scale === 0) this.scale = clamp(this.fittingScale, LEGIBLE_STEP, WIDEST_STEP);
    this.scale = fitted ? this.leastScale : Math.max(this.scale, this.leastScale);
    this.panTo(this.left);
  }

  fit() {
    this.scale = Math.min(this.fittingScale, WIDEST_STEP);
    this.panTo(0);
  }

  /** @param {number} left */
  panTo(left) {
    this.left = clamp(left, 0, this.run.width + ENDING_WIDTH / this.scale - this.span);
  }

  /** @param {number} factor @param {number} pixel  What stays in place. */
  zoom(factor, pixel) {
    const x = this.xAt(pixel);
    this.scale = clamp(this.scale * factor, this.leastScale, WIDEST_STEP);
    this.panTo(x - (pixel - this.gutter) / this.scale);
  }

  /** @param {number} column */
  reveal(column) {
    if (column < 0) return;
    const {x} = this.run.columns[column];
    const margin = Math.min(this.span / 3, 1 + ENDING_WIDTH / this.scale);
    const near = x > this.left - 2 && x < this.left + this.span + 2;
    this.panTo(near ? clamp(this.left, x + 1 + margin - this.span, x - margin) : x - this.span / 2);
  }
}
