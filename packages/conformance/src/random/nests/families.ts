/** Textbook loop nests, in many spellings. No work item reads or writes what another writes. */
import type { Blocks } from "@offload-ts/compiler/grid";
import type { Choices } from "../choices.ts";
import type { Extents } from "../program.ts";
import { type Accumulator, accumulator, loopOver } from "./loops.ts";

export interface Nest {
  readonly range: Extents;
  readonly scalars: { readonly h: number; readonly m: number; readonly n: number };
  /** The least lengths of the operands, and of an output with a row for each item. */
  readonly lengths: { readonly a: number; readonly b: number; readonly e?: number };
  /** Where each sparse row starts. */
  readonly starts?: readonly number[];
  /** `e` may be a view of `a` that starts this many elements later. */
  readonly shift?: number | undefined;
  /** The axes of the tile that suits it. */
  readonly axes?: Blocks["axes"];
  readonly body: string;
  /** A number that the body has worked out. */
  readonly result: string;
}

export interface Draw {
  readonly choices: Choices;
  /** Ragged, or a multiple of 4, up to `most` times the run's scale. */
  size(most: number): number;
  /** As `size`, but at times 0; and more than one block of a sum where there are few `items`. */
  trips(most: number, items: number): number;
  /** A statement for each trip that may throw, or nothing. */
  readonly hazard: string;
}

/** Each item has the elements of `c`, `d` and `w` at `id`. */
function epilogue({ choices }: Draw, [s, other]: readonly string[], id: string): string {
  const main = choices.weighted([
    [6, () => `c[${id}] = ${s};`],
    [2, () => `c[${id}] += ${s};`],
    [2, () => `c[${id}] = Math.max(${s} * 2 + g[i], 0);`],
    [1, () => `if (${s} > 0) c[${id}] = ${s}; else d[${id}] = 7;`],
    [1, () => `w[${id}] = ${s};\natomicAdd(bins, ${s} & 7, i);`],
  ]);
  return other ? `${main}\n${choices.pick(["d", "w"])}[${id}] = ${other};` : main;
}

function trip({ hazard }: Draw, x: string, y: string, { step }: Accumulator): string {
  return `${hazard}const x = ${x}, y = ${y};\n${step}`;
}

/** Puts a loop and its epilogue under a condition that the launch's sizes do not settle. */
function guarded({ choices }: Draw, code: string, j: string, id: string): string {
  const test = choices.pick([
    `${j} > i`,
    `i >= h - 1 || ${j} >= m - 2`,
    "g[i] > 0",
    `(i + ${j}) % 3 === 0`,
    "n > 9",
    "i > 1",
  ]);
  return choices.weighted([
    [7, () => code],
    [2, () => `if (${test}) return;\n${code}`],
    [1, () => `if (i === 1) return;\nif (${test}) { c[${id}] = 5; return; }\n${code}`],
  ]);
}

function product(draw: Draw): Nest {
  const { choices } = draw;
  const [h, m, batches] = [draw.size(24), draw.size(24), choices.pick([0, 0, 0, 0, 2])];
  const n = draw.trips(24, h * m);
  const [row, column] = choices.chance(0.8) ? ["i", "j"] : ["j", "i"];
  const batch = (size: string): string => (batches ? `k * ${size} * n + ` : "");
  const x = `a[${batch("h")}${choices.pick([`${row} * n + r`, `${row} * n + r`, `r * h + ${row}`])}]`;
  const y = choices.weighted([
    [9, () => `b[${batch("m")}${choices.pick([`r * m + ${column}`, `${column} * n + r`])}]`],
    [1, () => `b[r * m + ${column}] * (g[${choices.pick(["r", `(${row} + ${column} + r) % 3`])}] & 1)`],
    [1, () => `(r <= ${column} ? b[r * m + ${column}] : 1)`],
  ]);
  const id = `${batches ? "k * h * m + " : ""}${choices.pick([`${row} * m + ${column}`, `${column} * h + ${row}`])}`;
  const sum = accumulator(choices, "s");
  const inner = loopOver(choices, "r", choices.chance(0.1) ? `${n}` : "n", trip(draw, x, y, sum));
  const loops = choices.chance(0.15) ? loopOver(choices, "p", choices.pick(["2", "(n & 3)"]), inner) : inner;
  const code = choices.weighted([
    [10, () => `${sum.declaration}\n${loops}\n${epilogue(draw, sum.results, id)}`],
    [1, () => `${sum.declaration}\nif (j <= i) {\n${loops}\n}\n${epilogue(draw, sum.results, id)}`],
    [1, () => `${sum.declaration}\n${loopOver(choices, "r", "n", `c[${id}] += ${x} * ${y};`)}`],
  ]);
  const extents: [number, number] = row === "i" ? [h, m] : [m, h];
  return {
    range: batches ? [...extents, batches] : extents,
    axes: [1, 0],
    scalars: { h, m, n },
    lengths: { a: (batches || 1) * h * n, b: (batches || 1) * m * n },
    body: guarded(draw, code, "j", id),
    result: sum.results[0],
  };
}

