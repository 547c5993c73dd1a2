import { COMPARE_OPERATIONS } from "./compare.ts";
import { DIVISION_OPERATIONS } from "./division.ts";
import { INTEGER_OPERATIONS } from "./integer.ts";
import type { Operation } from "./operation.ts";
import { REAL_OPERATIONS } from "./real.ts";
import { SCALAR_OPERATIONS } from "./scalar.ts";

/** Every instruction that is a function of its operands in one lane, by `operationName`. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  [SCALAR_OPERATIONS, INTEGER_OPERATIONS, REAL_OPERATIONS, DIVISION_OPERATIONS, COMPARE_OPERATIONS]
    .flat()
    .map((operation) => [operation.name, operation]),
);
