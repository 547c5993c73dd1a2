import { createSimulator as simulateAmd } from "@offload-ts/backend-gcn-sim";
import { createSimulator as simulateNvidia } from "@offload-ts/backend-nvptx-sim";
import { expect, onTestFinished, test } from "vitest";
import { createRuntime } from "../src/index.ts";

const nvidia = (...devices) => simulateNvidia({ check: "all", machine: { version: 1, devices } });
const amd = (...systems) =>
  simulateAmd({ check: "all", machine: { version: 1, systems: systems.map((devices) => ({ devices })) } });
const [DIRECT, STAGED] = [["between"], ["from", "to"]];

test.each([
  ["two NVIDIA cards", [nvidia({}, {})], DIRECT],
  ["an NVIDIA card and an integrated device", [nvidia({}, { architecture: "sm_87", integrated: true })], STAGED],
  ["two AMD cards", [amd([{}, { target: "gfx1100" }])], DIRECT],
  ["an AMD card and an APU", [amd([{}, { target: "gfx1103", integrated: true }])], STAGED],
  ["cards of two plugins", [nvidia({}), amd([{}])], STAGED],
])("a copy between %s", async (_name, plugins, route) => {
  const runtime = await createRuntime({ plugins });
  onTestFinished(() => runtime.close());
  const [first, second] = runtime.devices;
  const [source, target, back] = [first.alloc("i32", 4), second.alloc("i32", 4), new Int32Array(4)];
  await Promise.all([first.copy(source, Int32Array.of(1, 2, 3, 4)), second.fill(target, 9)]);
  // On the source's queue, and then on the target's.
  for (const [at, queue] of [first, second].entries()) {
    const copies = [];
    const unsubscribe = runtime.subscribe((event) => event.type === "copy" && copies.push(event.direction));
    await queue.copy(target.subarray(at, at + 1), source.subarray(2 + at, 3 + at));
    unsubscribe();
    expect(copies).toEqual(route);
  }
  await second.copy(back, target);
  expect([...back]).toEqual([3, 4, 9, 9]);
  for (const array of [source, target]) array.free();
});
