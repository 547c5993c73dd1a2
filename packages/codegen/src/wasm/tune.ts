/** Rewrites that an engine's optimiser does not make for itself. */

import { isReal } from "@offload-ts/compiler/ir";
import {
  CPU,
  type LaneArray,
  type LaneBody,
  type LaneKernel,
  type LaneStatement,
  type LaneTemp,
  type LaneValue,
  walkLanes,
} from "@offload-ts/compiler/lanes";
import { roundUp } from "./layout.ts";
import { partsOf } from "./locals.ts";

/** What tuning may add to a load or a store. */
export interface Tuning {
  /** Elements to add to the index. The access has no mask. */
  readonly displacement?: number;
  /** The load reads one element, into every lane. */
  readonly splats?: true;
}

/** Room for a value of 16 lanes of 64 bits. */
const ANCHOR_BYTES = 128;

function registersOf(value: LaneValue): number {
  return value.lanes > 1 ? partsOf(value).length : isReal(value.type) ? 1 : 0;
}

/**
 * V8 keeps loads in their order, but puts arithmetic off until a result is needed. A long sum would have all its terms
 * loaded, and spilled, before the first addition. So what has been worked out from loads is stored now and then, to no
 * purpose but to have it worked out.
 */
function anchor(body: LaneBody, offset: number): LaneBody {
  /** For each result that nothing has used yet, the registers of the loads that it waits for. */
  const waiting = new Map<LaneTemp, number>();
  const result: LaneStatement[] = [];
  for (const statement of body) {
    let registers = 0;
    for (const arg of statement.args) {
      registers += waiting.get(arg as LaneTemp) ?? 0;
      waiting.delete(arg as LaneTemp);
    }
    if (statement.kind === "load" || statement.kind === "loadInterleaved") {
      const size = (statement as Tuning).splats ? 1 : registersOf(statement.results[0]!);
      let total = statement.results.length * size;
      for (const each of waiting.values()) total += each;
      for (const [value, loaded] of total > CPU.wasm.maxWaitingRegisters ? waiting : []) {
        if (value.type === "bool" || loaded <= registersOf(value)) continue;
        const element = value.type;
        // The kernel's own ids are not negative, and this array is in no list of them.
        const array: LaneArray = { id: -1, space: "scratch", element, offset, length: value.lanes };
        const index: LaneValue = { kind: "constant", type: "i32", lanes: 1, value: 0 };
        result.push({ kind: "store", array, args: [index, value], results: [] });
        waiting.delete(value);
      }
      for (const loaded of statement.results) if (size > 0) waiting.set(loaded, size);
    } else if (statement.kind === "compute" || statement.kind === "splat") {
      if (registers > 0) waiting.set(statement.results[0], registers);
    } else if (statement.kind === "if" || "body" in statement) {
      waiting.clear();
    }
    result.push(statement);
  }
  return result;
}

export function tune(kernel: LaneKernel): LaneKernel {
  const definitions = new Map<number, LaneStatement>();
  /** The one statement that uses a temp; undefined if there are more. */
  const users = new Map<number, LaneStatement | undefined>();
  walkLanes(kernel.body, (statement) => {
    for (const { id } of statement.results) definitions.set(id, statement);
    for (const arg of statement.kind === "each" ? [...statement.args, ...statement.yields] : statement.args) {
      if (arg.kind === "temp") users.set(arg.id, users.has(arg.id) ? undefined : statement);
    }
  });
  const anchors = roundUp(kernel.scratchBytes, 64);
  const absorbed = new Set<LaneStatement>();

  function operandsOf(value: LaneValue, op: "add" | "neg"): readonly LaneValue[] | undefined {
    const definition = value.kind === "temp" ? definitions.get(value.id) : undefined;
    return definition?.kind === "compute" && definition.op === op ? definition.args : undefined;
  }

  /** A constant part of an index goes into the instruction, where it takes no register. */
  function displaced(access: LaneStatement, operands: number): LaneStatement {
    const [index, ...others] = access.args as readonly [LaneValue, ...LaneValue[]];
    const [base, constant] = (access.args.length === operands && index.lanes === 1 && operandsOf(index, "add")) || [];
    return constant?.kind === "constant"
      ? ({ ...access, args: [base, ...others], displacement: constant.value } as LaneStatement & Tuning)
      : access;
  }

  /** Nothing is fused here, and a negation takes a constant from memory. */
  function subtracted({ args, results: [result] }: LaneStatement): LaneBody | undefined {
    const [a, b, c] = args as [LaneValue, LaneValue, LaneValue];
    const [[factor], [term]] = [operandsOf(a, "neg") ?? [], operandsOf(c, "neg") ?? []];
    if (!factor && !term) return undefined;
    // The product passes through the result's own name.
    return [
      { kind: "compute", op: "mul", args: [term ? a : factor!, b], results: [result!] },
      { kind: "compute", op: "sub", args: term ? [result!, term] : [c, result!], results: [result!] },
    ];
  }

  function tuned(statement: LaneStatement): LaneStatement | LaneBody {
    switch (statement.kind) {
      case "load": {
        const [load, [result]] = [displaced(statement, 1), statement.results];
        const user = users.get(result.id);
        if (user?.kind !== "splat" || !/32|64/.test(statement.array.element)) return load;
        absorbed.add(user);
        return { ...load, results: user.results, splats: true } as LaneStatement & Tuning;
      }
      case "store":
        return displaced(statement, 2);
      case "splat":
        return absorbed.has(statement) ? [] : statement;
      case "compute":
        return (statement.op === "mulAdd" && subtracted(statement)) || statement;
      case "if":
        return { ...statement, yes: list(statement.yes), no: list(statement.no) };
      case "block":
      case "loop":
        return { ...statement, body: list(statement.body) };
      default:
        return statement;
    }
  }

  const list = (body: LaneBody): LaneBody => anchor(body.flatMap(tuned), anchors);
  return { ...kernel, body: list(kernel.body), scratchBytes: anchors + ANCHOR_BYTES };
}
