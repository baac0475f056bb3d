// Zoom and pan, which every panel shares, and what pointers do on a panel.

const LARGEST_ZOOM = 64;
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

function placeIn(panel, event) {
  const box = panel.getBoundingClientRect();
  return { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
}

function probeAt({ x, y }) {
  const pixel = (start, share, size) => clamp(Math.floor((start + share / state.zoom) * size), 0, size - 1);
  update({ probe: { x: pixel(state.left, x, width), y: pixel(state.top, y, height) } });
}

function followPointers(panel) {
  const pressed = new Map();
  const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  let start;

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
    pressed.set(event.pointerId, event);
    panel.setPointerCapture(event.pointerId);
    probeAt(placeIn(panel, event));
  };
  panel.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) {
      drag(pressed.get(event.pointerId), event);
      pressed.set(event.pointerId, event);
    }
    probeAt(placeIn(panel, event));
  };
  panel.onpointercancel = (event) => pressed.delete(event.pointerId);
  const flips = () => panel.id === "main" && state.mode === "flip";
  panel.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && flips() && gap(start, event) < CLICK_SLACK) flip();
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
find("#zoom-in").onclick = () => zoomBy(2);
find("#zoom-out").onclick = () => zoomBy(0.5);
find("#zoom-reset").onclick = () => zoomBy(0);
