/** Matches the parameters that the user declared for WGSL from elsewhere with the bindings and constants of its entry. */
import { describeParam, writtenButRead } from "@offload-ts/backend-kit";
import {
  type ArrayArgument,
  type Entry,
  elementBytes,
  type Launch,
  OffloadError,
  type Param,
} from "@offload-ts/core/plugin";
import { allScalars, extentOf, filledBytes, type Layout, type Scalar, scalarsAt, unwrapped } from "./layout.ts";
import type { ComputeEntry, Override, Resource } from "./reflect.ts";

/** Bytes of a value, and where they go in a uniform buffer. */
export interface Piece {
  readonly from: number;
  readonly to: number;
  readonly bytes: number;
}

/** A buffer that an entry uses, and the position of the parameter that fills it. */
export interface Binding extends Resource {
  readonly group: number;
  readonly binding: number;
  readonly kind: GPUBufferBindingType;
  readonly param: number;
  /** For a struct by value. */
  readonly pieces: readonly Piece[] | undefined;
}

export interface Match {
  readonly bindings: readonly Binding[];
  /** The position of the parameter for each `override` that has one, by its key. */
  readonly constants: ReadonlyMap<string, number>;
}

const RULE =
  "Parameters go to the entry's buffers in the order of their groups and bindings. A storage buffer takes an array.";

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

function bytesOf({ type }: Scalar): number {
  return type === "f16" ? 2 : 4;
}

/**
 * WGSL aligns vectors as C does not. So a struct with a field for each of the buffer's numbers is laid out anew; any other
 * must bring its own padding. Undefined for one that does not fit.
 */
function piecesOf(param: Param, { layout, used }: Resource): Piece[] | undefined {
  if (param.array || param.fields === undefined) return undefined;
  const { fields, structBytes } = param;
  const numbers = filledBytes(layout) <= structBytes! ? allScalars(layout) : [];
  const isAlike = (scalar: Scalar, at: number): boolean =>
    bytesOf(scalar) === elementBytes(fields[at]!.type) && holds(scalar, fields[at]!.type);
  if (numbers.length === fields.length && numbers.every(isAlike)) {
    return numbers.map((scalar, at) => ({ from: fields[at]!.offset, to: scalar.offset, bytes: bytesOf(scalar) }));
  }
  const isFilled = (scalar: Scalar): boolean => {
    const field = fields.findLast(({ offset }) => offset <= scalar.offset)!;
    return scalar.offset < field.offset + elementBytes(field.type) && holds(scalar, field.type);
  };
  return structBytes === layout.bytes && used.every(isFilled) ? [{ from: 0, to: 0, bytes: structBytes }] : undefined;
}

function fits(param: Param, resource: Resource): boolean {
  const { kind, layout } = resource;
  if (!param.array) {
    return kind === "uniform" && (param.fields ? piecesOf(param, resource) !== undefined : fitsScalar(param, resource));
  }
  if (param.structBytes === undefined) return fitsArray(param, resource);
  return param.structBytes === layout.bytes || param.structBytes === unwrapped(layout).items?.stride;
}

function usesOf(entry: string, { name, type, group, binding }: Resource): string {
  return `The entry "${entry}" uses ${name}, of type ${type}, at @group(${group ?? "?"}) @binding(${binding ?? "?"})`;
}

function checkBindable(entry: string, resource: Resource): void {
  const uses = usesOf(entry, resource);
  if (resource.kind === undefined)
    throw new OffloadError("IMAGE", `${uses}. No parameter can be a texture or a sampler.`);
  if (resource.group === undefined || resource.binding === undefined) {
    throw new OffloadError("IMAGE", `${uses}. Give its group and its binding as plain numbers.`);
  }
}

function bind({ name, params, access }: Entry, resource: Resource, position: number): Binding {
  const param = params[position]!;
  if (!fits(param, resource)) {
    const declared = `"${param.name}" as ${describeParam(param)}`;
    throw new OffloadError("IMAGE", `${usesOf(name, resource)}, but params declares ${declared}. ${RULE}`);
  }
  if (resource.written && access[position] === "read") throw writtenButRead(name, param.name);
  return { ...(resource as Binding), param: position, pieces: piecesOf(param, resource) };
}

function checkConstant(entry: string, param: Param, { isWhole }: Override): void {
  const allowed = isWhole ? ["i32", "u32", "bool"] : ["f32", "f64", "i32", "u32", "bool"];
  if (allowed.includes(describeParam(param))) return;
  throw new OffloadError(
    "IMAGE",
    `The entry "${entry}" has the override ${param.name}, but params declares it as ${describeParam(param)}. ` +
      `Make it one of ${allowed.join(", ")}.`,
  );
}

/**
 * A scalar that is named as an `override` sets it, unless the buffers would then be short of parameters. Where the others
 * have a position for every binding, all in group 0, they go by number, and those for unused bindings are ignored.
 * Otherwise there is one for each buffer. Throws `IMAGE`.
 */
export function matchParams(declared: Entry, { resources, overrides }: ComputeEntry): Match {
  const { name, params } = declared;
  for (const resource of resources) checkBindable(name, resource);
  const all = [...params.keys()];
  const others = all.filter((at) => params[at]!.array || !overrides.has(params[at]!.name));
  const positions = others.length < resources.length ? all : others;
  const goesByNumber = resources.every(({ group, binding }) => group === 0 && binding! < positions.length);
  if (!goesByNumber && positions.length !== resources.length) {
    const buffers = `${resources.length} buffers (${resources.map((resource) => resource.name).join(", ")})`;
    throw new OffloadError(
      "IMAGE",
      `The entry "${name}" uses ${buffers}, but params lists ${positions.length}. ${RULE}`,
    );
  }
  const constants = new Map<string, number>();
  for (const [at, param] of params.entries()) {
    if (positions.includes(at)) continue;
    checkConstant(name, param, overrides.get(param.name)!);
    constants.set(overrides.get(param.name)!.key, at);
  }
  const bindings = resources.map((resource, at) =>
    bind(declared, resource, positions[goesByNumber ? resource.binding! : at]!),
  );
  return { bindings, constants };
}

/** Only its length shows that an array was packed without WGSL's padding, as of a `vec3f`. Throws `IMAGE`. */
export function checkLength({ entry, args }: Launch, binding: Binding): void {
  const param = entry.params[binding.param]!;
  if (!param.array) return;
  const bytes = (args[binding.param] as ArrayArgument).length * elementBytes(param.type);
  const problem = binding.kind === "uniform" ? shortfall(binding.layout, bytes) : missingPadding(binding.layout, bytes);
  if (problem === undefined) return;
  throw new OffloadError(
    "IMAGE",
    `${usesOf(entry.name, binding)}, ${problem}, but "${param.name}" has ${bytes} bytes. Pad its elements likewise.`,
  );
}

function shortfall(layout: Layout, bytes: number): string | undefined {
  return bytes < extentOf(layout) ? `which takes ${extentOf(layout)} bytes with its padding` : undefined;
}

function missingPadding(layout: Layout, bytes: number): string | undefined {
  const { items } = unwrapped(layout);
  if (items === undefined || items.count !== undefined) return undefined;
  const filled = filledBytes(items.layout);
  if (bytes % items.stride === 0 || bytes % filled !== 0 || filled === items.stride) return undefined;
  return `whose elements are padded from ${filled} to ${items.stride} bytes`;
}
