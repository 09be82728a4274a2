// What joins one lane to another: wake-ups, messages, waits and races.

/** More arrows than this would hide the lanes. */
const MOST_ARROWS = 250;

/**
 * Every so many of the items, if there are too many, and all that `matter`.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} matters
 */
function sampled(items, matters) {
  const stride = Math.ceil(items.length / MOST_ARROWS);
  return items.filter((item, index) => index % stride === 0 || matters(item));
}

/** @param {LanePicture} lanes @param {number} column */
function drawWake(lanes, column) {
  const {run, view, selected} = lanes;
  const {waker, event} = run.columns[column];
  if (waker < 0) return [];
  // The arrow of the message says the same.
  if (run.isWokenByMessage(column)) return [];
  const [from, to] = [lanes.y(run.columns[waker].event.task), lanes.y(event.task)];
  const x1 = Math.max(view.middle(waker), view.gutter - 40);
  const x2 = view.start(column) + 1;
  const bend = Math.min(x1 + 14, x2 - 6);
  const d = `M${x1} ${from + Math.sign(to - from) * 9}C${x1} ${to} ${x1} ${to} ${bend} ${to}H${x2}`;
  return [arrow("wake", d, column === selected.column || waker === selected.column ? "current" : "")];
}

/**
 * The path from one event to a later one, cut at the sides of the view.
 * @param {LanePicture} lanes @param {{task: number, column: number}} from @param {{task: number, column: number}} to
 */
function pathBetween(lanes, from, to) {
  const {view} = lanes;
  const x1 = view.middle(from.column);
  // To the near corner, since a shallow arrow would otherwise run along the edge of the step.
  const x2 = Math.max(view.start(to.column) + Math.min(view.scale / 2, 4), x1);
  const [left, right] = [Math.max(x1, view.gutter - 20), Math.min(x2, view.width + 20)];
  const side = Math.sign(lanes.y(to.task) - lanes.y(from.task));
  if (side === 0) {
    const y = lanes.y(from.task) + 9;
    return `M${left - 3} ${y}C${left} ${y + 9} ${right} ${y + 9} ${right + 3} ${y}`;
  }
  const [y1, y2] = [lanes.y(from.task) + side * 9, lanes.y(to.task) - side * 7];
  if (x1 === x2) return `M${x1} ${y1}V${y2}`;
  /** @param {number} x */
  const y = x => y1 + (y2 - y1) * (x - x1) / (x2 - x1);
  return `M${left} ${y(left)}L${right} ${y(right)}`;
}

/**
 * An arrow for each delivery with an end in view, and a cross for each message that never arrived.
 * @param {LanePicture} lanes
 */
function drawMessages(lanes) {
  const {run, view, selected} = lanes;
  const {first, last} = view;
  /** @param {RunEvent} event */
  const inView = ({column}) => column >= first && column <= last;
  const chosen = new Set(selected.column < 0 ? [] : run.eventsOf(selected.column).map(it => it.message));
  /** @param {{send: RunEvent}} it */
  const isChosen = ({send}) => chosen.has(send.message);

  const arrows = sampled(run.deliveries.filter(it => inView(it.send) || inView(it.receive)), isChosen).map(it => {
    const classes = isChosen(it) ? "current" : view.dense ? "thin" : "";
    const path = arrow("message", pathBetween(lanes, it.send, it.receive), classes);
    path.append(svg("title", {}, it.send.text));
    return path;
  });
  const crosses = sampled(run.unreceived.filter(it => inView(it.send)), isChosen).map(it => {
    const {task, column, text} = it.send;
    const [x, y] = [view.middle(column), lanes.y(task)];
    // Down and away, or up from the lowest lane.
    const side = y + LANE_HEIGHT > lanes.height ? -1 : 1;
    const d = `M${x} ${y + side * 9}l14 ${side * 8}m-4-4 8 8m0-8-8 8`;
    const classes = `lost ${it.faults.length > 0 ? "struck" : ""} ${isChosen(it) ? "current" : ""}`;
    return svg("path", {class: classes, d}, svg("title", {}, `Never received: ${text}`));
  });
  return [...arrows, ...crosses];
}

/**
 * Joins the two accesses of a race.
 * @param {LanePicture} lanes
 */
function drawRace(lanes) {
  const {run, view} = lanes;
  const [early, late] = run.accesses.filter(it => it.step > 0)
    .map(it => ({task: it.task, column: run.columnOfCulprit(it)})).sort((a, b) => a.column - b.column);
  if (!late || early.column < 0 || early.column > view.last || late.column < view.first) return [];
  return [svg("path", {class: "racing", d: pathBetween(lanes, early, late)})];
}

/** @param {LanePicture} lanes @param {Culprit} culprit */
function drawWait(lanes, {task, waitsFor}) {
  const {view} = lanes;
  const [x, y] = [view.ending + 6, lanes.y(task)];
  if (y < -LANE_HEIGHT / 2 || y > lanes.height + LANE_HEIGHT) return [];
  const last = lanes.run.lastColumnOf(task);
  const from = last < 0 ? 0 : view.start(last) + view.scale;
  const parts = [line("stuck", clamp(from, 0, view.width), y, clamp(x, 0, view.width), y)];
  if (waitsFor === null || x > view.width) return parts;
  const to = lanes.y(waitsFor);
  const reach = x + clamp(18 + Math.abs(to - y) * 0.6, 36, ENDING_WIDTH);
  const side = to > y ? 4 : -4;
  return [...parts, arrow("wait", `M${x} ${y + side}C${reach} ${y + side} ${reach} ${to - side} ${x} ${to - side}`)];
}
