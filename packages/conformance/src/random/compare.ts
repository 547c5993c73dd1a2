import { helper } from "@offload-ts/compiler";
import { type Device, OffloadError, type Runtime } from "@offload-ts/core";
import type { NumberArray } from "@offload-ts/core/internal";
import { describeError, show } from "../harness/check.ts";
import { arrayOf } from "../harness/data.ts";
import { compiler, f64, ieee, missingFrom, type Need, team } from "../harness/needs.ts";
import { ATOMICS, cloneArguments, fold, type PlainArguments } from "../harness/plain.ts";
import { untypedKernel, untypedRun } from "../harness/trial.ts";
import { execute } from "./execute.ts";
import { type Expectation, wholeBuffer } from "./expectation.ts";
import type { Value } from "./oracle.ts";
import { type Program, seedOf, sourceOf } from "./program.ts";
import { Real } from "./reals.ts";

/** Something that runs programs. */
export interface Subject {
  readonly name: string;
  /** It has every kind of real arithmetic that programs use. */
  readonly takesAll: boolean;
  /** Why it cannot be judged on this program. */
  lacks(program: Program, expectation: Expectation): string | undefined;
  /** Works in place on `args`, and gives the reduction's result. */
  run(program: Program, args: PlainArguments): Promise<unknown>;
}

/** The unchanged text, run by the engine. It keeps the oracle honest wherever the contract promises the same answer. */
export const plainJavaScript: Subject = {
  name: "plain JavaScript",
  takesAll: false,
  lacks: ({ real }, { faults }) => (real === "f32" ? "f32 arithmetic" : faults.size > 0 ? "checks" : undefined),
  async run(program, args) {
    const returned = execute(program, {
      source: sourceOf(program, "javascript"),
      args,
      item: ATOMICS,
      teamArray: (type, length) => arrayOf(type)(length),
      thrown(error) {
        throw error;
      },
    });
    return fold(program.options.reduce, returned);
  },
};

const kernels = new WeakMap<Program, object>();

/** All devices share one kernel, so that the front end's work is done once. */
export function kernelOf(program: Program): object {
  const made =
    kernels.get(program) ?? new Function("kernel", "helper", sourceOf(program, "compiler"))(untypedKernel, helper);
  kernels.set(program, made);
  return made;
}

function needsOf({ real, options: { threads } }: Program, { metSubnormal }: Expectation): Need[] {
  const [x, y, z] = threads ?? [1];
  return [compiler, team(x, y, z), ...(metSubnormal ? [ieee] : []), ...(real === "f64" ? [f64] : [])];
}

export function deviceSubject(runtime: Runtime, device: Device): Subject {
  return {
    name: `${device.manifest.name}:${device.manifest.architecture}`,
    takesAll: missingFrom(device, [f64, ieee]) === undefined,
    lacks: (program, expectation) => missingFrom(device, needsOf(program, expectation)),
    async run(program, args) {
      let fallback: string | undefined;
      const unsubscribe = runtime.subscribe((event) => {
        if (event.type === "fallback") fallback = event.reason;
      });
      const range = program.options.threads ? { teams: program.range } : program.range;
      const launch = (values: PlainArguments): Promise<unknown> =>
        untypedRun(device, kernelOf(program), range, values, { seed: seedOf(program) });
      if (program.earlierArgs) await launch(cloneArguments(program.earlierArgs)).catch(() => undefined);
      const result = await launch(args).finally(unsubscribe);
      if (fallback !== undefined) throw new Error(`It fell back to the CPU: ${fallback}`);
      return result;
    },
  };
}

export interface Difference {
  /** Shrinking keeps this the same. */
  readonly kind: string;
  readonly message: string;
}

function allows(expected: Value | boolean, actual: unknown): boolean {
  return expected instanceof Real ? typeof actual === "number" && expected.allows(actual) : expected === actual;
}

function wrongValue(args: PlainArguments, result: unknown, { buffers, results }: Expectation): string | undefined {
  for (const [name, expected] of Object.entries(buffers)) {
    const array = args[name] as NumberArray;
    const actual = wholeBuffer(array);
    const at = actual.findIndex((element, index) => !allows(expected[index], element));
    const index = at - array.byteOffset / array.BYTES_PER_ELEMENT;
    if (at >= 0) return `${name}[${index}] is ${show(actual[at])}, not ${expected[at]}`;
  }
  for (const [key, expected] of Object.entries(results)) {
    const actual = key ? key.split(".").reduce((part, name) => Reflect.get(part as object, name), result) : result;
    if (!allows(expected, actual)) return `the result${key && `.${key}`} is ${show(actual)}, not ${expected}`;
  }
  return undefined;
}

/** A launch that fails may leave anything in its arrays, but nothing outside them. */
function strayStore(args: PlainArguments, before: PlainArguments): string | undefined {
  const arrays = Object.entries(args).filter((entry): entry is [string, NumberArray] => typeof entry[1] === "object");
  for (const [name, { buffer }] of arrays) {
    const original = new Uint8Array((before[name] as NumberArray).buffer);
    const isInside = (at: number): boolean =>
      arrays.some(
        ([, view]) => view.buffer === buffer && at >= view.byteOffset && at < view.byteOffset + view.byteLength,
      );
    const at = new Uint8Array(buffer).findIndex((byte, index) => byte !== original[index] && !isInside(index));
    if (at >= 0) return `byte ${at} of the buffer of ${name} changed, outside every array`;
  }
  return undefined;
}

/** Whether a run that passes shows values to be right, and not only that the right error came. */
export function comparesValues({ faults }: Expectation): boolean {
  return faults.size === 0;
}

export async function differenceOf(
  subject: Subject,
  program: Program,
  expectation: Expectation,
): Promise<Difference | undefined> {
  const args = cloneArguments(program.args);
  const { faults } = expectation;
  let result: unknown;
  try {
    result = await subject.run(program, args);
  } catch (error) {
    if (error instanceof OffloadError && faults.has(error.code)) {
      const message = strayStore(args, program.args);
      return message === undefined ? undefined : { kind: "stray store", message };
    }
    const message = describeError(error);
    return { kind: message.replace(/"[^"]*"|\d+/g, "").slice(0, 40), message };
  }
  if (expectation.mustFail)
    return { kind: "no error", message: `it succeeded, but must reject with ${[...faults].join(" or ")}` };
  const message = wrongValue(args, result, expectation);
  return message === undefined ? undefined : { kind: "wrong value", message };
}
