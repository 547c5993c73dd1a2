/** Translates the scalar unit's loads. */
import type { MemoryInstruction } from "../isa/instruction.ts";
import { signExtend } from "../semantics/bits.ts";
import { regionAt } from "./addresses.ts";
import { refuse } from "./illegal.ts";
import type { Origin } from "./origin.ts";
import { clockStep } from "./scalar.ts";
import { GARBAGE_BYTE, type Step, scalarTarget, type Wave } from "./wave.ts";

const padded = new Uint8Array(64);
const paddedView = new DataView(padded.buffer);

/**
 * Compilers widen a uniform load to a whole word, and three words or more to a power of two, so its end may lie past
 * the object that it is for. This many of its first bytes cannot be such padding.
 */
function neededBytes(bytes: number): number {
  return bytes === 4 ? 1 : bytes / 2 + 1;
}

function addressOf({ scalars }: Wave, { base, scalarOffset, offset }: MemoryInstruction): [high: number, low: number] {
  const sum = (scalars[base!]! >>> 0) + offset + (scalarOffset === undefined ? 0 : scalars[scalarOffset]! >>> 0);
  return [(scalars[base! + 1]! + Math.floor(sum / 2 ** 32)) | 0, sum >>> 0];
}

/** GFX12 can load a byte or a half, and extend it. */
function narrowLoadStep(instruction: MemoryInstruction, bits: number, signed: boolean, origin: Origin): Step {
  const access = { origin, bytes: bits / 8, writes: false };
  return (wave) => {
    const [high, low] = addressOf(wave, instruction);
    const at = low - (low % access.bytes);
    const region = regionAt(wave, 0, high, at, access);
    wave.memory.beginInstruction(wave);
    wave.memory.read(wave, wave.firstActiveLane(), region, at, access.bytes, origin);
    const value = bits === 8 ? region.view.getUint8(at) : region.view.getUint16(at, true);
    wave.scalars[scalarTarget(instruction.target)] = signed ? signExtend(value, bits) : value;
  };
}

export function scalarMemoryStep(instruction: MemoryInstruction, name: string, origin: Origin): Step {
  if (name === "memtime" || name === "memrealtime") return clockStep(instruction.target, 2);
  const narrow = /^load_([iu])(8|16)$/.exec(name);
  if (narrow !== null) return narrowLoadStep(instruction, Number(narrow[2]), narrow[1] === "i", origin);
  const bytes = Number(/^load_b(\d+)$/.exec(name)?.[1] ?? refuse(instruction.name)) / 8;
  const target = scalarTarget(instruction.target);
  const access = { origin, bytes, writes: false };
  const needed = neededBytes(bytes);
  const roundedUp = Math.ceil(needed / 4) * 4;
  return (wave) => {
    const { scalars, memory } = wave;
    const [high, low] = addressOf(wave, instruction);
    // The hardware ignores an address's last two bits.
    const at = low - (low % 4);
    const region = regionAt(wave, 0, high, at, access);
    let whole = at >= region.readStart && at + bytes <= region.readEnd;
    if (!whole || memory.checker !== undefined) {
      memory.beginInstruction(wave);
      const lane = wave.firstActiveLane();
      memory.admit(wave, lane, region, at, origin.site(1), false);
      // The checkers are much quicker with whole words.
      memory.read(wave, lane, region, at, at + roundedUp <= region.readEnd ? roundedUp : needed, origin);
      whole = at + bytes <= region.view.byteLength;
      if (!whole) padded.fill(GARBAGE_BYTE).set(region.slice(at, region.view.byteLength - at));
    }
    const view = whole ? region.view : paddedView;
    const start = whole ? at : 0;
    for (let word = 0; word < bytes / 4; word++) scalars[target + word] = view.getInt32(start + 4 * word, true);
  };
}
