/** What a backend needs to compile the IR. A later release may add statements, operators and types. */
export { print } from "./ir/print.ts";
export type {
  ArrayRef,
  AtomicOperator,
  Body,
  Input,
  KernelIR,
  Operator,
  Reduction,
  Statement,
  Type,
  Value,
} from "./ir/types.ts";
export { walk } from "./ir/walk.ts";
export { blockSums } from "./passes/block-sums.ts";
export { expandCollectives } from "./passes/expand-collectives.ts";
export { expandHalves } from "./passes/expand-halves.ts";
export { expandMath } from "./passes/expand-math.ts";
