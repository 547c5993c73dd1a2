import type { FunctionKernel } from "../abi/program.ts";
import { badArgument, refuseOptions } from "../checks.ts";
import { Scalarisation } from "../data/scalarise.ts";
import { copyOf } from "../images/bytes.ts";
import type { DEFINITION, Kernel } from "../kernel.ts";
import { readBundle } from "./contents.ts";
import { declarationsOf, definitionFrom } from "./definition.ts";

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
export function loadBundle<Module = UntypedModule>(bytes: Uint8Array | ArrayBuffer, ...extra: []): Bundle<Module> {
  refuseOptions("loadBundle", extra);
  const file = copyOf(bytes, "The bundle");
  if (file === undefined) {
    throw badArgument("The argument of loadBundle", "a file's bytes, from readFile(path) with no encoding", bytes);
  }
  const kernels = readBundle(file.data, file.what).map((kernel) => [
    kernel.exportName,
    new Scalarisation(kernel.name, declarationsOf(kernel)).kernelOf(definitionFrom(kernel)),
  ]);
  return Object.freeze(Object.fromEntries(kernels));
}
