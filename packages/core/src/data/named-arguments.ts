/** The object of a launch's arguments, by the names of the parameters. */
import { badArgument, isRecord } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { alternatives, labelOf } from "../messages.ts";

export interface Signature {
  readonly name: string;
  readonly params: readonly { readonly name: string }[];
}

/** How errors name each parameter, worked out once so that a launch builds no strings. */
const labels = new WeakMap<Signature, readonly string[]>();

export function labelsOf(kernel: Signature): readonly string[] {
  let known = labels.get(kernel);
  if (known === undefined) {
    known = kernel.params.map(({ name }) => `The argument ${name} of ${labelOf(kernel)}`);
    labels.set(kernel, known);
  }
  return known;
}

/** What the program passed for each parameter. Other properties are ignored. */
export function valuesOf(kernel: Signature, args: unknown): unknown[] {
  const { params } = kernel;
  if (!isRecord(args)) {
    throw badArgument(`The arguments of ${labelOf(kernel)}`, `{ ${params.map(({ name }) => name).join(", ")} }`, args);
  }
  const values = params.map(({ name }) => args[name]);
  const missing = values.indexOf(undefined);
  if (missing < 0) return values;
  const unknown = Object.keys(args).filter((key) => !params.some(({ name }) => name === key));
  const hint = unknown.length > 0 ? ` The kernel has no parameter ${alternatives(unknown.slice(0, 5))}.` : "";
  throw new OffloadError("ARGUMENT", `${labelsOf(kernel)[missing]} is missing.${hint}`);
}
