import { listed } from "@offload-ts/core/internal";
import { OffloadError, type Param } from "@offload-ts/core/plugin";

/** The error for an entry that is not among those `present`. */
export function missingEntry(name: string, present: readonly string[]): OffloadError {
  const hint = present.some((entry) => entry.startsWith("_Z")) ? ' C++ keeps a name only under extern "C".' : "";
  return new OffloadError("IMAGE", `The image has no entry "${name}". Its entries: ${listed(present)}.${hint}`);
}

/** The error for an entry that stores to an array which the user declared as only read. */
export function writtenButRead(entry: string, array: string): OffloadError {
  const message = `The entry "${entry}" writes to "${array}", but access declares it as "read". Make it "readwrite".`;
  return new OffloadError("IMAGE", message);
}

/** A parameter's type as the user declared it, for such errors. */
export function describeParam(param: Param): string {
  const { array, type, structBytes } = param;
  if (!param.array && param.narrow !== undefined) return param.narrow;
  if (structBytes === undefined) return `${type}${array ? "[]" : ""}`;
  return `${array ? "an array of structs" : "a struct"} of ${structBytes} bytes`;
}
