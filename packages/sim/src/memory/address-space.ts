import { Region, type RegionKind, UNMAPPED } from "./region.ts";

/** Each allocation has a value of an address's upper word, its slot, to itself. */
export const SLOT_BYTES = 2 ** 32;

/** Slots below this are left to the simulator, for windows onto team and private memory. */
const FIRST_SLOT = 16;
/** Unused slots between allocations catch wild 32-bit indices. */
const SLOT_STEP = 8;
const LAST_SLOT = 2 ** 21 - 1;
/** How many freed allocations are remembered before a slot is used again. */
const QUARANTINE = 2048;

export interface Place {
  readonly region: Region;
  readonly offset: number;
}

/** One 53-bit address space for the host and all devices of a simulated machine. */
export class AddressSpace {
  /** By slot. */
  readonly regions: Region[] = Array.from({ length: FIRST_SLOT }, () => UNMAPPED);
  private readonly freedSlots = new Set<number>();
  private readonly byBuffer = new WeakMap<ArrayBufferLike, Region>();
  private readonly collected = new FinalizationRegistry<Region>((region) => this.free(region));

  /** Zeroed. Undefined when the host has no room for it. */
  allocate(kind: RegionKind, name: string, bytes: number): Region | undefined {
    if (bytes > SLOT_BYTES) return undefined;
    try {
      return this.place(new Region(kind, name, new ArrayBuffer(bytes)));
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  free(region: Region): void {
    if (region.freed) return;
    region.release();
    this.freedSlots.add(region.address / SLOT_BYTES);
  }

  /** The region of one of the program's buffers, which gets an address for as long as it lives. */
  regionOf(buffer: ArrayBufferLike): Region {
    const known = this.byBuffer.get(buffer);
    if (known !== undefined && !known.freed) return known;
    if (buffer.byteLength > SLOT_BYTES) throw new RangeError("A simulated device reaches buffers of up to 4 GiB.");
    const region = this.place(new Region("host", "host memory", buffer));
    region.lend();
    this.collected.register(buffer, region);
    return region;
  }

  /** The allocation that `address` is in or nearest to. The offset may lie outside it. */
  locate(address: number): Place {
    const region = this.regions[Math.round(address / SLOT_BYTES / SLOT_STEP) * SLOT_STEP] ?? UNMAPPED;
    return { region, offset: address - region.address };
  }

  /** Undefined unless all of the bytes are in one live allocation. */
  find(address: number, bytes: number): Place | undefined {
    const place = this.locate(address);
    const { region, offset } = place;
    const live = region !== UNMAPPED && region.buffer !== undefined;
    return live && offset >= 0 && offset + bytes <= region.bytes ? place : undefined;
  }

  private place(region: Region): Region {
    let slot = Math.ceil(this.regions.length / SLOT_STEP) * SLOT_STEP;
    if (this.freedSlots.size > (slot > LAST_SLOT ? 0 : QUARANTINE)) {
      [slot] = this.freedSlots as unknown as [number];
      this.freedSlots.delete(slot);
    }
    if (slot > LAST_SLOT) throw new RangeError("The simulated address space is full.");
    while (this.regions.length < slot) this.regions.push(UNMAPPED);
    this.regions[slot] = region;
    this.byBuffer.set(region.buffer!, region);
    region.address = slot * SLOT_BYTES;
    return region;
  }
}
