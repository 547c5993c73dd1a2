import { afterEach, describe, expect, test, vi } from "vitest";
import { createRuntime, OffloadError } from "../src/index.ts";
import { createRuntimeFrom } from "../src/internal.ts";
import { fakeCpu, fakePlugin, MEMORY } from "./support/fake-plugin.ts";
import { ints, sum } from "./support/kernels.ts";

afterEach(() => vi.unstubAllEnvs());

const idsOf = (runtime) => runtime.devices.map(({ id }) => id);
const named = (name, manifest, options) => fakePlugin({ manifest: { name, ...manifest }, ...options });

describe("a plugin is skipped with its reason, and the rest load", () => {
  const good = fakePlugin();
  const { limits } = good.manifest;
  const throwing = () => {
    throw new Error("libfake.so is missing");
  };

  test.each([
    [{ ...good, free: undefined }, "It lacks the required symbol free."],
    [{ ...good, launch: 5 }, "Its symbol launch must be a function, but is 5."],
    [{ ...fakePlugin({ streams: true }), wait: undefined, recover: undefined }, /all or none.* lacks wait, recover\.$/],
    [{ ...good, replay() {} }, /graph symbols are all or none: it lacks createGraph, destroyGraph\.$/],
    [{ ...good, elapsed() {} }, /it has elapsed, but lacks createStream/],
    [{ abiVersion: 2, manifest: good.manifest }, "It is built for ABI version 2, and this runtime has version 1."],
    [{ ...good, poolBytes: -1 }, /poolBytes must be/],
    [fakePlugin({ manifest: { limits: { ...limits, teams: [1, 0, 1] } } }), /manifest\.limits\.teams\.1: Too small/],
    [fakePlugin({ manifest: { kind: "tpu", memory: undefined } }), /manifest\.kind: .*"gpu".*; manifest\.memory: /],
    [{ ...good, scan: throwing }, "libfake.so is missing"],
    [{ ...good, scan: () => [] }, "It found no device."],
    [{ ...good, scan() {} }, /must return a list/],
  ])("%#: $1", async (plugin, reason) => {
    const runtime = await createRuntime({ plugins: [plugin, fakeCpu()] });
    expect(runtime.skipped).toEqual([
      { name: "fake", reason: typeof reason === "string" ? reason : expect.stringMatching(reason) },
    ]);
    expect(idsOf(runtime)).toEqual(["host:plain"]);
  });

  test("an import that throws, a module that is no plugin, and a name that is taken", async () => {
    const catalog = { plugins: { broken: async () => throwing() }, defaults: [] };
    const plugins = ["broken", "borken", "node:path", good, good, fakePlugin()];
    const runtime = await createRuntimeFrom(catalog, { plugins });
    expect(runtime.skipped).toEqual([
      { name: "broken", reason: "It could not be imported: libfake.so is missing" },
      { name: "borken", reason: expect.stringMatching(/Cannot find package 'borken'.*short name is one of broken/) },
      { name: "node:path", reason: expect.stringContaining("does not seem to be a plugin") },
      { name: "fake", reason: "An earlier plugin in the list has this name." },
    ]);
    expect(idsOf(runtime)).toEqual(["fake:0"]);
  });

  test("one bad device leaves its neighbours their numbers", async () => {
    const found = [{ subgroupWidth: 0 }, { memory: { managed: true } }, {}];
    const runtime = await createRuntime({ plugins: [fakePlugin({ found })] });
    expect(runtime.skipped).toEqual([
      { name: "fake:0", reason: expect.stringContaining("manifest.subgroupWidth") },
      { name: "fake:1", reason: expect.stringContaining("lacks the symbol allocManaged") },
    ]);
    expect(runtime.device("fake:2")).toBe(runtime.device(0));
  });
});

test("without describe, every device has the plugin's manifest; none starts before its first use", async () => {
  const plugin = fakePlugin({ extras: false, found: [{}, {}] });
  const runtime = await createRuntime({ plugins: [{ default: plugin }] });
  for (const { manifest } of runtime.devices) expect(manifest).toMatchObject(plugin.manifest);
  expect(plugin.live.device).toBe(0);
  await runtime.device(1).run(sum, 1, { x: ints(1) });
  expect(plugin.live.device).toBe(1);
});

describe("an APU before a discrete card", () => {
  const found = [
    { memory: MEMORY.shared, numberTypes: ["f32"], limits: { arrayBytes: 64 } },
    {},
    { memory: { managed: true } },
    { memory: { unifiedAddress: true } },
  ];
  const plugin = fakePlugin({ found, symbols: { allocManaged() {} } });

  test("keeps its facts to itself", async () => {
    const { devices } = await createRuntime({ plugins: [plugin] });
    expect(devices.map(({ memory }) => memory.mode)).toEqual(["shared", "discrete", "managed", "discrete"]);
    expect(devices[1].manifest).toMatchObject(plugin.manifest);
  });

  test.each([
    [["unified_shared_memory"], ["fake:0 shared", "fake:2 managed"]],
    [["unified_address"], ["fake:0 shared", "fake:2 managed", "fake:3 discrete"]],
    [["f64", "unified_shared_memory"], ["fake:2 managed"]],
  ])("requiring %j leaves devices out one by one, and changes no mode", async (requires, expected) => {
    const { devices, skipped } = await createRuntime({ plugins: [plugin], requires });
    expect(devices.map(({ id, memory }) => `${id} ${memory.mode}`)).toEqual(expected);
    expect(skipped.map(({ reason }) => reason)).toEqual(
      Array(4 - expected.length).fill(expect.stringMatching(/requires/)),
    );
  });
});

