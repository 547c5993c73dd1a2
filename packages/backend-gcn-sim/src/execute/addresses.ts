/** Works out where each active lane's access goes, for every way of addressing memory. */
import { type Region, UNMAPPED } from "@offload-ts/sim";
import type { Family } from "../isa/families.ts";
import { EXEC, type MemoryInstruction } from "../isa/instruction.ts";
import { IllegalInstruction, refuse } from "./illegal.ts";
import { lowOf, uniform } from "./operands.ts";
import type { Origin } from "./origin.ts";
import {
  FLAT_SCRATCH,
  FLAT_SCRATCH_GFX9,
  LANES,
  PRIVATE_APERTURE,
  rowOf,
  SHARED_APERTURE,
  VECTORS,
  type Wave,
} from "./wave.ts";

/** What the last `Locate` found, from entry 0 on. A lane past the end of a buffer has no region. */
export const located = {
  lanes: new Uint8Array(LANES),
  regions: new Array<Region | undefined>(LANES).fill(undefined),
  offsets: new Uint32Array(LANES),
};

/** Fills `located`, and returns the number of its entries. */
export type Locate = (wave: Wave) => number;

export interface Access {
  readonly origin: Origin;
  readonly bytes: number;
  readonly writes: boolean;
}

const { lanes, regions, offsets } = located;
const words = VECTORS;

/** Of a buffer's descriptor. */
const SWIZZLED = 1 << 31;
const ADDS_LANE = 1 << 23;

/** The mask that `lanes` lists, and how many it has. Most accesses have the same one as the last. */
const listed = Int32Array.of(0, 0, 0);

function listLanes({ scalars, width }: Wave): number {
  const low = scalars[EXEC]!;
  const high = width === 64 ? scalars[EXEC + 1]! : 0;
  if (low !== listed[0] || high !== listed[1]) {
    let count = 0;
    for (let lane = 0; lane < 64; lane++) if (((lane < 32 ? low : high) >>> lane) & 1) lanes[count++] = lane;
    listed[0] = low;
    listed[1] = high;
    listed[2] = count;
  }
  return listed[2]!;
}

function placePrivate(wave: Wave, entry: number, offset: number, { bytes, origin }: Access): void {
  const lane = lanes[entry]!;
  regions[entry] = wave.memory.privateMemory(wave, lane, offset, bytes, origin);
  offsets[entry] = lane * wave.privateBytes + offset;
}

/** The allocation whose slot an address is in. */
export function regionAt(wave: Wave, lane: number, high: number, low: number, { origin, writes }: Access): Region {
  const region = wave.memory.regions[high];
  if (region !== undefined && region !== UNMAPPED) return region;
  throw wave.memory.refuseAddress(wave, lane, (high >>> 0) * 2 ** 32 + low, origin.site(1), writes);
}

function checkFlatScratch(family: Family, wave: Wave): void {
  const register = family.generation === 9 && !family.architectedScratch ? FLAT_SCRATCH_GFX9 : FLAT_SCRATCH;
  if (wave.address(register) !== wave.scratchBase) {
    throw new IllegalInstruction("The kernel uses private memory, but FLAT_SCRATCH does not point to it");
  }
}

/** FLAT and GLOBAL: a 64-bit address in each lane, or a scalar one and 32 bits in each lane. */
function locateWide(wave: Wave, family: Family, instruction: MemoryInstruction, access: Access): number {
  const { space, address, base, offset } = instruction;
  const { scalars } = wave;
  const lows = rowOf(address!);
  const highs = rowOf(address! + 1);
  const count = listLanes(wave);
  const shared = base === undefined ? offset : (scalars[base]! >>> 0) + offset;
  const sharedLow = shared | 0;
  const sharedHigh = (Math.floor(shared / 2 ** 32) + (base === undefined ? 0 : scalars[base + 1]!)) | 0;
  let region: Region | undefined;
  let regionHigh = 0;
  for (let entry = 0; entry < count; entry++) {
    const lane = lanes[entry]!;
    const low = (words[lows + lane]! + sharedLow) >>> 0;
    const high = (sharedHigh + (base === undefined ? words[highs + lane]! : 0) + +(low < sharedLow >>> 0)) | 0;
    if (region === undefined || high !== regionHigh) {
      if (space === "flat" && high === PRIVATE_APERTURE) {
        checkFlatScratch(family, wave);
        placePrivate(wave, entry, low, access);
        continue;
      }
      region = space === "flat" && high === SHARED_APERTURE ? wave.teamMemory : regionAt(wave, lane, high, low, access);
      regionHigh = high;
    }
    regions[entry] = region;
    offsets[entry] = low;
  }
  return count;
}

