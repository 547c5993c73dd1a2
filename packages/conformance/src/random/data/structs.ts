/** Random kernels on arrays of a random struct. Each work item owns three elements, and shares a few totals. */
import { type ElementType, type StructArray, type StructType, struct } from "@offload-ts/core";
import type { Choices } from "../choices.ts";
import type { DataProgram } from "./program.ts";

interface Shape {
  readonly type: StructType;
  /** The paths of its numbers, and of the structs in it, each with a leading dot. */
  readonly numbers: readonly string[];
  readonly parts: readonly string[];
  /** The text of an object with all its fields. */
  literal(number: () => string): string;
}

const FIELD_TYPES: readonly ElementType[] = ["f32", "f32", "i32", "u32", "u8", "i8", "i16", "u16", "u8c", "f16"];

function anyShape(choices: Choices, part: Shape | undefined): Shape {
  const fields = Array.from({ length: choices.between(1, 4) }, (_, at) => {
    return [`f${at}`, part && choices.chance(0.35) ? part : choices.pick(FIELD_TYPES)] as const;
  });
  const paths = (of: (own: Shape) => readonly string[], ofNumber: string[]): string[] =>
    fields.flatMap(([name, own]) => (typeof own === "string" ? ofNumber : of(own)).map((path) => `.${name}${path}`));
  return {
    type: struct(Object.fromEntries(fields.map(([name, own]) => [name, typeof own === "string" ? own : own.type]))),
    numbers: paths(({ numbers }) => numbers, [""]),
    parts: paths(() => [""], []),
    literal: (number) =>
      `{ ${fields.map(([name, own]) => `${name}: ${typeof own === "string" ? number() : own.literal(number)}`).join(", ")} }`,
  };
}

function anyValue(choices: Choices, shape: Shape): object {
  return new Function(`return ${shape.literal(() => String(choices.between(0, 99)))}`)();
}

/** Its padding is not zeros, so that a store to it would show. */
function anyArray(choices: Choices, shape: Shape, length: number): StructArray {
  const array = shape.type.alloc(length);
  new Uint8Array(array.buffer).fill(0xa5);
  for (let at = 0; at < length; at++) array.set(at, anyValue(choices, shape));
  return array;
}

export function anyStructProgram(choices: Choices, scale: number): DataProgram {
  const part = anyShape(choices, undefined);
  const shape = anyShape(choices, part);
  const items = choices.between(1, 70 * scale);

  const own = (): string => `own[3 * i + ${choices.pick(["0", "1", "2", "i % 3", "(i >> 1) % 3"])}]`;
  const readable = (): string =>
    choices.weighted([
      [6, own],
      [3, () => choices.pick(["held", "kept"])],
      [3, () => choices.pick(["input[i]", "input[(7 * i) % input.length]", "given"])],
      [0.1, () => choices.pick(["input[i + 1]", "input[i - 1]"])],
    ]);
  const number = (): string =>
    choices.weighted([
      [5, () => `(${readable()}${choices.pick(shape.numbers)} & 127)`],
      [1, () => "(i & 63)"],
    ]);
  const anyStatement = (depth: number): string =>
    choices.weighted([
      [5, () => `${own()}${choices.pick(shape.numbers)} ${choices.pick(["=", "+=", "^="])} ${number()} + ${number()};`],
      [2, () => `${choices.pick(["held", "kept"])} = ${choices.chance(0.7) ? own() : "input[i]"};`],
      [2, () => `${own()} = ${choices.chance(0.6) ? readable() : shape.literal(number)};`],
      [1, () => `${own()} = { ...${readable()} };`],
      [1, () => ((first, second) => `[${first}, ${second}] = [${second}, ${first}];`)(own(), own())],
      [shape.parts.length > 0 && 2, () => `${own()}${choices.pick(shape.parts)} = ${anyPart()};`],
      [shape.parts.length > 0 && 1, () => `piece = ${own()}${choices.pick(shape.parts)};`],
      [2, () => `totals[${number()} % 3].${choices.pick(["count", "weight", "low"])} += ${number()} & 3;`],
      [depth < 2 && 2, () => `if (${number()} & 1) { ${anyStatement(depth + 1)} } else { ${anyStatement(depth + 1)} }`],
      [depth < 1 && 1, () => `for (let p = 0; p < i % 3; p++) { ${anyStatement(1)} ${anyStatement(1)} }`],
    ]);
  const anyPart = (): string =>
    choices.pick([() => "piece", () => part.literal(number), () => readable() + choices.pick(shape.parts)])();

  const Totals = struct({ low: "u8", count: "u32", weight: "f32" });
  return {
    params: { own: shape.type.array, input: shape.type.array, given: shape.type, totals: Totals.array, out: "f32[]" },
    args: {
      own: anyArray(choices, shape, 3 * items),
      input: anyArray(choices, shape, items),
      given: anyValue(choices, shape),
      totals: Totals.alloc(3),
      out: new Float32Array(items),
    },
    range: [items],
    statements: [
      `let [held, kept, piece] = [${own()}, input[i], ${part.literal(() => "1")}];`,
      ...Array.from({ length: choices.between(1, 6) }, () => anyStatement(0)),
      `out[i] = held${choices.pick(shape.numbers)} + kept${choices.pick(shape.numbers)} + piece${choices.pick(part.numbers)};`,
    ],
  };
}
