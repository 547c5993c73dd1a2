import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRuntime } from "@offload-ts/core";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, needsFiles } from "../../../test-support/tools.ts";
import * as constants from "../src/driver/constants.ts";
import * as layouts from "../src/driver/layouts.ts";
import { openLibhsa, PROTOTYPES } from "../src/driver/libhsa.ts";
import { describeStatus } from "../src/driver/status.ts";
import plugin from "../src/index.ts";

const folder = mkdtempSync(join(tmpdir(), "offload-libhsa-"));
afterAll(() => rmSync(folder, { recursive: true }));

function build(compiler: string, name: string, text: string, ...flags: string[]): void {
  writeFileSync(join(folder, name), text);
  const { stderr, status } = spawnSync(compiler, [name, ...flags], { cwd: folder, encoding: "utf8" });
  expect(status, stderr).toBe(0);
}

const nameOf = (prototype: string) => /hsa_\w+/.exec(prototype)[0];

/** The prefix of each table's names in the headers. */
const PREFIXES = {
  STATUS: "HSA_STATUS_ERROR_",
  SYSTEM_INFO: "HSA_SYSTEM_INFO_",
  AMD_SYSTEM_INFO: "HSA_AMD_SYSTEM_INFO_",
  AGENT_INFO: "HSA_AGENT_INFO_",
  AMD_AGENT_INFO: "HSA_AMD_AGENT_INFO_",
  MEMORY_PROPERTY: "HSA_AMD_MEMORY_PROPERTY_",
  AGENT_FEATURE: "HSA_AGENT_FEATURE_",
  DEVICE_TYPE: "HSA_DEVICE_TYPE_",
  PROFILE: "HSA_PROFILE_",
  ROUNDING_MODE: "HSA_DEFAULT_FLOAT_ROUNDING_MODE_",
  ISA_INFO: "HSA_ISA_INFO_",
  POOL_INFO: "HSA_AMD_MEMORY_POOL_INFO_",
  SEGMENT: "HSA_AMD_SEGMENT_",
  POOL_FLAG: "HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_",
  AGENT_POOL_INFO: "HSA_AMD_AGENT_MEMORY_POOL_INFO_",
  POOL_ACCESS: "HSA_AMD_MEMORY_POOL_ACCESS_",
  SVM_ATTRIB: "HSA_AMD_SVM_ATTRIB_",
  SVM_GLOBAL_FLAG: "HSA_AMD_SVM_GLOBAL_FLAG_",
  EVENT_TYPE: "HSA_AMD_GPU_",
  MEMORY_FAULT: "HSA_AMD_MEMORY_FAULT_",
  QUEUE_TYPE: "HSA_QUEUE_TYPE_",
  PACKET_TYPE: "HSA_PACKET_TYPE_",
  PACKET_HEADER: "HSA_PACKET_HEADER_",
  FENCE_SCOPE: "HSA_FENCE_SCOPE_",
  SYMBOL_INFO: "HSA_EXECUTABLE_SYMBOL_INFO_",
  SYMBOL_KIND: "HSA_SYMBOL_KIND_",
};
const STRUCTURES = {
  QUEUE: "hsa_queue_t",
  AMD_QUEUE: "amd_queue_t",
  DISPATCH_PACKET: "hsa_kernel_dispatch_packet_t",
  BARRIER_PACKET: "hsa_barrier_and_packet_t",
  EVENT: "hsa_amd_event_t",
  LINK: "hsa_amd_memory_pool_link_info_t",
};
const HEADERS = "#include <stddef.h>\n#include <hsa/hsa_ext_amd.h>\n#include <hsa/amd_hsa_queue.h>\n";

test("a missing library is the reason for the skip", async () => {
  vi.stubEnv("HSA_RUNTIME_LIB", join(folder, "absent.so"));
  onTestFinished(() => vi.unstubAllEnvs());
  const { skipped } = await createRuntime({ plugins: [plugin] });
  expect(skipped).toEqual([
    { name: "gcn", reason: expect.stringMatching(/HSA runtime \(.*absent\.so\).*Install ROCm/) },
  ]);
});

