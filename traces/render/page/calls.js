// The clients' history: a bar for each call, under the lanes and on their axis.

const CALL_HEIGHT = 24;

/** @typedef {{task: number, calls: Call[]}} CallRow */

/** @param {Call} call */
function callText({text, result, returned}) {
  return result ? `${text} → ${result}` : returned ? text : `${text} → ?`;
}

/** @param {Call} call */
function callSteps({began, returned}) {
  return returned ? `steps ${began} to ${returned}` : `from step ${began}, still open`;
}

/**
 * A row for each client, and more if it goes on while a call of its own is open.
 * @param {Call[]} calls
 */
function callRows(calls) {
  /** @type {Map<number, CallRow[]>} */
  const rowsOfTask = new Map();
  for (const call of [...calls].sort((a, b) => a.task - b.task || a.began - b.began)) {
    const rows = entryOf(rowsOfTask, call.task, () => []);
    const free = rows.find(row => (row.calls[row.calls.length - 1].returned || Infinity) <= call.began);
    if (free) free.calls.push(call);
    else rows.push({task: call.task, calls: [call]});
  }
  return [...rowsOfTask.values()].flat();
}

/** @param {Viewport} view @param {CallRow} row @param {number} top */
function drawCallRow(view, {task, calls}, top) {
  const {run} = view;
  const parts = [];
  let taken = -Infinity;
  for (const call of calls) {
    // From middle to middle, since a client often returns and calls again in one step.
    const start = view.middle(run.columnOf(call.began)) + 1;
    const end = call.returned ? view.middle(run.columnOf(call.returned)) - 1 : view.ending + ENDING_WIDTH - 6;
    if (start > view.width) break;
    if (end < view.gutter || (end < taken && !call.unexplained)) continue;
    const from = Math.max(start, view.gutter - 8);
    const to = Math.max(Math.min(end, view.width + 40), from + 3);
    taken = to + 1;
    const classes = `call ${call.unexplained ? "unexplained" : ""} ${call.returned ? "" : "open"}`;
    const textFrom = Math.max(from, view.gutter) + 5;
    const room = Math.min(to, view.width) - textFrom - 4;
    const text = signOf(call.unexplained ? "unexplained" : "") + callText(call);
    parts.push(svg("g", {class: classes, style: LanePicture.hue(task)},
      svg("title", {}, `${callText(call)}, ${callSteps(call)}`),
      svg("rect", {x: from, y: top + 3, width: to - from, height: CALL_HEIGHT - 6, rx: 3}),
      room >= 4 * LETTER_WIDTH ? label("", textFrom, top + CALL_HEIGHT / 2, text, room) : ""));
  }
  return svg("g", {}, ...parts, box("gutter", 0, top, view.gutter, CALL_HEIGHT),
    label("faint", 10, top + CALL_HEIGHT / 2, "calls"),
    label("client", 42, top + CALL_HEIGHT / 2, view.nameOf(task, 32)));
}

/** @param {Run} run @param {Call} call @param {Select} select */
function callLine(run, call, select) {
  const mark = call.unexplained ? "unexplained" : "";
  return html("p", mark, `${signOf(mark)}${run.tasks[call.task]}: ${callText(call)} `,
    link(callSteps(call), () => select(run, run.columnOfCall(call))));
}
