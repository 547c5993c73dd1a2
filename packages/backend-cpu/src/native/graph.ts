/** A graph as a chain of ready requests, which one call into the pool works through for as long as they end quickly. */
import { type Builtins, lower, type Step } from "@offload-ts/backend-kit/builtins";
import { planLaunch } from "@offload-ts/compiler/lanes";
import { type GraphNode, type Launch, OffloadError } from "@offload-ts/core/plugin";
import { Cancellation } from "../cancellation.ts";
import type { CpuGraph } from "../device.ts";
import type { Module } from "../module.ts";
import { inSlice } from "../time-slice.ts";
import { type Addon, Outcome } from "./addon.ts";
import { Job, type Memory, type Variant } from "./job.ts";

/** How long one call goes on starting requests. */
const CALL_NANOSECONDS = 1_000_000;
/** The cost model cannot count the trips of a finisher, and would hand each to a worker as if it were endless. */
const FINISHER_CYCLES = 2000;
/** The fields of a `Cursor` of `c/pool.h`. */
const CURSOR = { length: 0, nanoseconds: 1, left: 2, next: 3, last: 4 } as const;

const NEVER = new Cancellation(new AbortController().signal, undefined);

interface Link extends Step<Memory, Module<Variant>> {
  readonly variant: Variant;
  /** Where its request starts in the chain. */
  readonly offset: number;
}

export interface Pool {
  readonly addon: Addon;
  readonly threads: number;
  readonly builtins: Builtins<Module<Variant>>;
  alloc(bytes: number): Memory;
}

export class Graph implements CpuGraph {
  readonly #pool: Pool;
  readonly #partials: Memory;
  readonly #links = new Map<number, Link>();
  readonly #seeded: readonly Link[];
  readonly #chain: Float64Array;

  private constructor(pool: Pool, partials: Memory, steps: readonly Omit<Link, "offset">[]) {
    this.#pool = pool;
    this.#partials = partials;
    const requests = steps.map(({ variant, launch }) => this.#requestOf(variant, launch));
    this.#chain = new Float64Array(requests.reduce((sum, { length }) => sum + length, 0));
    let offset = 0;
    for (const [at, request] of requests.entries()) {
      this.#chain.set(request, offset);
      this.#links.set(offset, { offset, ...steps[at]! });
      offset += request.length;
    }
    this.#seeded = [...this.#links.values()].filter(({ nextArgs }) => nextArgs !== undefined);
  }

  static async create(pool: Pool, nodes: readonly GraphNode<Memory, Module<Variant>>[]): Promise<Graph> {
    const { partialBytes: bytes, steps } = await lower(nodes, {
      builtins: pool.builtins,
      arrayBytes: Number.MAX_SAFE_INTEGER,
      finisher: { threads: 1, unrolls: false },
      async partialsOf({ module, launch }) {
        const { kernel } = await module.variantFor(launch);
        if (kernel.logs) throw new OffloadError("UNSUPPORTED", `"${launch.entry.name}" reports to the host`);
        if (kernel.geometry.phases) throw new OffloadError("UNSUPPORTED", `"${launch.entry.name}" runs in phases`);
        return { types: kernel.partials, count: planLaunch(kernel, launch, undefined, pool.threads).chunks };
      },
    });
    const partials = pool.alloc(bytes);
    const links = [];
    for (const step of steps({ memory: partials, offset: 0, bytes }, 0)) {
      links.push({ ...step, variant: await step.module.variantFor(step.launch) });
    }
    return new Graph(pool, partials, links);
  }

  async replay(times: number, cancellation: Cancellation): Promise<void> {
    const cursor = new Float64Array(5);
    cursor[CURSOR.length] = this.#chain.length;
    cursor[CURSOR.nanoseconds] = CALL_NANOSECONDS;
    // New seeds come from here, so each replay that needs them is a call.
    const together = this.#seeded.length > 0 ? 1 : times;
    for (let done = 0; done < times; done += together) {
      for (const { variant, launch, nextArgs, offset } of this.#seeded) {
        this.#chain.set(this.#requestOf(variant, { ...launch, args: nextArgs!() }), offset);
      }
      for (cursor[CURSOR.left] = together * this.#links.size; cursor[CURSOR.left]! > 0; ) {
        const going = inSlice(() => this.#advance(cursor, cancellation));
        if (!(typeof going === "boolean" ? going : await going)) return;
      }
    }
  }

  /** Makes one call, and follows a request that outlasts it. False after a fault or a cancellation. */
  #advance(cursor: Float64Array, cancellation: Cancellation): boolean | Promise<boolean> {
    if (cancellation.requested) return false;
    const { addon } = this.#pool;
    let job: Job | undefined;
    const result = addon.launchChain(this.#chain, [], () => job?.wake(), cursor);
    if (result === Outcome.complete) return true;
    const { variant, launch } = this.#links.get(cursor[CURSOR.last]!)!;
    job = new Job(addon, variant, launch, cancellation);
    return job.adopt(result)!.then(() => !job.hasFaulted && !cancellation.requested);
  }

  #requestOf(variant: Variant, launch: Launch<Memory>): Float64Array {
    const { addon, threads } = this.#pool;
    const isFinisher = launch.entry.program === undefined && launch.threads !== undefined;
    const cycles = isFinisher ? FINISHER_CYCLES : undefined;
    return new Job(addon, variant, launch, NEVER).encode(threads, this.#partials.address, cycles);
  }
}
