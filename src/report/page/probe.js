// The values at the probe. They come from the passes themselves, not from the 8-bit pictures.

let latestReading = 0;

async function showValues() {
  if (!state.probe) return;
  const [reading, { x, y }, cards] = [++latestReading, state.probe, state.cardsInSight];
  const passes = await Promise.all(["reference", state.method, ...cards.map(sourceOf)].map(passOf));
  if (reading !== latestReading) return;
  const pixel = (y / stride) * columns + x / stride;
  const [reference, method, ...ofCards] = passes.map(({ rgb, flip }) => ({
    colour: rgb.map((plane) => (plane[pixel] / 1000).toFixed(3)).join(" "),
    flip: flip[pixel] < 0 ? "not scored" : (flip[pixel] / 100).toFixed(2),
  }));
  find("#at").value = `${x}, ${y}`;
  find("#reference-value").value = reference.colour;
  find("#method-value").value = method.colour;
  find("#flip-value").value = method.flip;
  ofCards.forEach(({ colour, flip }, index) => {
    find(".values", cards[index]).value = `${x}, ${y} · ${colour} · FLIP ${flip}`;
  });
}

function showProbe() {
  const { classList } = document.body;
  classList.toggle("probing", state.probe !== null);
  classList.toggle("pinned", state.pinned);
  find("#unpin").hidden = !state.pinned;
  if (!state.probe) return;
  const { x, y } = probePlace();
  for (const { style } of [find(".stage"), ...state.cardsInSight]) {
    style.setProperty("--probe-x", `${x * 100}%`);
    style.setProperty("--probe-y", `${y * 100}%`);
  }
}

/** Moves the probe by whole pixels, pins it, and pans to keep it in sight. */
function moveProbe(right, down) {
  if (!state.probe) probeAt(MIDDLE);
  update({ probe: keptPixel(state.probe.x + right * stride, state.probe.y + down * stride), pinned: true });
  panToProbe();
}

watchPictures(["probe"], showValues);
watch(["probe", "pinned", "zoom", "left", "top", "cardsInSight"], showProbe);
find("#unpin").onclick = () => update({ pinned: false });
