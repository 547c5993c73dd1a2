import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, check, ints } from "./support/kernels.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

onEveryFlavour((open) => {
  test("a listener hears of each step until it unsubscribes, even beside one that throws", async () => {
    const complaints = vi.spyOn(console, "error").mockImplementation(() => {});
    const { runtime, device } = await open();
    const events = [];
    runtime.subscribe((event) => event.type === "launch" && JSON.parse("{"));
    const unsubscribe = runtime.subscribe((event) => events.push(event));
    await device.run(add, 2, { x: ints(1, 2), by: 1 });
    unsubscribe();
    await device.run(add, 2, { x: ints(1, 2), by: 1 });
    expect(events).toEqual(
      [
        { type: "compile", kernel: "add", milliseconds: expect.any(Number) },
        { type: "alloc", bytes: 8 },
        { type: "copy", direction: "to", bytes: 8 },
        { type: "launch", kernel: "add", range: [2, 1, 1] },
        { type: "copy", direction: "from", bytes: 8 },
        { type: "free", bytes: 8 },
      ].map((event) => ({ ...event, device: "fake:0" })),
    );
    expect(complaints).toHaveBeenCalledTimes(2);
  });

  test("OFFLOAD_TRACE writes a Chrome trace, with the device's times where it has them", async () => {
    const folder = mkdtempSync(join(tmpdir(), "offload trace é"));
    vi.stubEnv("OFFLOAD_TRACE", join(folder, "trace.json"));
    const { runtime, device, plugin } = await open();
    await device.run(add, 1, { x: ints(1), by: 1 });
    const queue = device.queue();
    for (let count = 0; count < 1100; count++) queue.run(check, 1, { bad: false });
    await queue.finish();
    await expect(queue.run(check, 1, { bad: true })).rejects.toThrow("out of bounds");
    await runtime.close();
    const { traceEvents } = JSON.parse(readFileSync(join(folder, "trace.json"), "utf8"));
    rmSync(folder, { recursive: true });
    const timing = plugin.elapsed ? { dur: 1500, args: { clock: "device" } } : { args: { clock: "host" } };
    const spans = traceEvents.filter(({ cat }) => cat === "copy" || cat === "launch");
    expect(spans.slice(0, 4)).toMatchObject([
      { name: "copy to device", tid: 1, ...timing },
      { name: "add", tid: 1, ...timing },
      { name: "copy from device", tid: 1, ...timing },
      { name: "check", tid: 2, ...timing },
    ]);
    expect(spans).toHaveLength(1104);
    expect(traceEvents).toContainEqual({
      ph: "M",
      name: "process_name",
      pid: 1,
      args: { name: "fake:0", timeOrigin: performance.timeOrigin },
    });
  });
});

test("OFFLOAD_DEBUG logs every decision, mapping, copy and launch", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  vi.stubEnv("OFFLOAD_DEBUG", "1");
  const { device } = await openChecked({}, {}, {});
  const x = ints(1, 2);
  await device.data({ tofrom: [x] }, () => device.run(add, 2, { x, by: 1 }));
  expect(log.mock.calls.map(([line]) => line.replace(/in [\d.]+ ms/, "in N ms").replace("offload: ", ""))).toEqual([
    expect.stringMatching(/^fake:0: one, discrete memory: The device cannot reach/),
    expect.stringMatching(/^plugins\[1\]: skipped: It lacks/),
    "the default device is fake:0, and the policy is default",
    "fake:0: map bytes [0, 8), held by 1 data and 0 enter",
    "fake:0: start",
    "fake:0: alloc 8 bytes",
    "fake:0: copy 8 bytes to the device",
    "fake:0: compile add in N ms",
    "fake:0: launch add over [2, 1, 1]",
    "fake:0: unmap bytes [0, 8)",
    "fake:0: copy 8 bytes from the device",
    "fake:0: free 8 bytes",
  ]);
});
