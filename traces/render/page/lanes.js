// The lanes of the timeline.

const LANE_HEIGHT = 28;

/**
 * Draws the vertical bands that cross all lanes and plots: idle time, matches, the selection and the outcome.
 * @param {Viewport} view @param {Selected} selected @param {number} height
 */
function drawBands(view, selected, height) {
  const {run, scale} = view;
  const parts = [box(run.fails ? "bad" : "good", view.ending, 0, ENDING_WIDTH, height)];
  for (const column of view.dense ? [] : view.thinned(run.folds, 0)) {
    const [from, width] = [view.start(column) - FOLD_WIDTH * scale * 0.85, FOLD_WIDTH * scale * 0.7];
    parts.push(box("fold", from, 0, width, height));
    if (width > 8) parts.push(svg("path", {class: "fold-edge", d: `M${from} 0v${height}m${width} 0V0`}));
  }
  /** @param {string} classes @param {number} column */
  const band = (classes, column) => box(classes, view.start(column), 0, Math.max(scale, 3), height);
  parts.push(...view.thinned(selected.matches, 3).map(column => band("match", column)));
  if (view.shows(selected.column)) parts.push(band("cursor", selected.column));
  if (view.shows(run.decision)) {
    parts.push(line("decision", view.start(run.decision), 0, view.start(run.decision), height));
  }
  return parts;
}

/**
 * The tasks that do something in view, or wake or exchange a message with one that does.
 * @param {Viewport} view
 */
function tasksInView(view) {
  const {run} = view;
  const {first, last} = view;
  /** @param {number[]} columns */
  const reach = columns => columns[bisect(columns, it => it >= first)] <= last;
  const tasks = new Set(run.tasks.map((_, task) => task)
    .filter(task => reach(run.columnsOfTask[task]) || reach(run.marked("any", task))));
  for (let column = first; column <= last && !view.dense; ++column) {
    for (const event of [...run.eventsOf(column), ...run.journeysOf(column)]) tasks.add(event.task);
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
    const {first, last} = view;
    const columns = view.dense
      ? [this.selected.column].filter(column => view.shows(column))
      : Array.from({length: last - first + 1}, (_, index) => first + index);
    return [
      ...this.visible.filter((_, lane) => (this.firstLane + lane) % 2 === 1)
        .map(task => box("stripe", 0, this.y(task) - LANE_HEIGHT / 2, view.width, LANE_HEIGHT)),
      ...drawBands(view, this.selected, this.height),
      ...this.visible.flatMap(task => this.life(task)),
      ...view.dense ? this.visible.map(task => this.bulk(task)) : [],
      ...columns.flatMap(column => drawWake(this, column)),
      ...columns.flatMap(column => this.step(column)),
      ...drawMessages(this),
      ...drawRace(this),
      ...this.visible.flatMap(task => drawMarks(view, task, this.y(task))),
      ...this.run.unfinished.flatMap(culprit => drawWait(this, culprit)),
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
    return svg("g", {}, svg("title", {}, run.tasks[task]), label(classes, 10, this.y(task), this.view.nameOf(task)));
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

  /**
   * All the task's steps in view as one shape, for when there are more steps than pixels to tell them apart.
   * @param {number} task
   */
  bulk(task) {
    const {view} = this;
    const width = Math.max(view.scale - 1, 2);
    const d = view.thinned(this.run.columnsOfTask[task], 2).map(column => {
      const x = view.scale > 2 ? view.start(column) : 2 * Math.floor(view.start(column) / 2);
      return `M${x} ${this.y(task) - 7}h${width}v14h${-width}z`;
    });
    return svg("path", {class: "bulk", style: LanePicture.hue(task), d: d.join("")});
  }

  /** @param {number} column */
  step(column) {
    const {scale} = this.view;
    const events = this.run.eventsOf(column);
    const {task, text, step, time} = events[0];
    const [x, y] = [this.view.start(column), this.y(task)];
    const inset = Math.min(scale / 8, 2);
    const parts = [];
    if (y > -LANE_HEIGHT && y < this.height + LANE_HEIGHT) {
      parts.push(svg("rect", {
        class: column === this.selected.column ? "step current" : "step", style: LanePicture.hue(task),
        x: x + inset, y: y - 9, width: Math.max(scale - 2 * inset, 3), height: 18, rx: Math.min(scale / 6, 4),
      }));
      const room = scale - 8;
      // The verb alone says more than a few letters of the whole.
      const shown = room < 12 * LETTER_WIDTH ? text.split(" ")[0] : text;
      if (room >= 4 * LETTER_WIDTH) parts.push(label("middle", x + scale / 2, y, shown, room));
    }
    const noted = new Set(events.filter(it => it.kind === "note" && !it.role).map(it => it.task));
    for (const other of scale > 12 ? noted : []) {
      parts.push(svg("circle", {class: "note", cx: x + scale / 2, cy: this.y(other) + 12, r: 1.8}));
    }
    const title = `${step}, at ${time}: ${events.map(event => event.text).join("\n")}`;
    const pale = this.run.isPale(events[0]) && column !== this.selected.column;
    return [svg("g", {class: pale ? "pale" : ""}, svg("title", {}, title), ...parts)];
  }
}
