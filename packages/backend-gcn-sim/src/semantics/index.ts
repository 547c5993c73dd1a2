import { COMPARE_OPERATIONS } from "./compare.ts";
import { DIVISION_OPERATIONS } from "./division.ts";
import { INTEGER_OPERATIONS } from "./integer.ts";
import type { Operation } from "./operation.ts";
import { REAL_OPERATIONS } from "./real.ts";
import { SCALAR_OPERATIONS } from "./scalar.ts";

/** From gfx1150 on, the scalar unit has some of the vector unit's operations on f16 and f32. */
const SCALAR_REAL_OPERATIONS = [...REAL_OPERATIONS, ...COMPARE_OPERATIONS]
  .filter(({ name }) => /^v_.*_f(16|32)/.test(name))
  .map((operation) => ({ ...operation, name: operation.name.replace("v_", "s_") }));

/** Every instruction that is a function of its operands in one lane, by `operationName`. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  [
    SCALAR_OPERATIONS,
    SCALAR_REAL_OPERATIONS,
    INTEGER_OPERATIONS,
    REAL_OPERATIONS,
    DIVISION_OPERATIONS,
    COMPARE_OPERATIONS,
  ]
    .flat()
    .map((operation) => [operation.name, operation]),
);
