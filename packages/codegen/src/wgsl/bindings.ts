/**
 * WebGPU refuses one buffer in two bindings if either is written, and only a launch knows which arrays share a buffer.
 * So the shader's body reaches arrays through functions, and those are written here, from the signature alone.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { accessors, cellType, type Holder, holderFor } from "./accessors.ts";
import { BINDING, isWritten, type ParamUse, type WgslKernel } from "./signature.ts";

/** Each binding must be a multiple of 16 bytes long. */
export interface Placement {
  /** For each of the signature's arrays, its buffer: numbered from 0, with no gaps. */
  readonly buffers: readonly number[];
  /** The launch runs four items a thread. */
  readonly fourItems: boolean;
}

/** The shape whose cells are runs of four elements, if the arrays have one size. */
function shapeOfRuns(arrays: readonly ParamUse[]): Holder["shape"] {
  const haveBytes = (bytes: number): boolean => arrays.every(({ element }) => elementBytes(element) === bytes);
  return haveBytes(4) ? "vectors" : haveBytes(2) ? "pairs" : "plain";
}

export function declareArrays(arrays: readonly ParamUse[], { buffers, fourItems }: Placement): string {
  const parts = [...new Set(buffers)].flatMap((buffer) => {
    const held = arrays.filter((_, at) => buffers[at] === buffer);
    // A store to part of a vector or of a word may write all of it.
    const racing = held.some(isWritten) && (!fourItems || held.some((array) => !array.ownsRuns));
    const joins = held.some(({ operations }) => operations.some((op) => op.endsWith("4")));
    const words = holderFor(`buffer${buffer}`, held, true, racing);
    const shape = words.shape === "plain" && joins && !racing ? shapeOfRuns(held) : words.shape;
    const holder = { ...words, shape };
    const access = held.some(isWritten) ? "read_write" : "read";
    return [
      `@group(0) @binding(${BINDING.arrays + buffer}) var<storage, ${access}> ${holder.name}: array<${cellType(holder)}>;`,
      ...held.flatMap((array) => accessors(array, holder, `params.offset${array.param}`)),
    ];
  });
  return parts.map((part) => `\n${part}\n`).join("");
}

/** A kernel's text for launches whose arrays lie in this way. */
export function bindArrays({ text, signature }: WgslKernel, placement: Placement): string {
  return text.slice(0, signature.arraysAt) + declareArrays(signature.arrays, placement);
}
