/**
 * In an unrolled loop, a round's loads would wait behind the tests and checks of the rounds before it, and a check of a
 * loaded index waits for that load. So the loads from read-only arrays move to the top, where all are in flight at
 * once. One that passes a way out runs only if that is not taken, and one that passes a check tests its own index.
 */
import { Builder } from "../ir/builder.ts";
import { constant, TRUE } from "../ir/fold.ts";
import type { Body, GlobalArray, KernelIR, Statement, Value } from "../ir/types.ts";
import { contains, leaves, mapBodies, rewrite } from "../ir/walk.ts";

type Load = Statement & { kind: "load"; array: GlobalArray };

function isMovable(statement: Statement): statement is Load {
  if (statement.kind !== "load" || statement.results.length > 1 || statement.args[0].type !== "i32") return false;
  return statement.array.space === "global" && statement.array.readOnly;
}

function isCheck(statement: Statement): boolean {
  return statement.kind === "if" && statement.no.length === 0 && statement.yes.at(-1)?.kind === "fault";
}

function mayLeave(body: Body): boolean {
  return contains(body, ({ kind }) => kind === "exit" || kind === "fault");
}

/** `loops` are the labels of those to treat. */
export function loadEarly(ir: KernelIR, loops: ReadonlySet<number>): KernelIR {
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
      } else if (mayLeave([statement])) {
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

  /** The first statements read the loop's counter and test it, and stay where they are. */
  function treat(round: Body, before: Statement[]): Body {
    const start = round.findIndex(({ kind }) => kind !== "get" && kind !== "compute");
    const own = round[start]?.kind === "if" && round[start].yes[0]?.kind === "exit" ? start + 1 : start;
    const list = round.slice(own);
    if (!mayLeave(list)) return round;
    let rest: Body = [];
    const early = builder.collect(() => {
      rest = emitEarly(list, before);
    });
    return [...round.slice(0, own), ...early, ...rest];
  }

  if (loops.size === 0) return ir;
  const body = rewrite(ir.body, (statement) => {
    if (statement.kind !== "loop" || !loops.has(statement.label)) return [statement];
    const before: Statement[] = [];
    const loop = mapBodies(statement, (round) => treat(round, before));
    return [...before, loop];
  });
  return { ...ir, body, nextId: builder.nextId };
}
