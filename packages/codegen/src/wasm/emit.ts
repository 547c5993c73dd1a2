import type { LaneBody, LaneKernel, LaneStatement, LaneStatementOf, Target } from "@offload-ts/compiler/lanes";
import { block, branch, type Code, loop, op, when } from "./code.ts";
import { loadInterleaved, storeInterleaved } from "./interleaved.ts";
import { FINISH, JobCode } from "./job.ts";
import { FRAME, roundUp, type WasmKernel } from "./layout.ts";
import { analyse, endsEarly } from "./liveness.ts";
import { count, Locals } from "./locals.ts";
import { atomic, displace, load, loadSplat, type Place, store } from "./memory.ts";
import { encodeModule } from "./module.ts";
import { divideSafely, scalarOperator } from "./scalar.ts";
import { Suspension } from "./suspend.ts";
import { anyLane, bitmask, butterfly, laneOf, splat, vectorOperator } from "./vector.ts";

/** The engine decides how many registers there are; x86 gives the fewest. */
export const WASM_TARGET: Target = {
  vectorBytes: 16,
  registers: 16,
  readsPastEnds: true,
  needsNoPolls: true,
  jit: true,
};

/** A module for a kernel that was vectorised for {@link WASM_TARGET}. It imports a memory that is `shared` or not. */
export function emitWasm(kernel: LaneKernel, shared: boolean): WasmKernel {
  const liveness = analyse(kernel.body);
  const locals = new Locals(liveness, roundUp(FRAME.scratch + kernel.scratchBytes, 16));
  const job = new JobCode(kernel, locals);
  const suspension = new Suspension(locals, liveness, job.fixedBytes);

  function list(body: LaneBody, parent?: LaneStatement): Code {
    return suspension.list(body, parent, emit);
  }

  function placeOf({ array, displacement = 0 }: LaneStatementOf<"load" | "store">): Place {
    return displace(job.placeOf(array), displacement);
  }

  function emit(statement: LaneStatement): Code {
    const assign = (partOf: (part: number) => Code): Code => locals.write(statement.results[0]!, partOf);
    switch (statement.kind) {
      case "compute": {
        const { op, args, results } = statement;
        if (results[0].lanes > 1) return assign((part) => vectorOperator(locals, op, args, results[0], part));
        const operands = args.map((value) => locals.read(value));
        const divisor = op === "div" || op === "rem" ? args[1] : undefined;
        if (divisor?.kind === "constant" && divisor.value > 0)
          return assign(() => divideSafely(op, divisor.type, operands));
        return assign(() => scalarOperator(op, args.at(-1)!.type, results[0].type, operands));
      }
      case "splat":
        return assign(() => splat(statement.args[0].type, locals.read(statement.args[0])));
      case "iota":
        return assign((part) => locals.vector(count(4).map((lane) => 4 * part + lane)));
      case "any":
        return assign(() => anyLane(locals, statement.args[0]));
      case "bitmask":
        return assign(() => bitmask(locals, statement.args[0]));
      case "trailingZeros":
        return assign(() => op("i32.wrap_i64", op("i64.ctz", locals.read(statement.args[0]))));
      case "first":
        return assign(() => laneOf(locals, statement.args[0], 0));
      case "shuffle":
        return assign((part) => butterfly(locals, statement.args[0], statement.mask, part));
      case "slot":
        return assign(() => job.slot(statement.slot));
      case "get":
        return assign((part) => locals.read(statement.variable, part));
      case "set":
        return locals.write(statement.variable, (part) => locals.read(statement.args[0], part));
      case "load":
        if (statement.broadcasts) return loadSplat(locals, placeOf(statement), statement.results[0], statement.args[0]);
        return load(locals, placeOf(statement), statement.results[0], statement.args[0], statement.args[1]);
      case "store": {
        const [index, value, mask] = statement.args;
        return store(locals, placeOf(statement), index, value, mask);
      }
      case "loadInterleaved":
        return loadInterleaved(locals, job.placeOf(statement.array), statement.args[0], statement.results);
      case "storeInterleaved": {
        const [index, ...fields] = statement.args;
        return storeInterleaved(locals, job.placeOf(statement.array), index, fields);
      }
      case "atomic":
        return atomic(locals, job.placeOf(statement.array), statement.op, statement.results[0], statement.args);
      case "if": {
        const no = statement.no.length > 0 ? list(statement.no, statement) : undefined;
        return when(suspension.condition(statement), list(statement.yes, statement), no);
      }
      case "block":
        return block(statement.label, list(statement.body, statement));
      case "loop": {
        const start = {};
        const backEdge = endsEarly(statement.body) ? [] : suspension.backEdge(statement, start);
        return block(statement.label, loop(start, list(statement.body, statement), backEdge));
      }
      case "exit":
        return branch(statement.label);
      case "claim":
        return assign(() => job.claim());
      case "prefetch":
        return [];
      case "poll":
        // The fuel soon runs out, and each call starts with this test.
        return [];
      case "fault":
        return job.fault(statement.site, ...statement.args);
      case "log":
        return job.logLine(statement.site, statement.args);
    }
  }

  const body = list(kernel.body);
  return {
    bytes: encodeModule([job.finishIfStopped(), locals.prologue, body, FINISH], locals.types, shared),
    constants: job.constants,
    params: job.params,
    frameBytes: roundUp(suspension.frameBytes, 64),
    log: job.log,
  };
}
