// The values under the cursor. They come from the passes themselves, not from the 8-bit images.

const inflated = new Map();

/** An image set's R, G, B and FLIP per pixel, as little-endian 16-bit thousandths. FLIP is negative where unscored. */
function valuesOf(imageSet) {
  if (!inflated.has(imageSet)) {
    const packed = Uint8Array.from(atob(imageSet.dataset.values), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    inflated.set(imageSet, new Response(stream).arrayBuffer().then((buffer) => new DataView(buffer)));
  }
  return inflated.get(imageSet);
}

let latestReading = 0;

async function showValues() {
  if (!state.probe || !referenceImageSet().dataset.values) return;
  const reading = ++latestReading;
  const imageSets = await Promise.all([referenceImageSet(), methodImageSet()].map(valuesOf));
  if (reading !== latestReading) return;
  const { x, y } = state.probe;
  const pixelIn = (values) => [0, 1, 2, 3].map((at) => values.getInt16(((y * width + x) * 4 + at) * 2, true) / 1000);
  const [reference, method] = imageSets.map(pixelIn);
  const colour = (pixel) => pixel.slice(0, 3).map((value) => value.toFixed(3)).join(" ");
  find("#at").value = `${x}, ${y}`;
  find("#reference-value").value = colour(reference);
  find("#method-value").value = colour(method);
  find("#flip-value").value = method[3] < 0 ? "not scored" : method[3].toFixed(2);
}

function showProbe() {
  if (!state.probe) return;
  const share = (pixel, size, start) => `${((pixel + 0.5) / size - start) * state.zoom * 100}%`;
  const stage = find(".stage");
  stage.classList.add("probing");
  stage.style.setProperty("--probe-x", share(state.probe.x, width, state.left));
  stage.style.setProperty("--probe-y", share(state.probe.y, height, state.top));
}

/** Moves the probe by whole pixels, and pans to keep it in sight. */
function moveProbe(right, down) {
  if (!state.probe) probeAt(MIDDLE);
  const probe = { x: clamp(state.probe.x + right, 0, width - 1), y: clamp(state.probe.y + down, 0, height - 1) };
  const holding = (start, pixel, size) => clamp(start, (pixel + 1) / size - 1 / state.zoom, pixel / size);
  panTo(holding(state.left, probe.x, width), holding(state.top, probe.y, height));
  update({ probe });
}

watch(["probe", "method", "view"], showValues);
watch(["probe", "zoom", "left", "top"], showProbe);
