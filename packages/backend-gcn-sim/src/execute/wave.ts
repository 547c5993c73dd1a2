import { Region, ThreadState } from "@offload-ts/sim";
import { AGPR, EXEC, NULL, type Operand, VGPR } from "../isa/instruction.ts";
import type { KernelMemory } from "./kernel-memory.ts";
import type { Origin } from "./origin.ts";

/** One translated instruction, or a part of one. */
export type Step = (wave: Wave) => void;

/** Every vector register has room for this many lanes, whatever the width of the wavefront. */
export const LANES = 64;
/** Three vector registers that no instruction can name. */
export const TEMPORARY = AGPR + 256;
/** Two scalar registers that take what is written to `NULL`. */
const DISCARD = 128;
/** Where the base of private memory is kept from GFX10 on. GFX9 has it among its scalar registers. */
export const FLAT_SCRATCH = 130;
export const FLAT_SCRATCH_GFX9 = 102;

/** The high words of the flat addresses that stand for team and private memory. No allocation lies there. */
export const SHARED_APERTURE = 0x1000_0000;
export const PRIVATE_APERTURE = 0x2000_0000;

/** Where a vector register starts in `Wave.words`. */
export function rowOf(register: Operand): number {
  return (register - VGPR) * LANES;
}

/** The index in `Wave.scalars` that a write to `register` goes to. */
export function scalarTarget(register: Operand): number {
  return register === NULL ? DISCARD : register;
}

const NO_MEMORY = new Region("team", "team memory", new ArrayBuffer(0));

/** One wavefront. To the checkers it is whichever of its lanes is making an access. */
export class Wave extends ThreadState {
  /** By `Operand`. */
  readonly scalars = new Int32Array(256);
  readonly words = new Int32Array(rowOf(TEMPORARY + 3));
  readonly floats = new Float32Array(this.words.buffer);
  /** 32 or 64 lanes. */
  width = 64;
  /** How many vector registers the kernel asked for. */
  registers = 0;
  /** The byte offset of its next instruction in the loaded code object. */
  pc = 0;
  state: "running" | "waiting" | "ended" = "ended";
  /** The barrier that it last waited at. */
  barrier: Origin | undefined = undefined;
  /** The MODE register. */
  mode = 0;
  /** The checkers' id for its first lane. */
  firstId = 0;
  teamMemory = NO_MEMORY;
  /** Each lane has `privateBytes` in a row. It is made on first use. */
  privateMemory: Region | undefined = undefined;
  privateBytes = 0;
  /** The address that the kernel has to work out to reach its private memory. */
  scratchBase = 0;
  /** Set while it belongs to a dispatch. */
  memory!: KernelMemory;

  /** Lets go of a dispatch's memory. */
  leave(): void {
    this.memory = undefined!;
    this.teamMemory = NO_MEMORY;
    this.privateMemory = this.barrier = undefined;
  }

  isActive(lane: number): boolean {
    return ((this.scalars[EXEC + (lane >> 5)]! >>> lane) & 1) === 1;
  }

  /** The lowest active lane, or 0. */
  firstActiveLane(): number {
    for (let lane = 0; lane < this.width; lane++) if (this.isActive(lane)) return lane;
    return 0;
  }

  /** Whether the mask that starts at a scalar register has no lane of this wavefront. */
  isEmpty(mask: Operand): boolean {
    return this.scalars[mask] === 0 && (this.width === 32 || this.scalars[mask + 1] === 0);
  }

  /** A pair of scalar registers as an address. */
  address(register: Operand): number {
    return (this.scalars[register]! >>> 0) + (this.scalars[register + 1]! >>> 0) * 2 ** 32;
  }

  setAddress(register: Operand, address: number): void {
    this.scalars[register] = address;
    this.scalars[register + 1] = address / 2 ** 32;
  }
}
