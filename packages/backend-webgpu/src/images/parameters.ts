/** Checks the parameters that the user declared for WGSL from elsewhere against the bindings that its entry uses. */
import { describeParam, writtenButRead } from "@offload-ts/backend-kit";
import {
  type ArrayArgument,
  type Entry,
  elementBytes,
  type Launch,
  OffloadError,
  type Param,
} from "@offload-ts/core/plugin";
import { type Layout, type Scalar, scalarsAt } from "./layout.ts";
import type { Resource } from "./reflect.ts";

const RULE = "Parameters are bound in order in group 0: arrays as storage buffers, scalars as uniform buffers.";

/** Integer words hold all that WGSL has no type for: narrow elements, 64 bits, and reals that are updated atomically. */
function holds({ type, atomic }: Scalar, declared: Param["type"]): boolean {
  if (type === "f16") return /^(?:f16|[iu]16|[iu]32)$/.test(declared);
  return declared === "f32" ? type === "f32" || atomic : type !== "f32";
}

/** What the entry never reads is padding, so a struct or a vector may stand for its first number. */
function fitsScalar({ type }: Param, { layout, used }: Resource): boolean {
  const bytes = type.endsWith("64") ? 8 : 4;
  return layout.bytes >= bytes && used.every((scalar) => scalar.offset < bytes && holds(scalar, type));
}

/** Records that mix reals and integers take an array of either, or of bytes. */
function fitsArray({ type }: Param, { layout }: Resource): boolean {
  const isFlat = (layout.items?.layout ?? layout).scalar?.type === "f32";
  if (!isFlat && /^[iu]8/.test(type)) return true;
  return scalarsAt(layout, [], new Set()).some((scalar) => holds(scalar, type));
}

/** WGSL aligns vectors as C does not, which shows in the size. */
function structBytesOf({ array }: Param, { bytes, items }: Layout): number | undefined {
  return array ? items?.stride : bytes;
}

function fits(param: Param, resource: Resource): boolean {
  if (resource.kind === undefined || (resource.kind === "uniform") === param.array) return false;
  if (param.structBytes !== undefined) return structBytesOf(param, resource.layout) === param.structBytes;
  return param.array ? fitsArray(param, resource) : fitsScalar(param, resource);
}

function usesOf(entry: string, { name, type, group, binding }: Resource): string {
  return `The entry "${entry}" uses ${name}, of type ${type}, at @group(${group ?? "?"}) @binding(${binding ?? "?"})`;
}

/** Throws `IMAGE`. */
export function checkResource({ name, params, access }: Entry, resource: Resource): void {
  const { group, binding } = resource;
  const param = group === 0 && binding !== undefined ? params[binding] : undefined;
  const uses = usesOf(name, resource);
  if (param === undefined) throw new OffloadError("IMAGE", `${uses}, but params lists ${params.length}. ${RULE}`);
  if (!fits(param, resource)) {
    const declared = `"${param.name}" as ${describeParam(param)}`;
    throw new OffloadError("IMAGE", `${uses}, but params declares ${declared}. ${RULE}`);
  }
  if (resource.written && access[binding!] === "read") throw writtenButRead(name, param.name);
}

function filledBytes({ bytes, members, items }: Layout): number {
  if (members !== undefined) return members.reduce((sum, { layout }) => sum + filledBytes(layout), 0);
  return items === undefined ? bytes : filledBytes(items.layout) * (items.count ?? 1);
}

/** Only its length shows that an array was packed without the padding of WGSL's elements, as of `vec3f`. Throws `IMAGE`. */
export function checkLength({ entry, args }: Launch, resource: Resource): void {
  const [param, { items }] = [entry.params[resource.binding!]!, resource.layout];
  if (!param.array || items === undefined || items.count !== undefined) return;
  const bytes = (args[resource.binding!] as ArrayArgument).length * elementBytes(param.type);
  const filled = filledBytes(items.layout);
  if (bytes % items.stride === 0 || bytes % filled !== 0 || filled === items.stride) return;
  throw new OffloadError(
    "IMAGE",
    `${usesOf(entry.name, resource)}, whose elements are padded from ${filled} to ${items.stride} bytes, but ` +
      `"${param.name}" has ${bytes} bytes. Pad its elements likewise.`,
  );
}
