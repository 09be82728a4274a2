// Finding steps by their text, task, location or source line.

/**
 * The columns with an event that has every word of the query. "#12" is step 12.
 * @param {TraceData} trace @param {Run} run @param {string} query
 * @returns {number[]}
 */
function findColumns(trace, run, query) {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (terms.length === 0 || run.last < 0) return [];
  if (terms.length === 1 && /^#\d+$/.test(terms[0])) {
    const step = Number(terms[0].slice(1));
    const column = run.columnOf(step);
    return run.columns[column].event.step === step ? [column] : [];
  }
  /** @type {Set<number>} */
  const found = new Set();
  for (const {task, text, kind, at: [scenario, code], column} of run.events) {
    const all = [
      run.tasks[task], text, kind === "preempted" || kind === "fault" ? kind : "",
      trace.strings[scenario], trace.strings[code], trace.sources[scenario], trace.sources[code],
    ].join(" ").toLowerCase();
    if (terms.every(term => all.includes(term))) found.add(column);
  }
  return [...found];
}

/** @param {Selected} selected @param {number} column */
function isMatch({matches}, column) {
  return matches[bisect(matches, it => it >= column)] === column;
}
