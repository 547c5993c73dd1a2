import { DEFINITION, type LaunchFacts } from "@offload-ts/core/internal";
import type { Dim3, Program } from "@offload-ts/core/plugin";
import { interpret, type KernelIR, verify } from "../../src/ir/index.ts";

function factsFor(kernel, range, args): LaunchFacts {
  const extents = range.teams ?? [range].flat();
  const values = kernel[DEFINITION].params.map(({ name, array }) => (array ? args[name].length : Number(args[name])));
  const padded: Dim3 = [extents[0], extents[1] ?? 1, extents[2] ?? 1];
  return { rank: extents.length, range: padded, values, aliases: undefined, aligned: true };
}

/** The kernel and arguments that stand for these, with the present outer values. */
function bound(kernel, args) {
  return kernel[DEFINITION].bind?.(args) ?? { kernel, args };
}

/** The program for a launch. An array may be given as `{ length }`. */
export function compile(given, range, givenArgs = {}): Program & { ir: KernelIR } {
  const { kernel, args } = bound(given, givenArgs);
  const program = kernel[DEFINITION].specialise(factsFor(kernel, range, args));
  verify(program.ir);
  return program;
}

/** Runs a launch on the interpreter, with no runtime. Log lines go to `lines`. */
export function run(given, range, givenArgs = {}, lines: string[] = [], fused = false) {
  const { kernel, args } = bound(given, givenArgs);
  const [facts, program] = [factsFor(kernel, range, args), compile(kernel, range, args)];
  let partials = [];
  interpret(program.ir, {
    range: facts.range,
    fused,
    args: program.ir.params.map(({ name, array }) =>
      array || typeof args[name] === "bigint" ? args[name] : Number(args[name]),
    ),
    report: {
      fault(site, low, high) {
        throw program.explainFault(site, low, high, facts);
      },
      log: (site, words) => lines.push(program.formatLog(site, words)),
      partials: (lists) => {
        partials = lists;
      },
    },
  });
  return program.finish?.(partials);
}

/** The error that a launch gives. */
export function failure(kernel, range, args = {}) {
  try {
    run(kernel, range, args);
  } catch (error) {
    return error;
  }
  throw new Error("The launch did not fail");
}
