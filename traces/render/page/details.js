// All that is known about the selected step.

/** @param {TraceData} trace @param {Locations} at */
function sourceLines(trace, at) {
  return at.filter(Boolean).map(index =>
    html("div", "source", html("span", "faint", trace.strings[index]), html("code", "", trace.sources[index])));
}

/**
 * The locations in small print, with their source lines as a tooltip.
 * @param {TraceData} trace @param {Locations} at
 */
function placeOf(trace, at) {
  const place = html("span", "place faint", at.filter(Boolean).map(index => trace.strings[index]).join(", "));
  place.title = at.map(index => trace.sources[index]).filter(Boolean).join("\n");
  return place;
}

/**
 * "reads 4 bytes at race.cpp:11; it holds no lock"
 * @param {TraceData} trace @param {Culprit} culprit
 */
function doingOf(trace, {doing, aside, at}) {
  return at.some(Boolean) ? [`${doing} at `, placeOf(trace, at), aside] : [doing + aside];
}

/** @param {Culprit} culprit */
function stackOf({frames}) {
  return frames.length > 0 ? [html("div", "stack", ...frames.map(frame => html("code", "", frame)))] : [];
}

class Details {
  /** @param {TraceData} trace @param {Selected} selected  Must have a step. @param {Select} select */
  constructor(trace, {run, column}, select) {
    this.trace = trace;
    this.run = run;
    this.column = column;
    this.event = run.columns[column].event;
    this.select = select;
  }

  draw() {
    const {trace, run, column, event} = this;
    const notes = run.eventsOf(column).slice(1);
    const lastMarked = notes.map(note => Boolean(markOf(note) || note.message)).lastIndexOf(true);
    const {waker} = run.columns[column];
    const woken = run.columns.filter(it => it.waker === column && !run.isWokenByMessage(it.event.column))
      .map(it => it.event);
    const readings = run.fails ? trace.plots.map(plot => `${plot.name} ${readingText(plot, event.step)}`) : [];
    const mark = event.role in MARKS ? event.role : "";
    return [
      html("div", "caption", html("h3", "", `${run.fails ? "Failing" : "Passing"} run`), this.debugButton()),
      html("h2", "", `Step ${event.step} · ${run.tasks[event.task]} · ${event.time}`),
      html("p", mark, signOf(mark), event.text),
      ...sourceLines(trace, event.at),
      ...this.message(event),
      ...someOf(notes, note => this.note(note), clamp(lastMarked + 1, 12, 200)),
      event.kind === "preempted" ? html("p", "preempted", "▼ Then preempted: it could have gone on.") : "",
      event.gap ? html("p", "faint", `${event.gap} passed since the step before.`) : "",
      waker >= 0 && !run.isWokenByMessage(column)
        ? html("p", "", "Woken by ", this.linkTo(run.columns[waker].event)) : "",
      ...someOf(woken, other => html("p", "", "Wakes ", this.linkTo(other)), 4),
      ...run.culprits.filter(it => run.columnOfCulprit(it) === column).flatMap(it => this.culprit(it)),
      ...this.calls(),
      ...run.fails && column === run.last && trace.at.some(Boolean)
        ? [html("p", "waiting", `Then the run fails: ${trace.property}`), ...sourceLines(trace, trace.at)] : [],
      html("p", "faint", readings.join(" · ")),
    ];
  }

  debugButton() {
    if (!this.run.fails || !this.trace.replay) return "";
    const command = `${this.trace.replay} --break-at ${this.event.step}`;
    const button = copyButton("Copy for gdb", command, html("code", "", command));
    button.title = command;
    return button;
  }

  /** @param {RunEvent} event */
  linkTo({step, task, text, column}) {
    return link(`${this.run.tasks[task]}, step ${step}: ${text}`, () => this.select(this.run, column));
  }

  /**
   * A note has a time and a place of its own. A fault's may be far from those of its step.
   * @param {RunEvent} note
   */
  note(note) {
    const {trace, run, event} = this;
    const mark = markOf(note);
    const text = html("p", `${note.kind} ${note.role}`, signOf(mark),
      note.task === event.task ? "" : `${run.tasks[note.task]}: `, note.text,
      note.time === event.time ? "" : html("span", "faint", ` at ${note.time}`));
    const elsewhere = String(note.at) !== String(event.at);
    const source = mark && elsewhere ? sourceLines(trace, note.at) : [];
    if (source.length === 0 && (mark || elsewhere)) text.append(" ", placeOf(trace, note.at));
    return html("div", `remark ${mark}`, text, ...source, ...this.message(note));
  }

  /**
   * What happened in other steps to the message that this event is about. One event of this step tells it.
   * @param {RunEvent} event
   */
  message(event) {
    const message = this.run.messages.get(event.message);
    if (!message) return [];
    const {send, faults, receives} = message;
    if (event !== [send, ...receives, ...faults].find(it => it.column === this.column)) return [];
    /** @param {string} words @param {RunEvent[]} events */
    const lines = (words, events) =>
      someOf(events.filter(it => it.column !== this.column), it => html("p", "journey", words, this.linkTo(it)), 4);
    return [
      ...lines("Sent by ", [send]), ...lines("Hit by a fault in ", faults),
      ...lines(event.role === "receive" ? "Also received by " : "Received by ", receives),
      receives.length === 0 && this.run.whole ? html("p", "journey lost", "✕ Never received.") : "",
    ];
  }

  /** @param {Culprit} culprit */
  culprit(culprit) {
    const {trace, run, event} = this;
    const {task, at} = culprit;
    if (!run.accesses.includes(culprit)) {
      return [
        html("p", "waiting", `At the end, ${task === event.task ? "it" : run.tasks[task]} `,
          ...doingOf(trace, culprit)),
        ...sourceLines(trace, [at[0] === event.at[0] ? 0 : at[0], at[1]]),
      ];
    }
    // Without its step, an access is only known to be some time before the end.
    if (culprit.step === 0) return [];
    return [
      html("p", "race", `${signOf("race")}${run.tasks[task]} `, ...doingOf(trace, culprit)), ...stackOf(culprit),
      ...run.accesses.filter(it => it !== culprit && it.step > 0).map(other => html("p", "journey", "It races with ",
        link(`${run.tasks[other.task]}, step ${other.step}`, () => this.select(run, run.columnOfCulprit(other))))),
    ];
  }

  calls() {
    const {run, event: {step}} = this;
    const open = run.calls.filter(it => it.began <= step && step <= (it.returned || Infinity));
    if (open.length === 0) return [];
    return [html("h3", "", "Calls under way"), ...someOf(open, call => callLine(run, call, this.select))];
  }
}

/** @param {TraceData} trace @param {Selected} selected @param {Select} select */
function showDetails(trace, selected, select) {
  byId("details").replaceChildren(...selected.column < 0
    ? [html("p", "faint", "The run failed before its first step.")] : new Details(trace, selected, select).draw());
  byId("details").scrollTop = 0;
}
