import { constants } from "node:buffer";
import { promisify } from "node:util";
import { requireOptional, resolveOptional } from "@offload-ts/backend-kit/native";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Address, Background, CudaDriver, KernelNodeParams } from "./api.ts";
import { FLAG } from "./constants.ts";
import { startLoader } from "./loader-thread.ts";

type Koffi = typeof import("koffi")["default"];
type Library = ReturnType<Koffi["load"]>;

const LIBRARY = process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1";
const TEXT_BYTES = 16384;
const MAX_PARAM_BYTES = 32768;

/**
 * The calls that pass straight through, each under its versioned symbol. Handles and device pointers are declared as
 * integers, which koffi gives as numbers, where a pointer would cost a bigint.
 */
export const PROTOTYPES = {
  cuInit: "cuInit(uint)",
  cuDriverGetVersion: "cuDriverGetVersion(_Out_ int *)",
  cuGetErrorName: "cuGetErrorName(int, _Out_ const char **)",
  cuGetErrorString: "cuGetErrorString(int, _Out_ const char **)",
  cuDeviceGetCount: "cuDeviceGetCount(_Out_ int *)",
  cuDeviceGet: "cuDeviceGet(_Out_ int *, int)",
  cuDeviceGetAttribute: "cuDeviceGetAttribute(_Out_ int *, int, int)",
  cuDeviceTotalMem: "cuDeviceTotalMem_v2(_Out_ size_t *, int)",
  cuDevicePrimaryCtxRetain: "cuDevicePrimaryCtxRetain(_Out_ uint64 *, int)",
  cuDevicePrimaryCtxRelease: "cuDevicePrimaryCtxRelease_v2(int)",
  cuCtxPushCurrent: "cuCtxPushCurrent_v2(uint64)",
  cuCtxPopCurrent: "cuCtxPopCurrent_v2(uint64)",
  cuModuleUnload: "cuModuleUnload(uint64)",
  cuModuleGetFunction: "cuModuleGetFunction(_Out_ uint64 *, uint64, const char *)",
  cuModuleGetGlobal: "cuModuleGetGlobal_v2(_Out_ uint64 *, _Out_ size_t *, uint64, const char *)",
  cuFuncGetAttribute: "cuFuncGetAttribute(_Out_ int *, int, uint64)",
  cuFuncSetAttribute: "cuFuncSetAttribute(uint64, int, int)",
  cuOccupancyMaxActiveBlocksPerMultiprocessor:
    "cuOccupancyMaxActiveBlocksPerMultiprocessor(_Out_ int *, uint64, int, size_t)",
  cuMemAlloc: "cuMemAlloc_v2(_Out_ uint64 *, size_t)",
  cuMemAllocManaged: "cuMemAllocManaged(_Out_ uint64 *, size_t, uint)",
  cuMemFree: "cuMemFree_v2(uint64)",
  cuMemHostAlloc: "cuMemHostAlloc(_Out_ uint64 *, size_t, uint)",
  cuMemFreeHost: "cuMemFreeHost(uint64)",
  cuMemHostRegister: "cuMemHostRegister_v2(void *, size_t, uint)",
  cuMemHostUnregister: "cuMemHostUnregister(uint64)",
  cuMemcpyHtoDAsync: "cuMemcpyHtoDAsync_v2(uint64, const void *, size_t, uint64)",
  cuMemcpyDtoHAsync: "cuMemcpyDtoHAsync_v2(void *, uint64, size_t, uint64)",
  cuMemcpyDtoDAsync: "cuMemcpyDtoDAsync_v2(uint64, uint64, size_t, uint64)",
  cuDeviceCanAccessPeer: "cuDeviceCanAccessPeer(_Out_ int *, int, int)",
  cuCtxEnablePeerAccess: "cuCtxEnablePeerAccess(uint64, uint)",
  cuMemcpyPeerAsync: "cuMemcpyPeerAsync(uint64, uint64, uint64, uint64, size_t, uint64)",
  cuMemsetD8Async: "cuMemsetD8Async(uint64, uint8, size_t, uint64)",
  cuMemsetD16Async: "cuMemsetD16Async(uint64, uint16, size_t, uint64)",
  cuMemsetD32Async: "cuMemsetD32Async(uint64, uint, size_t, uint64)",
  cuStreamCreate: "cuStreamCreate(_Out_ uint64 *, uint)",
  cuStreamDestroy: "cuStreamDestroy_v2(uint64)",
  cuStreamWaitEvent: "cuStreamWaitEvent(uint64, uint64, uint)",
  cuEventCreate: "cuEventCreate(_Out_ uint64 *, uint)",
  cuEventDestroy: "cuEventDestroy_v2(uint64)",
  cuEventRecord: "cuEventRecord(uint64, uint64)",
  cuEventQuery: "cuEventQuery(uint64)",
  cuEventElapsedTime: "cuEventElapsedTime(_Out_ float *, uint64, uint64)",
  cuGraphCreate: "cuGraphCreate(_Out_ uint64 *, uint)",
  cuGraphDestroy: "cuGraphDestroy(uint64)",
  cuGraphInstantiate: "cuGraphInstantiateWithFlags(_Out_ uint64 *, uint64, uint64)",
  cuGraphExecDestroy: "cuGraphExecDestroy(uint64)",
  cuGraphLaunch: "cuGraphLaunch(uint64, uint64)",
} satisfies Partial<Record<keyof CudaDriver, string>>;

