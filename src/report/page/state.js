// What the reader has chosen. The page's other scripts follow this one in a single module.

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const cycle = (index, by, count) => (index + by + count) % count;

const record = JSON.parse(find("#record").textContent);
const display = JSON.parse(find("#display").textContent);
const [width, height] = record.size;
const hasFrames = record.views[0].is_frame;
/** The length of the shimmer path. */
const frameCount = findAll('[id^="view-0-reference-frame-"]').length;
const LARGEST_ZOOM = 64;

/** The page keeps every `stride`th pixel of each row and column. */
const { stride } = display;
const [columns, rows] = record.size.map((side) => Math.ceil(side / stride));

function keptPixel(x, y) {
  const kept = (place, count) => clamp(Math.floor(place / stride), 0, count - 1) * stride;
  return { x: kept(x, columns), y: kept(y, rows) };
}

// `left`, `top` and `wipe` are shares of the image; `probe` is a pixel, which follows the pointer unless `pinned`.
const state = {
  method: 0, view: 0, mode: "wipe", swapped: false, pass: "shadow", frame: 0, playing: false,
  wipe: 0.5, zoom: 1, left: 0, top: 0, probe: null, pinned: false, cardsInSight: [],
};
const watchers = [];

/** Calls `draw` now, and whenever one of `keys` changes. */
function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

function update(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
}

function showInViewer(method) {
  update({ method });
  find("#viewer").scrollIntoView({ block: "nearest" });
}
