import type { Site, SourceLine } from "@offload-ts/sim";
import { decode } from "../isa/decode.ts";
import type { Family } from "../isa/families.ts";
import { AGPR, type Instruction, VGPR } from "../isa/instruction.ts";
import { controlStep } from "./control.ts";
import { indexedMove } from "./cross-lane.ts";
import { IllegalInstruction, refuse } from "./illegal.ts";
import { isAtomic, memorySteps } from "./memory.ts";
import { Origin, type SiteList } from "./origin.ts";
import { scalarSteps } from "./scalar.ts";
import { dualSteps, vectorSteps, writtenRegister } from "./vector.ts";
import type { Step, Wave } from "./wave.ts";

/** A loaded code object. Offsets count from its start. */
export interface Code {
  readonly address: number;
  readonly bytes: DataView;
  isExecutable(offset: number): boolean;
  sourceOf(offset: number): SourceLine;
}

/** Instructions that run one after another. Only the last can jump, wait or end. */
class Block {
  readonly steps: Step[] = [];
  readonly start: number;
  end: number;
  /** How many vector registers a kernel must have to run it, judging by those that it writes. */
  registers = 0;
  /** The blocks that last came after it, by falling through and by a jump. */
  next: Block | undefined = undefined;
  taken: Block | undefined = undefined;

  constructor(start: number) {
    this.start = this.end = start;
  }
}

/** Bounds the time between two looks at the clock. */
const MAX_BLOCK_STEPS = 512;
/** GFX9's indexing mode, in which M0 is added to some registers of each vector instruction. */
const INDEXES_SOURCE = 1;
const INDEXES_TARGET = 8;

function registersOf(family: Family, instruction: Instruction): number {
  if (instruction.kind === "dual") return Math.max(...instruction.halves.map((half) => registersOf(family, half)));
  const writesVector = instruction.kind === "vector" && instruction.target < AGPR;
  return writesVector ? writtenRegister(family, instruction) - VGPR + 1 : 0;
}

/** The code of one loaded code object, translated a block at a time as wavefronts get there. */
export class Program implements SiteList {
  readonly sites: Site[] = [];
  readonly family: Family;
  private readonly blocks = new Map<number, Block>();
  private readonly code: Code;

  constructor(family: Family, code: Code) {
    this.family = family;
    this.code = code;
  }

  sourceOf(offset: number): SourceLine {
    return this.code.sourceOf(offset);
  }

  /** Runs a wavefront until it waits or ends, or has taken about `fuel` steps. */
  run(wave: Wave, fuel: number): void {
    wave.resume();
    let block = this.blockAt(wave.pc);
    for (let left = fuel; ; ) {
      const { steps, end } = block;
      if (block.registers > wave.registers) {
        throw new IllegalInstruction(
          `The kernel writes v${block.registers - 1}, but its descriptor asks for ${wave.registers} vector registers`,
        );
      }
      wave.pc = end;
      for (let index = 0; index < steps.length; index++) steps[index]!(wave);
      left -= steps.length;
      if (wave.state !== "running" || left <= 0) return;
      if (wave.pc === end) {
        block.next ??= this.blockAt(end);
        block = block.next;
      } else {
        if (block.taken?.start !== wave.pc) block.taken = this.blockAt(wave.pc);
        block = block.taken;
      }
    }
  }

  /** The steps of the instruction at `offset`, and whether it ends a block. Throws `IllegalInstruction`. */
  translate(instruction: Instruction, offset: number): { steps: Step[]; ends: boolean } {
    const { family } = this;
    switch (instruction.kind) {
      case "unknown":
        return refuse(instruction.name);
      case "vector":
        return { steps: vectorSteps(family, instruction), ends: false };
      case "dual":
        return { steps: dualSteps(family, instruction), ends: false };
      case "memory":
        return {
          steps: memorySteps(family, instruction, new Origin(this, offset, isAtomic(instruction))),
          ends: false,
        };
      case "scalar": {
        const origin = new Origin(this, offset, false);
        const control = controlStep(instruction, origin, this.code.address, offset + instruction.bytes);
        return control === undefined
          ? { steps: scalarSteps(instruction), ends: false }
          : { steps: [control], ends: true };
      }
    }
  }

  private blockAt(start: number): Block {
    let block = this.blocks.get(start);
    if (block === undefined) {
      block = new Block(start);
      this.blocks.set(start, block);
      try {
        this.fill(block);
      } catch (error) {
        if (!(error instanceof IllegalInstruction)) throw error;
        const { file, line } = this.sourceOf(block.end);
        // What comes before it runs first, and may fail in a way of its own.
        block.steps.push(() => {
          throw new IllegalInstruction(`${error.message}, at ${file}:${line}`);
        });
      }
    }
    return block;
  }

  private fill(block: Block): void {
    let indexing = 0;
    while (block.steps.length < MAX_BLOCK_STEPS || indexing !== 0) {
      const offset = block.end;
      if (offset % 4 !== 0 || !this.code.isExecutable(offset))
        throw new IllegalInstruction("The kernel runs outside its code");
      const instruction = decode(this.family, this.code.bytes, offset);
      const { steps, ends } = this.translate(instruction, offset);
      if (indexing !== 0 && (ends || instruction.kind === "vector")) {
        const plainMove = instruction.kind === "vector" && instruction.name === "v_mov_b32" && instruction.bytes === 4;
        if (!plainMove) refuse(`${instruction.name} while registers are indexed`);
        steps[0] = indexedMove(instruction, (indexing & INDEXES_SOURCE) !== 0, (indexing & INDEXES_TARGET) !== 0, 255);
      }
      if (instruction.kind === "scalar" && instruction.name === "s_set_gpr_idx_on") indexing = instruction.sources[1]!;
      if (instruction.name === "s_set_gpr_idx_off") indexing = 0;
      block.steps.push(...steps);
      block.registers = Math.max(block.registers, registersOf(this.family, instruction));
      block.end += instruction.bytes;
      if (ends) return;
    }
  }
}