/** Binds NVIDIA's driver. Throws `NO_DEVICE`, with the reason, where koffi or the driver is missing. */
export async function openLibcuda(path = LIBRARY): Promise<CudaDriver> {
  const { koffi, koffiPath } = await importKoffi();
  try {
    return bind(koffi, path, koffiPath);
  } catch (cause) {
    const message = `No usable NVIDIA driver, for CUDA 11.8 or later (${path}): ${(cause as Error).message}`;
    throw new OffloadError("NO_DEVICE", message, { cause });
  }
}

async function importKoffi(): Promise<{ koffi: Koffi; koffiPath: string }> {
  try {
    const koffiPath = await resolveOptional("koffi", "@offload-ts/backend-nvptx");
    return { koffi: await requireOptional<Koffi>(koffiPath), koffiPath };
  } catch (cause) {
    const reason = (cause as Error).message.split("\n")[0];
    const message = `The optional package koffi, which calls the NVIDIA driver, did not load (${reason}). Install it.`;
    throw new OffloadError("NO_DEVICE", message, { cause });
  }
}

function bind(koffi: Koffi, path: string, koffiPath: string): CudaDriver {
  const library = koffi.load(path);
  const direct = Object.fromEntries(
    Object.entries(PROTOTYPES).map(([name, prototype]) => [name, library.func(`int ${prototype}`)]),
  ) as unknown as Pick<CudaDriver, keyof typeof PROTOTYPES>;
  const getName = library.func("int cuDeviceGetName(void *, int, int)");
  const loadModule = library.func("int cuModuleLoadDataEx(_Out_ uint64 *, const void *, uint, void *, void *)");
  const addressOf = (memory: ArrayBufferView): Address => Number(koffi.address(memory));
  const block = parameterBlock(addressOf);
  const onPool = (name: keyof typeof PROTOTYPES) => promisify(library.func(`int ${PROTOTYPES[name]}`).async);

  return {
    ...direct,
    background: {
      cuInit: onPool("cuInit"),
      cuDevicePrimaryCtxRetain: onPool("cuDevicePrimaryCtxRetain"),
      cuDevicePrimaryCtxRelease: onPool("cuDevicePrimaryCtxRelease"),
      startLoader: () => startLoader(path, koffiPath),
    } as Background,
    cuDeviceGetName(name, device) {
      const text = Buffer.alloc(TEXT_BYTES);
      const status = getName(text, text.length - 1, device);
      name[0] = untilZero(text);
      return status;
    },
    cuModuleLoadDataEx(module, image, errorLog) {
      const text = Buffer.alloc(TEXT_BYTES);
      const options = Int32Array.of(FLAG.JIT_ERROR_LOG_BUFFER, FLAG.JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
      const values = pointers(addressOf(text), text.length - 1);
      const status = loadModule(module, image, options.length, options, values);
      errorLog[0] = untilZero(text);
      return status;
    },
    cuLaunchKernel: bindLaunch(library, addressOf, block),
    ...bindKernelNodes(library, block),
    cuGraphAddDependencies: bindEdges(library),
    view: (address, bytes) => koffi.view(BigInt(address), bytes),
    // A larger external buffer aborts the process.
    maxViewBytes: constants.MAX_LENGTH,
    addressOf,
  };
}

/** A `CUlaunchConfig` is the grid, the block and the team memory in 32-bit words, the stream at this one, and a list of attributes. */
const STREAM_WORD = 8;
const ATTRIBUTES_WORD = 10;
const ATTRIBUTE_COUNT_WORD = 12;
const CONFIG_WORDS = 14;
/** A `CUlaunchAttribute` is an id, padding, and a value of 64 bytes. */
const ATTRIBUTE_WORDS = 18;

/** Copies a kernel's parameters, and gives the address of the list of pointers through which the driver takes them. */
type ParameterBlock = (params: Uint8Array) => Address;

/** The list is built once, in one buffer with all that it points to. */
function parameterBlock(addressOf: CudaDriver["addressOf"]): ParameterBlock {
  const memory = new Uint8Array(MAX_PARAM_BYTES + 48);
  const size = new Uint32Array(memory.buffer, MAX_PARAM_BYTES, 2);
  const list = memory.subarray(size.byteOffset + size.byteLength);
  list.set(
    pointers(
      FLAG.LAUNCH_PARAM_BUFFER_POINTER_AS_INT,
      addressOf(memory),
      FLAG.LAUNCH_PARAM_BUFFER_SIZE_AS_INT,
      addressOf(size),
      FLAG.LAUNCH_PARAM_END_AS_INT,
    ),
  );
  const listAddress = addressOf(list);
  return (params) => {
    memory.set(params);
    size[0] = params.length;
    return params.length === 0 ? 0 : listAddress;
  };
}

/** Each argument of a foreign call has its cost, so this is the form that takes the shape in a structure. */
function bindLaunch(
  library: Library,
  addressOf: CudaDriver["addressOf"],
  block: ParameterBlock,
): CudaDriver["cuLaunchKernel"] {
  const launch = library.func("int cuLaunchKernelEx(uint64, uint64, uint64, uint64)");
  // A short typed array with no buffer of its own lies in the collected heap, where it may move.
  const config = new Uint32Array(new ArrayBuffer(4 * (CONFIG_WORDS + ATTRIBUTE_WORDS)));
  const configAddress = addressOf(config);
  const attributeAddress = configAddress + 4 * CONFIG_WORDS;
  config.set([attributeAddress, attributeAddress / 2 ** 32], ATTRIBUTES_WORD);
  config.set([FLAG.LAUNCH_ATTRIBUTE_COOPERATIVE, 0, 1], CONFIG_WORDS);
  return (fn, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, params, cooperative) => {
    config[0] = gridX;
    config[1] = gridY;
    config[2] = gridZ;
    config[3] = blockX;
    config[4] = blockY;
    config[5] = blockZ;
    config[6] = sharedBytes;
    // Each store keeps the low 32 bits of the whole part.
    config[STREAM_WORD] = stream;
    config[STREAM_WORD + 1] = stream / 2 ** 32;
    config[ATTRIBUTE_COUNT_WORD] = cooperative ? 1 : 0;
    return launch(configAddress, fn, 0, block(params));
  };
}

/** These are the symbols that take a `CUDA_KERNEL_NODE_PARAMS_v1`, which drivers before CUDA 12 have too. */
function bindKernelNodes(
  library: Library,
  block: ParameterBlock,
): Pick<CudaDriver, "cuGraphAddKernelNode" | "cuGraphExecKernelNodeSetParams"> {
  const add = library.func("int cuGraphAddKernelNode(_Out_ uint64 *, uint64, const void *, size_t, const void *)");
  const update = library.func("int cuGraphExecKernelNodeSetParams(uint64, uint64, const void *)");
  const words = new Uint32Array(new ArrayBuffer(56));
  const structOf = ({ fn, teams, threads, sharedBytes, params }: KernelNodeParams): Uint32Array => {
    const extra = block(params);
    words.set([fn, fn / 2 ** 32, ...teams, ...threads, sharedBytes, 0, 0, 0, extra, extra / 2 ** 32]);
    return words;
  };
  return {
    cuGraphAddKernelNode: (node, graph, dependencies, params) =>
      add(
        node,
        graph,
        dependencies.length > 0 ? pointers(...dependencies) : null,
        dependencies.length,
        structOf(params),
      ),
    cuGraphExecKernelNodeSetParams: (executable, node, params) => update(executable, node, structOf(params)),
  };
}

function bindEdges(library: Library): CudaDriver["cuGraphAddDependencies"] {
  try {
    const add = library.func("int cuGraphAddDependencies_v2(uint64, const void *, const void *, const void *, size_t)");
    return (graph, from, to, edge) => add(graph, pointers(from), pointers(to), edge, 1);
  } catch {
    return undefined;
  }
}

function pointers(...values: number[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(values, BigInt).buffer);
}

function untilZero(text: Buffer): string {
  return text.toString("utf8", 0, text.indexOf(0));
}
