// Exports a scene, captures it in three.js, and scores the captures beside shadowref's `threejs` preset.

import { execFileSync } from "node:child_process";
import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import validator from "gltf-validator";
import { captureAll } from "./browser.js";

const USAGE = "usage: node score.js [SCENE] [--shadowref PROGRAM] [--out DIR] [--check] [-- COMPARE FLAGS]";
/** The size that three.js's manual suggests. With its default of 0, every two-sided surface shadows itself. */
const bias = -0.0001;
const RUNS = {
  engine: { ambient: 0, bias },
  "engine-ambient": { ambient: 1, bias },
  "engine-unbiased": { ambient: 0, bias: 0 },
};
const PRESETS = ["threejs", "threejs:depth_bias=0"];
/** With --check, the first of each pair must score within this share of the second's error. */
const PAIRS = [
  ["engine-ambient", "engine", 0.001],
  [PRESETS[0], "engine", 0.1],
  [PRESETS[1], "engine-unbiased", 0.1],
];

function readArguments() {
  const all = process.argv.slice(2);
  const split = all.includes("--") ? all.indexOf("--") : all.length;
  const options = {
    shadowref: { type: "string", default: "shadowref" },
    out: { type: "string", default: "shadowref-out" },
    check: { type: "boolean" },
    help: { type: "boolean", short: "h" },
  };
  const { values, positionals } = parseArgs({ args: all.slice(0, split), options, allowPositionals: true });
  const scene = positionals[0] ?? fileURLToPath(new URL("scene.toml", import.meta.url));
  return { ...values, scene, compareFlags: all.slice(split + 1) };
}

async function validate(glb) {
  const { issues } = await validator.validateBytes(new Uint8Array(await readFile(glb)));
  const errors = issues.messages.filter(({ severity }) => severity === 0);
  if (errors.length > 0) throw new Error(`${glb} is not valid glTF: ${JSON.stringify(errors, null, 2)}`);
}

async function faults(out) {
  const { methods } = JSON.parse(await readFile(path.join(out, "metrics.json"), "utf8"));
  const error = (wanted) => methods.find(({ name }) => name === wanted).error;
  const apart = PAIRS.filter(([one, other, share]) => !(Math.abs(error(one) / error(other) - 1) <= share));
  return apart.map(([one, other]) => `${one} scores ${error(one)}, and ${other} ${error(other)}`);
}

async function main({ scene, shadowref, out, check, help, compareFlags }) {
  if (help) return console.log(USAGE);
  const run = (...args) => execFileSync(shadowref, args, { stdio: "inherit" });
  const captures = path.join(out, "captures");
  const glb = path.join(captures, "scene.glb");
  await mkdir(captures, { recursive: true });
  run("export", scene, "-o", glb);
  await validate(glb);

  const files = await captureAll(glb, RUNS, captures);
  const images = Object.entries(files).flatMap(([name, shots]) => ["--image", `${name}=${shots.join(",")}`]);
  const methods = PRESETS.flatMap((preset) => ["--method", preset]);
  run("compare", scene, ...methods, ...images, "--out", out, ...compareFlags);
  for (const fault of check ? await faults(out) : []) {
    console.error(`failed: ${fault}`);
    process.exitCode = 1;
  }
}

try {
  await main(readArguments());
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
