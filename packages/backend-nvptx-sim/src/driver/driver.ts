import {
  type Address,
  type CudaDriver,
  FLAG,
  FUNC_ATTRIBUTE,
  type Handle,
  type KernelNodeParams,
  type Out,
  STATUS,
  type Status,
} from "@offload-ts/backend-nvptx/driver";
import { type Place, type RegionKind, SLOT_BYTES, Stream, type Task } from "@offload-ts/sim";
import type { DeviceFacts } from "../description.ts";
import type { Module } from "../runtime/module.ts";
import { attributeOf, DEFAULT_SHARED_BYTES, sharedLimit, teamsPerMultiprocessor } from "./attributes.ts";
import { Context, type Registrations } from "./context.ts";
import { type Executable, Graph, type KernelNode } from "./graph.ts";
import { Handles, newHandle } from "./handles.ts";
import { checkShape, type Launchable, LaunchTask, maxThreadsOf } from "./launch.ts";
import { loadModule } from "./load.ts";
import { demand, describeStatus, statusOf } from "./statuses.ts";
import type { System } from "./system.ts";
import { copyTask, fillTask, Mark } from "./tasks.ts";

const DRIVER_VERSION = 13000;

interface Event {
  readonly timed: boolean;
  latest?: Mark;
}

/** The CUDA driver API over simulated devices. It refuses what the real one does, with the same statuses. */
export class SimulatedDriver implements CudaDriver {
  readonly maxViewBytes = SLOT_BYTES - 1;
  private initialised = false;
  /** The thread's contexts, of which the last is current. */
  private readonly stack: Context[] = [];
  private launches = 0;
  private readonly primaries = new Map<number, Handle>();
  private readonly registrations: Registrations = new Map();
  private readonly contexts = new Handles<Context>();
  private readonly modules = new Handles<{ module: Module; functions: Map<string, Handle> }>();
  private readonly functions = new Handles<Launchable>();
  private readonly streams = new Handles<Stream>();
  private readonly events = new Handles<Event>();
  private readonly graphs = new Handles<Graph>();
  private readonly executables = new Handles<Executable>();
  private readonly system: System;

  constructor(system: System) {
    this.system = system;
  }

  cuInit(flags: number): Status {
    if (flags !== 0) return STATUS.INVALID_VALUE;
    this.initialised = this.system.facts.devices.length > 0;
    return this.initialised ? STATUS.SUCCESS : STATUS.NO_DEVICE;
  }

  cuDriverGetVersion(version: Out): Status {
    version[0] = DRIVER_VERSION;
    return STATUS.SUCCESS;
  }

  cuGetErrorName(status: Status, name: Out<string>): Status {
    return statusOf(() => give(name, describeStatus(status)?.name));
  }

  cuGetErrorString(status: Status, text: Out<string>): Status {
    return statusOf(() => give(text, describeStatus(status)?.text));
  }

  cuDeviceGetCount(count: Out): Status {
    return this.onDevice(0, () => give(count, this.system.facts.devices.length));
  }

  cuDeviceGet(device: Out, ordinal: number): Status {
    return this.onDevice(ordinal, () => give(device, ordinal));
  }

  cuDeviceGetName(name: Out<string>, device: number): Status {
    return this.onDevice(device, (facts) => give(name, facts.name));
  }

  cuDeviceGetAttribute(value: Out, attribute: number, device: number): Status {
    return this.onDevice(device, (facts) => give(value, attributeOf(facts, attribute)));
  }

  cuDeviceTotalMem(bytes: Out, device: number): Status {
    return this.onDevice(device, (facts) => give(bytes, facts.memoryBytes));
  }

  cuDevicePrimaryCtxRetain(handle: Out, device: number): Status {
    return this.onDevice(device, () => {
      if (!this.primaries.has(device)) {
        const context = new Context(this.system, device, this.registrations);
        this.primaries.set(device, this.contexts.add(context, context));
      }
      handle[0] = this.primaries.get(device)!;
      this.contexts.get(handle[0]).holds++;
    });
  }

  cuDevicePrimaryCtxRelease(device: number): Status {
    return this.onDevice(device, () => {
      demand(this.primaries.has(device), STATUS.INVALID_CONTEXT);
      const context = this.contexts.get(this.primaries.get(device)!);
      if (--context.holds > 0) return;
      this.primaries.delete(device);
      for (const table of [this.contexts, this.modules, this.functions, this.streams, this.events]) table.drop(context);
      for (const table of [this.graphs, this.executables]) table.drop(context);
      context.destroy();
    });
  }

  cuCtxPushCurrent(handle: Handle): Status {
    if (!this.initialised) return STATUS.NOT_INITIALIZED;
    if (!this.contexts.has(handle)) return STATUS.INVALID_CONTEXT;
    this.stack.push(this.contexts.get(handle)!);
    return STATUS.SUCCESS;
  }

