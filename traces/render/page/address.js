// The page's address, which names the selected step: "#step=120", or "#step=7&run=passing".

/** Safari refuses more than 100 changes of address in ten seconds, which a held key would make. */
const PROMPT_CHANGES = 50;
const COUNTED_FOR_MS = 10000;
const LATE_CHANGE_MS = 250;

class Address {
  constructor() {
    this.recentChanges = 0;
    this.timer = 0;
  }

  /** The step is 0 if the address names none. */
  static read() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const step = fields.get("step") || "";
    return {step: /^\d+$/.test(step) ? Number(step) : 0, passing: fields.get("run") === "passing"};
  }

  /** @param {Selected} selected */
  follow({run, column}) {
    clearTimeout(this.timer);
    if (column < 0) return;
    const hash = `#step=${run.columns[column].event.step}${run.fails ? "" : "&run=passing"}`;
    if (hash === location.hash) return;
    if (this.recentChanges < PROMPT_CHANGES) this.write(hash);
    else this.timer = setTimeout(() => this.write(hash), LATE_CHANGE_MS);
  }

  /** @param {string} hash */
  write(hash) {
    ++this.recentChanges;
    setTimeout(() => --this.recentChanges, COUNTED_FOR_MS);
    try {
      // In place, so that Back leaves the page and does not retrace every step.
      history.replaceState(null, "", hash);
    } catch {
      // A page in a sandboxed frame has no address to change.
    }
  }
}
