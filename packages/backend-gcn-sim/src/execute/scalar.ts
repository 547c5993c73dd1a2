/** Translates the scalar unit's instructions, but for those that change the flow of control. */
import { EXEC, M0, SCC, type ScalarInstruction, VCC } from "../isa/instruction.ts";
import { operationName } from "../isa/names.ts";
import { OPERATIONS } from "../semantics/index.ts";
import type { Operation } from "../semantics/operation.ts";
import { LOGIC } from "../semantics/scalar.ts";
import { TEAM_BARRIER } from "./control.ts";
import { refuse } from "./illegal.ts";
import { stepOf } from "./lane-loop.ts";
import { checkedMode } from "./mode.ts";
import { highOf, lowOf, uniform } from "./operands.ts";
import { FLAT_SCRATCH, PRIVATE_APERTURE, SHARED_APERTURE, type Step, scalarTarget, type Wave } from "./wave.ts";

/** Waits and hints. Memory here answers at once, and there are no caches or pipelines. */
const NO_EFFECT =
  /^s_(nop|wait.*|singleuse_vdst|delay_alu|clause|inst_prefetch|set_inst_prefetch_distance|setprio|sleep(_var)?|wakeup|version|icache_inv|(inc|dec)perflevel)$/;

const HARDWARE_REGISTER = { MODE: 1, MEM_BASES: 15, FLAT_SCRATCH_LOW: 20, FLAT_SCRATCH_HIGH: 21, CYCLES: 29 } as const;
const MESSAGE = { RELEASE_REGISTERS: 3, GET_REAL_TIME: 131 } as const;
const TICKS_PER_MILLISECOND = 100_000;

/** Writes the 100 MHz clock to one or two scalar registers. */
export function clockStep(target: number, words: number): Step {
  return (wave) => {
    const ticks = Math.floor(performance.now() * TICKS_PER_MILLISECOND);
    if (words === 2) wave.setAddress(scalarTarget(target), ticks);
    else wave.scalars[scalarTarget(target)] = ticks;
  };
}

function arithmeticStep({ target, sources, literal }: ScalarInstruction, operation: Operation): Step {
  const inputs = operation.operands.map((type, index) => {
    const old = operation.accumulates && index === operation.operands.length - 1;
    return { type, operand: type === "bit" ? SCC : old ? target : sources[index]! };
  });
  return stepOf({
    operation,
    scalar: true,
    inputs,
    literal,
    output: { operand: target, type: operation.result },
    flags: SCC,
  });
}

/** Combines a mask with EXEC. The target gets the old EXEC if it `saves`, and otherwise the new. */
function execStep({ target, sources, literal }: ScalarInstruction, name: string, saves: boolean, wide: boolean): Step {
  const logic = LOGIC[name]!;
  const mask = uniform(sources[0]!, wide ? "u64" : "i32", literal);
  const to = scalarTarget(target);
  const [exec, scc] = [EXEC, SCC];
  return (wave) => {
    const { scalars } = wave;
    const oldLow = scalars[exec]!;
    const oldHigh = scalars[exec + 1]!;
    const low = logic(lowOf(wave, mask), oldLow);
    const high = wide ? logic(highOf(wave, mask), oldHigh) : 0;
    scalars[to] = saves ? oldLow : low;
    scalars[exec] = low;
    if (wide) {
      scalars[to + 1] = saves ? oldHigh : high;
      scalars[exec + 1] = high;
    }
    scalars[scc] = (low | high) === 0 ? 0 : 1;
  };
}

/** A move with M0 added to one register's number. Past the last register it reads the first, and writes nothing. */
function indexedStep({ target, sources, literal }: ScalarInstruction, bySource: boolean, words: number): Step {
  const value = uniform(sources[0]!, words === 2 ? "u64" : "i32", literal);
  return (wave) => {
    const { scalars } = wave;
    const indexed = (bySource ? value.register : target) + (scalars[M0]! >>> 0);
    const exists = indexed + words <= VCC;
    if (bySource) scalars.copyWithin(target, exists ? indexed : 0, (exists ? indexed : 0) + words);
    else if (exists) scalars.set([lowOf(wave, value), highOf(wave, value)].slice(0, words), indexed);
  };
}

