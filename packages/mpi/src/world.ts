import type { Device, DeviceArray, Queue, Runtime, TypedArray } from "@offload-ts/core";
import { checkKeys, elementTypeOf, type HostWork, isHalf, refuseOptions, runOnHost } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import { MAX_TAG, OPERATORS, type Operator } from "./flavours.ts";
import { type Rank, thisRank } from "./process.ts";
import * as transfers from "./transfers.ts";

/** A typed array, mapped or not, or a `DeviceArray`. */
export type Message = TypedArray | DeviceArray;

export interface CallOptions {
  /** The queue whose order the call keeps. By default, that of `world.device`. */
  readonly queue?: Queue;
}

export interface MessageOptions extends CallOptions {
  /** From 0, the default, to 32767. */
  readonly tag?: number;
}

function refuse(what: string, allowed: string, given: unknown): never {
  throw new OffloadError("ARGUMENT", `${what} must be ${allowed}, but is ${String(given)}.`);
}

function checkWhole(what: string, value: number, most: number): void {
  if (!Number.isInteger(value) || value < 0 || value > most) refuse(what, `a whole number from 0 to ${most}`, value);
}

function typeOf(array: Message): string {
  return elementTypeOf(array) ?? (array as DeviceArray).type;
}

/** The end of the last call on each channel. MPI matches calls by their order, whichever queues they are on. */
const lastOnChannel = new Map<string, Promise<void>>();

/**
 * All the ranks of the job. Each call takes its place in a queue, as the queue's own operations do. Calls that follow
 * one another directly run at once, so a send and a receive may be written in either order.
 */
export class World {
  readonly rank: number;
  readonly size: number;
  /** The rank's place among those on its machine. */
  readonly localRank: number;
  /** The runtime's default device or, of several like GPUs, the one that `localRank` comes to. */
  readonly device: Device;
  readonly #own: Rank;

  /** @internal */
  constructor(runtime: Runtime, own: Rank) {
    this.#own = own;
    this.rank = own.rank;
    this.size = own.size;
    this.localRank = own.localRank;
    const first = runtime.device();
    const alike = runtime.devices.filter(
      ({ manifest }) => manifest.kind === "gpu" && manifest.name === first.manifest.name,
    );
    this.device = alike[(alike.indexOf(first) + own.localRank) % alike.length] ?? first;
  }

  /** @internal As a queue has, so that no framework wraps it in a proxy. */
  get [Symbol.toStringTag](): string {
    return "World";
  }

