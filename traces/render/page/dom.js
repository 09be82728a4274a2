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

/** @param {"wake" | "wait"} kind @param {string} d */
function arrow(kind, d, classes = "") {
  return svg("path", {class: `${kind} ${classes}`, d, "marker-end": `url(#head-${kind})`});
}

function arrowHeads() {
  return svg("defs", {}, ...["wake", "wait"].map(kind => svg(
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
