import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { PROGRAMMATIC_EDGE } from "../src/dependent-launch.ts";
import { DEVICE_ATTRIBUTE, FLAG, FUNC_ATTRIBUTE, STATUS } from "../src/driver/constants.ts";
import { openLibcuda, PROTOTYPES } from "../src/driver/libcuda.ts";
import { statusError } from "../src/driver/status.ts";
import { compiled } from "./device/sources.ts";

/** Against the real header, so that a wrong signature does not compile. */
const STAND_IN = `
#include <cuda.h>
#include <string.h>
static char host[64];
CUresult cuDeviceGetName(char *name, int length, CUdevice device) { strncpy(name, "Stand-in", length); return 0; }
CUresult cuGetErrorName(CUresult status, const char **name) { *name = status == 700 ? "BAD_ADDRESS" : 0; return !*name; }
CUresult cuGetErrorString(CUresult status, const char **text) { *text = "out of range"; return 0; }
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) { *address = 0x7f0000000000 + bytes; return 0; }
CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { *address = host; return 0; }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  memcpy(to, (void *)from, bytes);
  return 0;
}
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  if (count != 2 || options[0] != CU_JIT_ERROR_LOG_BUFFER || options[1] != CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) return 1;
  strncpy(values[0], image, (size_t)values[1]);
  return CUDA_ERROR_INVALID_PTX;
}
static _Thread_local CUcontext current;
CUresult cuCtxSetCurrent(CUcontext context) { current = context; return 0; }
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  *module = (CUmodule)((size_t)current + strlen(image));
  return *(char *)image == '?' ? CUDA_ERROR_INVALID_PTX : 0;
}
CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction fn, void **params, void **extra) {
  if (c->numAttrs) return c->numAttrs == 1 && c->attrs->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && c->attrs->value.cooperative ? 720 : 1;
  if ((size_t)c->hStream >> 8 != 0x7f12f45678) return 1;
  if (params || extra[0] != CU_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != CU_LAUNCH_PARAM_BUFFER_SIZE || extra[4]) return 1;
  char numbers[] = {(size_t)fn, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ,
                    c->sharedMemBytes, (size_t)c->hStream, *(size_t *)extra[3]};
  memcpy(host, numbers, 10);
  memcpy(host + 10, extra[1], *(size_t *)extra[3]);
  return 0;
}
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
static CUresult note(const CUDA_KERNEL_NODE_PARAMS_v1 *p, size_t handle, size_t node) {
  if (p->kernelParams || (size_t)p->func >> 8 != 0x7f12f45678 || p->extra[0] != CU_LAUNCH_PARAM_BUFFER_POINTER) return 1;
  char numbers[] = {(size_t)p->func, p->gridDimX, p->gridDimY, p->gridDimZ, p->blockDimX, p->blockDimY, p->blockDimZ,
                    p->sharedMemBytes, handle, node, *(size_t *)p->extra[3], *(char *)p->extra[1]};
  memcpy(host, numbers, 12);
  return 0;
}
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  *node = (CUgraphNode)(count + 40);
  return note(params, (size_t)graph, count ? (size_t)after[0] : 0);
}
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const CUgraphEdgeData *edge,
                                size_t count) {
  int isProgrammatic = edge->from_port == CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC && !edge->to_port &&
                       edge->type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC && sizeof *edge == 8;
  return !(isProgrammatic && count == 1 && (size_t)graph == 9 && (size_t)*from == 10 && (size_t)*to == 11);
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  return note(params, (size_t)exec, (size_t)node);
}
`;

const folder = mkdtempSync(join(tmpdir(), "offload-libcuda-"));
afterAll(() => rmSync(folder, { recursive: true }));

it("gives the reason when there is no driver", async () => {
  await expect(openLibcuda(join(folder, "absent.so"))).rejects.toMatchObject({
    code: "NO_DEVICE",
    message: expect.stringMatching(/NVIDIA driver.*absent\.so/),
  });
});

