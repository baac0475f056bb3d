// Runs a driver, and posts its two images. A driver exports `setUp(job)`, which returns `draw(shadowed, offset)`.
// That gives one frame as linear RGBA floats, bottom row first.

const post = (name, body) => fetch(name, { method: "POST", body });
const fail = (error) => post("error", `${error?.message ?? error}`);
addEventListener("error", (event) => fail(event.error ?? event));
addEventListener("unhandledrejection", (event) => fail(event.reason));

/** Loads a classic script of an npm package. */
globalThis.loadScript = (path) =>
  new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`cannot load ${path}`));
    document.head.append(Object.assign(document.createElement("script"), { src: `modules/${path}`, onload, onerror }));
  });

const job = await (await fetch("job.json")).json();
const driver = await import("./driver.js");

// An engine that fits its maps to the camera's projection would refit them under jitter, which blurs its aliasing.
// It draws one larger frame instead, from which the same samples are picked.
const samples = job.jitter.length;
const fitting = Math.max(1, Math.floor(8192 / Math.max(job.width, job.height)));
const scale = driver.supersamples && samples > 1 ? Math.min(samples > 16 ? 8 : 4, fitting) : 1;
const [width, height] = [job.width * scale, job.height * scale];
const draw = await driver.setUp({ ...job, width, height, scene: "scene.glb" });

async function capture(shadowed) {
  const mean = new Float32Array(job.width * job.height * 3);
  let frame;
  for (const offset of job.jitter) {
    frame = (driver.supersamples && frame) || (await draw(shadowed, offset));
    const [column, row] = offset.map((shift) => Math.floor((shift + 0.5) * scale));
    for (let at = 0; at < mean.length; at++) {
      const pixel = Math.floor(at / 3);
      const [x, y] = [(pixel % job.width) * scale + column, Math.floor(pixel / job.width) * scale + row];
      mean[at] += frame[4 * ((height - 1 - y) * width + x) + (at % 3)] / samples;
    }
  }
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${job.height}, ${job.width}, 3)}`;
  return new Blob([Uint8Array.of(0x93), "NUMPY", Uint8Array.of(1, 0, 118, 0), `${header.padEnd(117)}\n`, mean]);
}

await post("shadowed", await capture(true));
await post("unshadowed", await capture(false));
