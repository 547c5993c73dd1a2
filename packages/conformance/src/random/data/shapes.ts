/** Random kernels on shaped arrays of random layouts. Their numbers are small and whole, so plain JavaScript is exact. */
import type { Shaped, TypedArray } from "@offload-ts/core";
import type { NumberType } from "@offload-ts/core/internal";
import { arrayOf } from "../../harness/data.ts";
import type { Choices } from "../choices.ts";
import type { DataProgram } from "./program.ts";

/** Dense, or with its axes in any order, padded, flipped and, if they may `repeat`, broadcast or overlapping. */
function anyShaped(choices: Choices, type: NumberType, shape: number[], repeats: boolean): Shaped<TypedArray> {
  const isDense = choices.chance(0.35);
  const order = [...shape.keys()].reverse();
  if (!isDense && choices.chance(0.5)) order.push(...order.splice(choices.between(0, order.length - 2), 1));
  const stride = shape.map(() => 0);
  let step = isDense ? 1 : choices.pick([1, 1, 1, 2, 5]);
  for (const axis of order) {
    const isOdd = !isDense && repeats && choices.chance(0.2);
    stride[axis] = (isOdd ? choices.pick([0, 0, 1, 6]) : step) * (!isDense && choices.chance(0.2) ? -1 : 1);
    step = step * shape[axis] + (isDense ? 0 : choices.pick([0, 0, 1, 4]));
  }
  const reach = (sign: number): number =>
    shape.reduce((sum, extent, axis) => sum + (extent - 1) * Math.max(sign * stride[axis], 0), 0);
  const offset = reach(-1) + (isDense ? 0 : choices.pick([0, 1, 4]));
  return { data: arrayOf(type)(offset + reach(1) + 4, () => choices.between(0, 7)), shape, stride, offset };
}

/** `a` is m by t, `b` is t by n, `cube` is m by n by 3, and `c` and `sums` are m by n. */
function anyTerm(choices: Choices, depth = 0): string {
  const inner = (): string => anyTerm(choices, depth + 1);
  return choices.weighted([
    [3, () => choices.pick(["a[i][0]", "b[0][j]", "a[a.length - 1 - i][a[0].length - 1]", "b.length", "c[0].length"])],
    [3, () => `cube[i][j][${choices.pick(["0", "1", "2", "j % 3", "a[i][0] % 3"])}]`],
    [2, () => `cube[Math.max(i - 1, 0)][Math.min(j + 1, cube[i].length - 1)][1]`],
    [1, () => `total(${choices.pick(["cube[i][j]", "a[i]", "a[i].subarray(1)", "row"])})`],
    [1, () => "row[row.length - 1]"],
    [0.15, () => choices.pick(["a[i][j]", "b[i][j]", "cube[i][j + 1][0]", "cube[i - 1][j][2]", "a[i][b[0][j]]"])],
    [depth < 2 && 3, () => `(${inner()} ${choices.pick(["+", "^", "&"])} ${inner()})`],
    [depth < 2 && 1, () => `(${inner()} > 3 ? ${inner()} : ${inner()})`],
  ]);
}

function anyStatement(choices: Choices): string {
  const bound = (): string => choices.pick(["a[i].length", "b.length", "a[0].length"]);
  return choices.weighted([
    [3, () => `for (let p = 0; p < ${bound()}; p++) s += a[i][p] * b[p][j];`],
    [1, () => `for (let p = b.length - 1; p >= 0; p--) s = Math.max(s, a[i][p] + b[p][j]);`],
    [1, () => `for (let p = 0; p < cube[i][j][0]; p++) s += b[p % b.length][j];`],
    [1, () => "for (const v of row) s += v;"],
    [1, () => `for (const other of b) if (other[j] > 5) row = other;`],
    [1, () => `if (${anyTerm(choices)} > 3) row = ${choices.pick(["a[0]", "b[0]", "cube[i][j]"])};`],
    [3, () => `s += ${anyTerm(choices)};`],
    [2, () => `sums[i][j] += ${anyTerm(choices)};`],
    [0.5, () => `sums[i][${choices.pick(["0", "a[i][0] % sums[i].length"])}] += 1;`],
  ]);
}

/** `scale` multiplies each of its sizes. */
export function anyShapedProgram(choices: Choices, scale: number): DataProgram {
  const isRound = choices.chance(0.4);
  const size = (most: number): number => {
    const ragged = choices.between(1, most * scale);
    return isRound ? Math.ceil(ragged / 4) * 4 : ragged;
  };
  const [m, n, t] = [size(12), size(24), size(9)];
  const input = (): NumberType => choices.pick(["f32", "f32", "i32", "u8", "i16"]);
  const types = {
    a: input(),
    b: input(),
    cube: input(),
    c: input(),
    sums: choices.pick<NumberType>(["i32", "u32", "f32"]),
  };
  const shapes = { a: [m, t], b: [t, n], cube: [m, n, 3], c: [m, n], sums: [m, n] };
  const names = ["a", "b", "cube", "c", "sums"] as const;
  const statements = Array.from({ length: choices.between(1, 4) }, () => anyStatement(choices));
  return {
    params: Object.fromEntries(names.map((name) => [name, types[name] + "[]".repeat(shapes[name].length)])),
    args: Object.fromEntries(names.map((name) => [name, anyShaped(choices, types[name], shapes[name], name !== "c")])),
    range: [m, n],
    statements: [
      "const total = (values) => { let sum = 0; for (let p = 0; p < values.length; p++) sum += values[p]; return sum; };",
      "let [s, row] = [0, a[i]];",
      ...statements,
      `c[i][j] ${choices.pick(["=", "=", "+="])} s;`,
    ],
  };
}
