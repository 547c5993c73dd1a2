/** Gives a nest its types and its arguments. Its sums are exact, so plain JavaScript is its oracle. */
import type { Schedule } from "@offload-ts/compiler/grid";
import type { ErrorCode } from "@offload-ts/core";
import type { NumberArray, NumberType } from "@offload-ts/core/internal";
import { arrayOf } from "../../harness/data.ts";
import { ATOMICS, cloneArguments, fold, type PlainArguments, type ReduceOperator } from "../../harness/plain.ts";
import { Choices } from "../choices.ts";
import { execute } from "../execute.ts";
import { type Expectation, wholeBuffer } from "../expectation.ts";
import { type Program, sourceOf } from "../program.ts";
import { Real } from "../reals.ts";
import { isRealType } from "../scope.ts";
import { fixed } from "../tree.ts";
import { anyNest, type Draw } from "./families.ts";
import { anySchedule, anyTraversal, type Traversal } from "./schedules.ts";

export interface NestTrial {
  readonly program: Program;
  readonly expectation: Expectation;
  /** A legal one for this launch. */
  readonly schedule: Schedule;
  readonly traversal: Traversal;
  /** The kernel has seen so many launches that it has only general programs left, with all their checks. */
  readonly isWorn: boolean;
}

const HELPERS = { plus: "(p, q) => p + q", times: "(p, q) => p * q" };
const NOT_A_NUMBER = new Real(Number.NaN);
/** The oracle watches each index of a short array, which is slow. */
const MAX_HAZARD_SCALE = 4;
/** Times the largest term, of six taps, it is below 2^24. */
const MAX_TRIPS = 9000;

function drawFor(choices: Choices, scale: number, throws: boolean): Draw {
  const isRound = choices.chance(0.4);
  const size = (most: number): number => {
    const ragged = Math.min(choices.between(1, most * scale), MAX_TRIPS);
    return isRound ? Math.ceil(ragged / 4) * 4 : ragged;
  };
  const trips = (most: number, items: number): number =>
    choices.weighted([
      [20, () => size(most)],
      [1, () => 0],
      [items <= 12 * scale && 4, () => choices.pick([4096, 4097, 4100, 8200])],
    ]);
  const hazard = throws ? `if (r === ${choices.between(0, 12)} && i === 0) throw new Error("planned");\n` : "";
  return { choices, size, trips, hazard };
}

/** A view with NaN, or another number that would show, on both sides. */
function padded(choices: Choices, type: NumberType, length: number, offset: number): NumberArray {
  const whole = arrayOf(type)(offset + length + 5).fill(isRealType(type) ? Number.NaN : 99);
  const view = whole.subarray(offset, offset + length);
  const low = type.startsWith("u") ? 0 : -3;
  for (let at = 0; at < length; at++) view[at] = choices.between(low, 3);
  return view;
}

/** Notes each index that lies past the array's end. */
function watched(array: NumberArray, faults: Set<ErrorCode>): NumberArray {
  return new Proxy(array, {
    get(target, key) {
      if (Number(key) >= target.length) faults.add("BOUNDS");
      return Reflect.get(target, key);
    },
  });
}

function expectationOf(program: Program, short: string | undefined): Expectation {
  const [args, faults] = [cloneArguments(program.args), new Set<ErrorCode>()];
  const returned = execute(program, {
    source: sourceOf(program, "javascript"),
    args: short ? { ...args, [short]: watched(args[short] as NumberArray, faults) } : args,
    item: ATOMICS,
    teamArray: () => undefined,
    thrown(error) {
      if ((error as Error).message !== "planned") throw error;
      faults.add("THROWN");
    },
  });
  const elementsOf = (array: NumberArray) =>
    Array.from(wholeBuffer(array), (element) => (Number.isNaN(element) ? NOT_A_NUMBER : element));
  const arrays = Object.entries(args).filter((entry): entry is [string, NumberArray] => typeof entry[1] === "object");
  const { reduce } = program.options;
  return {
    faults,
    mustFail: faults.size > 0,
    metSubnormal: false,
    buffers: Object.fromEntries(arrays.map(([name, array]) => [name, elementsOf(array)])),
    results: reduce ? { "": fold(reduce, returned as number[]) as number } : {},
  };
}

/** `scale` multiplies each of a nest's sizes. */
export function generateNest(seed: number, scale = 1): NestTrial {
  const choices = new Choices(seed);
  const short = choices.chance(0.12) ? choices.pick(["a", "b"] as const) : undefined;
  const throws = choices.chance(short ? 0.3 : 0.03);
  const nest = anyNest(drawFor(choices, short ? Math.min(scale, MAX_HAZARD_SCALE) : scale, throws));
  const { range, scalars, lengths, starts = [], shift } = nest;

  const real = choices.chance(0.8) ? "f32" : "f64";
  const operand = (): NumberType =>
    choices.chance(0.7) ? real : choices.pick(["f32", "i32", "u32", "i16", "u8", "i8"]);
  const [a, b] = [operand(), operand()];
  const items = range.reduce((all, extent) => all * extent);
  const sizes = { c: items, d: items, w: items, bins: 8, g: Math.max(3, scalars.n, ...range), e: 0, ...lengths };
  if (short) sizes[short] = Math.max(0, sizes[short] - choices.pick([1, 1, scalars.m, scalars.n, Infinity]));
  const w = choices.pick(["i32", "i32", "u8", "i16"] as const);
  const types = { c: real, d: real, w, bins: "i32", g: real, e: a, a, b } as const;
  const isAligned = choices.chance(0.6);
  const args: PlainArguments = { ...scalars, starts: Int32Array.from(starts) };
  for (const [name, type] of Object.entries(types))
    args[name] = padded(choices, type, sizes[name as keyof typeof sizes], isAligned ? 16 : choices.pick([1, 3, 16]));
  if (shift !== undefined && !short) args.e = (args.a as NumberArray).subarray(shift);
  else if (a === b && sizes.b <= sizes.a && !short && choices.chance(0.2)) args.b = args.a;

  const reduce = choices.chance(0.2) ? choices.pick<ReduceOperator>(["+", "+", "max"]) : undefined;
  const contribution = choices.pick([`${nest.result} & 3`, `Math.fround(${nest.result} & 3)`]);
  const arithmetic = choices.pick([undefined, undefined, undefined, real === "f64" ? "relaxed" : undefined, "relaxed"]);
  const options = {
    ...(reduce && { reduce }),
    ...(arithmetic && { arithmetic }),
    ...(!short && choices.chance(0.05) && { unchecked: true as const }),
  };
  const params = {
    ...Object.fromEntries(Object.entries({ ...types, starts: "i32" }).map(([name, type]) => [name, `${type}[]`])),
    ...Object.fromEntries(Object.keys(scalars).map((name) => [name, "i32"])),
  };
  const body = `{\n${nest.body}${reduce ? `\nreturn ${contribution};` : ""}\n}`;
  const trees = [body, ...Object.values(HELPERS)].map((text) => fixed(text));
  const program = {
    params,
    options,
    real,
    range,
    args,
    earlierArgs: undefined,
    outerNames: Object.keys(HELPERS),
    trees,
  } as const;
  const expectation = expectationOf(program, short);
  const [schedule, isWorn] = [anySchedule(choices, nest), choices.chance(0.3)];
  return { program, expectation, schedule, isWorn, traversal: anyTraversal(choices, nest) };
}
