import { POLL_INTERVAL, STOP_FLAG, STOP_SITE } from "@offload-ts/compiler/grid";
import {
  type Body,
  contains,
  type Input,
  isReal,
  type KernelIR,
  type Statement,
  type Temp,
  type Value,
} from "@offload-ts/compiler/ir";
import type { Locations } from "../gpu/locations.ts";
import { atomicReadTest } from "../gpu/waiting.ts";
import { quotientByConstant } from "./division.ts";
import { Guards } from "./guards.ts";
import { emitExp } from "./math.ts";
import { conversion, emitOperation } from "./operators.ts";
import type { Reports } from "./reports.ts";
import { emitBarrier, emitTeamReduction, type Team } from "./team.ts";
import { TYPE } from "./writer.ts";

const SPECIAL = { team: "%ctaid", thread: "%tid", extent: "%nctaid" } as const;

type Compute = Extract<Statement, { kind: "compute" }>;

export interface Surroundings extends Team {
  readonly canFault: boolean;
  readonly reports: Reports;
  readonly locations: Locations;
}

/** Emits the body of a grid kernel, followed by the code for its faults. */
export function emitStatements(ir: KernelIR, surroundings: Surroundings): void {
  const { writer, memory, reports, locations, capability, canFault, checkpoints } = surroundings;
  const guards = new Guards(writer);
  const ends = new Map<number, string>();
  const faults: string[] = [];
  const comparisons = new Map<number, Compute>();
  const readsAtomically = atomicReadTest(ir);

  function emitBody(body: Body): void {
    for (const statement of body) {
      if (statement.at !== undefined && ("array" in statement || statement.kind === "barrier")) {
        const { line, column } = locations.placeOf(statement.at);
        writer.lines.push(`  .loc ${statement.at.source + 1} ${line} ${column}`);
      }
      emitStatement(statement);
    }
  }

  function emitStatement(statement: Statement): void {
    switch (statement.kind) {
      case "compute":
        emitCompute(statement);
        break;
      case "math":
        emitExp(writer, writer.register(statement.results[0]), writer.operand(statement.args[0]!));
        break;
      case "input":
        emitInput(statement.input, statement.results[0]);
        break;
      case "get": {
        const { variable, results } = statement;
        writer.emit(`mov.${TYPE[variable.type]} ${writer.register(results[0])}, ${writer.register(variable)}`);
        break;
      }
      case "set": {
        const { variable, args } = statement;
        writer.emit(`mov.${TYPE[variable.type]} ${writer.register(variable)}, ${writer.operand(args[0])}`);
        break;
      }
      case "load":
        emitLoad(statement);
        break;
      case "store":
        memory.store(statement);
        break;
      case "atomic":
        memory.atomic(statement, readsAtomically(statement));
        break;
      case "if":
        emitIf(statement.args[0], statement.yes, statement.no);
        break;
      case "block":
      case "loop":
        emitLabelled(statement.label, statement.body, statement.kind === "loop");
        break;
      case "exit":
        writer.emit(`bra ${ends.get(statement.label)}`);
        break;
      case "fault":
        if (statement.site === STOP_SITE) reports.stop();
        else reports.fault(statement.site, statement.args);
        break;
      case "log":
        reports.log(statement.site, statement.args);
        break;
      case "barrier":
        emitBarrier(surroundings, checkpoints === "all" || checkpoints.has(statement));
        break;
      case "shuffle": {
        const [value, result] = [writer.inRegister(statement.args[0]), writer.register(statement.results[0])];
        writer.emit(`shfl.sync.bfly.b32 ${result}, ${value}, ${statement.mask}, 31, -1`);
        break;
      }
      case "contribute": {
        const { reduction, args } = statement;
        emitTeamReduction(surroundings, ir.reductions[reduction]!, reduction, writer.inRegister(args[0]));
        break;
      }
    }
  }

  function emitLoad(statement: Statement & { kind: "load" }): void {
    const { array, results } = statement;
    if (array !== STOP_FLAG && array !== POLL_INTERVAL) memory.load(statement);
    else if (array === STOP_FLAG) writer.emit(`mov.u32 ${writer.register(results[0]!)}, ${reports.poll()}`);
    else writer.emit(`ld.param.u32 ${writer.register(results[0]!)}, ${writer.param({ what: "pollInterval" }, "u32")}`);
  }

  function emitCompute(statement: Compute): void {
    const { op, args, results } = statement;
    const [first, last] = [args[0]!, args.at(-1)!];
    const { type } = last;
    const result = writer.register(results[0]);
    const divides = op === "div" || op === "rem";
    if ((op === "lt" || op === "le") && !isReal(type)) comparisons.set(results[0].id, statement);

    if (divides && isReal(type) && first.kind === "constant" && first.value === 1) {
      writer.emit(`rcp.rn.${type} ${result}, ${writer.operand(last)}`);
    } else if (divides && !isReal(type) && last.kind === "constant" && Math.abs(last.value) > 1) {
      const dividend = writer.inRegister(first);
      const quotient = quotientByConstant(writer, type, dividend, last.value);
      if (op === "div") writer.emit(`mov.${TYPE[type]} ${result}, ${quotient}`);
      else {
        const whole = writer.define(type, `mul.lo.${TYPE[type]}`, quotient, writer.operand(last));
        writer.emit(`sub.${TYPE[type]} ${result}, ${dividend}, ${whole}`);
      }
    } else {
      const operands = guards.operands(op, args, results[0]);
      emitOperation(writer, capability, { op, operands, type, result, resultType: results[0].type });
    }
  }

  function emitInput(input: Input, result: Temp): void {
    const target = writer.register(result);
    if ("axis" in input) {
      writer.emit(`mov.u32 ${target}, ${SPECIAL[input.what as keyof typeof SPECIAL]}.${"xyz"[input.axis]}`);
      return;
    }
    const declared = input.what === "length" ? "i64" : ir.params[input.param]!.type;
    const type = declared === "bool" ? "u32" : (declared as Temp["type"]);
    const slot = type === "i64" ? "u64" : type === "i32" ? "u32" : (type as "u32" | "f32" | "f64");
    const value = writer.define(type, `ld.param.${slot}`, writer.param(input, slot));
    if (result.type === "bool") writer.emit(`setp.ne.u32 ${target}, ${value}, 0`);
    else writer.emit(`${conversion(type, result.type)} ${target}, ${value}`);
  }

  /** ptxas unrolls a counted loop only if its exit tests a comparison that is not negated. */
  function opposite(test: Value): string {
    const source = test.kind === "temp" ? comparisons.get(test.id) : undefined;
    if (source === undefined) return `!${writer.operand(test)}`;
    const opcode = `setp.${source.op === "lt" ? "ge" : "gt"}.${TYPE[source.args[0]!.type]}`;
    return writer.define("bool", opcode, ...source.args.map((arg) => writer.operand(arg)));
  }

  function emitIf(test: Value, yes: Body, no: Body): void {
    const condition = writer.operand(test);
    if (yes[0]?.kind === "exit") {
      writer.emit(`@${condition} bra ${ends.get(yes[0].label)}`);
      emitBody(no);
    } else if (no[0]?.kind === "exit") {
      writer.emit(`@${opposite(test)} bra ${ends.get(no[0].label)}`);
      emitBody(yes);
    } else if (yes.at(-1)?.kind === "fault") {
      // Out of line, so that the common path runs straight on.
      const label = writer.newLabel();
      writer.emit(`@${condition} bra ${label}`);
      const lines = writer.aside(() => emitBody(yes));
      faults.push(`${label}:`, lines.join("\n"));
      emitBody(no);
    } else {
      const [otherwise, end] = [writer.newLabel(), writer.newLabel()];
      writer.emit(`@!${condition} bra ${otherwise}`);
      emitBody(yes);
      if (no.length > 0) writer.emit(`bra ${end}`);
      writer.place(otherwise);
      emitBody(no);
      if (no.length > 0) writer.place(end);
    }
  }

  function emitLabelled(label: number, body: Body, repeats: boolean): void {
    const [start, end] = [writer.newLabel(), writer.newLabel()];
    ends.set(label, end);
    if (repeats) writer.place(start);
    // Such a loop may be waiting for a thread that has faulted.
    if (repeats && canFault && contains(body, readsAtomically)) reports.exitAfterFault();
    emitBody(body);
    if (repeats) writer.emit(`bra ${start}`);
    writer.place(end);
  }

  // A stop may have come between the tests that two warps made on entry.
  if (checkpoints !== "all" && contains(ir.body, ({ kind }) => kind === "barrier")) emitBarrier(surroundings, true);
  emitBody(ir.body);
  writer.emit("ret");
  writer.lines = writer.lines.concat(faults);
  reports.finish();
}