  /** Resolves when every rank has reached its own. */
  barrier(options?: CallOptions): Promise<void> {
    return this.#submit("collectives", options, {
      name: "barrier",
      arrays: [],
      run: () => transfers.barrier(this.#own),
    });
  }

  /** Gives every rank the contents of the root's array. */
  broadcast(array: Message, root = 0, options?: CallOptions): Promise<void> {
    return this.#submit("collectives", options, {
      name: "broadcast",
      arrays: [{ array, reads: root === this.rank, writes: root !== this.rank }],
      check: () => checkWhole("The root of broadcast", root, this.size - 1),
      run: ([host]) => transfers.broadcast(this.#own, host!, root),
    });
  }

  /**
   * Combines a number from every rank, and resolves to the result; or combines arrays in place, element by element.
   *
   * @example
   * const total = await world.allReduce(await device.run(dot, n, { x, y }));
   */
  allReduce(value: number, operator?: "+" | "*" | "min" | "max", options?: CallOptions): Promise<number>;
  allReduce(array: Message, operator?: Operator, options?: CallOptions): Promise<void>;
  allReduce(given: number | Message, operator: Operator = "+", options?: CallOptions): Promise<unknown> {
    const array = typeof given === "number" ? Float64Array.of(given) : given;
    return this.#submit("collectives", options, {
      name: "allReduce",
      arrays: [{ array, reads: true, writes: true }],
      check: () => {
        const allowed = Object.keys(OPERATORS).slice(0, /^b?f/.test(typeOf(array)) ? 4 : undefined);
        if (!allowed.includes(operator))
          refuse(`The operator of allReduce on ${typeOf(array)}`, `one of ${allowed.join(" ")}`, operator);
      },
      run: async ([host]) => {
        const type = typeOf(array);
        if (isHalf(type)) await transfers.allReduceHalves(this.#own, type, host as Uint16Array, operator);
        else await transfers.allReduce(this.#own, host!, operator);
        return given === array ? undefined : host![0];
      },
    });
  }

  /** Puts every rank's `part`, all of one length, into the root's `all`, in the order of the ranks. Others ignore `all`. */
  gather(all: Message | undefined, part: Message, root = 0, options?: CallOptions): Promise<void> {
    const gathered = root === this.rank ? [{ array: all, reads: false, writes: true }] : [];
    return this.#submit("collectives", options, {
      name: "gather",
      arrays: [{ array: part, reads: true, writes: false }, ...gathered],
      check: () => {
        checkWhole("The root of gather", root, this.size - 1);
        if (root !== this.rank) return;
        const [wanted, found] = [`${typeOf(part)}[${part.length * this.size}]`, `${typeOf(all!)}[${all!.length}]`];
        if (wanted !== found)
          refuse(`For ${this.size} parts of ${part.length}, the array that gather fills`, wanted, found);
      },
      run: ([own, whole]) => transfers.gather(this.#own, whole, own!, root),
    });
  }

  send(array: Message, to: number, options?: MessageOptions): Promise<void> {
    return this.#message("send", array, to, options);
  }

  /** The array must have the size of the one that was sent. */
  receive(array: Message, from: number, options?: MessageOptions): Promise<void> {
    return this.#message("receive", array, from, options);
  }

  #message(name: "send" | "receive", array: Message, peer: number, options: MessageOptions | undefined): Promise<void> {
    const tag = options?.tag ?? 0;
    return this.#submit(`${name} ${peer} ${tag}`, options, {
      name,
      arrays: [{ array, reads: name === "send", writes: name === "receive" }],
      check: () => {
        checkWhole(`The rank given to ${name}`, peer, this.size - 1);
        checkWhole(`The tag given to ${name}`, tag, MAX_TAG);
      },
      run: ([host]) =>
        (name === "send" ? transfers.send : transfers.receive)(this.#own, this.#own.messages, host!, peer, tag),
    });
  }

  #submit<T>(channel: string, options: CallOptions | undefined, work: HostWork<T>): Promise<T> {
    const before = lastOnChannel.get(channel);
    let release: () => void;
    const end = new Promise<void>((resolve) => {
      release = resolve;
    }).then(() => before);
    lastOnChannel.set(channel, end);
    void end.then(() => lastOnChannel.get(channel) === end && lastOnChannel.delete(channel));
    this.#own.unfinished++;
    return runOnHost(options?.queue ?? this.device, {
      ...work,
      check: () => {
        const allowed = channel === "collectives" ? ["queue"] : ["queue", "tag"];
        if (options !== undefined) checkKeys(`The options of ${work.name}`, options, allowed);
        work.check?.();
      },
      run: (arrays) => (before ? before.then(() => work.run(arrays)) : work.run(arrays)),
      ended: (failed) => {
        this.#own.unfinished--;
        if (failed || channel === "collectives") this.#own.outOfStep = failed;
        release();
      },
    });
  }
}

/**
 * Starts MPI, if this process has not, and gives this rank's view of the job. With no launcher, the job has one rank.
 *
 * @example
 * const world = await joinWorld(await createRuntime());
 * console.log(`rank ${world.rank} of ${world.size} has ${world.device.id}`);
 */
export async function joinWorld(runtime: Runtime, ...extra: []): Promise<World> {
  refuseOptions("joinWorld", extra);
  if (typeof runtime?.device !== "function")
    refuse("The argument of joinWorld", "what `await createRuntime()` gives", runtime);
  return new World(runtime, thisRank());
}
