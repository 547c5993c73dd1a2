/** From a launch's arguments as its kernel declares them to those of its flat parameters. */
import { type Declaration, type FunctionKernel, MAX_EXTENT, type Param } from "../abi/program.ts";
import { badArgument } from "../checks.ts";
import { ARRAY_CLASSES, arrayOfValues, type ElementType, holds, isBigIntType } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { isHalf, roundToHalf } from "../halves.ts";
import { DEFINITION, type ImageKernel } from "../kernel.ts";
import { withArticle } from "../messages.ts";
import { isFlat, paramsOf } from "./declarations.ts";
import { labelsOf, valuesOf } from "./named-arguments.ts";
import { readShaped } from "./shaped.ts";
import { labelOfField, readLeaf, type StructMemory, structMemoryOf } from "./struct-array.ts";
import { type Leaf, layoutOf, type StructLayout } from "./struct-layout.ts";
import { windowOf } from "./windows.ts";

/** Adds the flat values of one argument to a list. `what` names the argument in errors. */
export type Scalariser = (declaration: Declaration, value: unknown, what: string, into: unknown[]) => void;

interface KernelWith<Definition> {
  readonly name: string;
  readonly [DEFINITION]: Definition;
}

const MAX_STRIDE = 2 ** 31 - 1;

function addShaped(value: unknown, type: ElementType, rank: number, what: string, into: unknown[]): void {
  const array = readShaped(value, what, rank);
  if (!holds(array.type, type)) {
    const allowed = `${withArticle(ARRAY_CLASSES[type].name)} or a DeviceArray of ${type}`;
    throw new OffloadError(
      "ARGUMENT",
      `${what} must have data that is ${allowed}, but its elements are ${array.type}.`,
    );
  }
  const { shape, stride, offset, first } = array;
  into.push(windowOf(array));
  let fits = offset - first <= MAX_EXTENT;
  for (const extent of shape) {
    fits &&= extent <= MAX_EXTENT;
    into.push(extent);
  }
  for (let axis = 0; axis < rank; axis++) {
    const isShort = Math.abs(stride[axis]!) <= MAX_STRIDE;
    fits &&= isShort || shape[axis] === 1;
    into.push(isShort ? stride[axis] : 0);
  }
  into.push(offset - first);
  if (fits) return;
  throw new OffloadError(
    "ARGUMENT",
    `${what} has the shape [${shape.join(", ")}] and the stride [${stride.join(", ")}]. A kernel takes lengths below ` +
      "2^32, and strides below 2^31 that reach back fewer than 2^32 elements. Launch it on parts of the array.",
  );
}

export function readStructs(value: unknown, layout: StructLayout, what: string): StructMemory {
  const memory = structMemoryOf(value);
  if (memory?.layout.text === layout.text) return memory;
  const allowed = `an array of struct ${layout.text}, from its alloc or view, or from a device's alloc or from`;
  if (memory === undefined) throw badArgument(what, allowed, value);
  throw new OffloadError("ARGUMENT", `${what} must be ${allowed}, but is one of struct ${memory.layout.text}.`);
}

/** A field of a struct that is passed by value. As with a scalar, a real is rounded and an integer must fit. */
export function readField(value: unknown, leaf: Leaf, what: string): number | bigint {
  const { type, path } = leaf;
  const number = readLeaf(value, leaf, what);
  if (isHalf(type)) return roundToHalf(type, number as number);
  if (type === "f32" || type === "f64" || arrayOfValues(type, [number])[0] === number) return number;
  const allowed = `a ${isBigIntType(type) ? "bigint" : "whole number"} in the range of ${type}`;
  throw badArgument(labelOfField(path, what), allowed, number);
}

/** The flat values are in the order of `paramsOf`. */
const addFlatValues: Scalariser = (declaration, value, what, into) => {
  if (declaration.kind === "shaped") addShaped(value, declaration.type, declaration.rank, what, into);
  else if (declaration.kind === "struct") {
    for (const leaf of layoutOf(declaration.fields).leaves) into.push(readField(value, leaf, what));
  } else if (declaration.kind === "structs") {
    const { layout, views, length } = readStructs(value, layoutOf(declaration.fields), what);
    for (const type of layout.types) into.push(views[type]);
    into.push(length);
  } else into.push(value);
};

/** The flat parameters of a kernel, and the way from a launch's arguments to theirs. */
export class Scalarisation {
  readonly params: readonly Param[];
  readonly #signature: { readonly name: string; readonly params: readonly Declaration[] };
  readonly #add: Scalariser;
  /** Copies of one object have one hidden class from the start, so filling them in is quick. */
  readonly #blank: Record<string, unknown>;

  constructor(name: string, declarations: readonly Declaration[], paramsFor = paramsOf, add = addFlatValues) {
    this.params = declarations.flatMap(paramsFor);
    this.#signature = { name, params: declarations };
    this.#add = add;
    this.#blank = Object.fromEntries(this.params.map((param) => [param.name, undefined]));
    const names = this.params.map((param) => param.name);
    const repeated = names.find((own, at) => names.indexOf(own) !== at);
    if (repeated === undefined) return;
    throw new OffloadError("ARGUMENT", `Two parameters or fields of ${name} go by the name ${repeated}. Rename one.`);
  }

  /** One for each flat parameter. Throws `ARGUMENT`; what is flat already is checked later. */
  valuesOf(args: unknown): unknown[] {
    const signature = this.#signature;
    const [given, labels] = [valuesOf(signature, args), labelsOf(signature)];
    const values: unknown[] = [];
    for (let at = 0; at < given.length; at++) this.#add(signature.params[at]!, given[at], labels[at]!, values);
    return values;
  }

  /** A kernel with a flat definition, whose launches give the arguments as they are declared. */
  kernelOf<Definition extends FunctionKernel | ImageKernel>(flat: Definition): KernelWith<Definition> {
    const { name, params: declarations } = this.#signature;
    if (declarations.every(isFlat)) return Object.freeze({ name, [DEFINITION]: flat });
    const bind = (args: unknown) => ({ kernel, args: this.argumentsOf(this.valuesOf(args)) });
    const kernel: KernelWith<Definition> = Object.freeze({ name, [DEFINITION]: { ...flat, declarations, bind } });
    return kernel;
  }

  /** The arguments with those values. */
  argumentsOf(values: readonly unknown[]): Record<string, unknown> {
    const { params } = this;
    const args = { ...this.#blank };
    for (let at = 0; at < params.length; at++) args[params[at]!.name] = values[at];
    return args;
  }
}
