import { DEFINITION } from "@offload-ts/core/internal";
import { expect, test } from "vitest";
import { kernel } from "../src/index.ts";

test.each([
  ["y[i] = x[i]", [12], true],
  ["y[i] = x[i] > 0 ? 1 : 2", [12], true],
  ["y[i * w + j] = i", [3, 4], true],
  ["y[j * 3 + i] = i", [3, 4], true],
  ["y[(i * 2 + j) * 2 + k] = 1", [3, 2, 2], true],
  ["y[i] = 1", [11], false],
  ["y[i + 1] = 1", [11], false],
  ["y[2 * i] = 1", [6], false],
  ["y[i + j] = 1", [3, 4], false],
  ["y[i * w + j] = 1", [4, 3], false],
  ["y[i] += 1", [12], false],
  ["y[x[i]] = 1", [12], false],
  ["if (x[i] > 0) y[i] = 1", [12], false],
  ["if (x[i] > 0) return; y[i] = 1", [12], false],
  ["y[i] = 1; x[i] = y[11 - i]", [12], false],
])("`%s` over %j overwrites 12 elements: %s", (text, extents, expected) => {
  const item = ["i", "j", "k"].slice(0, extents.length);
  const body = new Function("{ y, x, w }", `{ ${item} }`, text);
  const range = [...extents, 1, 1].slice(0, 3);
  const facts = { rank: extents.length, range, values: [12, 12, 4], aliases: undefined, aligned: true };
  const definition = kernel({ y: "i32[]", x: "i32[]", w: "i32" }, body)[DEFINITION];
  expect(definition.overwrites(0, facts)).toBe(expected);
});
