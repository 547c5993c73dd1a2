/** A kernel's WebAssembly: made from its IR as launches need it, or read from a bundle. */
import { generateWasm, type WasmKernel } from "@offload-ts/codegen/wasm";
import { type KernelIR, outlineOf } from "@offload-ts/compiler/ir";
import type { Geometry, LaneKernel, Layout } from "@offload-ts/compiler/lanes";
import type { Awaitable, Image, Program } from "@offload-ts/core/plugin";

export interface Compiled {
  readonly lanes: Pick<LaneKernel, "partials" | "geometry">;
  readonly wasm: WasmKernel;
}

export interface Code extends Pick<KernelIR, "threads" | "rank"> {
  /** For a memory that is `shared` or not. */
  compile(layout: Layout, shared: boolean, signal: AbortSignal): Awaitable<Compiled>;
}

/** One layout's module in an image's bytes, followed by its constants. */
export interface StoredBuild extends Omit<WasmKernel, "bytes" | "constants"> {
  readonly offset: number;
  readonly moduleBytes: number;
  readonly constantBytes: number;
  /** The module imports a shared memory. This is where it says so. */
  readonly limitsAt: number;
  readonly partials: LaneKernel["partials"];
  readonly schedule: Omit<Geometry, "cost"> & { readonly cost: number };
}

export interface Signature extends Pick<KernelIR, "threads" | "rank"> {
  /** The first is for the layout "rows". */
  readonly builds: readonly StoredBuild[];
}

const SHARED_FLAG = 2;

export function codeOfProgram(program: Program): Code {
  const { threads, rank } = outlineOf(program);
  return { threads, rank, compile: (layout, shared, signal) => generateWasm(signal, program, layout, shared) };
}

export function codeOfImage(image: Image): Code {
  const { data, signature } = image as Image & { readonly data: Uint8Array; readonly signature: Signature };
  const { threads, rank, builds } = signature;
  return {
    threads,
    rank,
    compile(layout, shared) {
      const stored = builds.find(({ schedule }) => schedule.layout === layout) ?? builds[0]!;
      const { offset, moduleBytes, constantBytes, limitsAt, partials, schedule, ...wasm } = stored;
      const bytes = data.slice(offset, offset + moduleBytes);
      if (!shared) bytes[limitsAt]! &= ~SHARED_FLAG;
      const constants = data.subarray(offset + moduleBytes, offset + moduleBytes + constantBytes);
      return {
        lanes: { partials, geometry: schedule },
        wasm: { ...wasm, bytes, constants },
      };
    },
  };
}
