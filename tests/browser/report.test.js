// Drives report.html in Chromium.
//
// SHADOWREF names the binary (default: target/release/shadowref), CHROMIUM the browser (default: the one on PATH),
// and SCREENSHOTS a folder for images of the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const here = fileURLToPath(new URL(".", import.meta.url));
const binary = resolve(process.env.SHADOWREF ?? join(here, "../../target/release/shadowref"));
const folder = mkdtempSync(join(tmpdir(), "shadowref-"));
const HOSTILE = ["<i>x", "</script><img src>", "=1+1", "\"'&amp; {{ 1 }}"];
let browser;

function shadowref(command, ...flags) {
  execFileSync(binary, [command, join(here, "scene.toml"), "--quiet", "--spp", "16", ...flags], { cwd: folder });
}

before(async () => {
  shadowref("render", "-o", "pass.exr", "--pass", "shadow", "--method", "opaque");
  shadowref("compare", "--out", "all", "--method", "all", ...HOSTILE.flatMap((name) => ["--image", `${name}=pass.exr`]));
  shadowref("compare", "--out", "motion", "--method", "dither:resolution=64", "--method", "reference:spectral=false",
    "--shimmer", "--why", "--sun", "scene", "--sun", "1,-1,0");
  const onPath = process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A test of the report in `out`, which must also log no error and ask for nothing outside itself. */
function testPage(name, { out = "all", ...options }, check) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const url = pathToFileURL(join(folder, out, "report.html")).href;
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      if (request.url() !== url && !request.url().startsWith("data:")) faults.push(request.url());
    });
    await page.goto(url);
    await check(page, JSON.parse(readFileSync(join(folder, out, "metrics.json"), "utf8")));
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    await page.close();
    assert.deepEqual(faults, []);
  });
}

const choose = (page, name) => page.locator(".chips .name").getByText(name, { exact: true }).click();

async function pointIn(page, selector, x, y) {
  await page.locator(selector).scrollIntoViewIfNeeded();
  const box = await page.locator(selector).boundingBox();
  return { x: box.x + x * box.width, y: box.y + y * box.height };
}

async function moveTo(page, selector, x, y) {
  const point = await pointIn(page, selector, x, y);
  await page.mouse.move(point.x, point.y);
}

async function drag(page, selector, from, to) {
  await moveTo(page, selector, ...from);
  await page.mouse.down();
  await moveTo(page, selector, ...to);
  await page.mouse.up();
}

/** Whether the screen is amber, not grey, at a place in a panel. */
async function isAmber(page, selector, x, y) {
  const png = await page.screenshot({ clip: { ...(await pointIn(page, selector, x, y)), width: 1, height: 1 } });
  return page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(image, 0, 0);
    const [red, , blue] = context.getImageData(0, 0, 1, 1).data;
    return red > blue + 60;
  }, png.toString("base64"));
}

async function reading(page, pixel) {
  await page.locator("#at").getByText(pixel, { exact: true }).waitFor();
  const numbers = async (id) => (await page.textContent(id)).split(" ").map(Number);
  return { reference: await numbers("#reference-value"), method: await numbers("#method-value") };
}

testPage("every method is shown, and hostile names stay text", {}, async (page, record) => {
  const names = record.methods.map((method) => method.name);
  assert.ok(names.length >= 20 && HOSTILE.every((name) => names.includes(name)));
  for (const place of [".chips", "#ranking", "article[data-method]"]) {
    assert.deepEqual(await page.locator(`${place} .name`).allTextContents(), names);
  }
  await choose(page, HOSTILE[0]);
  assert.equal(await page.textContent("#method-tag"), HOSTILE[0]);
  assert.equal(await page.locator("i:not([class]), img:not([alt])").count(), 0);
  assert.ok(await page.$$eval("img", (images) => images.every((image) => image.naturalWidth > 0)));
});

testPage("the wipe uncovers the reference", {}, async (page) => {
  await choose(page, "none");
  assert.deepEqual([await isAmber(page, "#main", 0.4, 0.4), await isAmber(page, "#main", 0.6, 0.4)], [true, false]);
  await drag(page, "#main", [0.5, 0.5], [0.9, 0.5]);
  assert.ok(await isAmber(page, "#main", 0.6, 0.4));
  await page.focus("#handle");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.getAttribute("#handle", "aria-valuenow"), "88");
});

testPage("flip swaps the images, and side by side shows both", {}, async (page) => {
  await choose(page, "none");
  await page.getByRole("button", { name: "Flip", exact: true }).click();
  assert.ok(!(await isAmber(page, "#main", 0.4, 0.4)));
  await page.click("#main");
  assert.ok(await isAmber(page, "#main", 0.6, 0.4));
  await page.keyboard.press("f");
  assert.ok(!(await isAmber(page, "#main", 0.6, 0.4)));
  await page.keyboard.press("s");
  assert.deepEqual([await isAmber(page, "#twin", 0.4, 0.4), await isAmber(page, "#main", 0.4, 0.4)], [true, false]);
});

