// The keyboard.

const togglePass = (pass) => choosePass(state.pass === pass ? "shadow" : pass);

const SHORTCUTS = {
  j: () => update({ method: cycle(state.method, 1, record.methods.length) }),
  k: () => update({ method: cycle(state.method, -1, record.methods.length) }),
  v: () => update({ view: cycle(state.view, 1, record.views.length) }),
  w: () => update({ mode: "wipe" }),
  f: flip,
  s: () => update({ mode: "pair" }),
  b: () => togglePass("beauty"),
  a: () => togglePass("artefacts"),
  p: togglePlaying,
  ",": () => stepBy(-1),
  ".": () => stepBy(1),
  m: () => frameCount && togglePass("motion"),
  t: toggleTheme,
  escape: () => update({ pinned: false }),
  "+": () => zoomOnProbe(2),
  "=": () => zoomOnProbe(2),
  "-": () => zoomOnProbe(0.5),
  0: () => zoomBy(0),
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

document.onkeydown = (event) => {
  const shortcut = SHORTCUTS[event.key.toLowerCase()];
  if (!shortcut || event.ctrlKey || event.metaKey || event.altKey) return;
  // The view menu keeps the focus once used, and would take a letter as the start of a view's name.
  if (event.target.matches("select") && event.key.length === 1) event.preventDefault();
  shortcut();
};

find("#main").onkeydown = (event) => {
  if (!ARROWS[event.key] || event.altKey) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
  if (event.target.id === "handle") update({ wipe: clamp(state.wipe + (right - down) * 0.02, 0, 1) });
  else moveProbe(right, down);
};
