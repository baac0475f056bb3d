// Drives report.html as a reader would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before } from "node:test";
import { drawn, folder, here, shadowref, testPage } from "./harness.js";

const HOSTILE = ["<i>x", "</script><img src>", "=1+1", "\"'&amp; {{ 1 }}"];
const DITHER = "dither:resolution=64";
const PHONE = { viewport: { width: 390, height: 800 } };

before(() => {
  shadowref("render", "-o", "pass.exr", "--pass", "shadow", "--method", "opaque");
  shadowref("compare", "--out", "all", "--method", "all", ...HOSTILE.flatMap((name) => ["--image", `${name}=pass.exr`]));
  shadowref("compare", "--out", "motion", "--method", DITHER, "--method", "reference:spectral=false",
    "--shimmer", "--why", "--sun", "scene", "--sun", "1,-1,0");
  shadowref("compare", "--out", "frames", "--method", "opaque", "--frames", "0:1:4", "--size", "648x48");
  shadowref("compare", "--out", "visible", "--method", "opaque", "--method", "colored", "--rank-by", "visible");
});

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
  await drawn(page);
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

const picture = (page, selector) => drawn(page).then(() => page.$eval(selector, (canvas) => canvas.toDataURL()));
const showing = (page, selector, text) => page.locator(selector).getByText(text).first().waitFor();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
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
  assert.equal(await page.locator("img").count(), 1);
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
  const windows = () => page.$$eval(".panel canvas", (images) => {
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
  await page.click("#zoom-in");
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
  assert.equal(await page.locator("#plot .point").count(), record.methods.length - HOSTILE.length);
  assert.equal(await page.locator("#plot .point.best").count(), best.length);
  await page.keyboard.press("k");
  await page.locator("#plot .point.best").last().click();
  assert.ok(best.map((method) => method.name).includes(await page.textContent("#method-tag")));
});

testPage("the keyboard alone is enough", {}, async (page, record) => {
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter", "j", "j", "k"]) await page.keyboard.press(key);
  assert.equal(await page.textContent("#method-tag"), record.methods[3].name);
  await page.keyboard.press("b");
  assert.equal(await page.getAttribute('[value="beauty"]', "aria-pressed"), "true");
  await page.focus("#main");
  for (const key of ["ArrowUp", "Shift+ArrowRight"]) await page.keyboard.press(key);
  await reading(page, "58, 31");
});

for (const colorScheme of ["light", "dark"]) {
  // The driver does not set a stock Firefox's colour scheme.
  const only = colorScheme === "dark" && "chromium";
  testPage(`it follows a ${colorScheme} system, and can be switched`, { colorScheme, only }, async (page) => {
    const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    assert.equal(await isDark(), colorScheme === "dark");
    await page.click("#theme");
    assert.equal(await isDark(), colorScheme !== "dark");
  });
}

for (const out of ["all", "motion"]) {
  const phone = { out, only: "chromium", viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  testPage(`the report of ${out} fits a phone`, phone, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.ok((await page.locator("#main").boundingBox()).width > 320);
    const { x, y } = await pointIn(page, "#heat", 10.5 / 96, 10.5 / 64);
    await page.touchscreen.tap(x, y);
    await reading(page, "10, 10");
  });
}

testPage("the pictures are those of the files", { out: "motion" }, async (page, record) => {
  await choose(page, DITHER);
  await press(page, "v");
  const stem = record.methods.find((method) => method.name === DITHER).pictures;
  // Thousandths are within two codes in the dark, and the colours of FLIP's hundredths within a few.
  for (const [key, selector, file, tolerance] of [
    ["w", "#method-image", `${stem}.shadow`, 2], ["w", "#cover canvas", "reference.shadow", 2],
    ["w", "#heat canvas", `${stem}.error`, 8], ["a", "#method-image", `${stem}.artefacts`, 2],
    ["b", "#method-image", `${stem}.beauty`, 3], ["w", "#cover canvas", "reference.beauty", 3],
  ]) {
    await press(page, key);
    await drawn(page);
    const largest = await page.$eval(selector, async (canvas, base64) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
      await image.decode();
      const [stored, shown] = [image, canvas].map((source) => {
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(source, 0, 0);
        return context.getImageData(0, 0, image.width, image.height).data;
      });
      return stored.reduce((most, code, at) => Math.max(most, Math.abs(code - shown[at])), 0);
    }, readFileSync(join(folder, "motion/view-2", `${file}.png`), "base64"));
    assert.ok(largest <= tolerance, `${file}: ${largest}`);
  }
});

