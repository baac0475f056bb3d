// Zoom and pan, which every panel shares, and what pointers do on a panel.

const CLICK_SLACK = 4;
const MIDDLE = { x: 0.5, y: 0.5 };

function panTo(left, top, zoom = state.zoom) {
  const most = 1 - 1 / zoom;
  update({ zoom, left: clamp(left, 0, most), top: clamp(top, 0, most) });
}

/** Keeps still the point `about`, given as shares of a panel. */
function zoomBy(factor, about = MIDDLE) {
  const zoom = clamp(state.zoom * factor, 1, LARGEST_ZOOM);
  const shrink = 1 / state.zoom - 1 / zoom;
  panTo(state.left + about.x * shrink, state.top + about.y * shrink, zoom);
}

/** Where the probe is, as shares of a panel. */
function probePlace() {
  const share = (pixel, size, start) => ((pixel + 0.5) / size - start) * state.zoom;
  return { x: share(state.probe.x, width, state.left), y: share(state.probe.y, height, state.top) };
}

function panToProbe() {
  const holding = (start, pixel, size) => clamp(start, (pixel + 1) / size - 1 / state.zoom, pixel / size);
  panTo(holding(state.left, state.probe.x, width), holding(state.top, state.probe.y, height));
}

/** Keeps the pixel that is being read in sight. */
function zoomOnProbe(factor) {
  if (!state.probe) return zoomBy(factor);
  zoomBy(factor, probePlace());
  panToProbe();
}

function placeIn(panel, event) {
  const box = panel.getBoundingClientRect();
  return { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
}

function probeAt({ x, y }) {
  update({ probe: keptPixel((state.left + x / state.zoom) * width, (state.top + y / state.zoom) * height) });
}

/** A click pins the pixel under it, or unpins the one that it falls on. */
function pinAt(place, panel) {
  const [before, marker] = [state.probe, state.pinned && probePlace()];
  probeAt(place);
  const distance = Math.hypot((marker.x - place.x) * panel.clientWidth, (marker.y - place.y) * panel.clientHeight);
  const onPin = state.pinned && (distance < CLICK_SLACK || (before.x === state.probe.x && before.y === state.probe.y));
  update({ pinned: !onPin });
}

function followPointers(panel) {
  const pressed = new Map();
  const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  let start, pinched;

  function drag(before, now) {
    const [from, to] = [placeIn(panel, before), placeIn(panel, now)];
    const other = [...pressed.values()].find((event) => event.pointerId !== now.pointerId);
    const wiping = panel.id === "main" && state.mode === "wipe" && (state.zoom === 1 || start.target.id === "handle");
    if (other) zoomBy(gap(now, other) / (gap(before, other) || 1), placeIn(panel, other));
    else if (wiping) update({ wipe: clamp(to.x, 0, 1) });
    else panTo(state.left + (from.x - to.x) / state.zoom, state.top + (from.y - to.y) / state.zoom);
  }

  panel.onpointerdown = (event) => {
    if (event.button !== 0) return;
    start = event;
    pinched = pressed.size > 0;
    pressed.set(event.pointerId, event);
    panel.setPointerCapture(event.pointerId);
    if (!state.pinned) probeAt(placeIn(panel, event));
  };
  panel.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) {
      drag(pressed.get(event.pointerId), event);
      pressed.set(event.pointerId, event);
    }
    if (!state.pinned) probeAt(placeIn(panel, event));
  };
  panel.onpointercancel = (event) => pressed.delete(event.pointerId);
  const flips = () => panel.id === "main" && state.mode === "flip";
  panel.onpointerup = (event) => {
    const isClick = pressed.delete(event.pointerId) && !pinched && gap(start, event) < CLICK_SLACK;
    if (isClick && flips()) flip();
    else if (isClick) pinAt(placeIn(panel, event), panel);
  };
  panel.ondblclick = (event) => {
    if (!flips()) zoomBy(event.shiftKey ? 0.5 : 2, placeIn(panel, event));
  };
  // A bare wheel scrolls the page. A trackpad's pinch arrives with Ctrl.
  panel.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(2 ** (-clamp(event.deltaY, -25, 25) / 50), placeIn(panel, event));
  }, { passive: false });
}

watch(["zoom", "left", "top"], () => {
  for (const key of ["zoom", "left", "top"]) document.body.style.setProperty(`--${key}`, state[key]);
  document.body.classList.toggle("zoomed", state.zoom > 1);
  find("#zoom-reset").textContent = `${Number(state.zoom.toFixed(1))}×`;
});

findAll(".panel").forEach(followPointers);
// On its way to a button the pointer leaves the probe at an edge, so only a pinned one is followed.
for (const [button, factor] of [["#zoom-in", 2], ["#zoom-out", 0.5]]) {
  find(button).onclick = () => (state.pinned ? zoomOnProbe : zoomBy)(factor);
}
find("#zoom-reset").onclick = () => zoomBy(0);
