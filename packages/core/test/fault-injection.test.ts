import { afterEach, expect, test, vi } from "vitest";
import { createRuntime, OffloadError } from "../src/index.ts";
import { fakePlugin, NOTHING_LIVE } from "./support/fake-plugin.ts";
import { add, check, ints, mix, sum } from "./support/kernels.ts";

/** These have done their job even when they report an error. */
const DONE_ANYWAY = ["free", "unload", "stop", "destroyStream", "releaseEvent", "wait"];
const MAY_BE_ASYNC = ["scan", "stop", "load", "unload", "copyIn", "copyOut", "copy", "fill", "launch", "wait"];

/** Uses every kind of operation, on two queues, and waits only at the end. Returns when each result is due. */
async function program(device, { x, y, z, out }, due) {
  const other = device.queue();
  const resident = device.alloc("i32", 4);
  try {
    device.fill(resident.subarray(0, 2), 5);
    device.copy(resident.subarray(2), resident.subarray(0, 2));
    device.enter({ to: [x] });
    device.run(check, 1, { bad: false });
    device.run(add, 4, { x, by: 1 });
    due.y = device.run(mix, 4, { x, y });
    other.waitFor(device.run(mix, 4, { x, y: resident }));
    due.out = other.copy(out, resident);
    device.waitFor(other);
    due.x = device.exit({ from: [x] });
    due.z = device.data({ tofrom: [z] }, () => void device.run(add, 4, { x: z, by: 7 }));
    await due.z;
    return await device.run(sum, 4, { x: resident });
  } finally {
    resident.free();
  }
}

const start = () => ({ x: ints(1, 2, 3, 4), y: ints(1, 1, 1, 1), z: ints(0, 1, 2, 3), out: ints(9, 9, 9, 9) });
const RESULTS = { x: ints(2, 3, 4, 5), y: ints(5, 6, 7, 8), z: ints(7, 8, 9, 10), out: ints(17, 18, 19, 20) };

/** Runs the program while the driver's call number `target` fails. Returns false if it makes no such call. */
async function runWithFault(options, how, target) {
  let calls = 0;
  let failed: string | undefined;
  let armed = true;
  const intercept = (name, call) => {
    const lost = how === "a lost device" && failed !== undefined;
    if (!lost && (!armed || calls++ !== target)) return call();
    failed ??= name;
    const error = how === "a lost device" ? new OffloadError("DEVICE_LOST", "status 999") : new Error("status 999");
    const fail = () => {
      throw error;
    };
    const done = DONE_ANYWAY.includes(name) ? call() : undefined;
    const isLate = done !== undefined || (how === "a rejection" && MAY_BE_ASYNC.includes(name));
    return isLate ? Promise.resolve(done).then(fail) : fail();
  };
  const warnings = vi
    .spyOn(console, "warn")
    .mockImplementation(() => {})
    .mockClear().mock.calls;
  const plugin = fakePlugin({ ...options, intercept });
  const runtime = await createRuntime({ plugins: [{ ...plugin, poolBytes: options.poolBytes }] });
  const errors = new Set();
  const note = (error) => void errors.add(error);
  const context = () => `call ${target} (${failed})`;

  if (runtime.devices.length > 0) {
    const device = runtime.device();
    const [arrays, due] = [start(), {}];
    const total = await program(device, arrays, due).catch(note);
    await device.finish().catch(note);
    if (errors.size === 0) expect([total, arrays], context()).toEqual([74, RESULTS]);
    let behindFailure = false;
    for (const name of ["y", "out", "x", "z"]) {
      const succeeded = await due[name]?.then(() => true, note);
      const allowed = succeeded ? [RESULTS[name]] : [start()[name], ...(behindFailure ? [] : [RESULTS[name]])];
      expect(allowed, `${name} after ${context()}`).toContainEqual(arrays[name]);
      behindFailure ||= !succeeded;
    }
    // An array that the failure overtook may still be getting its zeros.
    await vi.waitFor(() => expect(device.stats(), context()).toMatchObject({ mappings: 0, liveBytes: 0 }));

    if (failed !== undefined) {
      armed = false;
      const again = await program(device, start(), {}).catch((error) => error.code);
      expect(again, context()).toBe(how === "a lost device" ? "DEVICE_LOST" : 74);
    }
  }
  await runtime.close().catch(note);

  const reports = [...errors, ...runtime.skipped.map(({ reason }) => reason), ...warnings.flat()].map(String);
  if (failed === undefined) expect(reports).toEqual([]);
  // A device that is lost while it is being closed has nobody left to tell.
  else if (how !== "a lost device" || reports.length > 0) {
    expect(reports, context()).toEqual([expect.stringContaining("status 999")]);
  }
  for (const error of errors) expect(error, context()).toBeInstanceOf(OffloadError);
  expect(plugin.live, context()).toEqual(NOTHING_LIVE);
  if (how !== "a lost device") expect(plugin.violations, context()).toEqual([]);
  return failed !== undefined;
}

afterEach(() => vi.restoreAllMocks());

const PLUGINS = {
  "no streams": {},
  "only the required symbols": { extras: false, delay: () => 1, poolBytes: 0 },
  streams: { streams: true, delay: () => 1 },
  "streams that are already done": { streams: true, poolBytes: 0 },
};

test.each(
  Object.keys(PLUGINS).flatMap((name) => ["a throw", "a rejection", "a lost device"].map((how) => [name, how])),
)("with %s, %s at any driver call gives one error, leaks nothing and spoils no array", async (name, how) => {
  let target = 0;
  while (await runWithFault(PLUGINS[name], how, target)) target++;
  expect(target).toBeGreaterThan(25);
});

test.each(["record", "recover"])("a stream whose %s keeps failing ends the device", async (symbol) => {
  const intercept = (name, call) => {
    if (name === symbol) throw new Error("status 7");
    return call();
  };
  const runtime = await createRuntime({ plugins: [fakePlugin({ streams: true, intercept })] });
  const device = runtime.device();
  await expect(device.run(check, 1, { bad: true })).rejects.toThrow(OffloadError);
  await expect(device.finish()).rejects.toMatchObject({
    code: "DEVICE_LOST",
    message: expect.stringMatching(/status 7/),
  });
  await runtime.close();
});
