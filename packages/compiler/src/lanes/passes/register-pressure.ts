/**
 * V8 keeps loads in their order, but schedules arithmetic as late as it can. A long sum would have all its terms loaded,
 * and spilled, before the first addition. So what has been worked out from loads is stored now and then, to no purpose
 * but as a scheduling barrier.
 */
import { CPU } from "../../costs.ts";
import { isReal, TYPES } from "../../ir/scalar-types.ts";
import { mapBodies } from "../../ir/tree.ts";
import { literal, withBody } from "../ir/builder.ts";
import type { LaneArray, LaneBody, LaneKernel, LaneStatement, LaneValue, Target } from "../ir/types.ts";

export function limitRegisterPressure(kernel: LaneKernel, { vectorBytes }: Target): LaneKernel {
  let { nextId } = kernel;
  const registersOf = ({ type, lanes }: LaneValue): number =>
    lanes > 1 ? (lanes * Math.max(TYPES[type].bits, 32)) / (8 * vectorBytes) : Number(isReal(type));

  function list(body: LaneBody): LaneBody {
    /** For each result that nothing has used yet, the registers of the loads that it waits for. */
    const waiting = new Map<LaneValue, number>();
    const result: LaneStatement[] = [];
    for (const statement of body) {
      let registers = 0;
      for (const arg of statement.args) {
        registers += waiting.get(arg) ?? 0;
        waiting.delete(arg);
      }
      if (statement.kind === "load" || statement.kind === "loadInterleaved") {
        const size = "broadcasts" in statement ? 1 : registersOf(statement.results[0]!);
        const total = [...waiting.values()].reduce((sum, each) => sum + each, statement.results.length * size);
        for (const [value, loaded] of total > CPU.wasm.maxWaitingRegisters ? waiting : []) {
          if (value.type === "bool" || loaded <= registersOf(value)) continue;
          const place = { space: "scratch", offset: kernel.scratchBytes, length: value.lanes } as const;
          const array: LaneArray = { id: nextId++, element: value.type as LaneArray["element"], ...place };
          result.push({ kind: "store", array, args: [literal("i32", 0), value], results: [] });
          waiting.delete(value);
        }
        for (const loaded of statement.results) if (size > 0) waiting.set(loaded, size);
      } else if (statement.kind === "compute" || statement.kind === "splat") {
        if (registers > 0) waiting.set(statement.results[0], registers);
      } else if (statement.kind === "if" || "body" in statement) {
        waiting.clear();
      }
      result.push(mapBodies(statement, list));
    }
    return result;
  }

  const body = list(kernel.body);
  // The widest value is four vectors of 64 bits.
  return withBody({ ...kernel, nextId, scratchBytes: kernel.scratchBytes + 8 * vectorBytes }, body);
}
