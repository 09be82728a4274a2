// All that is known about the selected step.

/** @param {TraceData} trace @param {Locations} at */
function sourceLines(trace, at) {
  return at.filter(Boolean).map(index =>
    html("div", "source", html("span", "faint", trace.strings[index]), html("code", "", trace.sources[index])));
}

/** @param {TraceData} trace @param {Selected} selected @param {Select} select */
function showDetails(trace, {run, column}, select) {
  if (column < 0) {
    byId("details").replaceChildren(html("p", "faint", "The run failed before its first step."));
    return;
  }
  const [event, ...notes] = run.eventsOf(column);
  /** @param {number} other */
  const stepLink = other => {
    const {step, task, text} = run.columns[other].event;
    return link(`${run.tasks[task]}, step ${step}: ${text}`, () => select(run, other));
  };
  /** @param {RunEvent} note */
  const noteLine = ({kind, task, text}) =>
    html("p", kind, kind === "fault" ? "◆ " : "", task === event.task ? text : `${run.tasks[task]}: ${text}`);
  const {waker} = run.columns[column];
  const woken = run.columns.filter(it => it.waker === column).map(it => it.event.column);
  const stuck = run.culprits.filter(it => run.lastColumnOf(it.task) === column);
  const readings = run.fails ? trace.plots.map(plot => `${plot.name} ${readingText(plot, event.step)}`) : [];

  byId("details").replaceChildren(
    html("h3", "", `${run.fails ? "Failing" : "Passing"} run`),
    html("h2", "", `Step ${event.step} · ${run.tasks[event.task]} · ${event.time}`),
    html("p", "", event.text),
    ...someOf(notes, noteLine),
    event.kind === "preempted" ? html("p", "preempted", "▼ Then preempted: it could have gone on.") : "",
    event.gap ? html("p", "faint", `${event.gap} passed since the step before.`) : "",
    ...sourceLines(trace, event.at),
    waker >= 0 ? html("p", "", "Woken by ", stepLink(waker)) : "",
    ...someOf(woken, other => html("p", "", "Wakes ", stepLink(other)), 4),
    ...stuck.flatMap(({doing, at}) => [
      html("p", "waiting", `At the end, it ${doing}`),
      ...sourceLines(trace, [at[0] === event.at[0] ? 0 : at[0], at[1]]),
    ]),
    html("p", "faint", readings.join(" · ")));
}
