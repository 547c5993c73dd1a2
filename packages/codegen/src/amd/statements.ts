import { POLL_INTERVAL, STOP_FLAG, STOP_SITE } from "@offload-ts/compiler/grid";
import {
  type Body,
  bodiesOf,
  contains,
  type Input,
  type KernelIR,
  type Statement,
  type Type,
  walk,
} from "@offload-ts/compiler/ir";
import { scalarOp, scalarType } from "../c/scalars.ts";
import { Locations } from "../gpu/locations.ts";
import { atomicReadTest } from "../gpu/waiting.ts";
import { emitAtomic, emitLoad, emitStore } from "./memory.ts";
import type { Team } from "./team.ts";
import { operand, type Unit } from "./unit.ts";

export function emitStatements(unit: Unit, team: Team, ir: KernelIR, logLineWords: number): void {
  const locations = new Locations(ir.sources);
  const readsAtomically = atomicReadTest(ir);
  /** Inside a loop that may be waiting for another thread. */
  let waiting = false;

  function input(source: Input, type: Type): string {
    if ("axis" in source) {
      return source.what === "thread"
        ? team.thread(source.axis)
        : source.what === "team"
          ? team.team(source.axis)
          : team.teams(source.axis);
    }
    const { what, param } = source;
    return unit.param({ what, param }, what === "length" ? "u64" : type === "f32" || type === "f64" ? type : "u32");
  }

  function emit(statement: Statement): void {
    const args = statement.args.map(operand);
    if (statement.at && ("array" in statement || statement.kind === "barrier")) {
      unit.emit(`#line ${locations.placeOf(statement.at).line} "source${statement.at.source}"`);
    }
    switch (statement.kind) {
      case "compute": {
        const [result] = statement.results;
        unit.define(result, scalarOp(unit, statement.op, statement.args.at(-1)!.type, result.type, args));
        break;
      }
      case "input":
        unit.define(statement.results[0], input(statement.input, statement.results[0].type));
        break;
      case "get":
        unit.define(statement.results[0], `v${statement.variable.id}`);
        break;
      case "set":
        unit.emit(`v${statement.variable.id} = ${args[0]};`);
        break;
      case "load":
        if (statement.array === STOP_FLAG) unit.define(statement.results[0]!, team.poll());
        else if (statement.array !== POLL_INTERVAL) emitLoad(unit, statement);
        else unit.define(statement.results[0]!, unit.param({ what: "pollInterval" }, "u32"));
        break;
      case "store":
        emitStore(unit, statement);
        break;
      case "atomic":
        emitAtomic(unit, statement);
        break;
      case "if":
        nested(
          statement.yes.at(-1)?.kind === "fault" ? `if (__builtin_expect(${args[0]}, 0))` : `if (${args[0]})`,
          statement.yes,
        );
        if (statement.no.length > 0) nested("else", statement.no);
        leaveIfFailed(statement);
        break;
      case "block":
        nested("", statement.body);
        unit.emit(`end${statement.label}:;`);
        leaveIfFailed(statement);
        break;
      case "loop":
        emitLoop(statement);
        break;
      case "exit":
        unit.emit(`goto end${statement.label};`);
        break;
      case "fault":
        if (statement.site === STOP_SITE) team.stop();
        else team.fault(statement.site, args[0]!, args[1]!);
        unit.emit(waiting ? "failed = 1;" : "return;");
        break;
      case "log":
        team.log(statement.site, args, logLineWords);
        break;
      case "barrier":
        team.barrier(statement);
        break;
      case "shuffle":
        unit.define(statement.results[0], `__builtin_amdgcn_ds_bpermute((thread ^ ${statement.mask}) * 4, ${args[0]})`);
        break;
      case "contribute":
        team.reduce(ir.reductions[statement.reduction]!, statement.reduction, args[0]!);
        break;
      case "math":
        throw new TypeError(`Math.${statement.fn} was not expanded`);
    }
  }

  function emitLoop(loop: Statement & { readonly label: number; readonly body: Body }): void {
    const [outer, polls] = [waiting, team.canFault && contains(loop.body, readsAtomically)];
    waiting ||= polls || contains(loop.body, ({ kind }) => kind === "barrier");
    unit.emit("for (;;) {");
    if (polls) team.exitAfterFault();
    loop.body.forEach(emit);
    leaveIfFailed(loop);
    unit.emit(`} end${loop.label}:;`);
    waiting = outer;
  }

  /**
   * Lanes that leave a loop are held until the rest of their wavefront does. So where the rest may be waiting for one
   * that faults, its report must stay inside the loop: the `asm` keeps clang from joining it to the way out.
   */
  function leaveIfFailed(statement: Statement): void {
    if (!waiting || !bodiesOf(statement).some((body) => body.at(-1)?.kind === "fault")) return;
    unit.emit('asm volatile("" : "+v"(failed)); if (failed) return;');
  }

  function nested(head: string, body: Body): void {
    unit.emit(`${head} {`);
    body.forEach(emit);
    unit.emit("}");
  }

  const variables = new Map<number, Type>();
  walk(ir.body, (statement) => {
    if ("variable" in statement) variables.set(statement.variable.id, statement.variable.type);
  });
  for (const [id, type] of variables) unit.emit(`${scalarType(type)} v${id} = 0;`);
  unit.emit("u32 failed = 0;");
  ir.body.forEach(emit);
}