describe("choosing a device", () => {
  const cpu = fakeCpu({ found: [{ architecture: "native" }, { architecture: "wasm" }] });
  const gpu = named("gpu", {}, { found: [{ architecture: "gfx90a:xnack+" }, { architecture: "gfx90" }] });
  const sim = named("sim", { simulated: true });
  const catalog = {
    plugins: { host: async () => cpu, gpu: async () => gpu, sim: async () => sim },
    defaults: ["gpu", "host"],
  };
  const defaultOf = async (options) => (await createRuntimeFrom(catalog, options)).device().id;

  test.each([
    [{}, "gpu:0"],
    [{ plugins: [sim, cpu, gpu, named("later")] }, "gpu:0"],
    [{ plugins: [sim, cpu] }, "host:native"],
    [{ device: "sim" }, "sim:0"],
    [{ device: 3 }, "host:wasm"],
    [{ device: "host:wasm" }, "host:wasm"],
    [{ device: "gpu:gfx90" }, "gpu:1"],
    [{ device: "gpu:gfx90a" }, "gpu:0"],
    [{ policy: "disabled", device: "gpu" }, "host:native"],
    [{ policy: "mandatory", plugins: [cpu], device: "sim" }, "sim:0"],
  ])("%# picks $1", async (options, id) => {
    expect(await defaultOf(options)).toBe(id);
  });

  test.each([
    [{ plugins: [] }, "Name a plugin"],
    [{ plugins: [sim] }, "A simulator is never the default"],
    [{ plugins: [cpu], policy: "mandatory" }, "there is no accelerator"],
    [{ plugins: [cpu, sim], policy: "mandatory" }, "A simulator or the CPU is never the default"],
    [
      { device: "gpu:2" },
      'The option device is "gpu:2", which matches no device.\nThe devices are: gpu:0 (gfx90a:xnack+)',
    ],
    [{ device: "gpu", requires: ["unified_address"] }, "gpu:1 was skipped: The program requires unified_address."],
  ])("%# is NO_DEVICE: $1", async (options, message) => {
    await expect(defaultOf(options)).rejects.toMatchObject({
      code: "NO_DEVICE",
      message: expect.stringContaining(message),
    });
  });

  test("disabled does not even scan for a GPU", async () => {
    const untouched = named("gpu");
    const { skipped } = await createRuntime({ plugins: [untouched, cpu], policy: "disabled" });
    expect([untouched.calls, skipped]).toEqual([[], [{ name: "gpu", reason: expect.stringContaining("disabled") }]]);
  });

  test("variables apply, and options win over them", async () => {
    vi.stubEnv("OFFLOAD_PLUGINS", " host, gpu ,");
    vi.stubEnv("OFFLOAD_DEVICE", "1");
    vi.stubEnv("OFFLOAD_MEMORY", "copy");
    vi.stubEnv("OFFLOAD_POLICY", "");
    expect((await createRuntimeFrom(catalog)).device()).toMatchObject({
      id: "host:wasm",
      memory: { mode: "discrete" },
    });
    const overridden = await createRuntimeFrom(catalog, { device: "host", memory: "auto" });
    expect(overridden.device()).toMatchObject({ id: "host:native", memory: { mode: "shared" } });
  });
});

test.each([
  [{ policy: "always" }, {}, 'The option policy must be "default", "mandatory" or "disabled", but is "always".'],
  [{}, { OFFLOAD_MEMORY: "fast" }, 'OFFLOAD_MEMORY must be "auto", "copy" or "direct", but is "fast".'],
  [{}, { OFFLOAD_DEBUG: "loud" }, "OFFLOAD_DEBUG must be"],
  [{}, { OFFLOAD_DEVICE: "cpu:" }, "OFFLOAD_DEVICE must be a device number"],
  [{}, { OFFLOAD_TRACE: "/no/such/folder/trace.json" }, "OFFLOAD_TRACE must name a file"],
  [{ device: -1 }, {}, "The option device must be"],
  [{ plugins: "cpu" }, {}, "The option plugins must be a list"],
  [{ plugins: [null] }, {}, "The option plugins[0] must be"],
  [{ requires: ["f16"] }, {}, "The option requires[0] must be"],
  [{ devices: "cpu" }, {}, 'cannot have "devices"'],
  ["cpu", {}, "The options of createRuntime must be an object"],
])("%j with %j is refused by name", async (options, variables, message) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  await expect(createRuntime(options)).rejects.toMatchObject({
    code: "ARGUMENT",
    message: expect.stringContaining(message),
  });
});

test("an OffloadError from another copy of core is one here too", async () => {
  vi.resetModules();
  const other = await import("../src/errors.ts");
  const error = new other.OffloadError("DRIVER", "status 1");
  expect(other.OffloadError).not.toBe(OffloadError);
  expect([error instanceof OffloadError, new Error("plain") instanceof OffloadError]).toEqual([true, false]);
  expect(error instanceof class extends OffloadError {}).toBe(false);
  const plugin = { ...fakePlugin(), launch: () => Promise.reject(error) };
  await expect((await createRuntime({ plugins: [plugin] })).device().run(sum, 1, { x: ints(1) })).rejects.toBe(error);
});
