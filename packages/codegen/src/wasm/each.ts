import type { Operator, Type } from "@offload-ts/compiler/ir";
import type {
  LaneArray,
  LaneBody,
  LaneKernel,
  LaneStatement,
  LaneTemp,
  LaneValue,
  LaneVariable,
} from "@offload-ts/compiler/lanes";
import { bytesOfElement, walkLanes } from "@offload-ts/compiler/lanes";
import { roundUp } from "./layout.ts";

export type Each = Extract<LaneStatement, { kind: "each" }>;

/** The most statements that an `each` may come to when it is written out for every lane. */
const MAX_UNROLLED = 160;

function isShort(each: Each): boolean {
  let statements = 0;
  walkLanes(each.body, ({ kind }) => {
    statements += kind === "loop" || kind === "log" ? Number.POSITIVE_INFINITY : 1;
  });
  return statements * each.args[0].lanes <= MAX_UNROLLED;
}

/**
 * Turns each long `each` into an ordinary loop over scratch memory, which keeps the code small and can be suspended
 * like any other. The short ones stay, to be unrolled.
 */
export function rollLongEaches(kernel: LaneKernel): LaneKernel {
  // The kernel's own ids are not negative.
  let lastId = 0;
  // No `each` holds another, so all can use the same scratch memory.
  const start = roundUp(kernel.scratchBytes, 64);
  let scratchBytes = kernel.scratchBytes;

  const temp = (type: Type, lanes = 1): LaneTemp => ({ kind: "temp", id: --lastId, type, lanes });
  const whole = (value: number, lanes = 1): LaneValue => ({ kind: "constant", type: "i32", lanes, value });
  const compute = (op: Operator, result: LaneTemp, ...args: LaneValue[]): LaneStatement => {
    return { kind: "compute", op, args, results: [result] };
  };
  const load = (array: LaneArray, index: LaneValue, result: LaneTemp): LaneStatement => {
    return { kind: "load", array, args: [index], results: [result] };
  };
  const store = (array: LaneArray, index: LaneValue, value: LaneValue): LaneStatement => {
    return { kind: "store", array, args: [index, value], results: [] };
  };
  const onlyIf = (condition: LaneValue, ...yes: LaneStatement[]): LaneStatement => {
    return { kind: "if", args: [condition], results: [], yes, no: [], rare: false };
  };

  function roll({ args: [mask, ...vectors], results, params, body, yields }: Each): LaneBody {
    const { lanes } = mask;
    let end = start;
    const arrayFor = ({ type }: LaneValue): LaneArray => {
      const offset = end;
      const element = type as Exclude<Type, "bool">;
      end += roundUp(lanes * bytesOfElement(element), 64);
      scratchBytes = Math.max(scratchBytes, end);
      return { id: --lastId, space: "scratch", element, offset, length: lanes };
    };
    const [flags, lane, flag, next] = [temp("i32", lanes), temp("i32"), temp("i32"), temp("i32")];
    const [active, last] = [temp("bool"), temp("bool")];
    const [flagArray, inputs, outputs] = [arrayFor(flags), vectors.map(arrayFor), results.map(arrayFor)];
    const variable: LaneVariable = { id: --lastId, type: "i32", lanes: 1 };
    const label = --lastId;
    const oneLane: LaneBody = [
      { kind: "get", variable, args: [], results: [lane] },
      load(flagArray, lane, flag),
      compute("ne", active, flag, whole(0)),
      onlyIf(
        active,
        ...params.map((param, k) => load(inputs[k]!, lane, param)),
        ...body,
        ...yields.map((value, k) => store(outputs[k]!, lane, value)),
      ),
      compute("add", next, lane, whole(1)),
      { kind: "set", variable, args: [next], results: [] },
      compute("eq", last, next, whole(lanes)),
      onlyIf(last, { kind: "exit", label, args: [], results: [] }),
    ];
    return [
      compute("select", flags, mask, whole(1, lanes), whole(0, lanes)),
      store(flagArray, whole(0), flags),
      ...vectors.map((vector, k) => store(inputs[k]!, whole(0), vector)),
      { kind: "set", variable, args: [whole(0)], results: [] },
      { kind: "loop", label, body: oneLane, args: [], results: [] },
      ...results.map((result, k) => load(outputs[k]!, whole(0), result)),
    ];
  }

  function rewrite(body: LaneBody): LaneBody {
    return body.flatMap((statement): LaneBody => {
      if (statement.kind === "each") return isShort(statement) ? [statement] : roll(statement);
      if (statement.kind === "if") return [{ ...statement, yes: rewrite(statement.yes), no: rewrite(statement.no) }];
      return ["body" in statement ? { ...statement, body: rewrite(statement.body) } : statement];
    });
  }

  const body = rewrite(kernel.body);
  return { ...kernel, body, scratchBytes };
}
