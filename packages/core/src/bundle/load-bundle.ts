import type { FunctionKernel, LaunchFacts, LaunchFamily, Param } from "../abi/program.ts";
import { badArgument } from "../checks.ts";
import { badImage, copyOf } from "../images/bytes.ts";
import { DEFINITION, type Kernel } from "../kernel.ts";
import { programFrom } from "../program/description.ts";
import { type BundledKernel, readBundle } from "./contents.ts";

/** The exports of a module that a bundle holds: its kernels that were written as functions. */
export type Bundle<Module> = {
  readonly [Name in keyof Module as Module[Name] extends { readonly [DEFINITION]: FunctionKernel }
    ? Name
    : never]: Module[Name];
};

/** Without the module's type, any name and any arguments pass the editor, and are checked at the launch. */
type UntypedModule = Record<string, Kernel>;

/**
 * The kernels of a file that `offload compile` wrote, by their export names. They need no compiler, and keep their
 * checks. The bytes are copied, so the caller may reuse them.
 *
 * @example
 * const { saxpy } = loadBundle<typeof import("./kernels.js")>(await readFile("app.offload"));
 * await device.run(saxpy, y.length, { a: 2, x, y });
 */
export function loadBundle<Module = UntypedModule>(bytes: Uint8Array | ArrayBuffer): Bundle<Module> {
  const file = copyOf(bytes, "The bundle");
  if (file === undefined) {
    throw badArgument("The argument of loadBundle", "a file's bytes, from readFile(path) with no encoding", bytes);
  }
  const kernels = readBundle(file.data, file.what).map((kernel) => [kernel.exportName, kernelOf(kernel)]);
  return Object.freeze(Object.fromEntries(kernels));
}

function kernelOf({ name, params, threads, variants }: BundledKernel): Kernel {
  const programs = variants.map(({ description, images }) => programFrom(name, description, { ir: undefined, images }));
  const definition: FunctionKernel = {
    kind: "function",
    name,
    params,
    threads,
    specialise(facts) {
      for (let at = 0; at < variants.length; at++) {
        if (covers(variants[at]!.launches, params, facts)) return programs[at]!;
      }
      throw badImage("The bundle", `has no variant of ${JSON.stringify(name)} for this launch. Build it again`);
    },
  };
  return Object.freeze({ name, [DEFINITION]: definition });
}

function covers(
  family: LaunchFamily,
  params: readonly Param[],
  { range, values, aliases, aligned }: LaunchFacts,
): boolean {
  if ((family.aligned && !aligned) || (family.distinct && aliases !== undefined)) return false;
  if (range[0] > family.range[0] || range[1] > family.range[1] || range[2] > family.range[2]) return false;
  return params.every(({ array }, at) => !array || values[at]! <= family.length);
}
