import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { probe } from "./shared/probes.js";

test("the probes run", async () => writeFileSync("report.json", await probe()));
