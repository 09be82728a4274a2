// What broke: the message, the wait cycle or the race, the faults, and what the program left behind.

const LARGEST_RING = 8;

/**
 * Each culprit waits for at most one task, so following the waits from each finds every cycle.
 * @param {Culprit[]} culprits
 */
function waitCycles(culprits) {
  const unvisited = new Map(culprits.map(culprit => [culprit.task, culprit]));
  /** @type {Culprit[][]} */
  const cycles = [];
  for (const start of culprits) {
    /** @type {Culprit[]} */
    const path = [];
    /** @type {number | null} */
    let task = start.task;
    while (task !== null && unvisited.has(task)) {
      /** @type {Culprit} */
      const culprit = /** @type {Culprit} */ (unvisited.get(task));
      unvisited.delete(task);
      path.push(culprit);
      task = culprit.waitsFor;
    }
    const entry = path.findIndex(culprit => culprit.task === task);
    if (entry >= 0) cycles.push(path.slice(entry));
  }
  return cycles;
}

/** @param {string[]} names  Each waits for the next. */
function drawRing(names) {
  const count = names.length;
  const [across, down] = [92, count <= 2 ? 24 : 12 + 7 * count];
  /** @param {number} turn  In tasks. */
  const point = turn => {
    const angle = 2 * Math.PI * turn / count - (count === 2 ? Math.PI : Math.PI / 2);
    return [across * Math.cos(angle), down * Math.sin(angle)];
  };
  const parts = shortened(names, 11).flatMap((name, index) => {
    const [x, y] = point(index);
    const ends = [point(index), point(index + 1)];
    const arc = Array.from({length: 120}, (_, part) => point(index + part / 120))
      .filter(([px, py]) => ends.every(([ex, ey]) => Math.abs(px - ex) > 41 || Math.abs(py - ey) > 13));
    return [
      arrow("wait", arc.length > 0 ? `M${arc.join("L")}` : ""),
      svg("rect", {class: "node", x: x - 38, y: y - 10, width: 76, height: 20, rx: 10}),
      label("middle", x, y, name),
    ];
  });
  const height = 2 * down + 24;
  return svg("svg", {class: "cycle", height, viewBox: `-135 ${-height / 2} 270 ${height}`}, ...parts);
}

/** @param {string} scenario */
function plainScenario(scenario) {
  const text = html("pre", "", scenario);
  const button = copyButton("Copy", scenario, text);
  const block = html("div", "", html("div", "caption", html("h3", "", "As a scenario to save"), button), text);
  block.id = "plain-scenario";
  return block;
}

/** @param {TraceData} trace @param {Run} run @param {Select} select */
function showFailure(trace, run, select) {
  /** @param {Culprit} culprit */
  const culpritLine = culprit => html("p", "culprit",
    link(run.tasks[culprit.task], () => select(run, run.columnOfCulprit(culprit))),
    " ", ...doingOf(trace, culprit));
  /** @param {Culprit} access */
  const accessStack = access => access.frames.length > 0
    ? [html("h3", "", `Stack in step ${access.step}`), ...stackOf(access)] : [];
  /** @param {Culprit[]} cycle */
  const cycleBlock = cycle => html("div", "wait-cycle", html("h3", "", "Wait cycle"),
    cycle.length <= LARGEST_RING ? drawRing(cycle.map(({task}) => run.tasks[task])) : "",
    ...someOf(cycle, culpritLine));
  /** @param {RunEvent} event */
  const markLine = event => html("p", markOf(event), signOf(markOf(event)),
    link(`step ${event.step}`, () => select(run, event.column)),
    ` ${run.tasks[event.task]}: ${event.text} `, placeOf(trace, event.at));
  /** @param {string} heading @param {Node[]} lines */
  const section = (heading, lines) => lines.length > 0 ? [html("h3", "", heading), ...lines] : [];
  /** @param {string} summary @param {string} text */
  const folded = (summary, text) => html("details", "", html("summary", "", summary), html("pre", "", text));

  const cycles = waitCycles(run.unfinished);
  const inCycles = new Set(cycles.flat());
  const faults = run.events.filter(it => it.kind === "fault");
  const damage = run.events.filter(it => it.kind !== "fault" && (it.role === "crash" || it.role === "lost_write"));
  const message = html("div", "", ...trace.message.split(/^/m).map(line => html("p", "", line)));
  message.id = "message";
  byId("failure").replaceChildren(
    html("h2", "", trace.property), message, ...sourceLines(trace, trace.at), ...someOf(cycles, cycleBlock, 3),
    ...section("The accesses", someOf(run.accesses, culpritLine)), ...run.accesses.flatMap(accessStack),
    ...section("No order explains", someOf(run.calls.filter(it => it.unexplained), it => callLine(run, it, select))),
    ...section("Unfinished tasks", someOf(run.unfinished.filter(it => !inCycles.has(it)), culpritLine)),
    ...section("Faults that it takes", someOf(faults, markLine)),
    ...section("Crashes and lost writes", someOf(damage, markLine)),
    trace.plainScenario ? plainScenario(trace.plainScenario) : "",
    ...section("Backtraces", someOf(trace.stacks.filter(it => it.frames.length > 0),
      it => folded(run.tasks[it.task], it.frames.join("\n")))),
    ...trace.output ? [folded("Output of this run", trace.output)] : []);
}
