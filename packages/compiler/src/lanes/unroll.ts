/**
 * Unrolls short loops whose every test is a constant, such as those over a filter's taps. What was a variable offset
 * is then a constant one, which the shapes, the assumptions and the C compiler's treatment of private arrays all need.
 */
import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, Statement, Temp, Value } from "../ir/types.ts";
import { contains, mapArgs, mapBodies, walk } from "../ir/walk.ts";
import { simplify } from "../passes/simplify.ts";
import { continuesWhile } from "./loops.ts";

type Loop = Extract<Statement, { kind: "block" | "loop" }>;

const MAX_TRIPS = 32;
/** The most statements that one loop, and that all of a kernel's loops, may become. */
const MAX_LOOP_STATEMENTS = 400;
const MAX_KERNEL_STATEMENTS = 1600;
/** What a `math` statement will become. */
const MATH_STATEMENTS = 50;

const KEPT_ROLLED = new Set<Statement["kind"]>(["loop", "barrier", "log"]);

export function unrollShortLoops(ir: KernelIR): KernelIR {
  const unroller = new Unroller(ir.nextId);
  const body = unroller.list(ir.body);
  return unroller.added === 0 ? ir : simplify({ ...ir, body, nextId: unroller.b.nextId });
}

/** Keeps what variables hold up to date, past a statement. */
function track(held: Map<number, Value>, statement: Statement): void {
  walk([statement], (inner) => {
    if (inner.kind === "set") held.delete(inner.variable.id);
  });
  if (statement.kind === "set") held.set(statement.variable.id, statement.args[0]);
}

class Unroller {
  readonly b: Builder;
  added = 0;
  private readonly values = new Map<number, Value>();
  private readonly labels = new Map<number, number>();
  private size = 0;

  constructor(nextId: number) {
    this.b = new Builder(nextId);
  }

  list(body: Body): Body {
    const held = new Map<number, Value>();
    return body.flatMap((original) => {
      const statement = mapBodies(original, (inner) => this.list(inner));
      const statements = (statement.kind === "loop" && this.unrolled(statement, new Map(held))) || [statement];
      for (const each of statements) track(held, each);
      return statements;
    });
  }

  private unrolled(loop: Loop, held: Map<number, Value>): Body | undefined {
    const hinders = (each: Statement): boolean =>
      KEPT_ROLLED.has(each.kind) || (each.kind === "exit" && each.label === loop.label);
    const work = loop.body.filter((statement) => continuesWhile(statement, loop.label) === undefined);
    if (work.length === loop.body.length || contains(work, hinders)) return undefined;
    this.values.clear();
    this.labels.clear();
    this.size = 0;
    const room = Math.min(MAX_LOOP_STATEMENTS, MAX_KERNEL_STATEMENTS - this.added);
    const copies: Statement[] = [];
    for (let trip = 0; trip <= MAX_TRIPS && this.size <= room; trip++) {
      for (const statement of loop.body) {
        const wanted = continuesWhile(statement, loop.label);
        if (wanted === undefined) {
          this.b.into(copies, () => this.copy(statement, held));
          continue;
        }
        const condition = this.value(statement.args[0]!);
        if (condition.kind !== "constant") return undefined;
        if (Boolean(condition.value) === wanted) continue;
        this.added += this.size + 1;
        return copies;
      }
    }
    return undefined;
  }

  private value(value: Value): Value {
    return (value.kind === "temp" && this.values.get(value.id)) || value;
  }

  private copy(original: Statement, held: Map<number, Value>): void {
    const { b } = this;
    const statement = mapArgs(original, (arg) => this.value(arg));
    const before = b.list.length;
    const known =
      statement.kind === "compute"
        ? b.compute(statement.op, statement.results[0].type, statement.args)
        : statement.kind === "get" && held.get(statement.variable.id);
    if (known) {
      this.values.set(statement.results[0]!.id, known);
      this.size += b.list.length - before;
      return;
    }
    if (statement.kind === "block") this.labels.set(statement.label, b.id());
    const results = statement.results.map(({ id, type }: Temp) => {
      this.values.set(id, b.temp(type));
      return this.values.get(id)!;
    });
    const copyList = (inner: Body): Body => {
      const heldInside = new Map(held);
      return b.collect(() => {
        for (const each of inner) this.copy(each, heldInside);
      });
    };
    const label = "label" in statement && { label: this.labels.get(statement.label) ?? statement.label };
    b.emit({ ...mapBodies(statement, copyList), results, ...label } as Statement);
    track(held, statement);
    this.size += statement.kind === "math" ? MATH_STATEMENTS : statement.kind === "set" ? 0 : 1;
  }
}
