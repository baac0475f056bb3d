// Unpacks the pixel values that `planes.rs` packed, when they are first needed.

const PLANES = 6;
const CACHED_BLOCKS = Math.max(4, 2e8 / (2 * PLANES * columns * rows));
const unpacked = new Map();
const pageRead = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

function decodeVarints(bytes) {
  const values = new Int16Array(PLANES * columns * rows);
  for (let index = 0, at = 0, value = 0; index < values.length; index++) {
    let zigzag = bytes[at++];
    if (zigzag > 127) zigzag = (zigzag & 127) | (bytes[at++] << 7);
    if (zigzag > 16383) zigzag = (zigzag & 16383) | (bytes[at++] << 14);
    value = (value + ((zigzag >> 1) ^ -(zigzag & 1))) & 0xffff;
    values[index] = value;
  }
  const size = columns * rows;
  return Array.from({ length: PLANES }, (_, plane) => values.subarray(plane * size, (plane + 1) * size));
}

function restoreColour([red, green, blue]) {
  for (let pixel = 0; pixel < green.length; pixel++) {
    red[pixel] += green[pixel];
    blue[pixel] += green[pixel];
  }
  return [red, green, blue];
}

async function unpack(id) {
  // A block with nothing after it may still be arriving.
  if (!document.getElementById(id)?.nextSibling) await pageRead;
  const text = atob(document.getElementById(id).textContent);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return decodeVarints(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/** What `interpret` makes of a block's planes. The least recently used are forgotten. */
function block(id, interpret) {
  const planes = unpacked.get(id) ?? unpack(id).then(interpret);
  unpacked.delete(id);
  unpacked.set(id, planes);
  if (unpacked.size > CACHED_BLOCKS) unpacked.delete(unpacked.keys().next().value);
  return planes;
}

/** The shadow pass now chosen of `source`, a method's index or "reference". Colours are in thousandths. */
function passOf(source) {
  // A capture has no frames, and stays still.
  const moves = state.pass === "motion" && document.getElementById(`view-0-${source}-frame-0`);
  return block(`view-${state.view}-${source}-${moves ? `frame-${state.frame}` : "still"}`, (planes) => {
    return { rgb: restoreColour(planes), flip: planes[3], artefact: planes[4], alpha: planes[5] };
  });
}

/** The chosen view's light, as sRGB codes. */
function lightOfView() {
  return block(`view-${state.view}-reference-light`, (planes) => {
    return { direct: restoreColour(planes), ambient: restoreColour(planes.slice(3)) };
  });
}
