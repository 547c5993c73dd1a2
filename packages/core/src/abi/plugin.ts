import type { GraphNode, LaunchNode, Total } from "./graph.ts";
import type { Image } from "./image.ts";
import type { ArrayArgument, Entry, Launch, Report, Span } from "./launch.ts";
import type { ManifestInput, ManifestRefinement } from "./manifest.ts";
import type { Program } from "./program.ts";

export type { ArrayArgument, Entry, GraphNode, Image, Launch, LaunchNode, Report, Span, Total };

export const ABI_VERSION = 1;

/** Core does not wait a turn for a value that is not a promise, so quick work should return plainly. */
export type Awaitable<T> = T | Promise<T>;

/** A plugin's own types. Core passes these values back and never looks inside. */
export interface Handles {
  /** A device that `scan` found, not yet started. */
  found: unknown;
  device: unknown;
  memory: unknown;
  module: unknown;
  stream: unknown;
  event: unknown;
  graph?: unknown;
}

/** The user's choice of a GPU's grid for loop kernels, for tuning. A plugin may ignore it. */
export interface LoopGrid {
  /** `OFFLOAD_LOOP_TEAMS`, if it is set: the most teams in a launch. */
  readonly teams?: number | undefined;
  /** `OFFLOAD_LOOP_THREADS`, if it is set: the size of a team, which is a power of two. */
  readonly threads?: number | undefined;
}

/** What the runtime offers a plugin. */
export interface Host {
  /** `OFFLOAD_CACHE_DIR`, if it is set. */
  readonly cacheDir: string | undefined;
  /** `OFFLOAD_THREADS`, if it is set: the most threads of the host to keep busy. */
  readonly threads?: number | undefined;
  /** Undefined unless one of its variables is set. */
  readonly loopGrid?: LoopGrid | undefined;
  /** Writes a line under `OFFLOAD_DEBUG`; undefined otherwise. */
  readonly debug: ((line: string) => void) | undefined;
  /** Lists in `runtime.skipped` a device that `scan` leaves out. */
  skip(name: string, reason: string): void;
}

/** Host memory that a plugin allocated. `buffer` is an object of its own for each allocation. */
export interface HostAllocation {
  readonly buffer: ArrayBufferLike;
  /** A multiple of 256, like the memory's address. */
  readonly byteOffset: number;
  /** Called once `buffer` is collected, perhaps after `stop`. It must not hold `buffer`. */
  readonly release: () => void;
}

/**
 * Every plugin has these. They throw `OffloadError`s; core reports anything else as `PLUGIN`. `UNSUPPORTED` from
 * `compile`, `load` or `launch` promises that nothing has happened, so that core may fall back to the CPU.
 *
 * Without {@link StreamSymbols}, `stream` is undefined, work is complete when its call returns or its promise settles,
 * and core starts one operation at a time for each queue. Several queues may call at once.
 */
export interface RequiredSymbols<H extends Handles> {
  readonly abiVersion: number;
  readonly manifest: ManifestInput;
  /** Finds devices without starting them. What it throws is the reason that the plugin is skipped. */
  scan(host: Host): Awaitable<readonly H["found"][]>;
  /** Called on first use. A started device that is idle must not keep the process alive. */
  start(found: H["found"], host: Host): H["device"];
  /** Called once all work is complete, and all memory, modules and streams are given back. */
  stop(device: H["device"]): Awaitable<void>;
  /** Runs the module's constructors too. */
  load(device: H["device"], image: Image): Awaitable<H["module"]>;
  /** Runs its destructors too. No launch of it is in flight. */
  unload(device: H["device"], module: H["module"]): Awaitable<void>;
  /** More than zero bytes, aligned to 256, with any contents. Throws `OUT_OF_MEMORY`. */
  alloc(device: H["device"], bytes: number): H["memory"];
  /** No work that uses the memory is in flight. It counts as freed even if this throws. */
  free(device: H["device"], memory: H["memory"]): void;
  copyIn(device: H["device"], to: Span<H["memory"]>, from: Uint8Array, stream: H["stream"]): Awaitable<void>;
  copyOut(device: H["device"], to: Uint8Array, from: Span<H["memory"]>, stream: H["stream"]): Awaitable<void>;
  launch(device: H["device"], module: H["module"], launch: Launch<H["memory"]>, stream: H["stream"]): Awaitable<void>;
}