testPage("the address restores what was chosen", { out: "motion" }, async (page) => {
  await choose(page, DITHER);
  await press(page, "v", "s", "b", "+");
  const { x, y } = await pointIn(page, "#heat", 10.5 / 48, 10.5 / 32);
  await page.mouse.click(x, y);
  await moveTo(page, "#heat", 0.9, 0.9);
  const seen = async () => ({
    values: await reading(page, "34, 26"),
    texts: await page.locator('#method-tag, #zoom-reset, [aria-pressed="true"]').allTextContents(),
    view: await page.inputValue("#view"),
    picture: await picture(page, "#method-image"),
    pan: await page.$eval("#method-image", (canvas) => getComputedStyle(canvas).transform),
  });
  const chosen = await seen();
  await page.waitForFunction(() => location.hash.includes("pin=34,26"));
  const link = await page.evaluate(() => location.hash);
  await page.reload();
  assert.deepEqual(await seen(), chosen);

  await page.evaluate(() => (location.hash = "method=gone&view=9&mode=x&zoom=NaN&left=7&frame=-1&pin=9999,0"));
  await reading(page, "95, 0");
  assert.equal(await page.textContent("#zoom-reset"), "1×");
  await page.evaluate((hash) => (location.hash = hash), link);
  assert.deepEqual(await seen(), chosen);
  await press(page, "Escape");
  await page.waitForFunction(() => !location.hash.includes("pin"));
});

testPage("numbers follow the view, or say that they are means", { out: "motion" }, async (page, record) => {
  for (const view of [1, 0]) {
    await press(page, "v");
    const errors = record.methods.map((method) => method.views[view].error.toFixed(3));
    assert.notEqual(errors[1], record.methods[1].error.toFixed(3));
    for (const place of [".chips", "article"]) {
      assert.deepEqual(await page.locator(`${place} [data-score]`).allTextContents(), errors);
    }
    assert.ok((await page.textContent("#chips-caption")).includes(record.views[view].name));
  }
  await choose(page, DITHER);
  assert.ok((await page.textContent("#verdict")).includes(`Over all views: ${record.methods[1].why.sentence}`));
  for (const place of [".facts", "section:has(#ranking)", "#trade-offs", "#why"]) {
    assert.match(await page.textContent(place), /mean error/);
  }
  const causes = await page.locator("#why .causes dd").allTextContents();
  assert.deepEqual(causes.map((text) => text.length > 40), Array(5).fill(true));
});

testPage("chips and plot show the figure that ranks", { out: "visible" }, async (page, record) => {
  const figures = record.methods.map((method) => method.visible.toFixed(3));
  assert.deepEqual(await page.locator(".chips [data-score]").allTextContents(), figures);
  assert.equal(await page.textContent('#plot [data-method="1"] title'), `opaque: ${figures[1]}`);
});

for (const width of [1280, 390]) {
  const viewport = { width, height: 800 };
  testPage(`the plot ties a label to each best method at ${width}`, { viewport }, async (page, record) => {
    const labels = await page.$$eval("#plot text[data-label]", (texts) => texts.map((text) => {
      const [index, box] = [Number(text.dataset.label), text.getBBox()];
      const dot = document.querySelector(`#plot [data-method="${index}"]`).getBBox();
      const line = document.querySelector(`#plot line[data-label="${index}"]`);
      const reach = Math.hypot(line.x1.baseVal.value - dot.x - 5, line.y1.baseVal.value - dot.y - 5);
      const isInside = box.x >= 0 && box.x + box.width <= text.ownerSVGElement.getBoundingClientRect().width;
      return { index, reach, isInside, left: box.x, right: box.x + box.width, middle: box.y + box.height / 2 };
    }));
    const closest = record.methods.findIndex((method) => method.cost);
    record.methods.forEach((method, index) => {
      const isKey = method.best_trade_off || index === closest;
      assert.ok(!isKey || labels.some((label) => label.index === index), method.name);
    });
    for (const label of labels) {
      const covers = (other) =>
        other.left < label.right && other.right > label.left && Math.abs(other.middle - label.middle) < 12;
      assert.ok(label.reach < 6 && label.isInside && labels.filter(covers).length === 1, JSON.stringify(label));
    }
  });
}

testPage("what is said of memory allows for rays", {}, async (page, record) => {
  const tracers = record.methods.filter((method) => method.cost?.rays_per_pixel);
  assert.equal(await page.locator("#plot rect.point").count(), tracers.length);
  assert.match(await page.textContent("#trade-offs p"), /Squares trace rays/);
  assert.doesNotMatch(await page.textContent(".facts"), /for its memory/);
});

testPage("on a phone, names stay beside their numbers", PHONE, async (page) => {
  assert.ok(await page.$eval("html", (root) => root.scrollWidth <= root.clientWidth));
  await page.locator(".scroller").evaluate((scroller) => scroller.scrollTo(400, 0));
  const name = await page.locator("td.method").first().boundingBox();
  assert.ok((await page.locator("td.rank").first().boundingBox()).x < 0);
  assert.ok(name.x >= 0 && name.x + name.width < 200, JSON.stringify(name));
});

