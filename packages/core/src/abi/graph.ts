/** What core gives a plugin that can finish reductions on the device, or replay graphs. */
import type { ElementType } from "../elements.ts";
import type { Launch, Span } from "./launch.ts";

/** A reduction's result, to be finished and stored on the device. */
export interface Total<Memory = unknown> {
  /** Its position among the reductions of the IR. */
  readonly reduction: number;
  /**
   * Its partial results are folded as doubles. A list of up to eight is folded from the left, starting from the
   * identity; a longer one is cut after half its length, rounded down. Among whole numbers, ±2^62 is an infinity.
   */
  readonly op: "add" | "mul" | "min" | "max" | "and" | "or" | "xor";
  /** One element, which takes the result as a typed array of that type would. */
  readonly to: Span<Memory>;
  readonly type: ElementType;
}

/** A launch whose arrays all have a span, if the kernel touches them. It has no signal. */
export interface LaunchNode<Memory = unknown, Module = unknown> {
  readonly kind: "launch";
  readonly module: Module;
  readonly launch: Launch<Memory>;
  /** The reductions to store. It reports no partial results. */
  readonly totals: readonly Total<Memory>[];
  /** For a kernel that draws random numbers: call it before each turn, for its arguments. Only scalars differ. */
  readonly nextArgs?: (() => Launch<Memory>["args"]) | undefined;
}

/** One step of a graph. A copy's spans do not overlap, and a pattern has 1, 2, 4 or 8 bytes. */
export type GraphNode<Memory = unknown, Module = unknown> =
  | LaunchNode<Memory, Module>
  | { readonly kind: "copy"; readonly to: Span<Memory>; readonly from: Span<Memory> }
  | { readonly kind: "fill"; readonly to: Span<Memory>; readonly pattern: Uint8Array };
