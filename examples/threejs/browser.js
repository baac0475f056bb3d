// Runs engine.js in headless Chromium. Its requests are answered from disk, so nothing listens on a port.

import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const HERE = path.dirname(fileURLToPath(import.meta.url));
const ORIGIN = "http://localhost";
const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM to its path");
  return found;
}

/** Captures `glb` under each of `runs`, settings by name. Returns each run's three files. */
export async function captureAll(glb, runs, folder) {
  // Chromium's sandbox cannot start as root.
  const chromiumSandbox = process.getuid?.() !== 0;
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS, chromiumSandbox });
  try {
    const page = await browser.newPage();
    page.on("console", (message) => message.type() === "error" && console.error(message.text()));
    await page.route("**/*", (route) => {
      const { origin, pathname } = new URL(route.request().url());
      const file = pathname === "/scene.glb" ? glb : path.join(HERE, pathname);
      return origin === ORIGIN && existsSync(file) ? route.fulfill({ path: file }) : route.abort();
    });
    await page.goto(`${ORIGIN}/index.html`);
    const files = {};
    for (const [run, settings] of Object.entries(runs)) {
      const inPage = async (settings) => (await import("/engine.js")).capture("/scene.glb", settings);
      files[run] = [];
      for (const [shot, url] of Object.entries(await page.evaluate(inPage, settings))) {
        const file = path.join(folder, `${run}-${shot}.exr`);
        await writeFile(file, Buffer.from(url.split(",")[1], "base64"));
        files[run].push(file);
      }
    }
    return files;
  } finally {
    await browser.close();
  }
}
