// The kinds of mark that a step can bear, and how each looks.

/**
 * @typedef {object} MarkStyle
 * @property {string} sign  For text.
 * @property {string} name
 * @property {string} shape  A path, relative to the mark's middle.
 * @property {number} along  Where it stands in its step, from 0 to 1.
 * @property {number} down  Pixels below the middle of the lane.
 */

/** @type {Record<string, MarkStyle>} Later ones are drawn over earlier ones. */
const MARKS = {
  preempted: {sign: "▼", name: "preempted", shape: "m-7-6h14l-7 12z", along: 0.95, down: -8},
  fault: {sign: "◆", name: "fault", shape: "m0-7 7 7-7 7-7-7z", along: 0.08, down: -8},
  lost_write: {
    sign: "⊘", name: "lost write", shape: "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0m1.5 3.5 7-7", along: 0.08, down: 8,
  },
  crash: {sign: "↯", name: "crash", shape: "m4-9-10 10h5l-3 9 11-12h-5z", along: 0.92, down: -4},
  race: {
    sign: "★", name: "race", shape: "m0-8 2.4 5 5.6.8-4 4 1 5.6-5-2.7-5 2.7 1-5.6-4-4 5.6-.8z", along: 0.08, down: -6,
  },
  unexplained: {sign: "▲", name: "unexplained call", shape: "m-7 6h14l-7-12z", along: 0.92, down: 7},
};

/**
 * The kind of mark that an event bears, or "".
 * @param {RunEvent} event
 */
function markOf({kind, role}) {
  return role in MARKS ? role : kind in MARKS ? kind : "";
}

/**
 * The sign of a mark and a space, to put before a text.
 * @param {string} kind
 */
function signOf(kind) {
  return kind ? `${MARKS[kind].sign} ` : "";
}

/** In place of the usual shape where steps are narrow, or the many preemptions would hide the few faults. */
const SMALL_PREEMPTION = "m-3-4h6l-3 6z";

/** @param {Viewport} view @param {number} task @param {number} y  Of the middle of its lane. */
function drawMarks(view, task, y) {
  return Object.entries(MARKS).flatMap(([kind, {shape, along, down}]) => {
    const d = kind === "preempted" && view.scale < 16 ? SMALL_PREEMPTION : shape;
    return view.thinned(view.run.marked(kind, task), view.dense ? 10 : 0).map(column =>
      svg("path", {class: kind, d: `M${view.start(column) + along * view.scale} ${y + down}${d}`}));
  });
}

/**
 * Explains only what occurs in these runs.
 * @param {Run[]} runs
 */
function legendOf(runs) {
  /** @param {(run: Run) => boolean} occurs @param {string} classes @param {string} sign @param {string} name */
  const entry = (occurs, classes, sign, name) =>
    runs.some(occurs) ? [html("span", "", html("b", classes, sign), ` ${name}`)] : [];
  return [
    ...entry(run => run.columns.some(it => it.waker >= 0), "wake", "→", "woke"),
    ...entry(run => run.messages.size > 0, "message", "→", "message"),
    ...entry(run => run.unreceived.length > 0, "lost", "✕", "never received"),
    ...Object.entries(MARKS).flatMap(([kind, {sign, name}]) =>
      entry(run => run.marked(kind).length > 0, kind, sign, name)),
    ...entry(run => run.folds.length > 0, "", "▒", "idle time"),
  ];
}
