import { type Region, ThreadState } from "@offload-ts/sim";
import { AGPR, EXEC, NULL, type Operand, SCC, VGPR } from "../isa/instruction.ts";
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

/** What memory and registers hold before anything sets them. Zeros would hide the mistake. */
export const GARBAGE_BYTE = 0xa5;
const GARBAGE_WORD = (GARBAGE_BYTE * 0x01010101) | 0;

/** Every row's start fits this mask, which lets the engine drop its bounds checks. */
export const ROW_MASK = 0xffff;
/**
 * The vector registers of the wavefront that is running. Code that knows its array is twice as fast as code that is
 * given one, so wavefronts take turns in this one.
 */
export const VECTORS = new Int32Array(ROW_MASK + 1 + 4 * LANES).fill(GARBAGE_WORD);
/** The wavefront whose registers those are, until it ends. */
let owner: Wave | undefined;

const NOTHING = new Int32Array(0);

/** What the wavefronts of one team have in common. */
export interface WaveSetting {
  readonly width: 32 | 64;
  /** How many vector and accumulation registers the kernel asked for. */
  readonly registers: number;
  readonly accumulators: number;
  readonly privateBytes: number;
  readonly teamMemory: Region;
  readonly memory: KernelMemory;
}

/** One wavefront. To the checkers it is whichever of its lanes is making an access. */
export class Wave extends ThreadState {
  /** By `Operand`. */
  readonly scalars = new Int32Array(256).fill(GARBAGE_WORD, 0, SCC);
  readonly width: number;
  readonly registers: number;
  readonly teamMemory: Region;
  readonly memory: KernelMemory;
  /** Each lane has `privateBytes` in a row. It is made on first use. */
  privateMemory: Region | undefined = undefined;
  readonly privateBytes: number;
  /** The address that the kernel has to work out to reach its private memory. */
  scratchBase = 0;
  /** The byte offset of its next instruction in the loaded code object. */
  pc = 0;
  state: "running" | "waiting" | "ended" = "ended";
  /** The barrier that it last waited at. */
  barrier: Origin | undefined = undefined;
  /** The MODE register. */
  mode = 0;
  /** The checkers' id for its first lane. */
  firstId = 0;
  private readonly accumulators: number;
  /** Its first vector registers, until its first turn. */
  private initial: Int32Array | undefined = undefined;
  private saved = NOTHING;

  constructor(setting: WaveSetting) {
    super();
    this.width = setting.width;
    this.registers = setting.registers;
    this.accumulators = setting.accumulators;
    this.privateBytes = setting.privateBytes;
    this.teamMemory = setting.teamMemory;
    this.memory = setting.memory;
  }

  begin(pc: number, initial: Int32Array): void {
    this.pc = pc;
    this.initial = initial;
    this.state = "running";
  }

  /** Puts its registers in `VECTORS`. */
  resume(): void {
    if (owner === this) return;
    owner?.save();
    owner = this;
    if (this.initial !== undefined) VECTORS.set(this.initial);
    else if (this.accumulators === 0) VECTORS.set(this.saved);
    else {
      VECTORS.set(this.saved.subarray(0, this.registers * LANES));
      VECTORS.set(this.saved.subarray(this.registers * LANES), rowOf(AGPR));
    }
    this.initial = undefined;
  }

  end(): void {
    this.state = "ended";
    if (owner === this) owner = undefined;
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

  private save(): void {
    const { registers, accumulators } = this;
    if (this.saved === NOTHING) this.saved = new Int32Array((registers + accumulators) * LANES);
    this.saved.set(VECTORS.subarray(0, registers * LANES));
    if (accumulators > 0) this.saved.set(VECTORS.subarray(rowOf(AGPR), rowOf(AGPR + accumulators)), registers * LANES);
  }
}
