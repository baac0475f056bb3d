// The page that `shadowref check` leaves when a case fails.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before } from "node:test";
import { binary, folder, here, testPage } from "./harness.js";

const check = (...flags) => spawnSync(binary, ["check", "suite.toml", "--spp", "8", ...flags], { cwd: folder, encoding: "utf8" });

function writeSuite(method) {
  const scene = JSON.stringify(join(here, "scene.toml"));
  const text = `format = 1\nno_worse = true\n[[case]]\nname = "it's <b>"\nscene = ${scene}\nmethod = "${method}"`;
  writeFileSync(join(folder, "suite.toml"), text);
}

let result;
before(() => {
  writeSuite("colored");
  assert.equal(check("--bless").status, 0);
  writeSuite("none");
  [result] = JSON.parse(check("--json").stdout).cases;
});

for (const width of [1280, 390]) {
  const options = { out: "shadowref-out", file: "failures.html", viewport: { width, height: 900 } };
  testPage(`failures at ${width} pixels show both errors, flip, and offer a command`, options, async (page) => {
    const errors = await page.locator(".errors b").allTextContents();
    assert.deepEqual(errors, [result.error, result.blessed_error].map((error) => error.toFixed(4)));
    assert.equal(await page.locator(".bar").count(), await page.locator("figure").count());

    const first = () => page.locator("figure img").first().getAttribute("alt");
    assert.equal(await first(), "Blessed");
    await page.locator("button.flip").click();
    assert.equal(await first(), "Present");
    await page.locator("figure").first().click();
    assert.equal(await first(), "Blessed");

    await page.locator(".copy").click();
    const command = await page.evaluate(() => getSelection().toString());
    const words = spawnSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" }).stdout.trim().split("\n");
    assert.deepEqual(words, ["shadowref", "check", "suite.toml", "--bless", "--allow-worse", "--case=it's <b>", "--spp=8"]);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
}
