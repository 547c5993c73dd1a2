import type { Choices } from "./choices.ts";
import type { Extents } from "./program.ts";

/** The shape of a launch, and how its work items are numbered. */
export interface Geometry {
  readonly range: Extents;
  readonly threads: Extents | undefined;
  /** The work items make `rows` of `cols`. */
  readonly rows: number;
  readonly cols: number;
  /** Defines `id`, which numbers the work items from 0, and the other `names` that the work item lacks. */
  readonly numbering: string;
  readonly names: readonly string[];
}

const TEAM_SIZES: readonly Extents[] = [
  [1],
  [3],
  [8],
  [17],
  [32],
  [33],
  [64],
  [128],
  [4, 4],
  [5, 3],
  [16, 2],
  [2, 3, 2],
];

function product(extents: readonly number[]): number {
  return extents.reduce((total, extent) => total * extent, 1);
}

export function teamGeometry(choices: Choices): Geometry {
  const threads = choices.pick(TEAM_SIZES);
  const range = choices.pick<Extents>([
    [choices.between(1, 4)],
    [choices.between(1, 6)],
    [choices.between(1, 3), 2],
    [2, 1, 2],
  ]);
  const [x, y = 1] = threads;
  const t = threads.length === 1 ? "thread.x" : `(thread.z * ${y} + thread.y) * ${x} + thread.x`;
  const numbering = `const t = ${t}, id = ((team.z * teams.y + team.y) * teams.x + team.x) * ${product(threads)} + t;`;
  return {
    range,
    threads,
    rows: product(range),
    cols: product(threads),
    numbering,
    names: ["team.x", "thread.x", "t", "id"],
  };
}

/** Few work items, in any shape. */
export function smallGeometry(choices: Choices): Geometry {
  const upTo = (most: number): number => choices.between(1, most);
  const range = choices.weighted<Extents>([
    [10, () => [upTo(70)]],
    [1, () => [choices.pick([16, 32, 64, 128, 256])]],
    [1, () => [upTo(1500)]],
    [3, () => [upTo(6), upTo(35)]],
    [1, () => [upTo(35), upTo(3)]],
    [2, () => [upTo(4), upTo(4), upTo(19)]],
  ]);
  const [, b, c] = range;
  const numbering = `const id = ${["i", `i * ${b} + j`, `(i * ${b} + j) * ${c} + k`][range.length - 1]};`;
  const names = [...["i", "j", "k"].slice(0, range.length), "id"];
  return { range, threads: undefined, rows: 1, cols: product(range), numbering, names };
}

/** Enough work items for wide steps, several threads, and several items a GPU thread. `scale` multiplies the rows. */
export function gridGeometry(choices: Choices, scale: number): Geometry {
  const cols = choices.pick([choices.between(2, 80), choices.between(128, 700), 128, 132, 256, 1024, 1100]);
  const wanted = choices.chance(0.5) ? choices.between(200, 1500) : choices.between(4100, 6000);
  const rows = Math.ceil(wanted / cols) * scale;
  const width = choices.pick(["cols", `${cols}`]);
  const row = choices.pick([`Math.floor(i / ${width})`, `(i / ${width}) | 0`]);
  const depth = [3, 2, 1].find((factor) => rows % factor === 0)!;
  const [range, numbering] = choices.weighted<[Extents, string]>([
    [
      3,
      () => [
        [rows * cols],
        `const id = i, row = ${row}, col = ${choices.pick([`i % ${width}`, `i - row * ${width}`])};`,
      ],
    ],
    [3, () => [[rows, cols], `const row = i, col = j, id = i * ${width} + j;`]],
    [1, () => [[rows / depth, depth, cols], `const row = i * ${depth} + j, col = k, id = row * ${width} + k;`]],
    [0.5, () => [[cols, rows], `const row = j, col = i, id = j * ${width} + i;`]],
  ]);
  return { range, threads: undefined, rows, cols, numbering, names: ["row", "col", "id"] };
}
