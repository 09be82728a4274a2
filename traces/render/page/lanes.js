// The axis and the lanes of the timeline.

const LANE_HEIGHT = 28;

/** @param {Viewport} view */
function drawAxis(view) {
  const {run, scale} = view;
  const parts = [];
  let [stepsFrom, timesFrom] = [view.gutter, view.gutter];
  for (let column = view.first, last = view.last; column <= last; ++column) {
    const {step, time, gap} = run.columns[column].event;
    const x = view.start(column);
    const width = String(step).length * LETTER_WIDTH;
    if (x + (scale - width) / 2 >= stepsFrom) {
      parts.push(label("faint middle", x + scale / 2, 29, String(step)));
      stepsFrom = x + (scale + width) / 2 + 12;
    }
    if (column === view.first || (gap && x >= timesFrom)) {
      const text = gap ? `${time} (+${gap})` : time;
      const from = Math.max(x, view.gutter) + 2;
      parts.push(label("time", from, 11, text));
      timesFrom = from + text.length * LETTER_WIDTH + 14;
    }
  }
  const outcome = run.fails ? "fails" : run.whole ? "passes" : "goes on";
  return [
    ...parts, label(`middle ${run.fails ? "bad" : "good"}`, view.ending + ENDING_WIDTH / 2, 29, outcome),
    label("faint", 10, 11, "virtual time"), label("faint", 10, 29, "step"), line("rule", 0, 37.5, view.width, 37.5),
  ];
}

/**
 * Draws the vertical bands that cross all lanes and plots: idle time, matches, the selection and the outcome.
 * @param {Viewport} view @param {Selected} selected @param {number} height
 */
function drawBands(view, selected, height) {
  const {run, scale} = view;
  const parts = [box(run.fails ? "bad" : "good", view.ending, 0, ENDING_WIDTH, height)];
  for (let column = view.first, last = view.last; column <= last; ++column) {
    const x = view.start(column);
    if (run.columns[column].event.gap) {
      const [from, width] = [x - FOLD_WIDTH * scale * 0.85, FOLD_WIDTH * scale * 0.7];
      parts.push(box("fold", from, 0, width, height));
      if (width > 8) parts.push(svg("path", {class: "fold-edge", d: `M${from} 0v${height}m${width} 0V0`}));
    }
    if (isMatch(selected, column)) parts.push(box("match", x, 0, scale, height));
    if (column === selected.column) parts.push(box("cursor", x, 0, scale, height));
    if (column === run.decision) parts.push(line("decision", x, 0, x, height));
  }
  return parts;
}

/**
 * The tasks that do something in view, or wake one that does.
 * @param {Viewport} view
 */
function tasksInView(view) {
  const {run} = view;
  /** @type {Set<number>} */
  const tasks = new Set();
  for (let column = view.first, last = view.last; column <= last; ++column) {
    for (const event of run.eventsOf(column)) tasks.add(event.task);
    const {waker} = run.columns[column];
    if (waker >= 0) tasks.add(run.columns[waker].event.task);
  }
  if (view.ending < view.width) for (const culprit of run.culprits) tasks.add(culprit.task);
  return [...tasks].sort((a, b) => a - b);
}

/** One drawing of the lanes that are in view. */
class LanePicture {
  /**
   * @param {Viewport} view @param {Selected} selected @param {number[]} tasks  One for each lane.
   * @param {number} top  How far the lanes are scrolled. @param {number} height
   */
  constructor(view, selected, tasks, top, height) {
    this.view = view;
    this.run = view.run;
    this.selected = selected;
    this.height = height;
    this.middles = new Map(tasks.map((task, lane) => [task, (lane + 0.5) * LANE_HEIGHT - top]));
    this.firstLane = Math.floor(top / LANE_HEIGHT);
    this.visible = tasks.slice(this.firstLane, Math.ceil((top + height) / LANE_HEIGHT));
  }

  /**
   * A task that has no lane is above the picture.
   * @param {number} task
   */
  y(task) {
    const y = this.middles.get(task);
    return y === undefined ? -LANE_HEIGHT : y;
  }

  /**
   * Hues keep clear of red, which is for the failure.
   * @param {number} task
   */
  static hue(task) {
    return `--hue:${40 + (170 + task * 107) % 260}`;
  }

