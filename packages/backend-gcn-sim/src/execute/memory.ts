/** Translates loads, stores and atomics. */
import type { Family } from "../isa/families.ts";
import type { MemoryInstruction, Operand } from "../isa/instruction.ts";
import { accessName } from "../isa/names.ts";
import { ATOMICS, type Update } from "../semantics/atomics.ts";
import { highWord } from "../semantics/bits.ts";
import { type Locate, located, locator } from "./addresses.ts";
import { dataShareStep } from "./cross-lane.ts";
import { IllegalInstruction, refuse } from "./illegal.ts";
import type { Origin } from "./origin.ts";
import { scalarMemoryStep } from "./scalar-memory.ts";
import { LANES, rowOf, type Step, VECTORS, type Wave } from "./wave.ts";

/** One run of bytes that each lane moves. */
interface Transfer {
  readonly bytes: number;
  readonly signed: boolean;
  /** For a value in one half of its register, where that half starts; otherwise -1. */
  readonly half: number;
  /** Where its first register starts. */
  readonly row: number;
  /** It is added to the located address. */
  readonly distance: number;
  readonly origin: Origin;
}

const CACHE_CONTROL =
  /^(gl[01]_inv|inv(l2)?|wb(l2|inv)?|wbinvl1(_vol)?|(buffer_)?prefetch_\w+|dcache_(inv|wb)(_vol)?|nop)$/;
const TRANSFER = /^(load|store)(_2addr(_stride64)?)?(_d16(_hi)?)?_([biu])(\d+)$/;

const { lanes, regions, offsets } = located;
const words = VECTORS;
const NEXT_ROW = LANES;
/** What a checked store is about to write, and what a lane past the end of a buffer reads. */
const staged = new DataView(new ArrayBuffer(16));
const ZEROS = new DataView(new ArrayBuffer(16));

function load(wave: Wave, count: number, { bytes, signed, half, row, distance, origin }: Transfer): void {
  const { memory } = wave;
  const checked = memory.checker !== undefined;
  for (let entry = 0; entry < count; entry++) {
    const lane = lanes[entry]!;
    const region = regions[entry];
    let view: DataView = ZEROS;
    let at = 0;
    if (region !== undefined) {
      at = offsets[entry]! + distance;
      const slow = checked || at < region.readStart || at + bytes > region.readEnd;
      if (slow) memory.read(wave, lane, region, at, bytes, origin);
      view = region.view;
    }
    const to = row + lane;
    if (bytes >= 4) {
      words[to] = view.getInt32(at, true);
      for (let word = 1; word < bytes >> 2; word++) words[to + word * NEXT_ROW] = view.getInt32(at + 4 * word, true);
      continue;
    }
    const raw = bytes === 1 ? view.getInt8(at) : view.getInt16(at, true);
    const value = signed ? raw : raw & (bytes === 1 ? 0xff : 0xffff);
    words[to] = half < 0 ? value : (words[to]! & ~(0xffff << half)) | ((value & 0xffff) << half);
  }
}

function store(wave: Wave, count: number, { bytes, half, row, distance, origin }: Transfer): void {
  const { memory } = wave;
  const checked = memory.checker !== undefined;
  if (count > 0 && regions[0] !== wave.privateMemory) memory.noteChange(regions[0]!);
  for (let entry = 0; entry < count; entry++) {
    const lane = lanes[entry]!;
    const region = regions[entry];
    if (region === undefined) continue;
    const offset = offsets[entry]! + distance;
    const slow = checked || offset < region.writeStart || offset + bytes > region.writeEnd;
    const view = slow ? staged : region.view;
    const at = slow ? 0 : offset;
    const from = row + lane;
    const value = words[from]! >> Math.max(half, 0);
    if (bytes === 1) view.setInt8(at, value);
    else if (bytes === 2) view.setInt16(at, value, true);
    else view.setInt32(at, value, true);
    for (let word = 1; word < bytes >> 2; word++) view.setInt32(at + 4 * word, words[from + word * NEXT_ROW]!, true);
    if (slow) memory.write(wave, lane, region, offset, bytes, origin, staged);
  }
}

function transferStep(family: Family, instruction: MemoryInstruction, form: RegExpExecArray, origin: Origin): Step {
  const [, action, paired, strided, d16, high, sign, size] = form;
  const writes = action === "store";
  const bytes = Number(size) / 8;
  const { target, data, otherData } = instruction;
  let { offset } = instruction;
  const half = high ? 16 : d16 ? 0 : -1;
  const first = { bytes, signed: sign === "i", half, row: rowOf(writes ? data : target), distance: 0, origin };
  let second: Transfer | undefined;
  if (paired) {
    // The offset's two bytes each count elements.
    const unit = bytes * (strided ? 64 : 1);
    const row = rowOf(writes ? otherData : target + bytes / 4);
    second = { ...first, row, distance: ((offset >> 8) - (offset & 255)) * unit };
    offset = (offset & 255) * unit;
  }
  const locate = locator(family, { ...instruction, offset }, { origin, bytes, writes });
  const move = writes ? store : load;
  return (wave) => {
    const count = locate(wave);
    wave.memory.beginInstruction(wave);
    move(wave, count, first);
    if (second !== undefined) move(wave, count, second);
  };
}