  cuCtxPopCurrent(): Status {
    return this.stack.pop() === undefined ? STATUS.INVALID_CONTEXT : STATUS.SUCCESS;
  }

  cuModuleLoadDataEx(handle: Out, image: Uint8Array, errorLog: Out<string>): Status {
    return this.inContext((context) => {
      handle[0] = this.modules.add({ module: loadModule(context, image, errorLog), functions: new Map() }, context);
    });
  }

  cuModuleUnload(handle: Handle): Status {
    return this.inContext((context) => {
      const { module, functions } = this.modules.take(handle, context);
      for (const fn of functions.values()) this.functions.take(fn, context);
      module.unload();
    });
  }

  cuModuleGetFunction(fn: Out, handle: Handle, name: string): Status {
    return this.inContext((context) => {
      const { module, functions } = this.modules.get(handle, context);
      if (!functions.has(name)) {
        const kernel = module.kernel(name);
        demand(kernel, STATUS.NOT_FOUND);
        const maxDynamicSharedBytes = DEFAULT_SHARED_BYTES - kernel.sharedBytes;
        functions.set(name, this.functions.add({ kernel, maxDynamicSharedBytes }, context));
      }
      fn[0] = functions.get(name)!;
    });
  }

  cuModuleGetGlobal(address: Out, bytes: Out, handle: Handle, name: string): Status {
    return this.inContext((context) => {
      const region = this.modules.get(handle, context).module.variable(name);
      demand(region, STATUS.NOT_FOUND);
      [address[0], bytes[0]] = [region.address, region.bytes];
    });
  }

  cuFuncGetAttribute(value: Out, attribute: number, fn: Handle): Status {
    return this.inContext((context) => {
      const { kernel, maxDynamicSharedBytes } = this.functions.get(fn, context);
      const values: Record<number, number> = {
        [FUNC_ATTRIBUTE.MAX_THREADS_PER_BLOCK]: maxThreadsOf(kernel),
        [FUNC_ATTRIBUTE.SHARED_SIZE_BYTES]: kernel.sharedBytes,
        [FUNC_ATTRIBUTE.MAX_DYNAMIC_SHARED_SIZE_BYTES]: maxDynamicSharedBytes,
      };
      give(value, values[attribute]);
    });
  }

  cuFuncSetAttribute(fn: Handle, attribute: number, value: number): Status {
    return this.inContext((context) => {
      const launchable = this.functions.get(fn, context);
      demand(attribute === FUNC_ATTRIBUTE.MAX_DYNAMIC_SHARED_SIZE_BYTES);
      demand(value >= 0 && value + launchable.kernel.sharedBytes <= sharedLimit(context.device));
      launchable.maxDynamicSharedBytes = value;
    });
  }

  cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out, fn: Handle, blockSize: number, sharedBytes: number): Status {
    return this.inContext((context) => {
      const { kernel, maxDynamicSharedBytes } = this.functions.get(fn, context);
      demand(blockSize > 0);
      const fits = blockSize <= maxThreadsOf(kernel) && sharedBytes <= maxDynamicSharedBytes;
      blocks[0] = fits ? teamsPerMultiprocessor(context.device, blockSize, kernel.sharedBytes + sharedBytes) : 0;
    });
  }

  cuMemAlloc(address: Out, bytes: number): Status {
    return this.inContext((context) => give(address, context.allocate("device", "device memory", bytes).address));
  }

  cuMemAllocManaged(address: Out, bytes: number, flags: number): Status {
    return this.inContext((context) => {
      demand(context.device.managed, STATUS.NOT_SUPPORTED);
      demand(flags === FLAG.MEM_ATTACH_GLOBAL);
      address[0] = context.allocate("managed", "managed memory", bytes).address;
    });
  }

  cuMemHostAlloc(address: Out, bytes: number): Status {
    return this.inContext((context) => give(address, context.allocate("pinned", "pinned memory", bytes).address));
  }

  cuMemFree(address: Address): Status {
    return this.free(address, ["device", "managed"]);
  }

  cuMemFreeHost(address: Address): Status {
    return this.free(address, ["pinned"]);
  }

  cuMemHostRegister(memory: Uint8Array, bytes: number): Status {
    return this.inContext((context) => {
      demand(bytes > 0 && bytes <= memory.length && context.machine.space.regionOf(memory.buffer).kind === "host");
      const address = this.addressOf(memory);
      const overlaps = [...this.registrations].some(
        ([start, pin]) => start < address + bytes && address < start + pin.bytes,
      );
      demand(!overlaps, STATUS.HOST_MEMORY_ALREADY_REGISTERED);
      this.registrations.set(address, { bytes, context });
    });
  }

  cuMemHostUnregister(address: Address): Status {
    return this.inContext(() => demand(this.registrations.delete(address), STATUS.HOST_MEMORY_NOT_REGISTERED));
  }

  cuMemcpyHtoDAsync(to: Address, from: Uint8Array, bytes: number, stream: Handle): Status {
    return this.copy(stream, bytes, (context) => [context.deviceBytes(to, bytes), context.hostBytes(from, bytes)]);
  }

  cuMemcpyDtoHAsync(to: Uint8Array, from: Address, bytes: number, stream: Handle): Status {
    return this.copy(stream, bytes, (context) => [context.hostBytes(to, bytes), context.deviceBytes(from, bytes)]);
  }

  cuMemcpyDtoDAsync(to: Address, from: Address, bytes: number, stream: Handle): Status {
    return this.copy(stream, bytes, (context) => [context.deviceBytes(to, bytes), context.deviceBytes(from, bytes)]);
  }

  /** Discrete cards reach one another; an integrated device has no peers. */
  cuDeviceCanAccessPeer(can: Out, device: number, peer: number): Status {
    return this.onDevice(device, ({ integrated }) => {
      can[0] = Number(device !== peer && !integrated && this.system.facts.devices[peer]?.integrated === false);
    });
  }

  cuCtxEnablePeerAccess(handle: Handle, flags: number): Status {
    return this.inContext((context) => {
      const peer = this.contexts.get(handle);
      demand(flags === 0 && peer !== context && !peer.device.integrated && !context.device.integrated);
      demand(!context.peers.has(peer), STATUS.PEER_ACCESS_ALREADY_ENABLED);
      context.peers.add(peer);
    });
  }

  cuMemcpyPeerAsync(
    to: Address,
    toContext: Handle,
    from: Address,
    fromContext: Handle,
    bytes: number,
    stream: Handle,
  ): Status {
    return this.copy(stream, bytes, () => [
      this.contexts.get(toContext).deviceBytes(to, bytes),
      this.contexts.get(fromContext).deviceBytes(from, bytes),
    ]);
  }

  cuMemsetD8Async(to: Address, value: number, count: number, stream: Handle): Status {
    return this.enqueue(stream, (context) => fillTask(context, to, Uint8Array.of(value), count));
  }

  cuMemsetD16Async(to: Address, value: number, count: number, stream: Handle): Status {
    return this.enqueue(stream, (context) => fillTask(context, to, Uint16Array.of(value), count));
  }

  cuMemsetD32Async(to: Address, value: number, count: number, stream: Handle): Status {
    return this.enqueue(stream, (context) => fillTask(context, to, Uint32Array.of(value), count));
  }

  cuStreamCreate(handle: Out): Status {
    return this.inContext((context) => {
      const stream = new Stream();
      context.streams.add(stream);
      handle[0] = this.streams.add(stream, context);
    });
  }

  cuStreamDestroy(handle: Handle): Status {
    return this.inContext((context) => {
      const stream = this.streams.take(handle, context);
      // Its work goes on.
      context.submit(stream, new Mark(context, () => context.streams.delete(stream)));
    });
  }

  cuStreamWaitEvent(stream: Handle, event: Handle): Status {
    return this.enqueue(stream, () => {
      const { latest } = this.events.get(event);
      return { run: () => (latest === undefined || latest.settled ? "done" : "waiting") };
    });
  }

  cuEventCreate(handle: Out, flags: number): Status {
    return this.inContext((context) =>
      give(handle, this.events.add({ timed: !(flags & FLAG.EVENT_DISABLE_TIMING) }, context)),
    );
  }

  cuEventDestroy(handle: Handle): Status {
    return this.inContext((context) => this.events.take(handle, context));
  }

  cuEventRecord(handle: Handle, stream: Handle): Status {
    return this.enqueue(stream, (context) => {
      const event = this.events.get(handle, context);
      event.latest = new Mark(context);
      return event.latest;
    });
  }

  cuEventQuery(handle: Handle): Status {
    return this.inContext((context) => {
      const { latest } = this.events.get(handle, context);
      if (latest?.settled === false) context.machine.scheduler.advance();
      demand(context.error === STATUS.SUCCESS, context.error);
      demand(latest?.settled ?? true, STATUS.NOT_READY);
    });
  }

  cuEventElapsedTime(milliseconds: Out, start: Handle, end: Handle): Status {
    return this.inContext((context) => {
      const [from, to] = [start, end].map((handle) => {
        const { timed, latest } = this.events.get(handle, context);
        demand(timed && latest, STATUS.INVALID_HANDLE);
        demand(latest.time !== undefined, STATUS.NOT_READY);
        return latest.time;
      });
      milliseconds[0] = to! - from!;
    });
  }

  cuLaunchKernel(...args: Parameters<CudaDriver["cuLaunchKernel"]>): Status {
    const [fn, teamsX, teamsY, teamsZ, x, y, z, dynamicSharedBytes, stream, params, cooperative] = args;
    const shape = {
      id: ++this.launches,
      teams: [teamsX, teamsY, teamsZ],
      threads: [x, y, z],
      dynamicSharedBytes,
      params,
    } as const;
    return this.enqueue(
      stream,
      (context) => new LaunchTask(context, this.functions.get(fn, context), shape, cooperative),
    );
  }

  cuGraphCreate(handle: Out, flags: number): Status {
    return this.inContext((context) => give(handle, flags === 0 ? this.graphs.add(new Graph(), context) : undefined));
  }

  cuGraphDestroy(handle: Handle): Status {
    return this.inContext((context) => this.graphs.take(handle, context).destroy());
  }

  cuGraphAddKernelNode(node: Out, graph: Handle, dependencies: readonly Handle[], params: KernelNodeParams): Status {
    return this.inContext((context) => {
      const handle = newHandle();
      this.graphs.get(graph, context).add(handle, dependencies, this.kernelNode(context, params));
      node[0] = handle;
    });
  }

  cuGraphAddDependencies(graph: Handle, from: Handle, to: Handle, edge: Uint8Array): Status {
    return this.inContext((context) => this.graphs.get(graph, context).connect(from, to, edge));
  }

  cuGraphInstantiate(handle: Out, graph: Handle, flags: number): Status {
    return this.inContext((context) => {
      demand(flags === 0);
      handle[0] = this.executables.add(this.graphs.get(graph, context).instantiate(), context);
    });
  }

  cuGraphExecDestroy(handle: Handle): Status {
    return this.inContext((context) => this.executables.take(handle, context));
  }

  cuGraphExecKernelNodeSetParams(handle: Handle, node: Handle, params: KernelNodeParams): Status {
    return this.inContext((context) =>
      this.executables.get(handle, context).replace(node, this.kernelNode(context, params)),
    );
  }

  cuGraphLaunch(handle: Handle, stream: Handle): Status {
    return this.enqueue(stream, (context) => this.executables.get(handle, context).launch(context));
  }

  view(address: Address, bytes: number): ArrayBufferLike {
    const { region, offset } = this.system.machine.space.locate(address);
    const buffer = region.hostVisible && offset === 0 && bytes === region.bytes ? region.lend() : undefined;
    if (buffer === undefined)
      throw new RangeError("Only a whole allocation of pinned or managed memory can be viewed.");
    return buffer;
  }

  addressOf(memory: ArrayBufferView): Address {
    return this.system.machine.space.regionOf(memory.buffer).address + memory.byteOffset;
  }

  private kernelNode(context: Context, { fn, teams, threads, sharedBytes, params }: KernelNodeParams): KernelNode {
    const launchable = { ...this.functions.get(fn, context) };
    const shape = {
      teams: [...teams],
      threads: [...threads],
      dynamicSharedBytes: sharedBytes,
      params: params.slice(),
    } as const;
    checkShape(launchable, shape);
    const start = (): Task | undefined =>
      this.functions.has(fn) ? new LaunchTask(context, launchable, { id: ++this.launches, ...shape }) : undefined;
    const first = launchable.kernel.fn.body?.instructions[0];
    return { start, waitsFirst: first?.opcode === "griddepcontrol" && first.modifiers[0] === "wait" && !first.guard };
  }

  private onDevice(ordinal: number, call: (device: DeviceFacts) => unknown): Status {
    if (!this.initialised) return STATUS.NOT_INITIALIZED;
    const device = this.system.facts.devices[ordinal];
    return device === undefined ? STATUS.INVALID_DEVICE : statusOf(() => call(device));
  }

  private inContext(call: (context: Context) => unknown): Status {
    const context = this.stack.at(-1);
    if (!this.initialised) return STATUS.NOT_INITIALIZED;
    if (context === undefined) return STATUS.INVALID_CONTEXT;
    return context.error || statusOf(() => call(context));
  }

  private enqueue(stream: Handle, task: (context: Context) => Task): Status {
    return this.inContext((context) => context.submit(this.streams.get(stream, context), task(context)));
  }

  private copy(stream: Handle, bytes: number, places: (context: Context) => [to: Place, from: Place]): Status {
    return this.enqueue(stream, (context) => copyTask(context, ...places(context), bytes));
  }

  private free(address: Address, kinds: readonly RegionKind[]): Status {
    return this.inContext((context) => {
      const { region, offset } = context.machine.space.locate(address);
      const owner = [...this.system.contexts].find((candidate) => candidate.owns(region));
      demand(owner && offset === 0 && kinds.includes(region.kind));
      owner.free(region);
    });
  }
}

function give<Value>(out: Out<Value>, value: Value | undefined): void {
  demand(value !== undefined);
  out[0] = value;
}