testPage("zoom and pan stay in step across panels", {}, async (page) => {
  const windows = () => page.$$eval(".panel img", (images) => {
    const shown = images.filter((image) => image.checkVisibility()).map((image) => {
      const [inner, outer] = [image, image.closest(".panel")].map((element) => element.getBoundingClientRect());
      const shares = [inner.width / outer.width, (outer.x - inner.x) / inner.width, (outer.y - inner.y) / inner.height];
      return shares.map((share) => share.toFixed(2)).join(" ");
    });
    return [...new Set(shown)];
  });
  await page.click("#zoom-in");
  assert.deepEqual(await windows(), ["2.00 0.25 0.25"]);
  await drag(page, "#heat", [0.5, 0.5], [0.3, 0.6]);
  assert.deepEqual(await windows(), ["2.00 0.35 0.20"]);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.locator("#zoom-reset").getByText("2.8×").waitFor();
  await page.keyboard.press("0");
  assert.deepEqual(await windows(), ["1.00 0.00 0.00"]);
});

testPage("the values under the cursor are those of the passes", {}, async (page) => {
  await choose(page, "opaque");
  await moveTo(page, "#heat", 40.5 / 96, 30.5 / 64);
  const { reference, method } = await reading(page, "40, 30");
  assert.ok([0.8, 0.4, 0.1].every((value, channel) => Math.abs(reference[channel] - value) < 0.03), `${reference}`);
  assert.deepEqual(method, [0, 0, 0]);
  await page.keyboard.press("+");
  await moveTo(page, "#main", 0.5 / 48, 0.5 / 32);
  assert.deepEqual((await reading(page, "24, 16")).reference, [1, 1, 1]);
});

testPage("the table sorts by any column", {}, async (page, record) => {
  const order = () => page.$$eval("#ranking tbody tr", (rows) => rows.map((row) => Number(row.dataset.method)));
  const bytes = async () => (await order()).map((index) => record.methods[index].cost?.bytes);
  const known = record.methods.filter((method) => method.cost).map((method) => method.cost.bytes).sort((a, b) => a - b);
  const unknown = HOSTILE.map(() => undefined);
  await page.click("th.memory button");
  assert.deepEqual(await bytes(), [...known, ...unknown]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await bytes(), [...known.reverse(), ...unknown]);
  assert.equal(await page.getAttribute("th.memory", "aria-sort"), "descending");
});

testPage("the plot marks the best trade-offs, and its points choose a method", {}, async (page, record) => {
  const best = record.methods.filter((method) => method.best_trade_off);
  assert.equal(await page.locator("#plot circle").count(), record.methods.length - HOSTILE.length);
  assert.equal(await page.locator("#plot circle.best").count(), best.length);
  await page.keyboard.press("k");
  await page.locator("#plot circle.best").first().click();
  assert.ok(best.map((method) => method.name).includes(await page.textContent("#method-tag")));
});

testPage("the keyboard alone is enough", {}, async (page, record) => {
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter", "j", "j", "k"]) await page.keyboard.press(key);
  assert.equal(await page.textContent("#method-tag"), record.methods[3].name);
  await page.keyboard.press("b");
  const beauty = await page.getAttribute('article[data-method="3"] [data-layer="beauty"]', "src");
  assert.equal(await page.getAttribute("#method-image", "src"), beauty);
  await page.focus("#main");
  for (const key of ["ArrowUp", "Shift+ArrowRight"]) await page.keyboard.press(key);
  await reading(page, "58, 31");
});

for (const colorScheme of ["light", "dark"]) {
  testPage(`it follows a ${colorScheme} system, and can be switched`, { colorScheme }, async (page) => {
    const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    assert.equal(await isDark(), colorScheme === "dark");
    await page.click("#theme");
    assert.equal(await isDark(), colorScheme !== "dark");
  });
}

for (const out of ["all", "motion"]) {
  const phone = { out, viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  testPage(`the report of ${out} fits a phone`, phone, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.ok((await page.locator("#main").boundingBox()).width > 320);
    const { x, y } = await pointIn(page, "#heat", 10.5 / 96, 10.5 / 64);
    await page.touchscreen.tap(x, y);
    await reading(page, "10, 10");
  });
}

testPage("frames play, views change, and the causes are told", { out: "motion" }, async (page, record) => {
  await choose(page, "dither:resolution=64");
  assert.ok((await page.textContent("#verdict")).includes(record.methods[1].why.sentence));
  await page.keyboard.press("m");
  const first = await page.getAttribute("#method-image", "src");
  await page.waitForFunction((src) => document.querySelector("#method-image").src !== src, first);
  await page.keyboard.press("m");
  assert.ok(await isAmber(page, "#main", 0.4, 0.4));
  await page.selectOption("#view", "sun 1,-1,0");
  assert.ok(!(await isAmber(page, "#main", 0.4, 0.4)));
});
