/** Rewrites the tables of docs/benchmarks.md, and its chart, from the runs in `results`. */
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chartOf, fillPage, readResults } from "./page.ts";

const results = readResults(fileURLToPath(new URL("../../results", import.meta.url)));
const docs = new URL("../../../../docs/", import.meta.url);
const page = new URL("benchmarks.md", docs);
writeFileSync(page, fillPage(readFileSync(page, "utf8"), results));
writeFileSync(new URL("benchmarks.svg", docs), chartOf(results));
