import { kernel as compile } from "@offload-ts/compiler";
import type { Device, Runtime } from "@offload-ts/core";
import {
  type Declaration,
  elementTypeOf,
  type LoopRange,
  type NumberArray,
  type NumberType,
} from "@offload-ts/core/internal";
import { fail, same, show } from "./check.ts";
import { arrayOf } from "./data.ts";
import { type Arguments, cloneData, declarationsOf, sameData, withPlainData } from "./nested.ts";
import { type Reduce, runPlain } from "./plain.ts";
import { type RealType, withinUlps } from "./ulps.ts";

/** `kernel` and `run` without their inference, for kernels whose parameters are chosen at run time. */
export const untypedKernel = compile as unknown as (params: object, body: unknown, options?: object) => object;

export function untypedRun(
  queue: Pick<Device, "run">,
  kernel: object,
  range: unknown,
  args: unknown,
  options?: object,
): Promise<unknown> {
  return Reflect.apply(queue.run, queue, [kernel, range, args, options]);
}

interface Definition {
  readonly declarations: readonly Declaration[];
  readonly body: Parameters<typeof runPlain>[0];
  readonly reduce: Reduce | undefined;
}

const definitions = new WeakMap<object, Definition>();

/** `kernel`, remembering the body so that {@link Trial.agrees} can run it as plain JavaScript too. */
export const kernel = ((params: object, body: never, options?: { reduce?: Reduce }): object => {
  const made = untypedKernel(params, body, options);
  definitions.set(made, { declarations: declarationsOf(params), body, reduce: options?.reduce });
  return made;
}) as unknown as typeof compile;

/** Gives `put` any number of results for one pair of operands. */
export type Formulas = (put: (result: number) => void, a: number, b: number) => void;

export interface Table {
  readonly a: NumberArray;
  readonly b?: NumberArray;
  /** The array type that the results are stored in. */
  readonly out: NumberType;
  readonly real?: RealType;
  /** Without it or `accept`, results are exact. */
  readonly ulps?: number;
  readonly accept?: (actual: number, expected: number) => boolean;
}

/** What a case works with: the device under test, and comparisons of it with plain JavaScript. */
export class Trial {
  readonly runtime: Runtime;
  readonly device: Device;

  constructor(runtime: Runtime, device: Device) {
    this.runtime = runtime;
    this.device = device;
  }

  /** A problem size: the smaller one on a simulator. */
  size(onHardware: number, simulated: number): number {
    return this.device.manifest.simulated ? simulated : onHardware;
  }

  /** Launches a loop kernel, and expects the result and every byte around its arrays to be as plain JavaScript's. */
  async agrees(launched: object, range: LoopRange, args: Arguments): Promise<void> {
    const { declarations, body, reduce } =
      definitions.get(launched) ?? fail("agrees() needs a kernel from this file's kernel()");
    const expected = cloneData(declarations, args);
    const expectedResult = withPlainData(declarations, expected, (plain) => runPlain(body, range, plain, reduce));
    const result = await untypedRun(this.device, launched, range, args);
    const where = `over ${show(range)}`;
    same(result, expectedResult, `${where}, the result`);
    sameData(declarations, args, expected, where);
  }

  /** Runs `formulas` on operands loaded from arrays, in one kernel, and expects plain JavaScript's results. */
  async evaluates({ a, b = a, out, real, ulps = 0, accept }: Table, formulas: Formulas): Promise<void> {
    const rows = Array.from(a, (_, i) => {
      const row: number[] = [];
      formulas((result) => void row.push(result), a[i], b[i]);
      return arrayOf(out)(row);
    });
    const results = arrayOf(out)(a.length * Math.max(...rows.map((row) => row.length)));
    const tabulate = untypedKernel(
      { a: `${elementTypeOf(a)}[]`, b: `${elementTypeOf(b)}[]`, results: `${out}[]` },
      ({ a, b, results }: Record<string, NumberArray>, { i }: { i: number }) => {
        let column = 0;
        const put = (result: number): void => {
          results[column++ * a.length + i] = result;
        };
        formulas(put, a[i], b[i]);
      },
      { name: "tabulate", uses: () => [formulas], ...(real && { real }) },
    );
    await untypedRun(this.device, tabulate, a.length, { a, b, results });

    const type = out === "f32" ? "f32" : (real ?? "f64");
    const matches = accept ?? ((actual, expected) => withinUlps(actual, expected, ulps, type));
    results.forEach((actual, at) => {
      const [column, i] = [Math.floor(at / a.length), at % a.length];
      const expected = rows[i][column] ?? 0;
      if (matches(actual, expected)) return;
      const operands = b === a ? `a = ${show(a[i])}` : `a = ${show(a[i])}, b = ${show(b[i])}`;
      fail(`put number ${column + 1} for ${operands} gave ${out} ${show(actual)}, not ${show(expected)}`);
    });
  }
}