/** Each of these stands alone. */
export interface OptionalSymbols<H extends Handles> {
  /**
   * The most freed memory that core keeps for reuse on each device; without it 512 MiB, or 1/32 of a GPU's
   * `arrayBytes` if that is more. With 0, every `alloc` has its
   * exact size, and is freed as soon as its mapping or `DeviceArray` ends.
   */
  readonly poolBytes: number;
  /**
   * Which `schedule` of the IR its compiler follows: a GPU's or a CPU's. Core then chooses among them, and tunes the
   * choice if there is `copy`. Without it, no program has one.
   * @internal
   */
  readonly schedules: "grid" | "matrices" | "lanes";
  /** One device's own facts. Without it, every device has the plugin's manifest. */
  describe(found: H["found"]): ManifestRefinement;
  /**
   * How well an image of one of the manifest's formats fits: higher is more specific, undefined cannot run. Without
   * it, all such images fit equally.
   */
  canRun(found: H["found"], image: Image): number | undefined;
  /**
   * Without it, a device whose formats include "ir" is given the program itself as its image. `signal` aborts when the
   * device is interrupted.
   */
  compile(device: H["device"], program: Program, signal?: AbortSignal): Awaitable<Image>;
  /**
   * For `device.prepare`: builds now what the first launch like this one would build, beyond `load`. It runs nothing,
   * and the arrays have only their lengths.
   */
  prepare(device: H["device"], module: H["module"], launch: Omit<Launch<never>, "report" | "signal">): Awaitable<void>;
  /** Zeroed memory that host and device both use; `span` is how kernels reach it. Needs `memory.managed`. */
  allocManaged(device: H["device"], bytes: number): HostAllocation & { readonly span: Span<H["memory"]> };
  /** Zeroed host memory that copies faster. Needs `memory.pinned`. Without it, core uses ordinary memory. */
  allocPinned(device: H["device"], bytes: number): HostAllocation;
  /** Within one device, between spans that do not overlap. Without it, core copies through the host. */
  copy(device: H["device"], to: Span<H["memory"]>, from: Span<H["memory"]>, stream: H["stream"]): Awaitable<void>;
  /**
   * From another started device of this plugin to `device`, whose stream it is. `UNSUPPORTED` promises that nothing has
   * happened; then, as without this symbol, core copies through the host.
   */
  copyPeer(
    device: H["device"],
    to: Span<H["memory"]>,
    peer: H["device"],
    from: Span<H["memory"]>,
    stream: H["stream"],
  ): Awaitable<void>;
  /** Repeats a pattern of 1, 2, 4 or 8 bytes. Without it, core uploads. */
  fill(device: H["device"], to: Span<H["memory"]>, pattern: Uint8Array, stream: H["stream"]): Awaitable<void>;
  /**
   * As `launch`, for a generated kernel with no signal whose arrays are on the device. In place of reporting its partial
   * results, it folds and stores them there. After a fault it stores nothing. `UNSUPPORTED` promises that nothing has
   * happened; then, as without this symbol, core waits for the launch and stores the totals with `fill`.
   */
  launchInto(
    device: H["device"],
    module: H["module"],
    launch: Launch<H["memory"]>,
    totals: readonly Total<H["memory"]>[],
    stream: H["stream"],
  ): Awaitable<void>;
  /** A module's variable. Throws `IMAGE` for an unknown name. Core never frees it. */
  global(device: H["device"], module: H["module"], name: string): Span<H["memory"]>;
  /**
   * Stops all the generated kernels that are running on the device or submitted to it, as if the signal of each had
   * aborted. Core calls it when `close()` or the end of the process must not wait for them, and launches nothing after it.
   */
  interrupt(device: H["device"]): void;
  /** Milliseconds between two complete events that were recorded as timed. Needs {@link StreamSymbols}. */
  elapsed(device: H["device"], from: H["event"], to: H["event"]): number;
}

/**
 * Native queues: all of these or none. With them, copies, fills and launches are only submitted when their call
 * returns or its promise settles, and run in order on their stream. Core keeps their memory alive until they complete.
 *
 * Once a compiled kernel faults, the compiled kernels behind it on its stream do nothing and report nothing, until
 * `recover`. Core submits no other kind of work behind a launch that can fault before it knows the outcome.
 */
export interface StreamSymbols<H extends Handles> {
  createStream(device: H["device"]): H["stream"];
  destroyStream(device: H["device"], stream: H["stream"]): void;
  /** Marks the work that the stream holds now. Core records once for a batch, not for each operation. */
  record(device: H["device"], stream: H["stream"], timed: boolean): H["event"];
  /**
   * Settles when the marked work is complete and has made its reports, without blocking the event loop or parking a
   * thread of Node's pool. Core waits for each event once, and for a stream's events in order.
   */
  wait(device: H["device"], event: H["event"]): Awaitable<void>;
  /** Later work on `stream` waits for an event of the same device. */
  streamWait(device: H["device"], stream: H["stream"], event: H["event"]): void;
  /** Called once for each event, after its wait has settled. */
  releaseEvent(device: H["device"], event: H["event"]): void;
  /** Makes an idle stream run kernels again after a fault. */
  recover(device: H["device"], stream: H["stream"]): void;
}

/** Native graphs: all of these or none. Without them, core replays a graph through the other symbols. */
export interface GraphSymbols<H extends Handles> {
  /**
   * Builds a chain of one node or more, and runs nothing. With `UNSUPPORTED`, core replays this graph itself. A graph
   * that can fault has no kernel from elsewhere.
   */
  createGraph(device: H["device"], nodes: readonly GraphNode<H["memory"], H["module"]>[]): Awaitable<H["graph"]>;
  /**
   * Runs the nodes in order, `times` times. After a fault, or once `signal` aborts as for a launch, the rest do nothing:
   * copies and fills too. No launch that can fault is in flight ahead of it. If it can fault or has a signal, core submits
   * nothing behind it until it is complete, and after a fault or an abort it never replays this graph again.
   * `UNSUPPORTED` promises that nothing has happened, and leaves these replays to core.
   */
  replay(
    device: H["device"],
    graph: H["graph"],
    times: number,
    signal: AbortSignal | undefined,
    stream: H["stream"],
  ): Awaitable<void>;
  /** No replay of it is in flight. Its memory and modules may have been given back already. */
  destroyGraph(device: H["device"], graph: H["graph"]): void;
}

/** A module whose exports, or whose default export, has this shape. */
export type Plugin<H extends Handles = Handles> = RequiredSymbols<H> &
  Partial<OptionalSymbols<H>> &
  Partial<StreamSymbols<H>> &
  Partial<GraphSymbols<H>>;
