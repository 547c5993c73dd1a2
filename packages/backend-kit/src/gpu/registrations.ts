import type { Address, Resource } from "./block-pool.ts";

/** Host memory that the copy engines reach at `address`, until it is released. */
export interface PinnedMemory extends Resource {
  readonly address: Address;
  readonly bytes: Uint8Array;
}

/** Part of a user's array that is pinned where it lies. */
interface Registration {
  /** It keeps the buffer alive. The length of its `bytes` drops to 0 when the buffer is detached. */
  readonly pinned: PinnedMemory;
  readonly length: number;
  /** Copies in flight. */
  users: number;
  usedLately: boolean;
}

/** From this size, pinning and copying is quicker than one staged copy. */
const PIN_AT_ONCE_BYTES = 16 * 2 ** 20;
/** From this size, a buffer is pinned when it is copied a second time. */
export const PIN_ON_REUSE_BYTES = 2 ** 20;
const MAX_REGISTRATIONS = 64;
const IDLE_MILLISECONDS = 2500;

/**
 * A registration cache: it keeps large arrays pinned in place, so that the GPU copies them at the speed of the bus. An
 * entry is evicted when it is idle, when its buffer is detached, or as the least recently used.
 */
export class Registrations {
  readonly #register: (memory: Uint8Array) => PinnedMemory | undefined;
  readonly #maxBytes: number;
  /** The least recently used comes first. */
  readonly #entries = new Set<Registration>();
  readonly #seen = new WeakSet<ArrayBufferLike>();
  #bytes = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(register: (memory: Uint8Array) => PinnedMemory | undefined, maxBytes: number) {
    this.#register = register;
    this.#maxBytes = maxBytes;
  }

  /** Pins `memory` now if that pays. Undefined when the copy should be staged. */
  acquire(memory: Uint8Array): PinnedMemory | undefined {
    this.evictDetached();
    const entry = [...this.#entries].find(({ pinned }) => contains(pinned.bytes, memory)) ?? this.#add(memory);
    if (entry === undefined) return undefined;
    entry.users++;
    entry.usedLately = true;
    this.#entries.delete(entry);
    this.#entries.add(entry);
    const address = entry.pinned.address + memory.byteOffset - entry.pinned.bytes.byteOffset;
    return { address, bytes: memory, release: () => void entry.users-- };
  }

  /** A detached buffer may be freed at any time, and the driver would take its address to mean the old pages. */
  evictDetached(): boolean {
    const before = this.#entries.size;
    for (const entry of this.#entries) if (entry.pinned.bytes.length === 0 && entry.users === 0) this.#evict(entry);
    return this.#entries.size < before;
  }

  close(): void {
    for (const entry of this.#entries) this.#evict(entry);
  }

  #add(memory: Uint8Array): Registration | undefined {
    const pinned = this.#pays(memory) && this.#makeRoom(memory) ? this.#register(memory) : undefined;
    if (pinned === undefined) return undefined;
    this.#bytes += memory.length;
    this.#timer ??= setInterval(() => this.#evictIdle(), IDLE_MILLISECONDS);
    this.#timer.unref?.();
    return { pinned, length: memory.length, users: 0, usedLately: true };
  }

  #pays(memory: Uint8Array): boolean {
    if (memory.length < PIN_ON_REUSE_BYTES || memory.length > this.#maxBytes) return false;
    if (memory.length >= PIN_AT_ONCE_BYTES || this.#seen.has(memory.buffer)) return true;
    this.#seen.add(memory.buffer);
    return false;
  }

  #makeRoom(memory: Uint8Array): boolean {
    const inTheWay = [...this.#entries].filter(({ pinned }) => overlaps(pinned.bytes, memory));
    if (inTheWay.some(({ users }) => users > 0)) return false;
    for (const entry of inTheWay) this.#evict(entry);
    const fits = (): boolean => this.#bytes + memory.length <= this.#maxBytes && this.#entries.size < MAX_REGISTRATIONS;
    for (const entry of this.#entries) if (!fits() && entry.users === 0) this.#evict(entry);
    return fits();
  }

  #evictIdle(): void {
    for (const entry of this.#entries) {
      if (!entry.usedLately && entry.users === 0) this.#evict(entry);
      entry.usedLately = false;
    }
  }

  #evict(entry: Registration): void {
    this.#entries.delete(entry);
    this.#bytes -= entry.length;
    entry.pinned.release();
    if (this.#entries.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

function end(memory: Uint8Array): number {
  return memory.byteOffset + memory.length;
}

function contains(outer: Uint8Array, inner: Uint8Array): boolean {
  return outer.buffer === inner.buffer && outer.byteOffset <= inner.byteOffset && end(inner) <= end(outer);
}

function overlaps(a: Uint8Array, b: Uint8Array): boolean {
  return a.buffer === b.buffer && a.byteOffset < end(b) && b.byteOffset < end(a);
}