describe.runIf(needs("nvcc"))("against cuda.h", () => {
  it("has the header's values and symbols", () => {
    const named = (prefix, values) => Object.entries(values).map(([name, value]) => [`${prefix}${name}`, value]);
    const { SUCCESS, ...errors } = STATUS;
    const values = [
      ["CUDA_SUCCESS", SUCCESS],
      ...named("CUDA_ERROR_", errors),
      ...named("CU_DEVICE_ATTRIBUTE_", DEVICE_ATTRIBUTE),
      ...named("CU_FUNC_ATTRIBUTE_", FUNC_ATTRIBUTE),
      ...named("CU_", FLAG),
    ];
    const assertions = values.map(([name, value]) => `_Static_assert(${name} == ${value}, "${name}");`);
    // The header maps each name to its current symbol. That of the elapsed time is too new for most drivers.
    const { cuEventElapsedTime: _, ...current } = PROTOTYPES;
    const symbols = Object.entries(current).map(
      ([name, text]) => `_Static_assert(&${name} == &${text.split("(")[0]}, "");`,
    );
    const text = ["#include <cuda.h>", ...assertions, ...symbols].join("\n");
    expect(compiled("nvcc", ["-c"], "values.c", text).length).toBeGreaterThan(0);
  });

  it("passes arguments and results as the header declares them", async () => {
    const others = Object.entries(PROTOTYPES)
      .filter(([name]) => !STAND_IN.includes(` ${name}(`))
      .map(
        ([name, text]) =>
          `int other_${name}(void) __asm__("${text.split("(")[0]}"); int other_${name}(void) { return 0; }`,
      );
    const flags = ["-shared", "-cudart=none", "-Xcompiler", "-fPIC"];
    writeFileSync(join(folder, "stand-in.so"), compiled("nvcc", flags, "stand-in.c", STAND_IN + others.join("\n")));
    const driver = await openLibcuda(join(folder, "stand-in.so"));
    const [address, text] = [[0], [""]];

    driver.cuDeviceGetName(text, 0);
    driver.cuMemAlloc(address, 2 ** 33);
    expect([text[0], address[0]]).toEqual(["Stand-in", 0x7f0000000000 + 2 ** 33]);
    expect(driver.cuModuleLoadDataEx(address, new TextEncoder().encode("line 1\0"), text)).toBe(STATUS.INVALID_PTX);
    expect(text[0]).toBe("line 1");

    const loader = driver.background.startLoader();
    const load = (image: string) => loader.load(2 ** 40, new TextEncoder().encode(`${image}\0`));
    expect([await driver.background.cuInit(0), await load("four"), await load("?")]).toEqual([
      0,
      2 ** 40 + 4,
      undefined,
    ]);
    await loader.close();

    driver.cuMemHostAlloc(address, 64, 0);
    const host = new Uint8Array(driver.view(address[0], 64));
    expect(driver.addressOf(host.subarray(5))).toBe(address[0] + 5);
    expect(driver.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, 1, new Uint8Array(0), true)).toBe(720);
    expect(driver.cuLaunchKernel(1, 2, 3, 4, 5, 6, 7, 8, 0x7f12f4567809, Uint8Array.of(50, 60))).toBe(0);
    const seen = new Uint8Array(new ArrayBuffer(13));
    driver.cuMemcpyDtoHAsync(seen.subarray(1), address[0], 12, 9);
    expect([...seen]).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 2, 50, 60]);

    const node = {
      fn: 0x7f12f4567801,
      teams: [2, 3, 4],
      threads: [5, 6, 7],
      sharedBytes: 8,
      params: Uint8Array.of(70),
    };
    expect([driver.cuGraphAddKernelNode(address, 9, [10], node), address[0]]).toEqual([0, 41]);
    expect([...host.subarray(0, 12)]).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1, 70]);
    expect(driver.cuGraphExecKernelNodeSetParams(11, 12, { ...node, params: Uint8Array.of(80, 0) })).toBe(0);
    expect([...host.subarray(8, 12)]).toEqual([11, 12, 2, 80]);

    expect(driver.cuGraphAddDependencies(9, 10, 11, PROGRAMMATIC_EDGE)).toBe(0);

    expect(statusError(driver, 700, "cuX")).toMatchObject({
      code: "DEVICE_LOST",
      message: expect.stringContaining("cuX failed with BAD_ADDRESS (700): out of range"),
    });
    expect(statusError(driver, 12345, "cuX")).toMatchObject({
      code: "DRIVER",
      message: expect.stringContaining("12345"),
    });
  });
});
