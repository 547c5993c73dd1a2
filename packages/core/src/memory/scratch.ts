/**
 * Stream-ordered scratch memory. The pool gets a block back only once its work is complete, so a hundred queued sorts
 * would hold a hundred blocks. Calls in one queue run one after another, and can share one.
 */
import type { Executor } from "../scheduler/operation.ts";
import { type Home, Storage } from "./storage.ts";

/** A block, while some call of its queue has a lease of it. */
export interface ScratchBlock {
  readonly storage: Storage;
  readonly bytes: number;
  leases: number;
}

const blocksOf = new WeakMap<Executor, Set<ScratchBlock>>();

/** One call's use of a block. It is a resource of its own, so that one call's failure poisons nothing of the next. */
class Lease extends Storage {
  readonly #block: ScratchBlock;
  readonly #blocks: Set<ScratchBlock>;
  #references = 0;

  constructor(block: ScratchBlock, blocks: Set<ScratchBlock>, bytes: number) {
    super(block.storage.device, { start: 0, end: bytes }, block.storage.span(0, bytes));
    this.#block = block;
    this.#blocks = blocks;
  }

  override get aligned(): boolean {
    return true;
  }

  override retain(): void {
    if (this.#references++ === 0) this.#block.leases++;
  }

  override release(): void {
    if (--this.#references > 0 || --this.#block.leases > 0) return;
    this.#blocks.delete(this.#block);
    this.#block.storage.release();
  }
}

/** Memory with unspecified contents, for the caller to retain. `taken` has the blocks that this call has leased so far. */
export function leaseScratch(device: Home, queue: Executor, bytes: number, taken: Set<ScratchBlock>): Storage {
  const blocks = blocksOf.get(queue) ?? new Set();
  blocksOf.set(queue, blocks);
  let best: ScratchBlock | undefined;
  for (const block of blocks) {
    const fits = block.bytes >= bytes && block.bytes <= 2 * bytes && !taken.has(block);
    if (fits && block.bytes < (best?.bytes ?? Infinity)) best = block;
  }
  if (best === undefined) {
    const storage = new Storage(device, { start: 0, end: bytes });
    storage.allocate();
    storage.retain();
    best = { storage, bytes, leases: 0 };
    blocks.add(best);
  }
  taken.add(best);
  return new Lease(best, blocks, bytes);
}
