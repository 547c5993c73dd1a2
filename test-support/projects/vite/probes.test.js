import { writeFileSync } from "node:fs";
import { test } from "vitest";
import { probe } from "./shared/probes.js";

test("the probes run", async () => writeFileSync("report.json", await probe()), 120_000);
