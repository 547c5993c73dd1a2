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
import { type Traits, traitsOf } from "../schedule/offer.ts";
import type { Schedule } from "../schedule/types.ts";

export interface Packed extends Omit<KernelModule, "ir"> {
  readonly bytes: Uint8Array;
  readonly outline: Pick<KernelIR, "name" | "threads" | "rank" | "sources">;
  readonly facts: Omit<ProgramDescription, "sites" | "outputs">;
  readonly traits: Traits;
}

/** The programs for all schedules of one IR share its bytes. */
export type Parcel = KernelIR | { readonly bytes: Uint8Array; readonly schedule: Schedule | undefined };

const packedOf = new WeakMap<Program, Packed & { readonly parcel: Parcel; ir?: KernelIR }>();

/** All programs share one getter. An object with a getter of its own is a hash table to V8, and launches read it often. */
const LAZY_IR: PropertyDescriptor = {
  enumerable: true,
  get(this: Program): KernelIR {
    const packed = packedOf.get(this)!;
    packed.ir ??= unpack(packed.parcel);
    return packed.ir;
  },
};

export function pack({ ir, sites, outputs }: KernelModule): Packed {
  const { name, threads, rank, sources } = ir;
  const outline = { name, threads, rank, sources };
  return { bytes: serialize(ir), outline, facts: factsOf(ir), traits: traitsOf(ir), sites, outputs };
}

export function programOf(packed: Packed, schedule: Schedule | undefined): Program {
  const { outline, facts, sites, outputs } = packed;
  const program = programFrom(outline.name, { ...facts, sites: withPlaces(sites, outline.sources), outputs }, {});
  packedOf.set(program, { ...packed, parcel: { bytes: packed.bytes, schedule } });
  return Object.defineProperty(program, "ir", LAZY_IR);
}

/** A program's IR in the form that is quickest to send. */
export function parcelOf(program: Program): Parcel {
  return packedOf.get(program)?.parcel ?? (program.ir as KernelIR);
}

export function unpack(parcel: Parcel): KernelIR {
  return "bytes" in parcel ? { ...deserialize(parcel.bytes), schedule: parcel.schedule } : parcel;
}

/** What a backend may know of a program without its IR. */
export function outlineOf(program: Program): Pick<KernelIR, "threads" | "rank"> {
  return packedOf.get(program)?.outline ?? (program.ir as KernelIR);
}
