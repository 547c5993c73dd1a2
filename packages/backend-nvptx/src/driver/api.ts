/** A `CUresult`. */
export type Status = number;

/** A `CUdeviceptr`, or the address of host memory: the two share one address space, which ends below 2^53. */
export type Address = number;

/** A context, module, function, stream, event, graph or node. It is never 0, and the null stream is never used. */
export type Handle = number;

/** Where a call that succeeds leaves a result. */
export type Out<T = number> = [T];

type Dim3 = readonly [number, number, number];

/** A `CUDA_KERNEL_NODE_PARAMS`. `params` is as for `cuLaunchKernel`, and is copied during the call. */
export interface KernelNodeParams {
  readonly fn: Handle;
  readonly teams: Dim3;
  readonly threads: Dim3;
  readonly sharedBytes: number;
  readonly params: Uint8Array;
}

/** A thread that loads modules, one at a time. */
export interface Loader {
  /** Undefined if anything fails; the plain call then says why. */
  load(context: Handle, image: Uint8Array): Promise<Handle | undefined>;
  close(): Promise<void>;
}

/** The slow calls, made on other threads. */
export interface Background {
  cuInit(flags: number): Promise<Status>;
  cuDevicePrimaryCtxRetain(context: Out, device: number): Promise<Status>;
  cuDevicePrimaryCtxRelease(device: number): Promise<Status>;
  startLoader(): Loader;
}

/**
 * The part of the CUDA driver API that the plugin uses, with the names, order and meanings of `cuda.h`. Host memory
 * crosses as typed arrays, so that a simulator can implement it anywhere. A call reports failure by its status; an
 * `OffloadError` that it throws instead reaches the user unchanged.
 *
 * The plugin learns of completion by polling `cuEventQuery`, and reads pinned memory while kernels write it.
 */
export interface CudaDriver {
  cuInit(flags: number): Status;
  cuDriverGetVersion(version: Out): Status;
  cuGetErrorName(status: Status, name: Out<string>): Status;
  cuGetErrorString(status: Status, text: Out<string>): Status;

  cuDeviceGetCount(count: Out): Status;
  cuDeviceGet(device: Out, ordinal: number): Status;
  cuDeviceGetName(name: Out<string>, device: number): Status;
  cuDeviceGetAttribute(value: Out, attribute: number, device: number): Status;
  cuDeviceTotalMem(bytes: Out, device: number): Status;

  /** Counted: the context ends at its last release. */
  cuDevicePrimaryCtxRetain(context: Out, device: number): Status;
  cuDevicePrimaryCtxRelease(device: number): Status;
  cuCtxPushCurrent(context: Handle): Status;
  /** The context that is popped is not asked for. */
  cuCtxPopCurrent(context: 0): Status;

