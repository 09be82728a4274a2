// Text from a trace enters the page only through these functions, and only as text nodes.

/** @typedef {Node | string} Child */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} classes @param {Child[]} children */
function html(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} classes @param {number} x @param {number} y @param {number} width @param {number} height */
function box(classes, x, y, width, height) {
  return svg("rect", {class: classes, x, y, width: Math.max(width, 0), height});
}

/** @param {string} classes @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
function line(classes, x1, y1, x2, y2) {
  return svg("line", {class: classes, x1, y1, x2, y2});
}

const LETTER_WIDTH = 6.2;

/**
 * Cut to fit `room` by an estimate, because measuring each label would force a layout.
 * @param {string} classes @param {number} x @param {number} y @param {string} text
 */
function label(classes, x, y, text, room = Infinity) {
  const most = Math.max(Math.floor(room / LETTER_WIDTH), 1);
  return svg("text", {class: classes, x, y}, text.length > most ? text.slice(0, most - 1) + "…" : text);
}

/** @param {"wake" | "wait" | "message"} kind @param {string} d */
function arrow(kind, d, classes = "") {
  return svg("path", {class: `${kind} ${classes}`, d, "marker-end": `url(#head-${kind})`});
}

function arrowHeads() {
  return svg("defs", {}, ...["wake", "wait", "message"].map(kind => svg(
    "marker",
    {id: `head-${kind}`, markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4,
      orient: "auto"},
    svg("path", {class: `head-${kind}`, d: "M0 .5 8 4 0 7.5z"}))));
}

/** @param {string} text @param {() => void} action */
function link(text, action) {
  const button = html("button", "link", text);
  button.addEventListener("click", action);
  return button;
}

/**
 * A page that is served without TLS, or within a frame, may not use the clipboard. Then the text is selected.
 * @param {string} name @param {string} text @param {HTMLElement} shown  Holds the text; added to the page if need be.
 */
function copyButton(name, text, shown) {
  const button = html("button", "copy", name);
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      if (!shown.isConnected) /** @type {HTMLElement} */ (button.parentElement).after(shown);
      /** @type {Selection} */ (getSelection()).selectAllChildren(shown);
      button.textContent = "Selected: press Ctrl+C";
    }
  });
  button.addEventListener("blur", () => button.replaceChildren(name));
  return button;
}

/**
 * The first few items, and a button for more, since there may be thousands.
 * @template T
 * @param {T[]} items @param {(item: T) => Node} draw
 * @returns {Node[]}
 */
function someOf(items, draw, count = 12) {
  const shown = items.slice(0, count).map(draw);
  if (items.length <= count) return shown;
  const more = html("p", "", link(
    `and ${items.length - count} more`, () => more.replaceWith(...someOf(items.slice(count), draw, 200))));
  return [...shown, more];
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * The value of a key, which `make` gives if the map has none yet.
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {(key: K) => V} make
 */
function entryOf(map, key, make) {
  let value = map.get(key);
  if (value === undefined) map.set(key, value = make(key));
  return value;
}

/**
 * Cuts names that all differ to `most` letters, so that they still do.
 * @param {string[]} names @param {number} most
 */
function shortened(names, most) {
  /** @param {string} name */
  const cut = (name, room = most) => name.length > room ? `${name.slice(0, room - 1)}…` : name;
  /** @type {Map<string, string[]>} */
  const alike = new Map();
  for (const name of names) entryOf(alike, cut(name), () => []).push(name);
  /** @type {Set<string>} */
  const taken = new Set();
  return names.map((name, index) => {
    let short = cut(name);
    const group = alike.get(short) || [];
    if (group.length > 1) {
      // Keep the start, and the part where it differs from its neighbour.
      const other = group[group[0] === name ? 1 : 0];
      let same = 0;
      while (same < name.length && name[same] === other[same]) ++same;
      const head = Math.floor(most / 3);
      short = cut(`${name.slice(0, head)}…${name.slice(Math.min(same - 2, name.length - (most - head - 1)))}`);
    }
    if (taken.has(short)) short = `${cut(short, most - String(index).length - 2)} #${index}`;
    taken.add(short);
    return short;
  });
}
