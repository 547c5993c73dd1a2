/** Translates vector arithmetic, in all its encodings, into plans. */
import type { Family } from "../isa/families.ts";
import { type DualInstruction, EXEC, NULL, type Operand, type VectorInstruction, VGPR } from "../isa/instruction.ts";
import { operationName } from "../isa/names.ts";
import { OPERATIONS } from "../semantics/index.ts";
import { isHalf, isWide, type Operation, type ValueType } from "../semantics/operation.ts";
import { crossLaneStep, DPP_COPY, withDpp } from "./cross-lane.ts";
import { refuse } from "./illegal.ts";
import { stepOf } from "./lane-loop.ts";
import { HIGH_HALF, type Input, LOW_HALF, type Output, type Part, type Plan } from "./plan.ts";
import { type Step, TEMPORARY } from "./wave.ts";

/** By SDWA's numbers; 6 is the whole register. */
const SDWA_PARTS: readonly Part[] = [...[0, 8, 16, 24].map((shift) => ({ shift, bits: 8 })), LOW_HALF, HIGH_HALF];
const SDWA_RESTS = ["zero", "sign", "keep"] as const;
/** In GFX11's short forms, this bit of a 16-bit operand's register picks the high half. */
const HIGH_HALF_BIT = 128;
/** Their integer operands may be reals, whose signs the modifiers change. */
const TAKES_REAL_BITS = /^v_(cndmask|cmp_class)_/;

const has = (bits: number, index: number): boolean => ((bits >> index) & 1) === 1;

function operationOf(name: string, instruction: VectorInstruction): Operation {
  return OPERATIONS.get(name) ?? refuse(instruction.name);
}

function sourceOf(instruction: VectorInstruction, operation: Operation, index: number): Operand {
  if (operation.accumulates && index === operation.operands.length - 1) return instruction.target;
  return operation.operands[index] === "lane" ? NULL : instruction.sources[index]!;
}

function namesHighHalf(family: Family, instruction: VectorInstruction, operand: Operand, type: ValueType): boolean {
  const applies = family.generation >= 11 && instruction.form === "short" && isHalf(type);
  return applies && operand >= VGPR + HIGH_HALF_BIT && operand < TEMPORARY;
}

/** The register that it writes, which for a high half is not the one that it names. */
export function writtenRegister(family: Family, instruction: VectorInstruction): Operand {
  const { name, target } = instruction;
  const type = OPERATIONS.get(operationName(name))?.result ?? "i32";
  return namesHighHalf(family, instruction, target, type) ? target - HIGH_HALF_BIT : target;
}

function inputOf(family: Family, instruction: VectorInstruction, operation: Operation, index: number): Input {
  const type = operation.operands[index]!;
  const operand = sourceOf(instruction, operation, index);
  const input = { operand, type, absolute: has(instruction.absolute, index), negate: has(instruction.negate, index) };
  if (
    (input.absolute || input.negate) &&
    !type.startsWith("f") &&
    !(index < 2 && TAKES_REAL_BITS.test(operation.name))
  ) {
    refuse(`${instruction.name} with abs or neg on an integer`);
  }
  const { sdwa } = instruction;
  if (sdwa !== undefined && index < 2) {
    return { ...input, part: SDWA_PARTS[sdwa.sourceParts[index]!], signed: has(sdwa.signExtend, index) };
  }
  if (namesHighHalf(family, instruction, operand, type)) {
    return { ...input, operand: operand - HIGH_HALF_BIT, part: HIGH_HALF };
  }
  return isHalf(type) && has(instruction.selectHigh, index) ? { ...input, part: HIGH_HALF } : input;
}

/** On GFX9 most 16-bit results clear the high half. Those that came with `op_sel`, and multiply-adds, keep it. */
function clearsHighHalf(family: Family, { name }: VectorInstruction, operation: Operation): boolean {
  if (family.generation > 9) return false;
  return name.includes("_legacy_") || (operation.operands.length < 3 && !/^v_(add|sub)_i16/.test(name));
}

