import { type TeamIR, teamSize } from "@offload-ts/compiler/grid";
import { type Body, leaves, type Statement, type StatementOf, type Type, usedTemps } from "@offload-ts/compiler/ir";
import { Locations } from "../gpu/locations.ts";
import { list, type Memory } from "./memory.ts";
import { conversion, emitCompute, emitExp } from "./operators.ts";
import { suffixOf, type Writer } from "./writer.ts";

const SPECIAL = { team: "%ctaid", thread: "%tid", extent: "%nctaid" } as const;

/** Lanes that have exited, or that a short warp lacks, are not waited for. */
const WHOLE_WARP = "0xFFFFFFFF";

function warpReduction({ op, results: [{ type }] }: StatementOf<"collective">): string {
  if (type === "bool") return `vote.sync.${op === "and" ? "all" : "any"}.pred`;
  const isBitwise = op === "and" || op === "or" || op === "xor";
  return `redux.sync.${op}.${isBitwise ? "b32" : suffixOf(type)}`;
}

export function emitStatements(writer: Writer, memory: Memory, ir: TeamIR): void {
  const locations = new Locations(ir.sources);
  const used = usedTemps(ir.body);
  const ends = new Map<number, string>();
  /** Unlikely code comes last, so that the common path runs straight on. */
  const cold: string[] = [];

  function emitBody(body: Body): void {
    for (const statement of body) {
      const place = locations.of(statement);
      if (place) writer.lines.push(`  .loc ${place.source + 1} ${place.line} ${place.column}`);
      emitStatement(statement);
    }
  }

  function emitStatement(statement: Statement): void {
    const [result] = statement.results.map((each) => writer.register(each));
    switch (statement.kind) {
      case "compute":
        emitCompute(writer, statement);
        break;
      case "math":
        emitExp(writer, result!, writer.operand(statement.args[0]!));
        break;
      case "input":
        emitInput(statement, result!);
        break;
      case "get":
        writer.emit(`mov.${suffixOf(statement.variable.type)} ${result}, ${writer.register(statement.variable)}`);
        break;
      case "set": {
        const { variable, args } = statement;
        writer.emit(`mov.${suffixOf(variable.type)} ${writer.register(variable)}, ${writer.operand(args[0])}`);
        break;
      }
      case "load":
        memory.load(statement);
        break;
      case "store":
        memory.store(statement);
        break;
      case "atomic":
        memory.atomic(statement, used.has(statement.results[0].id));
        break;
      case "if":
        emitIf(statement);
        break;
      case "block":
      case "loop":
        emitLabelled(statement);
        break;
      case "exit":
        writer.emit(`bra ${ends.get(statement.label)}`);
        break;
      case "halt":
        writer.emit("exit");
        break;
      case "barrier":
        writer.emit("bar.sync 0");
        break;
      case "arrivals": {
        const here = writer.define("bool", "mov.pred", 1);
        if (statement.among === teamSize(ir.threads)) writer.emit(`bar.red.popc.u32 ${result}, 0, ${here}`);
        else writer.emit(`popc.b32 ${result}, ${writer.define("u32", "vote.sync.ballot.b32", here, WHOLE_WARP)}`);
        break;
      }
      case "shuffle": {
        const [value, source] = statement.args;
        const [mode, from] = source ? ["idx", writer.operand(source)] : ["bfly", statement.mask];
        writer.emit(`shfl.sync.${mode}.b32 ${result}, ${writer.inRegister(value)}, ${from}, 31, ${WHOLE_WARP}`);
        break;
      }
      case "collective":
        writer.emit(`${warpReduction(statement)} ${result}, ${writer.inRegister(statement.args[0])}, ${WHOLE_WARP}`);
        break;
      case "copyAsync":
        memory.copyAsync(statement);
        break;
      case "awaitCopies":
        writer.emit("cp.async.commit_group");
        writer.emit(`cp.async.wait_group ${statement.pending}`);
        break;
      case "loadMatrices":
        memory.loadMatrices(statement);
        break;
      case "multiplyMatrices":
        emitProduct(statement);
        break;
      case "clock":
        writer.emit(`mov.u32 ${result}, %globaltimer_lo`);
        break;
      default:
        throw new TypeError(`PTX has no ${statement.kind} statement`);
    }
  }

  function emitProduct({ element, args, results }: StatementOf<"multiplyMatrices">): void {
    const operands = [results, args.slice(0, 4), args.slice(4, 6), args.slice(6)].map((values) =>
      list(values.map((value) => writer.inRegister(value))),
    );
    writer.emit(`mma.sync.aligned.m16n8k16.row.col.f32.${element}.${element}.f32 ${operands.join(", ")}`);
  }

  function emitInput({ input, results: [{ type }] }: StatementOf<"input">, result: string): void {
    if ("axis" in input) {
      writer.emit(`mov.u32 ${result}, ${SPECIAL[input.what as keyof typeof SPECIAL]}.${"xyz"[input.axis]}`);
      return;
    }
    const declared = input.what === "length" ? "i64" : ir.params[input.param]!.type;
    const passed = declared === "bool" ? "u32" : declared === "u64" ? "i64" : (declared as Type);
    const value = writer.param(input.what, input.param, passed);
    writer.emit(
      type === "bool" ? `setp.ne.u32 ${result}, ${value}, 0` : `${conversion(passed, type)} ${result}, ${value}`,
    );
  }

  function emitIf({ args, yes, no, unlikely }: StatementOf<"if">): void {
    const condition = writer.operand(args[0]);
    const [first, second, test] = yes.length === 0 ? [no, yes, `!${condition}`] : [yes, no, condition];
    if (first[0]?.kind === "exit" || first[0]?.kind === "halt") {
      writer.emit(`@${test} ${first[0].kind === "exit" ? `bra ${ends.get(first[0].label)}` : "exit"}`);
      emitBody(second);
    } else if (unlikely && leaves(yes)) {
      const label = writer.newLabel();
      writer.emit(`@${condition} bra ${label}`);
      const lines = writer.aside(() => emitBody(yes));
      cold.push(`${label}:`, lines.join("\n"));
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

  function emitLabelled({ kind, label, body }: StatementOf<"block" | "loop">): void {
    const [start, end] = [writer.newLabel(), writer.newLabel()];
    ends.set(label, end);
    if (kind === "loop") writer.place(start);
    emitBody(body);
    if (kind === "loop") writer.emit(`bra ${start}`);
    writer.place(end);
  }

  emitBody(ir.body);
  writer.emit("ret");
  writer.lines = writer.lines.concat(cold);
}
