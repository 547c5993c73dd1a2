/**
 * Load hoisting. In an unrolled loop, a trip's loads would wait behind the tests and checks of the trips before it, and a check of a
 * loaded index waits for that load. So the loads from read-only arrays move to the top, where all are in flight at
 * once. One that passes a way out runs only if that is not taken, and one that passes a check tests its own index.
 */
import { Builder } from "../ir/builder.ts";
import { terminates } from "../ir/effects.ts";
import { constant, TRUE } from "../ir/fold.ts";
import type { Body, GlobalArray, KernelIR, Statement, Value } from "../ir/types.ts";
import { contains, isCheck, leaves, rewrite } from "../ir/walk.ts";

type Load = Statement & { kind: "load"; array: GlobalArray };

function isMovable(statement: Statement): statement is Load {
  if (statement.kind !== "load" || statement.results.length > 1 || statement.args[0].type !== "i32") return false;
  return statement.array.space === "global" && statement.array.readOnly;
}

export function hoistLoads(ir: KernelIR): KernelIR {
  const builder = new Builder(ir.nextId);

  function emitGuarded(load: Load, guard: Value): void {
    const [result] = load.results;
    const variable = builder.variable(result!.type);
    builder.at = load.at;
    builder.set(variable, constant(result!.type, 0));
    builder.if(guard, () => builder.set(variable, builder.load(load.array, load.args[0])));
    builder.emit({ kind: "get", variable, args: [], results: [result!] });
  }

  /** What does not change goes to `before`, which precedes the loop. */
  function isInRange({ array, args }: Load, before: Statement[]): Value {
    const limit = builder.into(before, () => {
      const length = builder.input({ what: "length", param: array.param }, "i64");
      return builder.convert(builder.op("min", length, 2 ** 31), "u32");
    });
    return builder.op("lt", builder.convert(args[0], "u32"), limit);
  }

  /** Emits what moves, and returns the rest. */
  function emitEarly(list: Body, before: Statement[]): Body {
    /** The statements that have stayed so far, by the temps that they define. */
    const staying = new Map<number, Statement>();
    const rest = new Set<Statement>();
    const stayingOf = (value: Value): Statement | undefined =>
      value.kind === "temp" ? staying.get(value.id) : undefined;
    const pinned = new Set<Statement | undefined>();
    const canMove = (value: Value): boolean => !pinned.has(stayingOf(value));
    let reached: Value = TRUE;
    let checked = false;

    function move(value: Value): Value {
      const statement = stayingOf(value);
      if (statement !== undefined && rest.delete(statement)) {
        statement.args.forEach(move);
        builder.emit(statement);
      }
      return value;
    }

    for (const [position, statement] of list.entries()) {
      if (isMovable(statement) && canMove(statement.args[0])) {
        move(statement.args[0]);
        const guard = checked ? builder.op("and", reached, isInRange(statement, before)) : reached;
        if (guard === TRUE) builder.emit(statement);
        else emitGuarded(statement, guard);
        continue;
      }
      if (isCheck(statement)) {
        checked = true;
      } else if (contains([statement], terminates)) {
        const isPlain =
          statement.kind === "if" &&
          statement.yes.length + statement.no.length === 1 &&
          leaves([...statement.yes, ...statement.no]);
        if (!isPlain || !canMove(statement.args[0])) return [...rest, ...list.slice(position)];
        const test = move(statement.args[0]);
        reached = builder.op("and", reached, statement.yes.length === 0 ? test : builder.op("not", test));
      }
      rest.add(statement);
      for (const { id } of statement.results) staying.set(id, statement);
      const isPure = statement.kind === "compute" && statement.args.every(canMove);
      if (!isPure) pinned.add(statement);
    }
    return [...rest];
  }

  const body = rewrite(ir.body, (loop) => {
    if (loop.kind !== "for" || !loop.unrolled || !contains(loop.body, terminates)) return [loop];
    const before: Statement[] = [];
    const trip = builder.collect(() => builder.emitAll(emitEarly(loop.body, before)));
    return [...before, { ...loop, body: trip }];
  });
  return { ...ir, body, nextId: builder.nextId };
}
