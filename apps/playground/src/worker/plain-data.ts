/** Shaped arrays and structs for the plain run: arrays of typed arrays, and arrays of objects. */
import type { Params, Shaped, StructArray, TypedArray } from "offload-ts";

/** A row is a `subarray`, so its elements must be neighbours. */
function nested({ data, shape, stride, offset = 0 }: Shaped<TypedArray>): unknown {
  const [length = 0, ...inner] = shape;
  const step = stride?.[0] ?? inner.reduce((count, extent) => count * extent, 1);
  if (inner.length > 0) {
    const row = { data, shape: inner, stride: stride?.slice(1) };
    return Array.from({ length }, (_, at) => nested({ ...row, offset: offset + at * step }));
  }
  if (step === 1) return data.subarray(offset, offset + length);
  throw new Error("plain JavaScript has no typed array whose elements are a stride apart");
}

/** Calls `run` with the arguments as a body sees them, and then stores its objects back. */
export function withPlainData<T>(params: Params, args: object, run: (plain: object) => T): T {
  const plain: Record<string, unknown> = { ...args };
  const objects = new Map<StructArray, object[]>();
  for (const [name, type] of Object.entries(params)) {
    if (typeof type === "string" && type.endsWith("[][]")) plain[name] = nested(plain[name] as Shaped<TypedArray>);
    if (typeof type === "string" || "array" in type) continue;
    const array = plain[name] as StructArray;
    const elements = Array.from({ length: array.length }, (_, at) => array.get(at));
    objects.set(array, elements);
    plain[name] = elements;
  }
  const result = run(plain);
  for (const [array, elements] of objects) for (const [at, element] of elements.entries()) array.set(at, element);
  return result;
}