function outputOf(family: Family, instruction: VectorInstruction, operation: Operation): Output {
  const { target, clamp, scale, sdwa } = instruction;
  const output = { operand: target, type: operation.result, clamp, scale };
  if (sdwa !== undefined) return { ...output, part: SDWA_PARTS[sdwa.targetPart], rest: SDWA_RESTS[sdwa.unused] };
  if (!isHalf(output.type) || clearsHighHalf(family, instruction, operation)) return output;
  if (namesHighHalf(family, instruction, target, output.type)) {
    return { ...output, operand: target - HIGH_HALF_BIT, part: HIGH_HALF, rest: "keep" };
  }
  return { ...output, part: has(instruction.selectHigh, 3) ? HIGH_HALF : LOW_HALF, rest: "keep" };
}

function planOf(family: Family, instruction: VectorInstruction, name = operationName(instruction.name)): Plan {
  const operation = operationOf(name, instruction);
  return {
    operation,
    scalar: false,
    inputs: operation.operands.map((_, index) => inputOf(family, instruction, operation, index)),
    literal: instruction.literal,
    output: outputOf(family, instruction, operation),
    flags: instruction.maskTarget,
  };
}

function move(target: Operand, source: Operand): Step {
  return stepOf({
    operation: OPERATIONS.get("v_mov_b32")!,
    scalar: false,
    inputs: [{ operand: source, type: "i32" }],
    literal: 0,
    output: { operand: target, type: "i32" },
    flags: NULL,
  });
}

/** The two results of a packed instruction, each from its own halves or words of the sources. */
function packedSteps(family: Family, instruction: VectorInstruction, name: string): Step[] {
  const { target, clamp, selectHigh, upperSelectHigh } = instruction;
  const plan = planOf(family, { ...instruction, negate: 0, selectHigh: 0 }, name.replace("_pk_", "_"));
  const { type } = plan.output;
  const halves = isHalf(type);

  function result(upper: boolean): Step {
    const selects = upper ? upperSelectHigh : selectHigh;
    const negates = upper ? instruction.upperNegate : instruction.negate;
    let inputs = plan.inputs.map((input, index): Input => {
      const high = instruction.form === "packed" ? has(selects, index) : upper;
      const selected = halves ? { part: high ? HIGH_HALF : LOW_HALF } : { upperWord: high };
      return { ...input, ...selected, negate: has(negates, index) };
    });
    if (name === "v_pk_mov_b32") {
      inputs = [{ operand: instruction.sources[+upper]!, type, upperWord: has(selectHigh, +upper) }];
    }
    const output: Output = halves
      ? { operand: TEMPORARY, type, clamp, part: upper ? HIGH_HALF : LOW_HALF, rest: "keep" }
      : { operand: upper ? target + 1 : TEMPORARY, type, clamp };
    return stepOf({ ...plan, inputs, output });
  }
  return [result(false), result(true), move(target, TEMPORARY)];
}

/** An f32 multiply-add, each of whose operands may be an f16, and so may its result. */
function mixedStep(family: Family, instruction: VectorInstruction, half: string): Step {
  const plan = planOf(family, instruction, "v_fma_f32");
  const inputs = plan.inputs.map((input, index): Input => {
    const modified = { ...input, absolute: has(instruction.upperNegate, index) };
    if (!has(instruction.upperSelectHigh, index)) return modified;
    return { ...modified, type: "f16", part: has(instruction.selectHigh, index) ? HIGH_HALF : LOW_HALF };
  });
  const narrowed: Output = { ...plan.output, type: "f16", part: half === "hi" ? HIGH_HALF : LOW_HALF, rest: "keep" };
  return stepOf({ ...plan, inputs, output: half === "" ? plan.output : narrowed });
}

