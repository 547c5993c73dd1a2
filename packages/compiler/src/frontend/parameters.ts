/** The first argument of a kernel's body. Shaped arrays and structs are put together again from their flat parameters. */
import {
  type Declaration,
  type Equality,
  isBigIntType,
  layoutOf,
  positionsOf,
  type StructLayout,
  scalarsOfShaped,
} from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import { constant } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { GlobalArray, Type, Value } from "../ir/types.ts";
import { bigIntOfBits } from "./bigints.ts";
import type { Context } from "./context.ts";
import { elementOf, rankOfData } from "./memory.ts";
import { whole } from "./numbers.ts";
import { frozenStruct } from "./objects.ts";
import { type Axis, bool, type Memory, real, type Val } from "./values.ts";

export interface Signature {
  /** The flat ones. */
  readonly params: readonly Param[];
  readonly declarations: readonly Declaration[];
  /** What all launches of this version of the kernel have in common. */
  readonly equalities: readonly Equality[];
}

function parameter(cx: Context, { name, type, array: isArray }: Param, param: number): Val {
  if (isArray) {
    const element = elementOf(type);
    const array: GlobalArray = { id: cx.b.id(), name, element, space: "global", param, group: param, readOnly: false };
    return cx.register({
      kind: "memory",
      key: `parameter ${param}`,
      array,
      clamped: type === "u8c",
      rank: rankOfData(type),
    });
  }
  if (isBigIntType(type)) return bigIntOfBits(cx, cx.b.input({ what: "scalar", param }, "b64"), type);
  const value = cx.b.input({ what: "scalar", param }, type as Type);
  if (type === "bool") return bool(value);
  return isReal(value.type) ? real(cx.b.convert(value, cx.real)) : whole(cx, value);
}

/** A scalar that describes an array, as an `i64`. */
function sizeOf(cx: Context, signature: Signature, param: number): Value {
  const known = signature.equalities.find((each) => each.param === param);
  if (known) return "value" in known ? constant("i64", known.value) : sizeOf(cx, signature, known.sameAs);
  return cx.b.convert(cx.b.input({ what: "scalar", param }, signature.params[param]!.type as Type), "i64");
}

/** A length is folded only after the front end, so that whether a body compiles depends on no launch. */
function axisOf(cx: Context, signature: Signature, lengthParam: number, stride: Value): Axis {
  let length = sizeOf(cx, signature, lengthParam);
  if (length.kind === "constant") {
    const opaque = cx.b.temp("i64");
    cx.b.define(opaque, length);
    length = opaque;
  }
  return { length, stride, lengthParam };
}

function declared(cx: Context, signature: Signature, declaration: Declaration, first: number): Val {
  const flat = (at: number): Val => parameter(cx, { ...signature.params[at]!, name: declaration.name }, at);
  if (declaration.kind === "shaped") {
    const { shape, stride, offset } = scalarsOfShaped(first, declaration.rank);
    const axes = shape.map((param, axis) => axisOf(cx, signature, param, sizeOf(cx, signature, stride[axis]!)));
    return { ...(flat(first) as Memory), view: { offset: sizeOf(cx, signature, offset), axes } };
  }
  if (declaration.kind === "structs") {
    const layout = layoutOf(declaration.fields);
    const viewAt = (at: number): Memory => {
      const memory = flat(first + at) as Memory;
      return { ...memory, array: { ...(memory.array as GlobalArray), viewOf: first } };
    };
    const views = Object.fromEntries(layout.types.map((type, at) => [type, viewAt(at)]));
    const axes = [axisOf(cx, signature, first + layout.types.length, constant("i64", 1))];
    const [key, view] = [`structs ${first}`, { offset: constant("i64", 0), axes }];
    return cx.register({ ...views[layout.types[0]!]!, key, view, structs: { layout, views } });
  }
  let next = first;
  const object = ({ fields }: StructLayout): Val => {
    const entries = fields.map(({ name, type }) => [name, typeof type === "string" ? flat(next++) : object(type)]);
    return frozenStruct(cx, Object.fromEntries(entries));
  };
  return declaration.kind === "struct" ? object(layoutOf(declaration.fields)) : flat(first);
}

export function argumentsObject(cx: Context, signature: Signature): Val {
  const { declarations } = signature;
  const fields = positionsOf(declarations).map(([each, first]) => [each.name, declared(cx, signature, each, first)]);
  const struct = frozenStruct(cx, Object.fromEntries(fields));
  const names = declarations.map(({ name }) => name).join(", ");
  struct.advice = `the first argument has the kernel's parameters, which are { ${names} }, and the second is the work item`;
  return struct;
}
