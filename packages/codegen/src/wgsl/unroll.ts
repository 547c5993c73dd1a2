/** WebGPU drivers seldom unroll a loop, so its test and its counter would be paid for in every round. */
import {
  type Body,
  Builder,
  constant,
  contains,
  type KernelIR,
  mapArgs,
  mapBodies,
  type Statement,
  simplify,
  type Value,
  walk,
} from "@offload-ts/compiler/ir";
import { asCounted, type Counted } from "./counted.ts";

/** A power of two. */
const ROUNDS = 4;
/** The most operations in all the copies of one loop, and in those of one kernel. */
const LOOP_BUDGET = 320;
const KERNEL_BUDGET = 1500;

type Loop = Statement & { kind: "block" | "loop" };

function sizeOf(body: Body): number {
  let size = 0;
  walk(body, ({ kind }) => {
    if (kind !== "get" && kind !== "set") size++;
  });
  return size;
}

/** Its code dwarfs the loop's own. A 64-bit division is an inner loop too, and many copies of one can stall a driver. */
function isHeavy(statement: Statement): boolean {
  if (statement.kind !== "compute") return ["barrier", "atomic", "log", "loop"].includes(statement.kind);
  return (statement.op === "div" || statement.op === "rem") && statement.results[0].type === "i64";
}

/** A copy with fresh ids, whose exits from the loop lead to `end`. */
function copyRound(builder: Builder, round: Body, loop: number, end: number): Body {
  const ids = new Map([[loop, end]]);
  const fresh = (id: number): number => ids.set(id, builder.id()).get(id)!;
  const renamed = (value: Value): Value =>
    value.kind === "temp" ? { ...value, id: ids.get(value.id) ?? value.id } : value;
  const copy = (statement: Statement): Statement => {
    if ("body" in statement) fresh(statement.label);
    const own = mapBodies(mapArgs(statement, renamed), (inner) => inner.map(copy));
    const results = own.results.map((result) => ({ ...result, id: fresh(result.id) }));
    return { ...own, results, ...("label" in own && { label: ids.get(own.label) ?? own.label }) } as Statement;
  };
  return round.map(copy);
}

/** How many rounds the counter allows, if the statements before the loop start it at a constant. */
function knownRounds(before: Body, { variable, op, bound }: Counted): number | undefined {
  const sets = (statement: Statement): boolean => statement.kind === "set" && statement.variable.id === variable.id;
  const last = before.findLast((statement) => contains([statement], sets));
  const start = last?.kind === "set" ? last.args[0] : undefined;
  if (start?.kind !== "constant" || bound.kind !== "constant") return undefined;
  return Math.max(0, bound.value - start.value + (op === "le" ? 1 : 0));
}

/** The grid's own loop over the items at a tile's edge counts to a power of two, and hardly ever runs twice. */
function rareLoops(body: Body): Set<number> {
  const [powers, rare] = [new Set<number>(), new Set<number>()];
  walk(body, (statement) => {
    const [base] = statement.args;
    if (statement.kind === "compute" && statement.op === "shl" && base?.kind === "constant" && base.type === "u32") {
      powers.add(statement.results[0].id);
    }
    if (statement.kind !== "loop") return;
    const bound = asCounted(statement.label, statement.body)?.bound;
    if (bound?.kind === "temp" && powers.has(bound.id)) rare.add(statement.label);
  });
  return rare;
}

export function unrollLoops(ir: KernelIR): KernelIR {
  const rare = rareLoops(ir.body);
  const builder = new Builder(ir.nextId);
  let budget = KERNEL_BUDGET;

  function afford(operations: number): boolean {
    if (operations > Math.min(LOOP_BUDGET, budget)) return false;
    budget -= operations;
    return true;
  }

  function emitRounds(loop: Loop, counted: Counted, count: number, end: number): void {
    for (let round = 0; round < count; round++)
      builder.list.push(...copyRound(builder, counted.round, loop.label, end));
  }

  /** Several rounds at a time while the counter has room for them; the loop itself then does the rest. */
  function emitGroups(loop: Loop, counted: Counted, end: number): void {
    const start = builder.get(counted.variable);
    const room = builder.convert(builder.op("sub", counted.bound, start), "u32");
    const groups = builder.select(
      builder.op("lt", start, counted.bound),
      builder.op("shr", room, Math.log2(ROUNDS)),
      0,
    );
    const done = builder.variable("u32");
    builder.set(done, constant("u32", 0));
    builder.loop((label) => {
      const group = builder.get(done);
      builder.if(builder.op("le", groups, group), () => builder.exit(label));
      emitRounds(loop, counted, ROUNDS, end);
      builder.set(done, builder.op("add", group, 1));
    });
  }

  function emitLoop(loop: Loop): void {
    const counted = contains(loop.body, isHeavy) ? undefined : asCounted(loop.label, loop.body);
    const rounds = counted && knownRounds(builder.list, counted);
    const size = sizeOf(loop.body);
    if (counted !== undefined && rounds !== undefined && afford(rounds * size)) {
      builder.block((end) => {
        emitRounds(loop, counted, rounds, end);
        for (const statement of counted.lastRound) builder.emit(statement);
      });
    } else if (counted !== undefined && !rare.has(loop.label) && afford(ROUNDS * size)) {
      builder.block((end) => {
        emitGroups(loop, counted, end);
        builder.emit(loop);
      });
    } else {
      builder.emit(loop);
    }
  }

  const visit = (list: Body): Body =>
    builder.collect(() => {
      for (const original of list) {
        const statement = mapBodies(original, visit);
        if (statement.kind === "loop") emitLoop(statement);
        else builder.emit(statement);
      }
    });
  const body = visit(ir.body);
  return budget === KERNEL_BUDGET ? ir : simplify({ ...ir, body, nextId: builder.nextId });
}