const TOUCH = { ...PHONE, only: "chromium", isMobile: true, hasTouch: true };
testPage("a finger scrolls past a zoomed gallery", TOUCH, async (page) => {
  await page.click("#zoom-in");
  const { x, y } = await pointIn(page, 'article[data-method="2"] .panel >> nth=0', 0.5, 0.5);
  const start = await page.evaluate(() => scrollY);
  const session = await page.context().newCDPSession(page);
  for (let step = 0; step < 10; step++) {
    const type = step ? "touchMove" : "touchStart";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y: y - 12 * step }] });
  }
  await page.waitForFunction((start) => scrollY > start + 50, start);
});

testPage("shortcuts work after the view menu is used", { out: "motion" }, async (page) => {
  assert.ok(await isAmber(page, "#main", 0.4, 0.4));
  await page.focus("#view");
  await page.selectOption("#view", "sun 1,-1,0");
  assert.ok(!(await isAmber(page, "#main", 0.4, 0.4)));
  // Both views' names begin with S.
  await press(page, "j", "s");
  assert.equal(await page.textContent("#method-tag"), DITHER);
  assert.equal(await page.getAttribute("#viewer", "data-mode"), "pair");
  assert.equal(await page.inputValue("#view"), "sun 1,-1,0");
});

testPage("a gallery picture reads out its own values", {}, async (page, record) => {
  for (const [name, values] of [["none", "1.000 1.000 1.000"], ["opaque", "0.000 0.000 0.000"]]) {
    const card = `article[data-method="${record.methods.findIndex((method) => method.name === name)}"]`;
    await moveTo(page, `${card} .panel >> nth=0`, 40.5 / 96, 30.5 / 64);
    await showing(page, card, `40, 30 · ${values}`);
    assert.equal(await isAmber(page, `${card} .panel >> nth=0`, 0.6, 0.4), false);
  }
});

testPage("motion plays, pauses and steps, with its FLIP and its values", { out: "motion" }, async (page) => {
  await choose(page, DITHER);
  await press(page, "m");
  await showing(page, "#frame", /[3-9] \/ 9/);
  await page.getByRole("button", { name: "Pause" }).click();
  const paused = await page.textContent("#frame");
  await page.waitForTimeout(400);
  assert.equal(await page.textContent("#frame"), paused);

  // A row across the edge of the pane's shadow, which crawls.
  const [pictures, errors, values, flips] = [new Set(), new Set(), new Set(), new Set()];
  for (let step = 0; step < 9; step++) {
    await press(page, ".");
    pictures.add(await picture(page, "#method-image"));
    errors.add(await picture(page, "#heat canvas"));
  }
  for (const x of [31, 32]) {
    await moveTo(page, "#heat", (x + 0.5) / 96, 30.5 / 64);
    for (let step = 0; step < 9; step++) {
      await press(page, ",");
      await drawn(page);
      values.add(`${x} ${(await reading(page, `${x}, 30`)).method}`);
      flips.add(`${x} ${await page.textContent("#flip-value")}`);
    }
  }
  assert.deepEqual([pictures, errors, values, flips].map((seen) => seen.size > 2), [true, true, true, true]);
  assert.equal(await page.textContent("#frame"), paused);
});

testPage("frames play and step, and read out the pixels that are kept", { out: "frames" }, async (page) => {
  await press(page, ",");
  assert.equal(await page.textContent("#frame"), "4 / 4");
  await moveTo(page, "#heat", 321 / 648, 21 / 48);
  assert.deepEqual((await reading(page, "320, 20")).method, [0, 0, 0]);
  await press(page, "p");
  await showing(page, "#frame", /^[1-3] /);
});

testPage("opening unpacks only what is in sight", { out: "frames" }, async (page) => {
  await page.addInitScript(() => {
    const decode = atob;
    window.unpacked = 0;
    window.atob = (text) => (window.unpacked++, decode(text));
  });
  await page.reload();
  await drawn(page);
  assert.equal(await page.evaluate(() => window.unpacked), 2);
});

testPage("keyboard zoom keeps the pixel that is being read", {}, async (page) => {
  await page.focus("#main");
  await press(page, ...Array(4).fill("Shift+ArrowLeft"), "Shift+ArrowUp", "Shift+ArrowUp", "+", "+", "+", "-");
  await reading(page, "8, 12");
  const [image, panel] = [await page.locator("#method-image").boundingBox(), await page.locator("#main").boundingBox()];
  const shares = [
    (image.x + (8.5 / 96) * image.width - panel.x) / panel.width,
    (image.y + (12.5 / 64) * image.height - panel.y) / panel.height,
  ];
  assert.equal(await page.textContent("#zoom-reset"), "4×");
  assert.ok(shares.every((share) => share > 0 && share < 1), `${shares}`);
});

testPage("the author's folder is nowhere in the page", {}, async (page, record) => {
  assert.ok(record.scene.startsWith(here));
  assert.match(await page.textContent("footer"), / · scene\.toml · /);
  assert.ok(!(await page.content()).includes(here));
});
