// Puts the addon's C into dist as a string, since a bundler would leave the files behind. It runs after tsc.
import { rmSync, writeFileSync } from "node:fs";
import { addonSource } from "../dist/native/addon-source.js";

const text = `// Made from the folder c by scripts/embed-c.mjs.\nexport const addonSource = () => ${JSON.stringify(addonSource())};\n`;
writeFileSync(new URL("../dist/native/addon-source.js", import.meta.url), text);
rmSync(new URL("../dist/native/addon-source.js.map", import.meta.url));
