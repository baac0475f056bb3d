// What the reader has chosen. The page's other scripts follow this one in a single module.

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const record = JSON.parse(find("#record").textContent);
const [width, height] = record.size;

// `left`, `top` and `wipe` are shares of the image; `probe` is a pixel.
const state = {
  method: 0, view: 0, mode: "wipe", swapped: false, pass: "shadow", frame: 0, playing: false,
  wipe: 0.5, zoom: 1, left: 0, top: 0, probe: null,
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

/** The images and values of a gallery card in the chosen view. */
const imageSetOf = (card) => findAll(".image-set", card)[state.view];
const referenceImageSet = () => imageSetOf(find("#reference"));
const methodImageSet = () => imageSetOf(find(`article[data-method="${state.method}"]`));

function showInViewer(method) {
  update({ method });
  find("#viewer").scrollIntoView({ block: "nearest" });
}
