import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { manifestSchema } from "../src/abi/manifest.ts";

const FILE = new URL("../manifest.schema.json", import.meta.url);

test("manifest.schema.json is current (UPDATE_SCHEMA=1 rewrites it)", () => {
  const schema = { title: "An offload-ts plugin's manifest", ...z.toJSONSchema(manifestSchema, { io: "input" }) };
  if (process.env.UPDATE_SCHEMA) writeFileSync(FILE, `${JSON.stringify(schema, undefined, 2)}\n`);
  expect(JSON.parse(readFileSync(FILE, "utf8"))).toEqual(schema);
  expect(schema.properties.limits.properties.teams.description).toBe("The most teams along x, y and z");
});
