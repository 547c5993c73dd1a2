/** This JavaScript thread's client of the native thread pool. */
import { createRequire } from "node:module";
import { ISAS, type Isa } from "@offload-ts/codegen/c";
import type { LaneKernel, Plan } from "@offload-ts/compiler/lanes";
import { type Awaitable, type Launch, OffloadError } from "@offload-ts/core/plugin";
import type * as Koffi from "koffi";
import { NEWS, OUTCOMES, POOL_SOURCE, REQUEST } from "./binding-source.ts";
import { LOG_WORDS } from "./scheduler-source.ts";
import { shareOf } from "./sharing.ts";
import type { Toolchain } from "./toolchain.ts";

/** A kernel's shared library. */
export interface Library {
  readonly handle: unknown;
  readonly entry: number;
}

export interface Job {
  readonly library: Library;
  readonly kernel: LaneKernel;
  readonly plan: Plan;
  /** Of the partials, and then of the parameters. */
  readonly addresses: readonly number[];
  /** Holding it keeps its arrays alive. */
  readonly launch: Launch;
}

interface Watched {
  readonly job: Job;
  readonly resolve: (complete: boolean) => void;
  readonly reject: (error: unknown) => void;
}

const LISTENER = "offload-ts: cpu:native listener";

/** Runtimes share a pool, and so do their launches' threads. */
const pools = new Map<string, Pool>();

function loadKoffi(): typeof Koffi {
  try {
    return createRequire(import.meta.url)("koffi");
  } catch (error) {
    const why = (error as Error).message.split("\n")[0];
    throw new Error(`the optional package koffi did not load (${why}): install it with "npm install koffi"`);
  }
}

export async function openPool(toolchain: Toolchain, threads: number): Promise<Pool> {
  const koffi = loadKoffi();
  const { identity } = toolchain;
  const open = (path: string): Pool => pools.get(identity) ?? new Pool(koffi, koffi.load(path), threads);
  const flags = process.platform === "linux" ? ["-pthread", "-ldl"] : ["-pthread"];
  const pool = pools.get(identity) ?? (await toolchain.build(POOL_SOURCE, flags, open));
  pools.set(identity, pool);
  return pool;
}

export class Pool {
  readonly isa: Isa;
  private readonly koffi: typeof Koffi;
  private readonly threads: number;
  private readonly native;
  private readonly client: unknown;
  private readonly watched = new Map<number, Watched>();
  private readonly printFailures = new WeakMap<Job, unknown>();
  private readonly news = new Uint32Array(NEWS.length + LOG_WORDS);
  private request = new Float64Array(256);

  constructor(koffi: typeof Koffi, library: ReturnType<typeof Koffi.load>, threads: number) {
    this.koffi = koffi;
    this.threads = threads;
    this.native = {
      hold: library.func("void offload_hold(void *, void *, int)"),
      load: library.func("void *offload_load(const char *)"),
      loadError: library.func("const char *offload_load_error()"),
      entry: library.func("uintptr_t offload_entry(void *)"),
      unload: library.func("void offload_unload(void *)"),
      launch: library.func("double offload_launch(void *, void *)"),
      collect: library.func("void offload_collect(double, void *)"),
    };
    this.isa = ISAS[library.func("int offload_isa()")() as number]!;
    // koffi cannot pass a function as a Node-API value, so the library fetches it from the real global object.
    const realm = (createRequire(import.meta.url)("node:vm") as typeof import("node:vm")).runInThisContext(
      "globalThis",
    );
    realm[LISTENER] = (): void => this.listen();
    this.client = library.func("void *offload_open(void *, const char *, int)")(koffi.node.env, LISTENER, threads);
    delete realm[LISTENER];
    if (!this.client) throw new Error("the thread pool could not attach to this JavaScript runtime through Node-API");
  }

  addressOf(memory: ArrayBufferView): number {
    return Number(this.koffi.address(memory));
  }

  load(path: string): Library {
    const handle: unknown = this.native.load(path);
    if (!handle) throw new OffloadError("DRIVER", `A compiled kernel did not load: ${this.native.loadError()}`);
    return { handle, entry: Number(this.native.entry(handle)) };
  }

  unload(library: Library): void {
    this.native.unload(library.handle);
  }

  /** False after a fault, which has been reported. */
  run(job: Job): Awaitable<boolean> {
    const address: number = this.native.launch(this.client, this.requestFor(job));
    if (address === 0) return true;
    if (address < 0)
      throw new OffloadError("OUT_OF_MEMORY", "The system has no memory or no thread left for a launch.");
    const outcome = this.collect(address, job);
    if (outcome !== undefined) return outcome;
    if (this.watched.size === 0) this.native.hold(this.koffi.node.env, this.client, 1);
    return new Promise((resolve, reject) => this.watched.set(address, { job, resolve, reject }));
  }

  private requestFor({ library, kernel, plan, addresses }: Job): Float64Array {
    const length = REQUEST.length + plan.slots.length + addresses.length;
    if (length > this.request.length) this.request = new Float64Array(length);
    const { request } = this;
    const { seats, helps, waits } = shareOf(plan, this.threads);
    const { chunks, slots } = plan;
    const head = [
      library.entry,
      chunks,
      seats,
      helps,
      waits,
      kernel.scratchBytes,
      +kernel.logs,
      slots.length,
      addresses.length,
    ];
    let at = 0;
    for (const number of head) request[at++] = number;
    for (const slot of slots) request[at++] = slot;
    for (const address of addresses) request[at++] = address;
    return request;
  }

  /** Reports a job's news, and says how it ended, if it has. */
  private collect(address: number, job: Job): boolean | undefined {
    const { report } = job.launch;
    this.native.collect(address, this.news);
    const [outcome, site, low, high, dropped, logged] = this.news.subarray(0, NEWS.length) as Iterable<number>;
    // Printing may run the user's code, and that may launch.
    this.print(job, this.news.slice(NEWS.length, NEWS.length + logged!));
    const ending = OUTCOMES[outcome!];
    if (ending === "running") return undefined;
    if (this.printFailures.has(job)) throw this.printFailures.get(job);
    if (dropped) report.dropped(dropped);
    if (ending === "faulted") report.fault(site!, low!, high!);
    if (ending !== "out of memory") return ending === "complete";
    throw new OffloadError(
      "OUT_OF_MEMORY",
      `A thread could not get ${job.kernel.scratchBytes} bytes for a kernel's own arrays.`,
    );
  }

  /** If printing throws, the launch fails, but only once its threads have let go of its arrays. */
  private print(job: Job, log: Uint32Array): void {
    try {
      for (let at = 0; at < log.length; at += 2 + log[at + 1]!) {
        job.launch.report.log(log[at]!, log.subarray(at + 2, at + 2 + log[at + 1]!));
      }
    } catch (error) {
      this.printFailures.set(job, error);
    }
  }

  private listen(): void {
    for (const [address, { job, resolve, reject }] of [...this.watched]) {
      try {
        const outcome = this.collect(address, job);
        if (outcome === undefined) continue;
        resolve(outcome);
      } catch (error) {
        reject(error);
      }
      this.watched.delete(address);
    }
    if (this.watched.size === 0) this.native.hold(this.koffi.node.env, this.client, 0);
  }
}