/** The immediate of `s_getreg` and `s_setreg` names some bits of a hardware register. */
function fieldOf(immediate: number): { id: number; shift: number; mask: number } {
  const shift = (immediate >> 6) & 31;
  return { id: immediate & 63, shift, mask: (-1 >>> (31 - ((immediate >> 11) & 31))) << shift };
}

function getRegisterStep({ name, target, immediate }: ScalarInstruction): Step {
  const { id, shift, mask } = fieldOf(immediate);
  const readers: Record<number, (wave: Wave) => number> = {
    [HARDWARE_REGISTER.MODE]: (wave) => wave.mode,
    [HARDWARE_REGISTER.MEM_BASES]: () => SHARED_APERTURE | (PRIVATE_APERTURE >>> 16),
    [HARDWARE_REGISTER.FLAT_SCRATCH_LOW]: (wave) => wave.scalars[FLAT_SCRATCH]!,
    [HARDWARE_REGISTER.FLAT_SCRATCH_HIGH]: (wave) => wave.scalars[FLAT_SCRATCH + 1]!,
    [HARDWARE_REGISTER.CYCLES]: () => (performance.now() * TICKS_PER_MILLISECOND) & 0xfffff,
  };
  const read = readers[id] ?? refuse(`${name} on hardware register ${id}`);
  return (wave) => {
    wave.scalars[scalarTarget(target)] = (read(wave) & mask) >>> shift;
  };
}

function modeStep(mask: number, bits: (wave: Wave) => number): Step {
  return (wave) => {
    wave.mode = checkedMode((wave.mode & ~mask) | (bits(wave) & mask));
  };
}

function setRegisterStep({ name, sources, literal, immediate }: ScalarInstruction): Step {
  const { id, shift, mask } = fieldOf(immediate);
  const value = uniform(sources[0]!, "i32", literal);
  if (id === HARDWARE_REGISTER.MODE) return modeStep(mask, (wave) => lowOf(wave, value) << shift);
  const word = id - HARDWARE_REGISTER.FLAT_SCRATCH_LOW;
  if ((word !== 0 && word !== 1) || mask !== -1) refuse(`${name} on hardware register ${id}`);
  return (wave) => {
    wave.scalars[FLAT_SCRATCH + word] = lowOf(wave, value);
  };
}

export function scalarSteps(instruction: ScalarInstruction): Step[] {
  const name = operationName(instruction.name);
  const operation = OPERATIONS.get(name);
  if (operation !== undefined) return [arithmeticStep(instruction, operation)];
  if (NO_EFFECT.test(name)) return [];
  const wide = name.endsWith("_b64");
  const exec = /^s_(\w+)_(save|wr)exec_/.exec(name);
  if (exec !== null) return [execStep(instruction, exec[1]!, exec[2] === "save", wide)];
  const { immediate, target, sources, literal } = instruction;
  switch (name.replace(/(_imm32)?_b(32|64)$/, "")) {
    case "s_movrels":
    case "s_movreld":
      return [indexedStep(instruction, name.startsWith("s_movrels"), wide ? 2 : 1)];
    case "s_getreg":
      return [getRegisterStep(instruction)];
    case "s_setreg":
      return [setRegisterStep(instruction)];
    case "s_round_mode":
      return [modeStep(0x0f, () => immediate)];
    case "s_denorm_mode":
      return [modeStep(0xf0, () => immediate << 4)];
    case "s_set_gpr_idx_on":
    case "s_set_gpr_idx_idx": {
      const index = uniform(sources[0]!, "i32", literal);
      return [
        (wave) => {
          wave.scalars[M0] = (wave.scalars[M0]! & ~255) | (lowOf(wave, index) & 255);
        },
      ];
    }
    case "s_set_gpr_idx_off":
      return [];
    case "s_barrier_signal":
      // A wavefront counts as arriving when it waits.
      return uniform(sources[0]!, "i32", literal).low === TEAM_BARRIER ? [] : refuse(`${name} on a named barrier`);
    case "s_sendmsg":
      return immediate === MESSAGE.RELEASE_REGISTERS ? [] : refuse(`${name} ${immediate}, a message to the host`);
    case "s_sendmsg_rtn":
      return sources[0] === MESSAGE.GET_REAL_TIME ? [clockStep(target, wide ? 2 : 1)] : refuse(`${name} ${sources[0]}`);
    default:
      return refuse(instruction.name);
  }
}
