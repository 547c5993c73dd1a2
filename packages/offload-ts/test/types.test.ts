import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runNode } from "./support.ts";

test("parameters, arguments and results are inferred, and misuse does not compile", async () => {
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  expect(await runNode([tsc, "--project", "test/types"])).toEqual({ status: 0, stdout: "", stderr: "" });
});