interface Atomic {
  readonly name: string;
  readonly update: Update;
  readonly wide: boolean;
  readonly swapsWord: boolean;
  readonly value: Operand;
  readonly other: Operand;
  readonly target: Operand | undefined;
}

/** Hardware drops such an update in silence, which here is an error. */
function checkAtomic({ memory }: Wave, count: number, name: string, origin: Origin): void {
  for (let entry = 0; entry < count; entry++) {
    const region = regions[entry];
    if (region === undefined || (entry > 0 && region === regions[entry - 1])) continue;
    const problem = memory.rules.atomicProblem(region, name);
    if (problem === undefined) continue;
    const { file, line } = origin.site(0);
    throw new IllegalInstruction(`On this GPU, the atomic ${name} does nothing in ${problem}, at ${file}:${line}`);
  }
}

/** The lanes take turns, lowest first. */
function atomicStep(locate: Locate, atomic: Atomic, origin: Origin): Step {
  const { update, wide, swapsWord, value, other, target } = atomic;
  const [values, others, results] = [rowOf(value), rowOf(other), target === undefined ? -1 : rowOf(target)];
  return (wave) => {
    const { memory } = wave;
    const { checker } = memory;
    const count = locate(wave);
    const site = origin.site(wide ? 8 : 4);
    checkAtomic(wave, count, atomic.name, origin);
    memory.beginInstruction(wave);
    memory.release(wave);
    for (let entry = 0; entry < count; entry++) {
      const lane = lanes[entry]!;
      const region = regions[entry];
      const at = offsets[entry]!;
      let [oldLow, oldHigh] = [0, 0];
      if (region !== undefined && swapsWord && memory.execution.holdsNarrowElements(region, at)) {
        wave.id = wave.firstId + lane;
        oldLow = memory.execution.swapNarrow(wave, region, at, site, words[others + lane]!, words[values + lane]!);
        if (oldLow === words[others + lane] && oldLow !== words[values + lane]) memory.noteChange(region);
      } else if (region !== undefined) {
        memory.admit(wave, lane, region, at, site, false);
        memory.admit(wave, lane, region, at, site, true);
        checker?.read(wave, region, at, site);
        checker?.write(wave, region, at, site);
        const { view } = region;
        oldLow = view.getInt32(at, true);
        oldHigh = wide ? view.getInt32(at + 4, true) : 0;
        const [first, second] = [values + lane, others + lane];
        const low = update(
          oldLow,
          oldHigh,
          words[first]!,
          words[first + NEXT_ROW]!,
          words[second]!,
          words[second + NEXT_ROW]!,
        );
        const high = highWord();
        view.setInt32(at, low, true);
        if (wide) view.setInt32(at + 4, high, true);
        if (low !== oldLow || high !== oldHigh) memory.noteChange(region);
        if (checker?.suspect) checker.confirm();
      }
      if (results < 0) continue;
      words[results + lane] = oldLow;
      if (wide) words[results + NEXT_ROW + lane] = oldHigh;
    }
  };
}

function atomicOf(instruction: MemoryInstruction, name: string): Atomic | undefined {
  const update = ATOMICS.get(name.replace(/^cmpst(ore)?_/, "cmpswap_"));
  if (update === undefined) return undefined;
  const { space, data, otherData, returns } = instruction;
  const wide = name.endsWith("64");
  const swapsWord = !wide && /^cmp(swap|st|store)_[bu]/.test(name);
  const target = returns ? instruction.target : undefined;
  if (space !== "ds") return { name, update, wide, swapsWord, target, value: data, other: data + (wide ? 2 : 1) };
  // Before GFX11 renamed it, the comparing store had the expected value first.
  const [value, other] = name.startsWith("cmpst_") ? [otherData, data] : [data, otherData];
  return { name, update, wide, swapsWord, target, value, other };
}

/**
 * Whether the checkers should let it meet an atomic without a race. Any load may: atomic loads within a team have no
 * mark, and nor has the load that a compiler starts a compare-and-swap loop with.
 */
export function isAtomic({ name, coherent }: MemoryInstruction): boolean {
  return coherent || !accessName(name).startsWith("store_");
}

export function memorySteps(family: Family, instruction: MemoryInstruction, origin: Origin): Step[] {
  const name = accessName(instruction.name);
  if (CACHE_CONTROL.test(name)) return [];
  if (instruction.space === "scalar") return [scalarMemoryStep(instruction, name, origin)];
  const permutation = instruction.space === "ds" ? dataShareStep(family, instruction) : undefined;
  if (permutation !== undefined) return [permutation];
  const form = TRANSFER.exec(name);
  if (form !== null) return [transferStep(family, instruction, form, origin)];
  const atomic = atomicOf(instruction, name) ?? refuse(instruction.name);
  return [
    atomicStep(locator(family, instruction, { origin, bytes: atomic.wide ? 8 : 4, writes: true }), atomic, origin),
  ];
}
