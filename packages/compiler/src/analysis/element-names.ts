/** From an index into a flat parameter back to the subscripts or the field that the user wrote, for messages. */
import { type Declaration, layoutOf, positionsOf, scalarsOfShaped } from "@offload-ts/core/internal";
import { elementBytes } from "@offload-ts/core/plugin";
import type { GlobalArray } from "../ir/types.ts";

/** Delinearisation, from the longest stride down. Where several subscripts reach one element, it gives one of them. */
function subscriptsOf(index: number, shape: readonly number[], stride: readonly number[]): number[] {
  const subscripts = shape.map(() => 0);
  let rest = index;
  for (const axis of [...shape.keys()].sort((a, b) => Math.abs(stride[b]!) - Math.abs(stride[a]!))) {
    const [step, last] = [Math.abs(stride[axis]!), shape[axis]! - 1];
    const digit = step === 0 ? 0 : Math.min(Math.floor(rest / step), last);
    subscripts[axis] = stride[axis]! < 0 ? last - digit : digit;
    rest -= digit * step;
  }
  return subscripts;
}

/** Such as `x[5]`, `a[1][2]` or `bodies[3].at.x`. `values` are those of the launch's facts. */
export function nameOfElement(
  declarations: readonly Declaration[],
  { name, param, element }: GlobalArray,
  index: number,
  values: readonly number[],
): string {
  const [declaration, first = 0] = positionsOf(declarations).findLast(([, start]) => start <= param) ?? [];
  if (declaration?.kind === "shaped" && first === param) {
    const { shape, stride } = scalarsOfShaped(first, declaration.rank);
    const valuesOf = (params: readonly number[]): number[] => params.map((at) => values[at]!);
    return `${name}[${subscriptsOf(index, valuesOf(shape), valuesOf(stride)).join("][")}]`;
  }
  if (declaration?.kind !== "structs" || declaration.name !== name) return `${name}[${index}]`;
  const [{ bytes, leaves }, address] = [layoutOf(declaration.fields), index * elementBytes(element)];
  const { path } = leaves.find(({ offset }) => offset === address % bytes)!;
  return `${name}[${Math.floor(address / bytes)}].${path.join(".")}`;
}
