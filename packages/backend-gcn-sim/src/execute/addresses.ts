/** Works out where each active lane's access goes, for every way of addressing memory. */
import { type Region, UNMAPPED } from "@offload-ts/sim";
import type { Family } from "../isa/families.ts";
import { EXEC, type MemoryInstruction } from "../isa/instruction.ts";
import { IllegalInstruction, refuse } from "./illegal.ts";
import { lowOf, uniform } from "./operands.ts";
import type { Origin } from "./origin.ts";
import { FLAT_SCRATCH, FLAT_SCRATCH_GFX9, LANES, PRIVATE_APERTURE, rowOf, SHARED_APERTURE, type Wave } from "./wave.ts";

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

/** Of a buffer's descriptor. */
const SWIZZLED = 1 << 31;
const ADDS_LANE = 1 << 23;

function listLanes({ scalars, width }: Wave): number {
  let count = 0;
  for (let half = 0; half < width >> 5; half++) {
    for (let left = scalars[EXEC + half]!, lane = half << 5; left !== 0; left = (left >>> 1) | 0, lane++) {
      if (left & 1) lanes[count++] = lane;
    }
  }
  return count;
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
function locateWide(family: Family, { space, address, base, offset }: MemoryInstruction, access: Access): Locate {
  const lows = rowOf(address!);
  const highs = rowOf(address! + 1);
  const generic = space === "flat";
  return (wave) => {
    const { words, scalars } = wave;
    const count = listLanes(wave);
    const shared = base === undefined ? offset : (scalars[base]! >>> 0) + offset;
    let region: Region | undefined;
    let regionHigh = 0;
    for (let entry = 0; entry < count; entry++) {
      const lane = lanes[entry]!;
      const sum = (words[lows + lane]! >>> 0) + shared;
      const low = sum >>> 0;
      let high = base === undefined ? words[highs + lane]! : scalars[base + 1]!;
      if (sum !== low) high = (high + Math.floor(sum / 2 ** 32)) | 0;
      if (region === undefined || high !== regionHigh) {
        if (generic && high === PRIVATE_APERTURE) {
          checkFlatScratch(family, wave);
          placePrivate(wave, entry, low, access);
          continue;
        }
        region = generic && high === SHARED_APERTURE ? wave.teamMemory : regionAt(wave, lane, high, low, access);
        regionHigh = high;
      }
      regions[entry] = region;
      offsets[entry] = low;
    }
    return count;
  };
}

function locateTeam({ address, offset }: MemoryInstruction): Locate {
  const row = rowOf(address!);
  return (wave) => {
    const count = listLanes(wave);
    for (let entry = 0; entry < count; entry++) {
      regions[entry] = wave.teamMemory;
      offsets[entry] = wave.words[row + lanes[entry]!]! + offset;
    }
    return count;
  };
}

/** The 32-bit sum of a shared offset and the lane's own, if the instruction has one. */
function offsetReader({ address }: MemoryInstruction): (wave: Wave, entry: number, shared: number) => number {
  if (address === undefined) return (_wave, _entry, shared) => shared >>> 0;
  const row = rowOf(address);
  return (wave, entry, shared) => (wave.words[row + lanes[entry]!]! + shared) >>> 0;
}

function locateScratch(family: Family, instruction: MemoryInstruction, access: Access): Locate {
  const { base, offset } = instruction;
  const offsetOf = offsetReader(instruction);
  return (wave) => {
    checkFlatScratch(family, wave);
    const count = listLanes(wave);
    const shared = offset + (base === undefined ? 0 : wave.scalars[base]!);
    for (let entry = 0; entry < count; entry++) placePrivate(wave, entry, offsetOf(wave, entry, shared), access);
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
      for (let entry = 0; entry < count; entry++) placePrivate(wave, entry, offsetOf(wave, entry, shared), access);
      return count;
    }
    if (control >>> 16 !== 0) refuse(`${instruction.name} on a buffer with a stride`);
    const size = scalars[descriptor + 2]! >>> 0;
    for (let entry = 0; entry < count; entry++) {
      const offset = offsetOf(wave, entry, instruction.offset);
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
      return locateTeam(instruction);
    case "scratch":
      return locateScratch(family, instruction, access);
    case "buffer":
      return locateBuffer(instruction, access);
    default:
      return locateWide(family, instruction, access);
  }
}
