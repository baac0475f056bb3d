// Checks GLB files with Khronos's validator: node validate.js FILE…

import { readFile } from "node:fs/promises";
import validator from "gltf-validator";

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(await readFile(file)));
  const errors = issues.messages.filter(({ severity }) => severity === 0);
  console.log(errors.length ? `FAIL  ${file}: ${JSON.stringify(errors, null, 2)}` : `ok    ${file}`);
  if (errors.length) process.exitCode = 1;
}
