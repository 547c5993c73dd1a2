/** The hostcall buffer of AMD's device libraries, through which a wavefront asks the host for a service, and waits. */
import type { PinnedAllocation } from "@offload-ts/backend-kit/gpu";
import type { Address } from "../driver/api.ts";

/** All offsets here count 64-bit words. */
const BUFFER = { headers: 0, payloads: 1, doorbell: 2, freeStack: 3, readyStack: 4, indexMask: 5 } as const;
/** The service is the low half of `call`, and the high half is set until the host has answered. */
const HEADER = { next: 0, activeLanes: 1, call: 2, words: 3 } as const;
const LANES = 64;
const SLOT_WORDS = 8;

/** An `amd_signal_t` that a wavefront adds to. The host polls, so it has no mailbox, and raises no interrupt. */
const DOORBELL = 8;
const USER_SIGNAL = 1n;
const FIRST_HEADER = 16;

/** Reads one lane's eight arguments from its slot, and leaves its results in the first two. */
export type Serve = (service: number, slot: BigUint64Array) => void;

/**
 * Packets are on one of two lock-free stacks, free or ready. A pointer to one is its index, under a tag that guards
 * against the ABA problem; 0 is null.
 */
export class HostcallBuffer {
  readonly address: Address;
  readonly #memory: PinnedAllocation;
  readonly #words: BigUint64Array;
  readonly #packets: number;
  readonly #firstPayload: number;
  readonly #indexMask: bigint;

  /** A wavefront assumes that a packet is free, so there is one for each that can be resident. */
  constructor(packets: number, allocate: (bytes: number) => PinnedAllocation) {
    this.#packets = packets;
    this.#firstPayload = FIRST_HEADER + packets * HEADER.words;
    const length = this.#firstPayload + packets * LANES * SLOT_WORDS;
    this.#memory = allocate(8 * length);
    this.address = this.#memory.address;
    const words = new BigUint64Array(this.#memory.buffer, 0, length).fill(0n, 0, this.#firstPayload);
    const firstTag = 1n << BigInt(Math.ceil(Math.log2(packets)));
    this.#words = words;
    this.#indexMask = firstTag - 1n;
    words[BUFFER.headers] = BigInt(this.address + 8 * FIRST_HEADER);
    words[BUFFER.payloads] = BigInt(this.address + 8 * this.#firstPayload);
    words[BUFFER.doorbell] = BigInt(this.address + 8 * DOORBELL);
    words[BUFFER.indexMask] = this.#indexMask;
    words[DOORBELL] = USER_SIGNAL;
    for (let index = 0; index < packets; index++) {
      words[FIRST_HEADER + index * HEADER.words + HEADER.next] = words[BUFFER.freeStack]!;
      words[BUFFER.freeStack] = firstTag | BigInt(index);
    }
  }

  /** Answers the calls that are waiting, oldest first, and within a wavefront by lane. */
  answer(serve: Serve): void {
    const words = this.#words;
    if (Atomics.load(words, BUFFER.readyStack) === 0n) return;
    for (const index of this.#takeReady().reverse()) {
      const header = FIRST_HEADER + index * HEADER.words;
      const service = BigInt.asUintN(32, words[header + HEADER.call]!);
      const activeLanes = words[header + HEADER.activeLanes]!;
      for (let lane = 0; lane < LANES; lane++) {
        const slot = this.#firstPayload + (index * LANES + lane) * SLOT_WORDS;
        if ((activeLanes >> BigInt(lane)) & 1n) serve(Number(service), words.subarray(slot, slot + SLOT_WORDS));
      }
      Atomics.store(words, header + HEADER.call, service);
    }
  }

  release(): void {
    this.#memory.release();
  }

  #takeReady(): number[] {
    const ready: number[] = [];
    for (let pointer = Atomics.exchange(this.#words, BUFFER.readyStack, 0n); pointer !== 0n; ) {
      const index = Number(pointer & this.#indexMask);
      if (index >= this.#packets || ready.length === this.#packets) throw new Error("its buffer was overwritten");
      ready.push(index);
      pointer = this.#words[FIRST_HEADER + index * HEADER.words + HEADER.next]!;
    }
    return ready;
  }
}
