// The stretch of a run that is in view. Only that is drawn, so a long run costs no more than a short one.

/** Pixels after the last step, for the outcome. */
const ENDING_WIDTH = 76;
const NARROWEST_STEP = 4;
const LEGIBLE_STEP = 48;
const WIDEST_STEP = 260;

class Viewport {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    /** Pixels before the first step, for the names. */
    this.gutter = clamp(run.tasks.reduce((most, name) => Math.max(most, name.length), 0) * 7.5 + 20, 130, 200);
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

  /**
   * A short run fills the width at first; a long one gets steps that still hold a word.
   * @param {number} width
   */
  resize(width) {
    this.width = Math.max(width, this.gutter + 2 * ENDING_WIDTH);
    if (this.scale === 0) {
      const fitting = (this.width - this.gutter - ENDING_WIDTH) / Math.max(this.run.width, 1);
      this.scale = clamp(fitting, LEGIBLE_STEP, WIDEST_STEP);
    }
    this.panTo(this.left);
  }

  /** @param {number} left */
  panTo(left) {
    this.left = clamp(left, 0, this.run.width + ENDING_WIDTH / this.scale - this.span);
  }

  /** @param {number} factor @param {number} pixel  What stays in place. */
  zoom(factor, pixel) {
    const x = this.xAt(pixel);
    this.scale = clamp(this.scale * factor, NARROWEST_STEP, WIDEST_STEP);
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
