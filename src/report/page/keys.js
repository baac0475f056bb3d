// The keyboard.

const cycle = (index, by, count) => (index + by + count) % count;
const togglePass = (pass) => update({ pass: state.pass === pass ? "shadow" : pass });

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
  m: () => frameCount && togglePass("motion"),
  t: toggleTheme,
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(0.5),
  0: () => zoomBy(0),
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  SHORTCUTS[event.key.toLowerCase()]?.();
};

find("#main").onkeydown = (event) => {
  if (!ARROWS[event.key] || event.altKey) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
  if (event.target.id === "handle") update({ wipe: clamp(state.wipe + (right - down) * 0.02, 0, 1) });
  else moveProbe(right, down);
};
