import { expect, test } from "vitest";
import { arrange } from "../src/launch/placement.ts";

const [small, medium, large, huge] = [64, 512, 1024, 8192].map((bytes) => ({ bytes }));
const span = (memory, offset = 0, bytes = memory.bytes - offset) => ({ memory, offset, bytes });
const ROOM = { bindings: 2, bindingBytes: 1024 };

test("arrays of one buffer share its binding", () => {
  const { buffers, offsets, direct } = arrange([span(large, 4, 8), span(small), span(large, 999)], ROOM);
  expect([buffers, offsets]).toEqual([
    [0, 1, 0],
    [4, 0, 999],
  ]);
  expect(direct).toMatchObject([span(large), span(small)]);
});

test("a buffer past the limit is bound through an aligned window", () => {
  const { offsets, direct } = arrange([span(huge, 4100, 5)], ROOM);
  expect([offsets, direct]).toMatchObject([[4], [{ offset: 4096, bytes: 16 }]]);
  expect(() => arrange([span(huge, 0, 4), span(huge, 4100, 4)], ROOM)).toThrow(/4112 bytes.* is 1024/);
});

test("the shortest arrays are gathered in the last binding, and keep their alignment", () => {
  const { buffers, offsets, scratchBytes } = arrange([span(large, 35, 2), span(medium), span(small)], ROOM);
  expect([buffers, offsets, scratchBytes]).toEqual([[1, 0, 1], [3, 0, 16], 80]);
  expect(() => arrange([span(large), span({ ...large }), span(small)], ROOM)).toThrow(/3 buffers for 2 bindings/);
});
