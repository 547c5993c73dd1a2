/**
 * A program whose IR stays serialised in the calling thread until something there reads it. To clone a long IR, from
 * the compiler's thread and back, would itself hold up the event loop.
 */
import { deserialize, serialize } from "node:v8";
import { type ProgramDescription, programFrom } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import type { KernelIR } from "../ir/types.ts";
import type { KernelModule } from "../kernel-module.ts";
import { factsOf, withPlaces } from "../program.ts";

export interface Packed extends Omit<KernelModule, "ir"> {
  readonly bytes: Uint8Array;
  readonly outline: Pick<KernelIR, "name" | "threads" | "rank" | "sources">;
  readonly facts: Omit<ProgramDescription, "sites" | "outputs">;
}

const packedOf = new WeakMap<Program, Packed & { ir?: KernelIR }>();

/** All programs share one getter. An object with a getter of its own is a hash table to V8, and launches read it often. */
const LAZY_IR: PropertyDescriptor = {
  enumerable: true,
  get(this: Program): KernelIR {
    const packed = packedOf.get(this)!;
    packed.ir ??= unpack(packed.bytes);
    return packed.ir;
  },
};

export function pack({ ir, sites, outputs }: KernelModule): Packed {
  const { name, threads, rank, sources } = ir;
  return { bytes: serialize(ir), outline: { name, threads, rank, sources }, facts: factsOf(ir), sites, outputs };
}

export function programOf(packed: Packed): Program {
  const { outline, facts, sites, outputs } = packed;
  const program = programFrom(outline.name, { ...facts, sites: withPlaces(sites, outline.sources), outputs }, {});
  packedOf.set(program, packed);
  return Object.defineProperty(program, "ir", LAZY_IR);
}

/** A program's IR in the form that is quickest to send. */
export function parcelOf(program: Program): Uint8Array | KernelIR {
  return packedOf.get(program)?.bytes ?? (program.ir as KernelIR);
}

export function unpack(parcel: Uint8Array | KernelIR): KernelIR {
  return ArrayBuffer.isView(parcel) ? deserialize(parcel) : parcel;
}

/** What a backend may know of a program without its IR. */
export function outlineOf(program: Program): Pick<KernelIR, "threads" | "rank"> {
  return packedOf.get(program)?.outline ?? (program.ir as KernelIR);
}
