import type { Machine, Region } from "@offload-ts/sim";

/** The memory behind `malloc` in kernels. Each block is a region of its own, so it gets every check. */
export class Heap {
  private readonly blocks = new Set<Region>();
  private usedBytes = 0;
  private readonly machine: Machine;
  private readonly owner: object;
  private readonly limitBytes: number;

  constructor(machine: Machine, owner: object, limitBytes: number) {
    this.machine = machine;
    this.owner = owner;
    this.limitBytes = limitBytes;
  }

  allocate(bytes: number): Region | undefined {
    if (this.usedBytes + bytes > this.limitBytes) return undefined;
    const block = this.machine.allocate("heap", "a block from malloc", bytes, this.owner);
    if (block === undefined) return undefined;
    this.blocks.add(block);
    this.usedBytes += bytes;
    return block;
  }

  /** False if it is not a live block. */
  free(block: Region): boolean {
    if (!this.blocks.delete(block)) return false;
    this.usedBytes -= block.bytes;
    this.machine.free(block);
    return true;
  }

  destroy(): void {
    for (const block of this.blocks) this.machine.reclaim(block);
  }
}