describe.runIf(needs("cc", "c++") && needsFiles("/usr/include/hsa/hsa_ext_amd.h"))("against the headers", () => {
  test("every constant and layout", () => {
    const values = Object.entries(constants).flatMap(([table, entries]) =>
      Object.entries(entries).map(([name, value]) => [
        `${PREFIXES[table]}${name}`.replace(/ERROR_(SUCCESS|INFO_BREAK|ERROR)$/, "$1"),
        value,
      ]),
    );
    const offsets = Object.entries(STRUCTURES).flatMap(([table, type]) =>
      Object.entries(Reflect.get(layouts, table)).map(([field, at]) => [
        `offsetof(${type}, ${table === "EVENT" && at > 0 ? "memory_fault." : ""}${field})`,
        at,
      ]),
    );
    const sizes = [
      ["sizeof(hsa_queue_t)", layouts.QUEUE_BYTES],
      ["sizeof(hsa_kernel_dispatch_packet_t)", layouts.PACKET_BYTES],
      ["sizeof(((hsa_barrier_and_packet_t *)0)->dep_signal) / 8", layouts.BARRIER_DEPENDENCIES],
      ["sizeof(hsa_amd_memory_pool_link_info_t)", layouts.LINK_BYTES],
      ["sizeof(hsa_amd_profiling_dispatch_time_t)", 16],
      ["offsetof(hsa_amd_profiling_dispatch_time_t, end)", 8],
    ];
    const checks = [...values, ...offsets, ...sizes].map(([name, value]) => {
      const check = `_Static_assert(${name} == ${value}, "");`;
      const since = /MEMORY_PROPERT|HW_EXCEPTION/.test(name) ? 5 : /MEMORY_ERROR/.test(name) ? 7 : 0;
      return `#if HSA_AMD_INTERFACE_VERSION_MINOR >= ${since}\n${check}\n#endif`;
    });
    build("cc", "values.c", HEADERS + checks.join("\n"), "-fsyntax-only");
  });

  test("every signature", () => {
    const sizeOf = (type: string) => (/\*|64|size_t/.test(type) ? 8 : type === "void" ? 0 : 4);
    const checks = PROTOTYPES.map((prototype) => {
      const [, result, params] = /^(\w+) \w+\((.*)\)$/.exec(prototype);
      const sizes = [result, ...params.split(", ").filter(Boolean)].map(sizeOf);
      return `static_assert(std::is_same_v<decltype(sizes(${nameOf(prototype)})), Sizes<${sizes}>>, "${prototype}");`;
    });
    const templates = `#include <type_traits>
      template <int...> struct Sizes {};
      template <class T> constexpr int size() { if constexpr (std::is_void_v<T>) return 0; else return std::is_floating_point_v<T> ? -1 : sizeof(T); }
      template <class R, class... A> Sizes<size<R>(), size<A>()...> sizes(R (*)(A...));`;
    build("c++", "signatures.cc", [HEADERS, templates, ...checks].join("\n"), "-std=c++17", "-fsyntax-only");
  });

  test("the binding, through a stand-in library", async () => {
    const standIn = readFileSync(new URL("support/stand-in.c", import.meta.url), "utf8");
    const rest = PROTOTYPES.map(nameOf).filter((name) => !standIn.includes(` ${name}(`));
    writeFileSync(join(folder, "rest.c"), rest.map((name) => `int ${name}(void) { return 0; }`).join("\n"));
    build("cc", "stand-in.c", standIn, "rest.c", "-shared", "-fPIC", "-pthread", "-o", "stand-in.so");
    const hsa = await openLibhsa(join(folder, "stand-in.so"));
    const [out, FAR] = [[0], 2 ** 46];
    hsa.hsa_amd_memory_pool_allocate(FAR, 2 ** 33, 0, out);
    const seen = new BigUint64Array(hsa.view(out[0], 128));
    const saw = (...values) => expect(Array.from(seen.subarray(0, values.length), Number)).toEqual(values);
    saw(FAR, 2 ** 33, 0);

    const visited = [];
    const visit = (handle) => Number(visited.push(handle) === 2);
    expect(hsa.hsa_iterate_agents(visit)).toBe(constants.STATUS.INFO_BREAK);
    hsa.hsa_agent_iterate_isas(FAR, visit);
    hsa.hsa_amd_agent_iterate_memory_pools(FAR, visit);
    expect(visited).toEqual([2 ** 40, 2 ** 41, FAR + 1, FAR + 2]);

    const name = new Uint8Array(64);
    hsa.hsa_agent_get_info(FAR, 3, name);
    expect(new TextDecoder().decode(name.subarray(0, 6))).toBe("gfx90a");
    hsa.hsa_amd_agents_allow_access([1, FAR], FAR + 8);
    saw(2, FAR, 0, FAR + 8);
    hsa.hsa_amd_memory_lock(hsa.addressOf(name.subarray(2)), 9, [1, 2, FAR], out);
    saw("x".charCodeAt(0), 9, 3, FAR);
    expect(out[0]).toBe(hsa.addressOf(name) + 3);
    hsa.hsa_amd_memory_async_copy(FAR, 1, FAR + 1, 2, 2 ** 32, [5, 6], 7);
    saw(FAR, 1, FAR + 1, 2, 2 ** 32, 2, 6, 7);
    hsa.hsa_amd_svm_attributes_set(FAR, 4096, [
      [4, 1],
      [0x200, FAR],
    ]);
    saw(FAR, 4096, 2, 0x200, FAR);
    hsa.hsa_signal_create(1, [], out);
    saw(1, 0, 0);
    expect([out[0], hsa.hsa_signal_load_scacquire(out[0])]).toEqual([FAR, -1]);
    hsa.hsa_executable_get_symbol_by_name(3, "k.kd", FAR, out);
    saw(3, FAR);
    expect(out[0]).toBe(4);
    hsa.hsa_executable_load_agent_code_object(1, 2, 3, null);
    saw(1, 2, 3, 0, 0);
    expect(describeStatus(hsa, 0x1016)).toBe("HSA_STATUS_ERROR_EXCEPTION (0x1016): It trapped");

    const [onFault, onError] = [vi.fn(() => 41), vi.fn()];
    hsa.hsa_amd_register_system_event_handler(onFault);
    hsa.hsa_queue_create(FAR, 64, 0, onError, 2 ** 32 - 1, 5, out);
    saw(FAR, 64, 0, 2 ** 32 - 1, 5);
    hsa.hsa_signal_store_screlease(1, 0);
    await vi.waitFor(() => expect(onError).toHaveBeenCalledWith(0x1016, out[0]), 30_000);
    expect(onFault).toHaveBeenCalledWith({ type: 0, agent: 7, address: 0x123456789000, reasons: 2 });
    expect(onFault).toHaveBeenCalledWith(expect.objectContaining({ type: 1, agent: 7 }));
    saw(41, 41);
    expect(await hsa.background.hsa_executable_freeze(FAR, null)).toBe(constants.STATUS.FROZEN_EXECUTABLE);
    saw(FAR, 0);
  });

  test("the real library has every symbol, and with no GPU gives a reason", async () => {
    await expect(openLibhsa()).resolves.toHaveProperty("hsa_init");
    const runtime = await createRuntime({ plugins: [plugin] });
    onTestFinished(() => runtime.close());
    if (existsSync("/dev/kfd")) expect(runtime.devices.length + runtime.skipped.length).toBeGreaterThan(0);
    else
      expect(runtime.skipped).toEqual([
        { name: "gcn", reason: expect.stringMatching(/hsa_init failed.*0x1008.*no AMD GPU/) },
      ]);
  });
});
