// The flame graph: builds the call tree, and draws the part of it that is in view.
/* exported buildTree, drawFlame, timeMatching */
"use strict";

/**
 * @typedef {{name: string, label: string, location: string | null,
 *   source: [number, number, number] | null}} ProfiledFunction source is a file and its first and last line
 */
/** @typedef {{index: number, id: number, parent: CallNode | null, children: CallNode[], micros: number}} CallNode */

const ROW_HEIGHT = 24;
/** Frames narrower than this share of the view are merged, which keeps large profiles quick. */
const NARROWEST = 0.004;

/**
 * Gives a root above the outermost frames, and the frames by index. A node's time includes its children's.
 * @param {[number | null, number, number][]} frames parent, function and self time in µs
 */
function buildTree(frames) {
  /** @type {CallNode} */
  const root = { index: -1, id: -1, parent: null, children: [], micros: 0 };
  /** @type {CallNode[]} */
  const nodes = [];
  for (const [parentIndex, id, micros] of frames) {
    const parent = parentIndex === null ? root : nodes[parentIndex];
    const node = { index: nodes.length, id, parent, children: [], micros };
    parent.children.push(node);
    nodes.push(node);
  }
  for (const node of [root, ...nodes].reverse()) {
    node.children.sort((a, b) => b.micros - a.micros);
    if (node.parent) node.parent.micros += node.micros;
  }
  return { root, nodes };
}

/**
 * The time under matching functions, counting nested matches once.
 * @param {CallNode} node
 * @param {(id: number) => boolean} matches
 * @returns {number}
 */
function timeMatching(node, matches) {
  if (node.parent && matches(node.id)) return node.micros;
  return node.children.reduce((sum, child) => sum + timeMatching(child, matches), 0);
}

/**
 * Greens and yellows for the script's functions, blues for those built in.
 * @param {ProfiledFunction} entry
 */
function hueOf(entry) {
  const hash = Array.from(entry.name).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  return entry.location ? 45 + (hash % 65) : 185 + (hash % 30);
}

/**
 * Draws `focus` at full width, under its callers.
 * @param {HTMLElement} container
 * @param {{functions: ProfiledFunction[], root: CallNode, focus: CallNode, chosen: number | null,
 *   matches: (id: number) => boolean, onPick: (node: CallNode) => void}} view
 */
function drawFlame(container, { functions, root, focus, chosen, matches, onPick }) {
  const drawn = document.createDocumentFragment();
  let rows = 0;

  /** @type {(tag: string, row: number, left: number, width: number) => HTMLElement} */
  const box = (tag, row, left, width) => {
    const element = document.createElement(tag);
    element.className = "frame";
    element.style.cssText = `top:${row * ROW_HEIGHT}px;left:${left * 100}%;width:${width * 100}%`;
    rows = Math.max(rows, row + 1);
    return drawn.appendChild(element);
  };

  /** @type {(node: CallNode, row: number, left: number, width: number) => HTMLElement} */
  const place = (node, row, left, width) => {
    const entry = functions[node.id];
    const share = `${((100 * node.micros) / root.micros).toFixed(1)}%`;
    const frame = box("button", row, left, width);
    frame.id = `frame-${node.index}`;
    frame.classList.toggle("match", matches(node.id));
    frame.classList.toggle("chosen", node.id === chosen);
    frame.textContent = width > 0.12 ? `${entry.label} · ${share}` : entry.label;
    frame.title = `${entry.name} (${entry.location ?? "built in"})\n${node.micros / 1000} ms, ${share}`;
    frame.style.setProperty("--hue", String(hueOf(entry)));
    frame.addEventListener("click", () => onPick(node));
    return frame;
  };

  /** @type {(parent: CallNode, row: number, left: number) => void} */
  const placeChildren = (parent, row, left) => {
    const widthOf = (/** @type {CallNode} */ node) => node.micros / focus.micros;
    const wide = parent.children.filter((child) => widthOf(child) >= NARROWEST);
    for (const child of wide) {
      place(child, row, left, widthOf(child));
      placeChildren(child, row + 1, left);
      left += widthOf(child);
    }
    const narrow = parent.children.slice(wide.length);
    if (narrow.length > 0) {
      const merged = box("span", row, left, narrow.reduce((sum, child) => sum + widthOf(child), 0));
      merged.classList.add("merged");
      merged.textContent = merged.title = `${narrow.length.toLocaleString("en")} more`;
    }
  };

  const path = [];
  for (let node = focus; node.parent; node = node.parent) path.unshift(node);
  path.forEach((node, row) => place(node, row, 0, 1).classList.toggle("outer", node !== focus));
  placeChildren(focus, path.length, 0);
  const keyboardAt = container.contains(document.activeElement) && document.activeElement?.id;
  container.replaceChildren(rows > 0 ? drawn : "The program ended before the first sample.");
  container.style.height = `${Math.max(rows, 1) * ROW_HEIGHT}px`;
  if (keyboardAt) (document.getElementById(keyboardAt) ?? container).focus({ preventScroll: true });
}
