import { writeFileSync } from "node:fs";
import { test } from "vitest";
import { runLanguageCases } from "./language.ts";

// The test that starts this run judges the lines.
test("the language's cases", async () =>
  writeFileSync(process.env.LINES_FILE, JSON.stringify(await runLanguageCases())));
