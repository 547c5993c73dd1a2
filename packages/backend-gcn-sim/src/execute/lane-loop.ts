/**
 * Turns a plan into a step. Each shape of plan gets a loop of its own, written out as JavaScript, so that the engine
 * inlines the operation and keeps its values unboxed; plans that differ only in registers and constants share one.
 * The text is made from names in our own tables and small numbers, never from the code object.
 */
import { f16FromBits } from "@offload-ts/sim/float";
import { EXEC, VGPR } from "../isa/instruction.ts";
import { extra, isHalf, isWide, type ValueType } from "../semantics/operation.ts";
import { flush32, halfBits } from "../semantics/reals.ts";
import { refuse } from "./illegal.ts";
import { DENORMAL_INPUTS_32, DENORMAL_RESULTS_32, DX10_CLAMP } from "./mode.ts";
import { uniform } from "./operands.ts";
import type { Input, Output, Plan } from "./plan.ts";
import { LANES, ROW_MASK, rowOf, type Step, scalarTarget, VECTORS } from "./wave.ts";

/** It takes the target, the flags' register, and then each input's register and constant words. */
type StepMaker = (...numbers: number[]) => Step;

const castWords = new Int32Array(2);
/** An f64's words are put side by side here a pass ahead, since reading them back at once would stall. */
const pairWords = new Int32Array(3 * 2 * LANES);
const TOOLS = {
  words: VECTORS,
  floats: new Float32Array(VECTORS.buffer),
  pairWords,
  pairs: new Float64Array(pairWords.buffer),
  extra,
  castWords,
  castFloats: new Float32Array(castWords.buffer),
  castDoubles: new Float64Array(castWords.buffer),
  f16FromBits,
  halfBits,
  flush32,
};

const RANGES: Partial<Record<ValueType, readonly [number, number]>> = {
  i16: [-0x8000, 0x7fff],
  u16: [0, 0xffff],
  i32: [-0x80000000, 0x7fffffff],
  u32: [0, 0xffffffff],
};

const makers = new Map<string, StepMaker>();

function isVector(input: Input): boolean {
  return input.operand >= VGPR && input.type !== "lane";
}

/** `abs` and `neg` work on the sign bit. */
function withSignChanged({ absolute, negate }: Input, word: string, sign: number): string {
  const cleared = absolute ? `(${word} & ${~sign})` : word;
  return negate ? `(${cleared} ^ ${sign})` : cleared;
}

function partOf({ part, signed }: Input, word: string): string {
  if (part === undefined) return word;
  return `(${word} << ${32 - part.shift - part.bits} ${signed ? ">>" : ">>>"} ${32 - part.bits})`;
}

/** The arguments that an input becomes, given the text of its words. */
function valuesOf(input: Input, low: string, high: string): string[] {
  const { type } = input;
  if (isWide(type)) {
    const top = withSignChanged(input, high, 1 << 31);
    return type === "f64" ? [`(castWords[0] = ${low}, castWords[1] = ${top}, castDoubles[0])`] : [low, top];
  }
  const word = withSignChanged(input, partOf(input, input.upperWord ? high : low), isHalf(type) ? 1 << 15 : 1 << 31);
  const conversions: Partial<Record<ValueType, string>> = {
    i16: `${word} << 16 >> 16`,
    u16: `${word} & 65535`,
    u32: `${word} >>> 0`,
    f16bits: `${word} & 65535`,
    f16: `f16FromBits(${word})`,
    f32: `(castWords[0] = ${word}, castFloats[0])`,
  };
  return [conversions[type] ?? word];
}

function vectorValues(input: Input, row: string): string[] {
  if (input.type !== "f32" || input.part !== undefined) {
    return valuesOf(input, `words[${row} + lane]`, `words[${row} + ${LANES} + lane]`);
  }
  const value = `floats[${row} + ${input.upperWord ? LANES : 0} + lane]`;
  return [`${input.negate ? "-" : ""}${input.absolute ? `Math.abs(${value})` : value}`];
}

