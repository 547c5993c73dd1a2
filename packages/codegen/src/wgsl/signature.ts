/** How the host calls a generated shader, and where it finds what the shader reports. All of it is plain data. */
import type { KernelInterface } from "@offload-ts/compiler/grid";
import type { AtomicOperator, Element } from "@offload-ts/compiler/ir";

export { ENTRY_NAME, MAX_LOG_LINES } from "../gpu/signature.ts";

/** What every WebGPU device can dispatch along an axis. */
export const MAX_TEAMS = 65535;

/** In group 0. The buffers of arrays take the numbers from `arrays` on. */
export const BINDING = { params: 0, status: 1, tables: 2, arrays: 3 } as const;

/**
 * Positions among the words of a queue's status buffer. A shader does nothing while `stopped` is set. The first thread
 * to fault takes `claim`, and fills in the words before it. `lines` counts log lines, and reports start at `reports`.
 */
export const STATUS = { stopped: 0, tag: 1, site: 2, low: 3, high: 4, claim: 5, lines: 6, reports: 8 } as const;

/** Where a word of the parameter block comes from. */
export type Slot =
  /** By position among the user's parameters, which the scalars of the grid's plan follow. */
  | { readonly what: "scalar" | "scalarHigh" | "length" | "lengthHigh"; readonly param: number }
  /** The elements between the start of an array's binding and the array. */
  | { readonly what: "offset"; readonly param: number }
  /** Always 0, which the driver's compiler cannot know. */
  | { readonly what: "zero" }
  /** What a fault puts in the status buffer, to name its launch. */
  | { readonly what: "tag" }
  /** Positions among the reports' words. With `n` teams, reduction `r` has its results from `partials + 2 * n * r`. */
  | { readonly what: "partials" | "log" }
  /** A grid that is too wide, or may be aborted, is dispatched in parts: where this part starts along x, and the whole width. */
  | { readonly what: "firstTeam" | "teams" };

/** Those that end in 4 reach four neighbours. `tally` is a real `add` whose result is not used. */
export type Operation = "load" | "load4" | "store" | "store4" | "tally" | AtomicOperator;

/** What a shader does with one array. */
export interface ArrayUse {
  /** It ends the names of the array's functions. */
  readonly id: number;
  readonly element: Element;
  readonly operations: readonly Operation[];
}

export interface ParamUse extends ArrayUse {
  readonly param: number;
  /** While threads run four items each, no two of them store into the same run of four elements. */
  readonly ownsRuns: boolean;
}

export interface Signature extends Omit<KernelInterface, "canFault"> {
  /** The words of the parameter block. */
  readonly slots: readonly Slot[];
  readonly arrays: readonly ParamUse[];
  /** Where the text starts to declare the arrays. `bindArrays` replaces all that follows. */
  readonly arraysAt: number;
  /** The contents of the read-only buffer at `BINDING.tables`; none if that is not bound. */
  readonly tables: readonly number[];
  /** The status is a storage buffer for a shader that faults, reduces or logs, and a uniform buffer for the rest. */
  readonly reports: boolean;
  /** What the device must offer. */
  readonly teamMemoryBytes: number;
  readonly subgroups: boolean;
  /** Of its private arrays. A bundle may not say. */
  readonly privateBytes?: number;
}

export interface WgslKernel {
  /** A whole module, for launches whose arrays each have a buffer of their own. */
  readonly text: string;
  readonly signature: Signature;
}

export function isWritten({ operations }: ArrayUse): boolean {
  return operations.some((operation) => operation !== "load" && operation !== "load4");
}
