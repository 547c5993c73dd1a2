import { isReal, type KernelIR, TYPES, type Type } from "@offload-ts/compiler/ir";
import type { SlotSource, TypedSlot } from "./signature.ts";

export type ParamPart = "address" | "length" | "scalar";

/** Where the host finds a part of a parameter, and a name for it that has none of the user's words. */
export function slotOf({ params }: KernelIR, what: ParamPart, param: number, type: Type): [string, TypedSlot] {
  const { implicit, name } = params[param]!;
  const source = (implicit ? { what: name } : { what, param }) as SlotSource;
  const passed = (isReal(type) ? type : `u${TYPES[type].bits}`) as TypedSlot["type"];
  return [implicit ? name : `${what}_${param}`, { ...source, type: passed }];
}
