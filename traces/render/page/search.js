// Finding steps by their text, task, time, location or source line.

/** @type {Record<string, number>} */
const NANOSECONDS = {ns: 1, us: 1e3, "µs": 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9};

/**
 * Reads "250ms" or "1h0.5s", exactly. `precision` is what its last digit is worth.
 * @param {string} text
 */
function parseTime(text) {
  let [value, precision, length] = [BigInt(0), BigInt(1), 0];
  for (const [part, whole, fraction = "", unit] of text.matchAll(/(\d+)(?:\.(\d+))?(ns|us|µs|ms|s|m|h)/gy)) {
    const [worth, divisor] = [BigInt(NANOSECONDS[unit]), BigInt(`1${"0".repeat(fraction.length)}`)];
    value += BigInt(whole + fraction) * worth / divisor;
    precision = worth / divisor;
    length += part.length;
  }
  return length > 0 && length === text.length ? {value, precision} : null;
}

/**
 * Remembers the answers, because a long run asks about a few texts over and over.
 * @template T
 * @param {(text: string) => T} answer
 * @returns {(text: string) => T}
 */
function remembered(answer) {
  /** @type {Map<string, T>} */
  const answers = new Map();
  return text => entryOf(answers, text, answer);
}

const timeOf = remembered(text => (parseTime(text) || {value: BigInt(-1)}).value);

/**
 * Tells which times a word stands for: that very time if the run has it, or else "1.2s" for 1.2s up to 1.3s.
 * @param {Run} run @param {string} word
 * @returns {(time: string) => boolean}
 */
function timeTest(run, word) {
  const wanted = parseTime(word);
  if (!wanted) return () => false;
  const {value, precision} = wanted;
  if (run.events.some(event => timeOf(event.time) === value)) return time => timeOf(time) === value;
  return time => timeOf(time) >= value && timeOf(time) < value + precision;
}

/**
 * Tells which texts have a word. "bank.hpp:3" is not in "bank.hpp:30", nor is "5s" in "15s".
 * @param {string} word
 */
function textTest(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`${parseTime(word) ? "(^|[^\\d.])" : ""}${literal}${/:\d+$/.test(word) ? "(?!\\d)" : ""}`);
  return remembered(text => pattern.test(text.toLowerCase()));
}

/**
 * @typedef {object} Findable  An event, or something else that the details of a step show.
 * @property {number} column
 * @property {number} task
 * @property {string} text
 * @property {Locations} at
 * @property {string} [time]
 * @property {string} [kind]
 * @property {string} [role]
 */

/**
 * What belongs to a step without being an event. The line at which a task is stuck is only here.
 * @param {TraceData} trace @param {Run} run
 * @returns {Findable[]}
 */
function findablesBeyondEvents(trace, run) {
  if (!run.fails) return [];
  /** @type {Locations} */
  const nowhere = [0, 0];
  return [
    ...run.culprits.map(it => ({
      column: run.columnOfCulprit(it), task: it.task, text: [it.doing, it.aside, ...it.frames].join("\n"), at: it.at,
    })),
    ...run.calls.map(it => ({column: run.columnOfCall(it), task: it.task, text: callText(it), at: nowhere})),
    {column: run.last, task: run.columns[run.last].event.task, text: "", at: trace.at},
  ];
}

/**
 * The columns with an event that has every word of the query. "#12" is step 12.
 * @param {TraceData} trace @param {Run} run @param {string} query
 * @returns {number[]}
 */
function findColumns(trace, run, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 || run.last < 0) return [];
  if (words.length === 1 && /^#\d+$/.test(words[0])) {
    const step = Number(words[0].slice(1));
    const column = run.columnOf(step);
    return run.columns[column].event.step === step ? [column] : [];
  }
  const tests = words.map(word => {
    const [has, isAt] = [textTest(word), timeTest(run, word)];
    /** @param {number} index */
    const inPlace = index => index > 0 && (has(trace.strings[index]) || has(trace.sources[index]));
    /** @param {string} kind */
    const inMark = kind => kind in MARKS && has(MARKS[kind].name);
    return (/** @type {Findable} */ {task, text, at, time = "", kind = "", role = ""}) =>
      has(text) || has(run.tasks[task]) || at.some(inPlace) || inMark(kind) || inMark(role) || isAt(time);
  });
  /** @type {Set<number>} */
  const found = new Set();
  for (const findables of [run.events, findablesBeyondEvents(trace, run)]) {
    for (const it of findables) if (tests.every(test => test(it))) found.add(it.column);
  }
  return [...found].sort((a, b) => a - b);
}

/** @param {Selected} selected @param {number} column */
function isMatch({matches}, column) {
  return matches[bisect(matches, it => it >= column)] === column;
}