/** Its operands are whole registers, so the modifiers of each half are applied beforehand. */
function dotSteps(family: Family, instruction: VectorInstruction, name: string): Step[] {
  const { negate, upperNegate, selectHigh, upperSelectHigh, sources } = instruction;
  if (name.includes("_iu")) return [stepOf(planOf(family, { ...instruction, negate: 0 }, `${name}/${negate & 3}`))];
  const plain = ((negate | upperNegate | selectHigh | ~upperSelectHigh) & 3) === 0;
  if (plain) return [stepOf(planOf(family, instruction))];
  if (!name.startsWith("v_dot2_")) refuse(`${instruction.name} with modifiers`);
  // The second source first, since the first may be a DPP copy.
  const prepare = [1, 0].flatMap((index) => {
    const only = (bits: number): number => (bits >> index) & 1;
    const copy = {
      ...instruction,
      target: TEMPORARY + 1 + index,
      sources: [sources[index]!],
      clamp: false,
      negate: only(negate),
      upperNegate: only(upperNegate),
      selectHigh: only(selectHigh),
      upperSelectHigh: only(upperSelectHigh),
    };
    return packedSteps(family, copy, name.endsWith("f16") ? "v_pk_mov_f16" : "v_pk_mov_b16");
  });
  const whole = { ...instruction, negate: negate & 4, sources: [TEMPORARY + 1, TEMPORARY + 2, ...sources.slice(2)] };
  return [...prepare, stepOf(planOf(family, whole))];
}

/** The transcendental unit works once, from and to scalar registers, whatever EXEC holds. */
function pseudoScalarStep(family: Family, instruction: VectorInstruction): Step {
  const plan = planOf(family, instruction);
  if (plan.inputs[0]!.operand >= VGPR) refuse(`${instruction.name} on a vector register`);
  return stepOf({ ...plan, scalar: true, output: { ...plan.output, part: undefined } });
}

/** `v_cmpx` writes EXEC, and on GFX9 its own target too. */
function narrowingSteps(family: Family, instruction: VectorInstruction): Step[] {
  const narrow = stepOf({ ...planOf(family, instruction), flags: EXEC });
  if (family.generation > 9) return [narrow];
  return [narrow, ({ scalars }) => void scalars.copyWithin(instruction.maskTarget, EXEC, EXEC + 2)];
}

export function vectorSteps(family: Family, instruction: VectorInstruction): Step[] {
  const name = operationName(instruction.name);
  const { dpp } = instruction;
  if (dpp !== undefined) {
    const [source, ...others] = instruction.sources;
    const type = OPERATIONS.get(name)?.operands[0] ?? "i32";
    if (instruction.name.startsWith("v_cmpx_") || namesHighHalf(family, instruction, source!, type)) {
      refuse(`${instruction.name} with DPP`);
    }
    const local = { ...instruction, dpp: undefined, sources: [DPP_COPY, ...others] };
    return [withDpp(family, dpp, source!, isWide(type), vectorSteps(family, local))];
  }
  if (name === "v_nop") return [];
  if (instruction.name.startsWith("v_s_")) return [pseudoScalarStep(family, instruction)];
  const crossLane = crossLaneStep(name, instruction);
  if (crossLane !== undefined) return [crossLane];
  if (instruction.name.startsWith("v_cmpx_")) return narrowingSteps(family, instruction);
  if (name.startsWith("v_pk_")) return packedSteps(family, instruction, name);
  const mixed = /^v_fma_mix(lo|hi|)_/.exec(name);
  if (mixed !== null) return [mixedStep(family, instruction, mixed[1]!)];
  if (name.startsWith("v_dot") && instruction.form === "packed") return dotSteps(family, instruction, name);
  return [stepOf(planOf(family, instruction))];
}

export function dualSteps(family: Family, { halves: [x, y] }: DualInstruction): Step[] {
  const first = planOf(family, x);
  const second = planOf(family, y);
  if (!second.inputs.some(({ operand }) => operand === x.target)) return [stepOf(first), stepOf(second)];
  return [
    stepOf({ ...first, output: { ...first.output, operand: TEMPORARY } }),
    stepOf(second),
    move(x.target, TEMPORARY),
  ];
}
