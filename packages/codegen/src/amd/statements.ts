import type { TeamIR } from "@offload-ts/compiler/grid";
import { type Body, type Input, isReal, type Statement, type Type, walk } from "@offload-ts/compiler/ir";
import { isBigIntType } from "@offload-ts/core/internal";
import { scalarOp, scalarType } from "../c/scalars.ts";
import { Locations } from "../gpu/locations.ts";
import { emitAtomic, emitLoad, emitStore } from "./memory.ts";
import { operand, type Writer } from "./writer.ts";

/** clang would fuse a product with its conversion, and so skip the rounding to f32 that other devices do. */
function toF16(writer: Writer, x: string): string {
  const body = (): string => `asm("" : "+v"(a)); return ${scalarOp(writer, "toF16", "f32", "i32", ["a"])};`;
  return writer.call("unfused_toF16", "i32 (f32 a)", body, x);
}

export function emitStatements(writer: Writer, ir: TeamIR): void {
  const locations = new Locations(ir.sources);

  function input(source: Input, type: Type): string {
    if (!("axis" in source)) {
      const isWide = source.what === "length" || isBigIntType(ir.params[source.param]!.type);
      return writer.param(source.what, source.param, isWide ? "i64" : isReal(type) ? type : "u32");
    }
    const [axis, threads] = ["xyz"[source.axis], ir.threads[source.axis]];
    if (source.what === "thread") return threads === 1 ? "0" : `__builtin_amdgcn_workitem_id_${axis}()`;
    return `__builtin_amdgcn_${source.what === "team" ? `workgroup_id_${axis}()` : `grid_size_${axis}() / ${threads}u`}`;
  }

  function emit(statement: Statement): void {
    const args = statement.args.map(operand);
    const [result, place] = [statement.results[0]!, locations.of(statement)];
    if (place) writer.emit(`#line ${place.line} "source${place.source}"`);
    switch (statement.kind) {
      case "compute":
        if (statement.op === "fence" && !isReal(result.type)) writer.define(result, `opaque(${args[0]})`);
        else if (statement.op === "toF16") writer.define(result, toF16(writer, args[0]!));
        else writer.define(result, scalarOp(writer, statement.op, statement.args.at(-1)!.type, result.type, args));
        break;
      case "input":
        writer.define(result, input(statement.input, result.type));
        break;
      case "get":
        writer.define(result, `v${statement.variable.id}`);
        break;
      case "set":
        writer.emit(`v${statement.variable.id} = ${args[0]};`);
        break;
      case "load":
        emitLoad(writer, statement);
        break;
      case "store":
        emitStore(writer, statement);
        break;
      case "atomic":
        emitAtomic(writer, statement);
        break;
      case "if":
        nested(statement.unlikely ? `if (__builtin_expect(${args[0]}, 0))` : `if (${args[0]})`, statement.yes);
        if (statement.no.length > 0) nested("else", statement.no);
        break;
      case "block":
      case "loop":
        nested(statement.kind === "loop" ? "for (;;)" : "", statement.body);
        writer.emit(`end${statement.label}:;`);
        break;
      case "exit":
        writer.emit(`goto end${statement.label};`);
        break;
      case "halt":
        writer.emit("return;");
        break;
      case "barrier":
        writer.emit("barrier();");
        break;
      case "shuffle":
        writer.define(result, `shuffle(${args[0]}, ${args[1] ?? `lane() ^ ${statement.mask}`})`);
        break;
      case "collective":
        writer.define(result, statement.op === "or" ? `any(${args[0]})` : `!any(!${args[0]})`);
        break;
      default:
        throw new TypeError(`C for AMD has no ${statement.kind} statement`);
    }
  }

  function nested(head: string, body: Body): void {
    writer.emit(`${head} {`);
    body.forEach(emit);
    writer.emit("}");
  }

  const variables = new Map<number, Type>();
  walk(ir.body, (statement) => {
    if ("variable" in statement) variables.set(statement.variable.id, statement.variable.type);
  });
  for (const [id, type] of variables) writer.emit(`${scalarType(type)} v${id} = 0;`);
  ir.body.forEach(emit);
}