  draw() {
    const {view} = this;
    const columns = Array.from({length: view.last - view.first + 1}, (_, index) => view.first + index);
    return [
      ...this.visible.filter((_, lane) => (this.firstLane + lane) % 2 === 1)
        .map(task => box("stripe", 0, this.y(task) - LANE_HEIGHT / 2, view.width, LANE_HEIGHT)),
      ...drawBands(view, this.selected, this.height),
      ...this.visible.flatMap(task => this.life(task)),
      ...columns.flatMap(column => this.wake(column)),
      ...columns.flatMap(column => this.step(column)),
      ...this.run.culprits.flatMap(culprit => this.wait(culprit)),
      box("gutter", 0, 0, view.gutter, this.height),
      ...this.visible.map(task => this.name(task)),
    ];
  }

  /** @param {number} task */
  name(task) {
    const {run, selected} = this;
    const current = selected.column >= 0 && run.columns[selected.column].event.task === task;
    const culprit = run.culprits.some(it => it.task === task);
    const classes = `lane-name ${current ? "current" : ""} ${culprit ? "culprit" : ""}`;
    return svg("g", {}, svg("title", {}, run.tasks[task]),
      label(classes, 10, this.y(task), run.tasks[task], (this.view.gutter - 14) * 0.85));
  }

  /** @param {number} task */
  life(task) {
    const {run, view} = this;
    if (run.lastColumnOf(task) < 0) return [];
    const [from, to] = [run.columnsOfTask[task][0], run.lastColumnOf(task)]
      .map(column => clamp(view.start(column) + 2, 0, view.width));
    const life = line("life", from, this.y(task), to, this.y(task));
    life.setAttribute("style", LanePicture.hue(task));
    return [life];
  }

  /** @param {number} column */
  step(column) {
    const {scale} = this.view;
    const events = this.run.eventsOf(column);
    const {task, text, step} = events[0];
    const [x, y] = [this.view.start(column), this.y(task)];
    const inset = Math.min(scale / 8, 2);
    const parts = [];
    if (y > -LANE_HEIGHT && y < this.height + LANE_HEIGHT) {
      parts.push(svg("rect", {
        class: column === this.selected.column ? "step current" : "step", style: LanePicture.hue(task),
        x: x + inset, y: y - 9, width: scale - 2 * inset, height: 18, rx: Math.min(scale / 6, 4),
      }));
      const room = scale - 8;
      // The verb alone says more than a few letters of the whole.
      const shown = room < 12 * LETTER_WIDTH ? text.split(" ")[0] : text;
      if (room >= 4 * LETTER_WIDTH) parts.push(label("middle", x + scale / 2, y, shown, room));
    }
    for (const event of events) {
      const at = this.y(event.task);
      if (event.kind === "preempted") {
        parts.push(svg("path", {class: "preempted", d: `M${x + scale - 10} ${at - 14}h14l-7 12z`}));
      } else if (event.kind === "fault") {
        parts.push(svg("path", {class: "fault", d: `M${x + inset + 2} ${at - 15}l7 7-7 7-7-7z`}));
      } else if (event.kind === "note" && scale > 12) {
        parts.push(svg("circle", {class: "note", cx: x + scale / 2, cy: at + 12, r: 1.8}));
      }
    }
    return [svg("g", {}, svg("title", {}, `${step}: ${events.map(event => event.text).join("\n")}`), ...parts)];
  }

  /** @param {number} column */
  wake(column) {
    const {run, view} = this;
    const {waker, event} = run.columns[column];
    if (waker < 0) return [];
    const [from, to] = [this.y(run.columns[waker].event.task), this.y(event.task)];
    const x1 = Math.max(view.start(waker) + view.scale / 2, view.gutter - 40);
    const x2 = view.start(column) + 1;
    const current = column === this.selected.column || waker === this.selected.column;
    const bend = Math.min(x1 + 14, x2 - 6);
    const d = `M${x1} ${from + Math.sign(to - from) * 9}C${x1} ${to} ${x1} ${to} ${bend} ${to}H${x2}`;
    return [arrow("wake", d, current ? "current" : "")];
  }

  /** @param {Culprit} culprit */
  wait({task, waitsFor}) {
    const {view} = this;
    const [x, y] = [view.ending + 6, this.y(task)];
    if (y < -LANE_HEIGHT / 2 || y > this.height + LANE_HEIGHT) return [];
    const last = this.run.lastColumnOf(task);
    const from = last < 0 ? 0 : view.start(last) + view.scale;
    const parts = [line("stuck", clamp(from, 0, view.width), y, clamp(x, 0, view.width), y)];
    if (waitsFor === null || x > view.width) return parts;
    const to = this.y(waitsFor);
    const reach = x + clamp(18 + Math.abs(to - y) * 0.6, 36, ENDING_WIDTH);
    const side = to > y ? 4 : -4;
    return [...parts, arrow("wait", `M${x} ${y + side}C${reach} ${y + side} ${reach} ${to - side} ${x} ${to - side}`)];
  }
}
