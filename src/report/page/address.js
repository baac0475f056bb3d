// The state in the address, so that a reload or a copied link shows the same.

// Browsers refuse a page that rewrites its address too often.
const ADDRESS_MILLISECONDS = 350;
const DEFAULTS = { ...state };

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const named = (key, list) => Math.max(list.findIndex((item) => item.name === given.get(key)), 0);
  const oneOf = (key, choices) => (choices.includes(given.get(key)) ? given.get(key) : DEFAULTS[key]);
  function number(key, low, high) {
    const value = parseFloat(given.get(key));
    return Number.isNaN(value) ? DEFAULTS[key] : clamp(value, low, high);
  }
  const zoom = number("zoom", 1, LARGEST_ZOOM);
  const pin = given.get("pin")?.match(/^(\d+),(\d+)$/);
  update({
    method: named("method", record.methods),
    view: named("view", record.views),
    mode: oneOf("mode", ["flip", "pair"]),
    swapped: given.get("swapped") === "true",
    pass: oneOf("pass", ["beauty", "artefacts", ...(frameCount ? ["motion"] : [])]),
    frame: Math.floor(number("frame", 0, Math.max(frameCount - 1, 0))),
    playing: false,
    wipe: number("wipe", 0, 1),
    zoom,
    left: number("left", 0, 1 - 1 / zoom),
    top: number("top", 0, 1 - 1 / zoom),
    probe: pin ? keptPixel(Number(pin[1]), Number(pin[2])) : null,
    pinned: Boolean(pin),
  });
}

const PLAIN_KEYS = ["mode", "swapped", "pass", "frame", "wipe", "zoom", "left", "top"];

/** Methods and views go by name, so that a link outlives a change of rank. */
function address() {
  const given = new URLSearchParams({ method: record.methods[state.method].name });
  if (state.view) given.set("view", record.views[state.view].name);
  for (const key of PLAIN_KEYS.filter((key) => state[key] !== DEFAULTS[key])) {
    given.set(key, typeof state[key] === "number" ? Number(state[key].toFixed(5)) : state[key]);
  }
  if (state.pinned) given.set("pin", `${state.probe.x},${state.probe.y}`);
  return `#${given}`.replaceAll("%2C", ",").replaceAll("%3A", ":");
}

let writtenAddress, addressTimer;

function writeAddress() {
  if (addressTimer || address() === writtenAddress) return;
  writtenAddress = address();
  addressTimer = setTimeout(() => {
    addressTimer = null;
    writeAddress();
  }, ADDRESS_MILLISECONDS);
  history.replaceState(null, "", writtenAddress);
}

readAddress();
writtenAddress = address();
watch([...PLAIN_KEYS, "method", "view", "probe", "pinned"], writeAddress);
addEventListener("hashchange", readAddress);
