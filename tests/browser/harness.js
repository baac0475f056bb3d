// Writes reports, and opens them in Chromium and in Firefox.
//
// SHADOWREF names the binary (default: target/release/shadowref), BROWSERS those to use (default: chromium,firefox),
// CHROMIUM and FIREFOX their programs (default: the ones on PATH), and SCREENSHOTS a folder for images of the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const here = fileURLToPath(new URL(".", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "shadowref-"));
export const binary = resolve(process.env.SHADOWREF ?? join(here, "../../target/release/shadowref"));

export function shadowref(command, ...flags) {
  execFileSync(binary, [command, join(here, "scene.toml"), "--quiet", "--spp", "16", ...flags], { cwd: folder });
}

function onPath(...names) {
  return process.env.PATH.split(delimiter).flatMap((path) => names.map((name) => join(path, name))).find(existsSync);
}

const LAUNCHERS = {
  chromium: () => chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  }),
  // This channel drives a stock Firefox, by WebDriver BiDi.
  firefox: () => firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
  }),
};
const browsers = {};

after(async () => {
  for (const browser of Object.values(browsers)) await browser.close();
  rmSync(folder, { recursive: true });
});

/** Waits until every picture in sight is drawn. */
export async function drawn(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.locator('main[aria-busy="false"]').waitFor();
}

/** A test of the report in `out`, which must also log no error and ask for nothing outside itself. */
export function testPage(name, { out = "all", file = "report.html", only, ...options }, check) {
  const kinds = process.env.BROWSERS?.split(",") ?? Object.keys(LAUNCHERS);
  for (const kind of kinds.filter((kind) => !only || kind === only)) {
    test(`${kind}: ${name}`, async (context) => {
      browsers[kind] ??= await LAUNCHERS[kind]();
      const page = await browsers[kind].newPage({ viewport: { width: 1280, height: 900 }, ...options });
      page.setDefaultTimeout(15_000);
      context.after(() => page.close());
      const url = pathToFileURL(join(folder, out, file)).href;
      const faults = [];
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => {
        if (!request.url().startsWith(url) && !request.url().startsWith("data:")) faults.push(request.url());
      });
      await page.goto(url);
      const isReport = file === "report.html";
      if (isReport) await drawn(page);
      await check(page, isReport && JSON.parse(readFileSync(join(folder, out, "metrics.json"), "utf8")));
      const { SCREENSHOTS } = process.env;
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${kind} ${name}.png`) });
      assert.deepEqual(faults, []);
    });
  }
}