/** Lines for before the loop, for each 32 lanes and for each lane in two passes, and the names of the arguments that they define. */
interface Reads {
  readonly once: string[];
  readonly eachHalf: string[];
  readonly ahead: string[];
  readonly eachLane: string[];
  readonly names: string[];
}

function readInputs({ inputs, scalar }: Plan): Reads {
  const reads: Reads = { once: [], eachHalf: [], ahead: [], eachLane: [], names: [] };
  inputs.forEach((input, index) => {
    const [register, low, high] = [`register${index}`, `low${index}`, `high${index}`];
    if (isVector(input)) reads.once.push(`${register} &= ${ROW_MASK};`);
    if (input.type === "lane") {
      reads.names.push("lane");
    } else if (input.type === "bit" && !scalar) {
      reads.eachHalf.push(
        `const mask${index} = ${register} < 0 ? (half ? ${high} : ${low}) : scalars[${register} + half];`,
      );
      reads.names.push(`(mask${index} >>> lane) & 1`);
    } else if (input.type === "f64" && isVector(input)) {
      const pair = `(${index * LANES} + lane)`;
      const top = withSignChanged(input, `words[${register} + ${LANES} + lane]`, 1 << 31);
      reads.ahead.push(`pairWords[2 * ${pair}] = words[${register} + lane];`, `pairWords[2 * ${pair} + 1] = ${top};`);
      reads.names.push(`pairs[${pair}]`);
    } else {
      const values = isVector(input)
        ? vectorValues(input, register)
        : valuesOf(
            input,
            `(${register} < 0 ? ${low} : scalars[${register}])`,
            `(${register} < 0 ? ${high} : scalars[${register} + 1])`,
          );
      const lines = isVector(input) ? reads.eachLane : reads.once;
      values.forEach((value, word) => {
        const name = `value${index}_${word}`;
        lines.push(`let ${name} = ${value};`);
        if (input.type === "f32") lines.push(`if (flushesInputs) ${name} = flush32(${name});`);
        reads.names.push(name);
      });
    }
  });
  return reads;
}

function modifyResult({ type, clamp, scale = 1 }: Output): string[] {
  const lines: string[] = [];
  if (type.startsWith("f")) {
    if (scale !== 1) lines.push(`result *= ${scale};`);
    if (clamp)
      lines.push(`if (result === result || wave.mode & ${DX10_CLAMP}) result = result > 0 ? Math.min(result, 1) : 0;`);
    if (type === "f32") lines.push("if (flushesResults) result = flush32(result);");
  } else if (clamp) {
    const [lowest, highest] = RANGES[type] ?? refuse("a 64-bit integer instruction with clamp");
    lines.push(`result = Math.min(Math.max(result, ${lowest}), ${highest});`);
  }
  return lines;
}

function writeResult({ type, part, rest, operand }: Output, low: string, high: string): string[] {
  if (type === "f64") return ["castDoubles[0] = result;", `${low} = castWords[0];`, `${high} = castWords[1];`];
  if (isWide(type)) return [`${low} = result;`, `${high} = extra[0];`];
  if (type === "f32" && part === undefined && operand >= VGPR) return ["floats[target + lane] = result;"];
  const conversions: Partial<Record<ValueType, string>> = {
    f32: "(castFloats[0] = result, castWords[0])",
    f16: "halfBits(result)",
  };
  const word = conversions[type] ?? (isHalf(type) ? "(result & 65535)" : "result");
  if (part === undefined) return [`${low} = ${word};`];
  const spare = 32 - part.bits;
  const placed = `(${word} << ${spare} ${rest === "sign" ? ">>" : ">>>"} ${spare} << ${part.shift})`;
  const others = ~((-1 >>> spare) << part.shift);
  return [`${low} = ${rest === "keep" ? `(${low} & ${others}) | ${placed}` : placed};`];
}

