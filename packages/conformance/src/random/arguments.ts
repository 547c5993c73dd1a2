import type { NumberArray, NumberType } from "@offload-ts/core/internal";
import { elementTypeOf } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, elementBytes } from "@offload-ts/core/plugin";
import { arrayOf, I32_EDGES, SPECIAL_REALS } from "../harness/data.ts";
import type { PlainArguments } from "../harness/plain.ts";
import type { Choices } from "./choices.ts";
import type { Geometry } from "./geometry.ts";
import {
  type Accumulator,
  type ArrayName,
  bitsOf,
  INTEGER_TYPES,
  isRealType,
  type Output,
  type Plan,
} from "./scope.ts";

/** Elements on either side of each array, where a stray store would land. */
const MARGIN = 4;

function wholeSource(choices: Choices): () => number {
  const small = (): number => choices.between(-4, 12);
  const any = (): number => choices.between(-(2 ** 31), 2 ** 31 - 1);
  const sources = [small, small, any, (): number => choices.pick(I32_EDGES)];
  const mixed = (): number => choices.pick(sources)();
  return choices.pick([small, () => choices.between(0, 300), any, mixed, mixed]);
}

function realSource(choices: Choices): () => number {
  const short = (): number => choices.between(-80, 80) / 8;
  const any = (): number => (choices.fraction() - 0.4) * 10 ** choices.between(-2, 4);
  const odd = (): number => choices.pick([...SPECIAL_REALS, 1e-40, 3e38, 2 ** 31, -3e9, 2 ** 24]);
  return choices.pick([short, short, any, () => (choices.chance(0.15) ? odd() : short())]);
}

function viewOf(type: NumberType, base: NumberArray, shift: number, length: number): NumberArray {
  return new ARRAY_CLASSES[type](base.buffer as ArrayBuffer, base.byteOffset + shift * elementBytes(type), length);
}

/** The parameters of one program, their values, and what the generator may do with each array. */
export class Arguments {
  readonly params: Record<string, string> = {};
  readonly values: PlainArguments = {};
  readonly inputs: ArrayName[] = [];
  readonly outputs: Output[] = [];
  readonly accumulators: Accumulator[] = [];
  private readonly choices: Choices;
  private readonly items: number;
  private readonly aligned: boolean;

  constructor({ choices, real, hazard, regular, usesDoubles }: Plan, { rows, cols }: Geometry) {
    const items = rows * cols;
    this.choices = choices;
    this.items = items;
    this.aligned = choices.chance(0.6);
    this.scalar("n", "i32", items);
    if (regular) this.scalar("rows", "i32", rows);
    if (regular) this.scalar("cols", choices.pick(["i32", "u32"]), cols);
    this.scalar("s", "i32", choices.between(0, hazard === "bounds" ? 10 : 8));
    this.scalar("w", "i32", wholeSource(choices)());
    this.scalar("u", "u32", wholeSource(choices)() >>> 0);
    this.scalar("flag", "bool", choices.chance(0.5));
    if (real) this.scalar("r", real, arrayOf(real)(1, realSource(choices))[0]);

    const realType = (): NumberType => (real === "f64" && choices.chance(0.75) ? "f64" : "f32");
    const integerType = (): NumberType => choices.pick(choices.chance(0.5) ? ["i32"] : INTEGER_TYPES);
    this.addInputs("a", integerType(), integerType());
    this.addOutputs("y", integerType(), integerType());
    this.array("trace", "i32", this.filled("i32", items).fill(0));
    const bigType = choices.pick(["i32", "u32"] as const);
    if (usesDoubles) this.array("big", bigType, this.filled(bigType, items + 8));
    if (real) this.addInputs("x", realType());
    if (real) this.addOutputs("z", realType());
    if (choices.chance(0.35)) {
      const type = choices.pick(["i32", "u32", "i32", "u32", "i16", "u16", "i8", "u8"] as const);
      this.addAccumulator(real && !regular && choices.chance(0.3) ? real : type);
    }
  }