function locateTeam(wave: Wave, row: number, offset: number): number {
  const count = listLanes(wave);
  for (let entry = 0; entry < count; entry++) {
    regions[entry] = wave.teamMemory;
    offsets[entry] = words[row + lanes[entry]!]! + offset;
  }
  return count;
}

/** The 32-bit sum of a shared offset and the lane's own, if the instruction has one. */
function offsetReader({ address }: MemoryInstruction): (entry: number, shared: number) => number {
  if (address === undefined) return (_entry, shared) => shared >>> 0;
  const row = rowOf(address);
  return (entry, shared) => (words[row + lanes[entry]!]! + shared) >>> 0;
}

function locateScratch(family: Family, instruction: MemoryInstruction, access: Access): Locate {
  const { base, offset } = instruction;
  const offsetOf = offsetReader(instruction);
  return (wave) => {
    checkFlatScratch(family, wave);
    const count = listLanes(wave);
    const shared = offset + (base === undefined ? 0 : wave.scalars[base]!);
    for (let entry = 0; entry < count; entry++) placePrivate(wave, entry, offsetOf(entry, shared), access);
    return count;
  };
}

/**
 * MUBUF. Private memory is a swizzled buffer, in which the lanes' words alternate: there the descriptor's base and the
 * scalar offset count bytes of the whole wavefront, and the other offsets bytes of one lane.
 */
function locateBuffer(instruction: MemoryInstruction, access: Access): Locate {
  const descriptor = instruction.base!;
  const scalarOffset = uniform(instruction.scalarOffset!, "i32", 0);
  const offsetOf = offsetReader(instruction);
  return (wave) => {
    const { scalars, width } = wave;
    const count = listLanes(wave);
    const control = scalars[descriptor + 1]!;
    const added = lowOf(wave, scalarOffset) >>> 0;
    const start = (control & 0xffff) * 2 ** 32 + (scalars[descriptor]! >>> 0) + added;
    if (control & SWIZZLED && scalars[descriptor + 3]! & ADDS_LANE) {
      const frame = (start - wave.scratchBase) / width;
      if (!(frame >= 0 && frame % 4 === 0)) {
        throw new IllegalInstruction("The kernel uses a swizzled buffer that is not its own private memory");
      }
      const shared = frame + instruction.offset;
      for (let entry = 0; entry < count; entry++) placePrivate(wave, entry, offsetOf(entry, shared), access);
      return count;
    }
    if (control >>> 16 !== 0) refuse(`${instruction.name} on a buffer with a stride`);
    const size = scalars[descriptor + 2]! >>> 0;
    for (let entry = 0; entry < count; entry++) {
      const offset = offsetOf(entry, instruction.offset);
      const [high, low] = [Math.floor((start + offset) / 2 ** 32), (start + offset) >>> 0];
      // Families differ on an access that is partly in range, and on whether the scalar offset counts.
      if (offset < size && offset + added + access.bytes > size) refuse(`${instruction.name} across its buffer's end`);
      regions[entry] = offset < size ? regionAt(wave, lanes[entry]!, high, low, access) : undefined;
      offsets[entry] = low;
    }
    return count;
  };
}

export function locator(family: Family, instruction: MemoryInstruction, access: Access): Locate {
  switch (instruction.space) {
    case "ds":
      return (wave) => locateTeam(wave, rowOf(instruction.address!), instruction.offset);
    case "scratch":
      return locateScratch(family, instruction, access);
    case "buffer":
      return locateBuffer(instruction, access);
    default:
      return (wave) => locateWide(wave, family, instruction, access);
  }
}
