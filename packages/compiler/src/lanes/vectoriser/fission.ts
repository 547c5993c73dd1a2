/**
 * Loop fission at barriers. A phase is all that a thread can do from one barrier, or from the start, until the next.
 * Each phase becomes a loop over the whole team, and since every thread reaches the same barrier, any of them can say
 * which phase comes next.
 */

import { SCATTERED, UNIFORM } from "../../analysis/shapes.ts";
import { Uniformity } from "../../analysis/uniformity.ts";
import { Builder } from "../../ir/builder.ts";
import { constant } from "../../ir/fold.ts";
import type { Body, KernelIR, LocalArray, Statement, Temp, Value, Variable } from "../../ir/types.ts";
import { bodiesOf, contains, mapArgs, mapBodies, walk } from "../../ir/walk.ts";
import { lowerCountedLoops } from "../../passes/counted-loops.ts";
import { ScalarExpansion } from "./scalar-expansion.ts";

export interface Phases {
  /** The first one starts the kernel. */
  readonly bodies: readonly Body[];
  readonly nextId: number;
  /** A phase stores here the number of the next, unless the kernel ends. */
  readonly next: LocalArray;
  /** One-element arrays to be copied after each phase. */
  readonly handovers: readonly { readonly from: LocalArray; readonly to: LocalArray }[];
}

/** The way to a barrier: a place in each list that encloses it, outermost first. */
type Path = readonly { readonly list: Body; readonly at: number }[];

export function hasBarrier(body: Body): boolean {
  return contains(body, (statement) => statement.kind === "barrier");
}

/**
 * Puts a barrier between two constructs that have barriers. All threads get there together anyway, and without it a
 * phase would hold a copy of every later construct that it might skip.
 */
function separated(body: Body): Body {
  let afterConstruct = false;
  return body.flatMap((statement): Body => {
    if (!hasBarrier([statement])) return [statement];
    const isConstruct = statement.kind !== "barrier";
    const added: Body = afterConstruct && isConstruct ? [{ kind: "barrier", args: [], results: [] }] : [];
    afterConstruct = isConstruct;
    return [...added, { ...mapBodies(statement, separated) }];
  });
}

function pathsToBarriers(list: Body, outer: Path): Path[] {
  return list.flatMap((statement, at) => {
    const path = [...outer, { list, at }];
    return statement.kind === "barrier" ? [path] : bodiesOf(statement).flatMap((inner) => pathsToBarriers(inner, path));
  });
}

function endOf(path: Path): Statement {
  const { list, at } = path.at(-1)!;
  return list[at]!;
}

export function splitAtBarriers(kernelIR: KernelIR): Phases {
  // A phase may resume in the middle of such a loop.
  const ir = lowerCountedLoops(kernelIR, (loop) => hasBarrier(loop.body));
  const body = separated(ir.body);
  const threads = ir.threads!;
  const builder = new Builder(ir.nextId);
  const acrossTeam = new Uniformity(body, {
    input: (input) => (input.what === "thread" && threads[input.axis] > 1 ? SCATTERED : UNIFORM),
    // A race could show threads different values, and one thread's checked index must not stand in for another's.
    differs: (array) => array.space !== "constant" && !(array.space === "global" && array.readOnly),
  });
  const expansion = new ScalarExpansion(builder, body, acrossTeam, threads[0] * threads[1] * threads[2]);
  const paths = pathsToBarriers(body, []);
  const numbers = new Map(paths.map((path, at) => [endOf(path), at + 1]));
  const next: LocalArray = { id: builder.id(), name: "", space: "team", element: "i32", length: 1 };
  const variables = new Map<number, Variable>();
  walk(body, (statement) => {
    if (statement.kind === "set") variables.set(statement.variable.id, statement.variable);
  });
  const kernel: Kernel = {
    builder,
    expansion,
    liveAt: (barrier) => {
      const { liveness } = acrossTeam;
      return [...variables.values()].filter((variable) => liveness.has(liveness.after(barrier), variable));
    },
    arrive: (barrier) => builder.store(next, constant("i32", 0), constant("i32", numbers.get(barrier)!)),
  };
  const build = (): Body[] => [undefined, ...paths].map((path) => new Phase(kernel).build(body, path));
  // The first round finds out which temps later phases need; the second saves them.
  build();
  const bodies = build();
  return { bodies, nextId: builder.nextId, next, handovers: expansion.handovers };
}