/** `i` is the output's channel, and `r` the input's. */
function convolution(draw: Draw): Nest {
  const { choices } = draw;
  const [filters, h, m, n] = [draw.size(8), choices.between(1, 5), draw.size(16), Math.min(draw.trips(4, 99), 16)];
  const sum = accumulator(choices, "s");
  const [inside, at] = ["u >= 0 && u < h && v >= 0 && v < m", "a[(r * h + u) * m + v]"];
  const weight = "b[((i * n + r) * 2 + p) * 3 + q]";
  const tap = choices.pick([
    `if (${inside}) {\n${trip(draw, at, weight, sum)}\n}`,
    `if (u < 0 || v < 0 || v >= m) continue;\n${trip(draw, at, weight, sum)}`,
    trip(draw, `${inside} ? ${at} : 0`, weight, sum),
    trip(draw, "a[(r * h + Math.max(u, 0)) * m + Math.min(Math.max(v, 0), m - 1)]", weight, sum),
  ]);
  const across = loopOver(
    choices,
    "q",
    choices.pick(["3", "3", "(n & 3)"]),
    `const u = j + p - 1, v = k + q - 1;\n${tap}`,
  );
  const loops = loopOver(choices, "r", "n", loopOver(choices, "p", "2", across));
  const id = "(i * h + j) * m + k";
  return {
    range: [filters, h, m],
    axes: [2, 0],
    scalars: { h, m, n },
    lengths: { a: n * h * m, b: filters * n * 6 },
    body: guarded(draw, `${sum.declaration}\n${loops}\n${epilogue(draw, sum.results, id)}`, "k", id),
    result: sum.results[0],
  };
}

/** Each item goes along its row, or down its column, several times. A pass may use what the one before it found. */
function walk(draw: Draw): Nest {
  const { choices } = draw;
  const h = draw.size(choices.pick([3, 12, 40]));
  const n = draw.trips(choices.pick([20, 150]), h);
  const shift = choices.pick([undefined, undefined, 0, 0, 1]);
  const at = shift === 1 ? "i * (n + 1) + r" : choices.pick(["i * n + r", "i * n + r", "r * h + i"]);
  const [declarations, passes]: [string[], string[]] = [[], []];
  let [last, results]: [string, readonly string[]] = ["i", ["i"]];
  for (let pass = choices.between(1, 3); pass > 0; pass--) {
    const sum = accumulator(choices, `s${pass}`);
    const source = choices.pick([`a[${at}]`, `a[${at}]`, `e[${at}]`, `e[${at.replace(/\br\b/, "(n - 1 - r)")}]`]);
    const y = choices.pick(["b[r]", "b[r]", `${last} & 3`]);
    const store = `e[${at}] = (x + (${last} & 3)) & 3;`;
    const body = choices.weighted([
      [4, () => trip(draw, source, y, sum)],
      [1, () => `${trip(draw, source, y, sum)}\n${store}`],
      [0.5, () => `${trip(draw, source, y, sum)}\natomicAdd(bins, ${choices.pick(["i", "r"])} & 7, x & 3);`],
      [passes.length > 0 && 3, () => `const x = ${source};\n${store}`],
    ]);
    const loop = loopOver(choices, "r", choices.pick(["n", "n", "n", "n", "Math.min(n, i * 9)"]), body);
    const between = choices.pick(["", "", "", `\nd[i] = ${last};`, `\nif ((${last} & 7) === 5) return;`]);
    declarations.push(sum.declaration);
    passes.push(choices.chance(0.15) ? `if (${last} & 1) {\n${loop}${between}\n} else w[i] = 3;` : loop + between);
    [last, results] = [sum.results[0], sum.results];
  }
  const code = [...declarations, ...passes, epilogue(draw, results, "i")].join("\n");
  const lengths = { a: h * (n + (shift ?? 0)), b: n, e: h * (n + (shift ?? 0)) };
  return { range: [h], scalars: { h, m: 9, n }, lengths, shift, body: guarded(draw, code, "4", "i"), result: last };
}

