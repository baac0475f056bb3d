// Draws the pictures that are in sight from their planes, as `encoded.rs` draws the PNG files.

const SRGB_STEPS = 16384;
const SRGB_CODES = Uint8Array.from({ length: SRGB_STEPS + 1 }, (_, step) => {
  const light = step / SRGB_STEPS;
  return Math.round(255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055));
});
const LINEAR = Float32Array.from({ length: 4096 }, (_, code) => {
  return code <= 10 ? code / 255 / 12.92 : ((code / 255 + 0.055) / 1.055) ** 2.4;
});
const srgbCode = (light) => SRGB_CODES[light >= 1 ? SRGB_STEPS : light > 0 ? (light * SRGB_STEPS + 0.5) | 0 : 0];
/** From thousandths to light, dimmed where a pixel is not scored. */
const shadowGain = (flip) => (flip < 0 ? 0.0003 : 0.001);

/** Each fills one channel of RGBA `bytes`. */
const PAINTERS = {
  shadow(bytes, channel, { rgb, flip }) {
    const values = rgb[channel];
    for (let at = 0; at < flip.length; at++) {
      bytes[4 * at + channel] = srgbCode(0.5 * values[at] * shadowGain(flip[at]));
    }
  },
  beauty(bytes, channel, { rgb, alpha }, light) {
    const [values, direct, ambient] = [rgb[channel], light.direct[channel], light.ambient[channel]];
    for (let at = 0; at < alpha.length; at++) {
      bytes[4 * at + channel] = srgbCode((LINEAR[direct[at]] * values[at] * alpha[at]) / 255000 + LINEAR[ambient[at]]);
    }
  },
  artefacts(bytes, channel, { rgb: [red, green, blue], flip, artefact }) {
    for (let at = 0; at < flip.length; at++) {
      const grey = (0.2126 * red[at] + 0.7152 * green[at] + 0.0722 * blue[at]) * shadowGain(flip[at]);
      const colour = artefact[at] && display.artefacts[artefact[at] - 1];
      bytes[4 * at + channel] = colour ? colour[channel] : srgbCode(0.2 * Math.min(grey, 1));
    }
  },
  heat(bytes, channel, { flip }) {
    const ramp = Uint8Array.from({ length: 101 }, (_, step) => display.heat[Math.round(step * 2.55)][channel]);
    for (let at = 0; at < flip.length; at++) bytes[4 * at + channel] = ramp[clamp(flip[at], 0, 100)];
  },
};

const scratch = new ImageData(columns, rows);
scratch.data.fill(255);
/** For each canvas, the picture that it was last asked for. */
const wanted = new Map();
let picturesPending = 0;

function countPending(change) {
  picturesPending += change;
  find("main").setAttribute("aria-busy", picturesPending > 0);
}

/** Shows `source` on `canvases`, as its error map or else as the chosen pass. */
async function paint(canvases, source, isHeat) {
  const plain = state.pass === "motion" || (state.pass === "artefacts" && source === "reference");
  const kind = isHeat ? "heat" : plain ? "shadow" : state.pass;
  const key = [source, kind, state.view, state.pass === "motion" && state.frame].join();
  if (wanted.get(canvases[0]) === key) return;
  wanted.set(canvases[0], key);
  countPending(1);
  const [pass, light] = await Promise.all([passOf(source), kind === "beauty" && lightOfView()]);
  if (wanted.get(canvases[0]) === key) {
    for (const channel of [0, 1, 2]) PAINTERS[kind](scratch.data, channel, pass, light);
    for (const canvas of canvases) {
      Object.assign(canvas, { width: columns, height: rows }).getContext("2d").putImageData(scratch, 0, 0);
    }
  }
  countPending(-1);
}

const sourceOf = (card) => card.dataset.method ?? "reference";

function showPictures() {
  paint(findAll("#cover canvas, #twin canvas"), "reference", false);
  paint([find("#method-image")], state.method, false);
  paint([find("#heat canvas")], state.method, true);
  for (const card of state.cardsInSight) {
    for (const canvas of findAll("canvas", card)) paint([canvas], sourceOf(card), canvas.matches(".heat"));
  }
}

/** Calls `draw` whenever other pictures are shown, or one of `keys` changes. */
function watchPictures(keys, draw) {
  watch(["method", "view", "pass", "frame", "cardsInSight", ...keys], draw);
}

const sight = new IntersectionObserver((entries) => {
  const cardsInSight = new Set(state.cardsInSight);
  for (const { target, isIntersecting } of entries) cardsInSight[isIntersecting ? "add" : "delete"](target);
  update({ cardsInSight: [...cardsInSight] });
}, { rootMargin: "200px" });
findAll("article").forEach((card) => sight.observe(card));
watchPictures([], showPictures);