  /** Other values for the same kernel, with which more of its checks are needless and no arrays overlap. */
  milder(): PlainArguments {
    const { choices, values, inputs } = this;
    const apart = Object.entries(values).map(([name, value]) => {
      if (typeof value !== "object") return [name, value];
      const extra = inputs.some((input) => input.name === name) ? choices.pick([0, 1, 3]) : 0;
      return [name, this.filled(elementTypeOf(value) as NumberType, value.length + extra)];
    });
    const scalars = {
      s: Math.max(Number(values.s) - choices.between(0, 3), 0),
      w: Math.trunc(Number(values.w) / 2),
      u: 1,
    };
    return { ...(choices.chance(0.7) ? Object.fromEntries(apart) : values), ...scalars };
  }

  private scalar(name: string, type: string, value: number | boolean): void {
    this.params[name] = type;
    this.values[name] = value;
  }

  private array(name: string, type: NumberType, value: NumberArray): void {
    this.params[name] = `${type}[]`;
    this.values[name] = value;
  }

  private filled(type: NumberType, length: number): NumberArray {
    const source = isRealType(type) ? realSource(this.choices) : wholeSource(this.choices);
    const start = this.aligned ? 16 : this.choices.between(MARGIN, 2 * MARGIN);
    return arrayOf(type)(start + length + MARGIN, source).subarray(start, start + length);
  }

  private addInputs(stem: string, ...types: NumberType[]): void {
    const length = this.items + 8;
    const first = this.filled(types[0], length + 1);
    for (const [index, type] of types.entries()) {
      const overlaps = index === 0 || (elementBytes(type) <= elementBytes(types[0]) && this.choices.chance(0.2));
      const name = `${stem}${index}`;
      this.array(name, type, overlaps ? viewOf(type, first, index, length) : this.filled(type, length));
      this.inputs.push({ name, kind: isRealType(type) ? "real" : "whole", bits: bitsOf(type), length, role: "input" });
    }
  }

  /** Two outputs, which may lie over the same bytes. Even then, a work item's elements of both are its own. */
  private addOutputs(stem: string, type: NumberType, otherType = type): void {
    const { choices, items } = this;
    const add = (name: string, elements: NumberType, slot: string, array: NumberArray): void => {
      this.array(name, elements, array);
      this.outputs.push({ name, type: elements, slot });
    };
    const anyLayout = (): string =>
      choices.pick(["$0 * n + id", "$0 * n + id", "id * 4 + $0", "(n - 1 - id) * 4 + $0"]);
    const ratio = elementBytes(type) / elementBytes(otherType);
    if (ratio >= 1 && choices.chance(0.25)) {
      const rows = this.filled(type, 5 * items);
      add(`${stem}0`, type, "id * 5 + $0", rows);
      add(`${stem}1`, otherType, `id * ${5 * ratio} + $0`, viewOf(otherType, rows, 1, 5 * ratio * items - 1));
      return;
    }
    const [slot, array] = [anyLayout(), this.filled(type, 4 * items)];
    add(`${stem}0`, type, slot, array);
    if (choices.chance(0.2)) add(`${stem}1`, type, slot, array);
    else add(`${stem}1`, otherType, anyLayout(), this.filled(otherType, 4 * items));
  }

  private addAccumulator(type: Accumulator["type"]): void {
    const operations = [
      "atomicAdd",
      "atomicAdd",
      "atomicMin",
      "atomicMax",
      "atomicAnd",
      "atomicOr",
      "atomicXor",
    ] as const;
    this.array("sums", type, isRealType(type) ? this.filled(type, 4).fill(1) : this.filled(type, 4));
    this.accumulators.push({
      name: "sums",
      type,
      operation: this.choices.pick(isRealType(type) ? operations.slice(0, 4) : operations),
    });
  }
}