/** Each item sets its row against every row of a table, and keeps the best or all of the scores. */
function search(draw: Draw): Nest {
  const { choices } = draw;
  const [h, m] = [draw.size(20), draw.size(20)];
  const n = Math.min(draw.trips(12, 99), 64);
  const sum = accumulator(choices, "s");
  const y = choices.pick(["b[p * n + r]", "b[r * m + p]", "b[p * n + r] * (best & 1)"]);
  const inner = loopOver(choices, "r", choices.pick(["n", "n", "Math.min(n, p)"]), trip(draw, "a[i * n + r]", y, sum));
  const [score] = sum.results;
  const use = choices.pick([
    `if (${score} < least) { least = ${score}; best = p; }`,
    `e[i * m + p] = ${score};`,
    `best = (best * 3 + (${score} & 7)) & 255;`,
    `if (${score} > 5) break;\nbest = p;`,
  ]);
  const outer = loopOver(choices, "p", "m", `${sum.declaration}\n${inner}\n${use}`);
  const code = `let best = 0, least = 1e9;\n${outer}\n${epilogue(draw, ["best"], "i")}`;
  const lengths = { a: h * n, b: m * n, e: h * m };
  return { range: [h], scalars: { h, m, n }, lengths, body: guarded(draw, code, "4", "i"), result: "best" };
}

function sparseRows(draw: Draw): Nest {
  const { choices } = draw;
  const [h, m, n] = [draw.size(30), draw.size(30), draw.size(60)];
  const starts = [0];
  for (let row = 0; row < h; row++) starts.push(starts[row] + choices.pick([0, 1, n, choices.between(0, 2 * n)]));
  const sum = accumulator(choices, "s");
  const body = trip(draw, "a[r]", "b[(r * 7 + (a[r] & 3)) % m]", sum);
  const loop = choices.pick([
    `for (let r = starts[i]; r < starts[i + 1]; r++) {\n${body}\n}`,
    `const from = starts[i];\nfor (let r = starts[i + 1] - 1; r >= from; r--) {\n${body}\n}`,
  ]);
  const code = `${sum.declaration}\n${loop}\n${epilogue(draw, sum.results, "i")}`;
  const lengths = { a: starts[h], b: m };
  return {
    range: [h],
    scalars: { h, m, n },
    lengths,
    starts,
    body: guarded(draw, code, "4", "i"),
    result: sum.results[0],
  };
}

function transposition(draw: Draw): Nest {
  const { choices } = draw;
  const [h, m, batches] = [draw.size(40), draw.size(40), choices.pick([0, 0, 0, 3])];
  const batch = batches ? "k * h * m + " : "";
  const [from, id] = [`${batch}i * m + j`, `${batch}j * h + i`];
  const value = choices.pick([
    `a[${from}]`,
    `a[${from}] + b[${choices.pick([from, id])}]`,
    `j > 0 ? a[${from} - 1] : b[i]`,
    `a[${batch}(h - 1 - i) * m + j] * g[j]`,
  ]);
  const length = (batches || 1) * h * m;
  return {
    range: batches ? [h, m, batches] : [h, m],
    axes: [0, 1],
    scalars: { h, m, n: 1 },
    lengths: { a: length, b: length },
    body: guarded(draw, `const r = j;\n${draw.hazard}const s = ${value};\n${epilogue(draw, ["s"], id)}`, "j", id),
    result: "s",
  };
}

export function anyNest(draw: Draw): Nest {
  return draw.choices.weighted([
    [7, () => product(draw)],
    [2, () => convolution(draw)],
    [7, () => walk(draw)],
    [3, () => search(draw)],
    [2, () => sparseRows(draw)],
    [2, () => transposition(draw)],
  ]);
}