/** The text of the bit that the plan leaves in `flags`, if any. */
function flagOf({ operation, output }: Plan): string | undefined {
  if (output.type === "bit") return "(result ? 1 : 0)";
  if (operation.flag === "nonzero") return `((result | ${isWide(output.type) ? "extra[0]" : 0}) !== 0 ? 1 : 0)`;
  return operation.flag && "extra[1]";
}

function forActiveLanes(lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  return [
    "for (let left = active, next = half << 5; left !== 0; left = (left >>> 1) | 0, next = (next + 1) | 0) {",
    "if ((left & 1) === 0) continue;",
    `const lane = next & ${LANES - 1};`,
    ...lines,
    "}",
  ];
}

function bodyOf(plan: Plan): string[] {
  const { output, scalar } = plan;
  const reads = readInputs(plan);
  const flag = flagOf(plan);
  const [low, high] = scalar
    ? ["scalars[target]", "scalars[target + 1]"]
    : ["words[target + lane]", `words[target + ${LANES} + lane]`];
  const work = [
    `let result = compute(${reads.names.join(", ")});`,
    ...(output.type === "bit" ? [] : [...modifyResult(output), ...writeResult(output, low, high)]),
  ];
  const state = [
    "const { scalars } = wave;",
    `const flushesInputs = (wave.mode & ${DENORMAL_INPUTS_32}) === 0;`,
    `const flushesResults = (wave.mode & ${DENORMAL_RESULTS_32}) === 0;`,
  ];
  if (scalar) return [...state, ...reads.once, ...work, flag ? `scalars[flags] = ${flag};` : ""];
  return [
    ...state,
    `target &= ${ROW_MASK};`,
    ...reads.once,
    "for (let half = 0, halves = wave.width >> 5; half < halves; half++) {",
    ...reads.eachHalf,
    "let raised = 0;",
    `const active = scalars[${EXEC} + half];`,
    ...forActiveLanes(reads.ahead),
    ...forActiveLanes([...reads.eachLane, ...work, flag ? `raised |= ${flag} << lane;` : ""]),
    flag ? "scalars[flags + half] = raised;" : "",
    "}",
  ];
}

function compile(plan: Plan, shape: string): StepMaker {
  const ofInputs = plan.inputs.map((_, index) => `, register${index}, low${index}, high${index}`).join("");
  const [name, parameters] = [plan.operation.name.replace(/\W/g, "_"), `target, flags${ofInputs}`];
  // The engine shares what it learns between functions of the same text, which the comment keeps apart. It takes the
  // tools for constants only in a function that exists once, so the steps are thin closures around one.
  const text = [
    `// ${shape}`,
    `const { compute, ${Object.keys(TOOLS).join(", ")} } = tools;`,
    `const ${name} = (wave, ${parameters}) => {`,
    ...bodyOf(plan),
    "};",
    `return (${parameters}) => (wave) => ${name}(wave, ${parameters});`,
  ].join("\n");
  return new Function("tools", text)({ ...TOOLS, compute: plan.operation.compute });
}

/** All of a plan that `compile` reads. */
function shapeOf({ operation, scalar, inputs, output }: Plan): string {
  const shapes = inputs.map((input) => ({ ...input, operand: isVector(input) }));
  return JSON.stringify([operation.name, scalar, shapes, { ...output, operand: output.operand >= VGPR }]);
}

export function stepOf(plan: Plan): Step {
  const shape = shapeOf(plan);
  let maker = makers.get(shape);
  if (maker === undefined) {
    maker = compile(plan, shape);
    makers.set(shape, maker);
  }
  const numbers = plan.inputs.flatMap((input) => {
    if (input.operand >= VGPR) {
      if (input.type === "bit") refuse(`${plan.operation.name} with a vector register for its mask`);
      return [rowOf(input.operand), 0, 0];
    }
    const { register, low, high } = uniform(input.operand, input.type, plan.literal);
    return [register, low, high];
  });
  const { operand } = plan.output;
  return maker(operand >= VGPR ? rowOf(operand) : scalarTarget(operand), scalarTarget(plan.flags), ...numbers);
}