interface Kernel {
  readonly builder: Builder;
  readonly expansion: ScalarExpansion;
  liveAt(barrier: Statement): readonly Variable[];
  arrive(barrier: Statement): void;
}

/** Copies the code of one phase. Methods that copy say whether their end can be reached. */
class Phase {
  private readonly kernel: Kernel;
  private readonly b: Builder;
  private readonly prologue: Statement[] = [];
  private readonly defined = new Map<number, Value>();
  private readonly restored = new Map<number, Value>();
  private readonly assigned = new Set<number>();
  private readonly labels = new Map<number, number>();
  private readonly exited = new Set<number>();
  /** Each barrier that was reached, and the list, just before its exit, that is to hold its saves. */
  private readonly arrivals: [barrier: Statement, saves: Statement[]][] = [];
  private end = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.b = kernel.builder;
  }

  build(body: Body, path: Path | undefined): Body {
    const { b } = this;
    const { expansion, liveAt, arrive } = this.kernel;
    const copied = b.collect(() => {
      for (const variable of path ? liveAt(endOf(path)) : []) b.set(variable, expansion.load(variable));
      b.block((label) => {
        this.end = label;
        if (path) this.resume(path);
        else this.list(body);
      });
    });
    for (const [barrier, saves] of this.arrivals) {
      b.into(saves, () => {
        for (const each of liveAt(barrier)) if (this.assigned.has(each.id)) expansion.save(each, b.get(each));
        arrive(barrier);
      });
    }
    return [...this.prologue, ...copied];
  }

  private resume([outermost, ...inner]: Path): boolean {
    const { list, at } = outermost!;
    const statement = list[at]!;
    let goesOn = true;
    if (statement.kind === "if") {
      goesOn = this.resume(inner);
    } else if (statement.kind === "block" || statement.kind === "loop") {
      const rest = (): boolean => this.resume(inner) && (statement.kind === "block" || this.statement(statement));
      goesOn = this.labelled("block", statement.label, rest);
    }
    return goesOn && this.list(list.slice(at + 1));
  }

  private list(body: Body): boolean {
    return body.every((statement) => this.statement(statement));
  }

  private labelled(kind: "block" | "loop", original: number, copy: () => boolean): boolean {
    const label = this.b.id();
    this.labels.set(original, label);
    let reachesEnd = false;
    const body = this.b.collect(() => {
      reachesEnd = copy();
    });
    // A loop whose every trip meets a barrier does not repeat within a phase.
    this.b.emit({ kind: reachesEnd ? kind : "block", label, body, args: [], results: [] });
    return this.exited.has(label) || (kind === "block" && reachesEnd);
  }

  private statement(statement: Statement): boolean {
    const { b } = this;
    switch (statement.kind) {
      case "barrier": {
        const saves: Statement[] = [];
        this.arrivals.push([statement, saves]);
        b.emit({ kind: "block", label: b.id(), body: saves, args: [], results: [] });
        b.exit(this.end);
        return false;
      }
      case "exit":
        this.exited.add(this.labels.get(statement.label)!);
        b.exit(this.labels.get(statement.label)!);
        return false;
      case "block":
      case "loop":
        return this.labelled(statement.kind, statement.label, () => this.list(statement.body));
      case "for":
        b.for(statement.args.map((arg) => this.value(arg)) as [Value, Value, Value], (induction, label) => {
          this.defined.set(statement.results[0].id, induction);
          this.labels.set(statement.label, label);
          this.list(statement.body);
        });
        return true;
      case "if": {
        const goesOn: boolean[] = [];
        b.if(
          this.value(statement.args[0]),
          () => goesOn.push(this.list(statement.yes)),
          () => goesOn.push(this.list(statement.no)),
        );
        return goesOn.includes(true);
      }
      default:
        this.simple(statement);
        return statement.kind !== "fault";
    }
  }

  private simple(statement: Statement): void {
    const results = statement.results.map((result: Temp) => this.b.temp(result.type));
    this.b.emit({ ...mapArgs(statement, (arg) => this.value(arg)), results } as Statement);
    if (statement.kind === "set") this.assigned.add(statement.variable.id);
    statement.results.forEach((result: Temp, at: number) => {
      this.defined.set(result.id, results[at]!);
      if (this.kernel.expansion.has(result)) this.kernel.expansion.save(result, results[at]!);
    });
  }

  private value(value: Value): Value {
    if (value.kind === "constant") return value;
    return (
      this.defined.get(value.id) ??
      this.b.into(this.prologue, () => this.kernel.expansion.restore(value, this.restored))
    );
  }
}