  /** `image` is a cubin, or PTX in UTF-8 that ends in a zero byte. `errorLog` gets the JIT's error log on failure. */
  cuModuleLoadDataEx(module: Out, image: Uint8Array, errorLog: Out<string>): Status;
  cuModuleUnload(module: Handle): Status;
  cuModuleGetFunction(fn: Out, module: Handle, name: string): Status;
  cuModuleGetGlobal(address: Out, bytes: Out, module: Handle, name: string): Status;
  cuFuncGetAttribute(value: Out, attribute: number, fn: Handle): Status;
  cuFuncSetAttribute(fn: Handle, attribute: number, value: number): Status;
  cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out, fn: Handle, blockSize: number, sharedBytes: number): Status;

  cuMemAlloc(address: Out, bytes: number): Status;
  cuMemAllocManaged(address: Out, bytes: number, flags: number): Status;
  cuMemFree(address: Address): Status;
  /** Kernels reach this memory at the same address. */
  cuMemHostAlloc(address: Out, bytes: number, flags: number): Status;
  cuMemFreeHost(address: Address): Status;
  cuMemHostRegister(memory: Uint8Array, bytes: number, flags: number): Status;
  /** Takes what `addressOf` gave for the registered memory, whose buffer may be detached by now. */
  cuMemHostUnregister(address: Address): Status;

  /** The host side of a copy is always pinned, registered or managed, and is touched when the stream gets there. */
  cuMemcpyHtoDAsync(to: Address, from: Uint8Array, bytes: number, stream: Handle): Status;
  cuMemcpyDtoHAsync(to: Uint8Array, from: Address, bytes: number, stream: Handle): Status;
  cuMemcpyDtoDAsync(to: Address, from: Address, bytes: number, stream: Handle): Status;
  cuDeviceCanAccessPeer(can: Out, device: number, peer: number): Status;
  /** Lets the current context reach the peer's allocations. */
  cuCtxEnablePeerAccess(peer: Handle, flags: number): Status;
  cuMemcpyPeerAsync(
    to: Address,
    toContext: Handle,
    from: Address,
    fromContext: Handle,
    bytes: number,
    stream: Handle,
  ): Status;
  cuMemsetD8Async(to: Address, value: number, count: number, stream: Handle): Status;
  cuMemsetD16Async(to: Address, value: number, count: number, stream: Handle): Status;
  cuMemsetD32Async(to: Address, value: number, count: number, stream: Handle): Status;

  cuStreamCreate(stream: Out, flags: number): Status;
  cuStreamDestroy(stream: Handle): Status;
  cuStreamWaitEvent(stream: Handle, event: Handle, flags: number): Status;
  /** An event is recorded many times; a wait or a query refers to its latest record at the time of the call. */
  cuEventCreate(event: Out, flags: number): Status;
  cuEventDestroy(event: Handle): Status;
  cuEventRecord(event: Handle, stream: Handle): Status;
  cuEventQuery(event: Handle): Status;
  cuEventElapsedTime(milliseconds: Out, start: Handle, end: Handle): Status;

  /**
   * `params` is all of the kernel's parameters, each at its own alignment. It is read during the call. This call alone
   * may be made while another context is current: it then works, or gives `INVALID_CONTEXT` or `INVALID_HANDLE`.
   * With `cooperative` it is `cuLaunchCooperativeKernel`.
   */
  cuLaunchKernel(
    fn: Handle,
    gridX: number,
    gridY: number,
    gridZ: number,
    blockX: number,
    blockY: number,
    blockZ: number,
    sharedBytes: number,
    stream: Handle,
    params: Uint8Array,
    cooperative?: boolean,
  ): Status;

  cuGraphCreate(graph: Out, flags: number): Status;
  cuGraphDestroy(graph: Handle): Status;
  cuGraphAddKernelNode(node: Out, graph: Handle, dependencies: readonly Handle[], params: KernelNodeParams): Status;
  /** One edge, with its `CUgraphEdgeData`. Drivers before CUDA 12.3 lack it. */
  readonly cuGraphAddDependencies?: ((graph: Handle, from: Handle, to: Handle, edge: Uint8Array) => Status) | undefined;
  cuGraphInstantiate(executable: Out, graph: Handle, flags: number): Status;
  cuGraphExecDestroy(executable: Handle): Status;
  /** `node` must still be in its graph. Launches that are in flight keep the old parameters. */
  cuGraphExecKernelNodeSetParams(executable: Handle, node: Handle, params: KernelNodeParams): Status;
  /** It runs behind the stream's work, and behind the executable's earlier launches. */
  cuGraphLaunch(executable: Handle, stream: Handle): Status;

  /** In place of C's pointers: a whole allocation of `cuMemHostAlloc` or `cuMemAllocManaged`, as a new buffer. */
  view(address: Address, bytes: number): ArrayBufferLike;
  /** The most bytes that `view` takes. */
  readonly maxViewBytes: number;
  /** For a driver whose calls can block: some take long, and some wait for every running kernel. */
  readonly background?: Background | undefined;
  /** The address of an array's first byte: for registered memory, and for kernels that work in place on the host's. */
  addressOf(memory: ArrayBufferView): Address;
}
