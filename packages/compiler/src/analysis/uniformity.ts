/**
 * Uniformity analysis, also called divergence analysis: among work items that run in step, it finds the shape of every
 * value, and where they part ways. Its lanes may be those of a vector, the threads of a team, or the items of a jam.
 *
 * Both sides of a divergent branch run in turn, while the lanes of the other side are parked. Shapes describe active
 * lanes only, and a `set` must spare parked lanes only if they will read the variable. So the counter of a loop stays
 * uniform inside a divergent branch, and a variable that is dead after a divergent loop is never blended.
 */
import type { ArrayRef, Body, Input, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, leaves, walk } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";
import { type Live, Liveness } from "./liveness.ts";
import {
  blended,
  guess,
  isLinear,
  isUniform,
  join,
  SCATTERED,
  type Shape,
  sameShape,
  shapeOfCompute,
  UNIFORM,
} from "./shapes.ts";

type If = StatementOf<"if">;
type Compute = StatementOf<"compute">;

/** Where differences between lanes come from. */
export interface Seeds {
  input(input: Input): Shape;
  /** Whether lanes that read one element of the array may get different values. By default, if it is private. */
  differs?(array: ArrayRef): boolean;
  /** Whether the lanes are taken to agree on a branch, whatever its condition. The caller sees to it that they do. */
  agree?(branch: If): boolean;
  /** These are the lanes that a `combine` reduces over. */
  readonly combines?: true;
  /** A better shape for an operator on what the inputs determine. The caller sees to it that it holds. */
  assume?(statement: Compute, operands: readonly Shape[]): Shape | undefined;
}

/** One work item at a time: nothing differs. */
export const ALONE = undefined;

/** Seeds for lanes that differ, in no known way, in just these inputs. */
export function differingIn(differs: (input: Input) => boolean): Seeds {
  return { input: (input) => (differs(input) ? SCATTERED : UNIFORM) };
}

/** Most kernels settle within this many walks. */
const DENSE_ROUNDS = 4;

/** An enclosing construct, and what the lanes that are parked at it will read. */
interface Open {
  readonly statement: Statement;
  readonly live: Live;
  parked: boolean;
}

/** Whether the list ends the launch for certain, so that the lanes that enter it need never be accounted for. */
export function alwaysFaults(body: Body): boolean {
  return body.at(-1)?.kind === "fault" && !contains(body, (statement) => statement.kind === "exit");
}

/** A divergent branch's sides in the order in which they run. One that leaves goes first, and so parks nothing. */
export function sidesOf({ yes, no }: If): { first: Body; second: Body; inverted: boolean } {
  const inverted = !alwaysFaults(yes) && (alwaysFaults(no) || (leaves(no) && !leaves(yes)));
  return inverted ? { first: no, second: yes, inverted } : { first: yes, second: no, inverted };
}

export class Uniformity {
  /** The sets that must leave inactive lanes as they are. */
  readonly blends = new Set<Statement>();
  /** The exits that only some lanes may take, and their labels. */
  readonly partialExits = new Set<Statement>();
  readonly partialLabels = new Set<number>();
  /** The statements whose shapes were assumed. */
  readonly assumed: Set<Compute> = new Set();
  readonly liveness: Liveness;
  private readonly early = new Set<number>();
  private readonly partial = new Set<Statement>();
  private readonly escaping = new Map<Statement, Set<number>>();
  private readonly fresh = new Map<Statement, Map<number, Variable>>();
  private readonly shapes = new Map<number, Shape>();
  private readonly open: Open[] = [];
  private readonly seeds: Seeds | typeof ALONE;
  private changed = true;

  constructor(body: Body, seeds: Seeds | typeof ALONE) {
    this.seeds = seeds;
    this.liveness = new Liveness(body);
    for (let round = 1; seeds && this.changed; round++) {
      this.changed = false;
      this.fresh.clear();
      this.list(body);
      if (this.changed && round >= DENSE_ROUNDS) this.propagate(body);
    }
  }

  shape(value: Value | Variable): Shape {
    return ("id" in value && this.shapes.get(value.id)) || UNIFORM;
  }

  isUniform(value: Value | Variable): boolean {
    return isUniform(this.shape(value));
  }

  /** Whether lanes may take different sides of a branch, or leave a block or loop at different times. */
  diverges(statement: Statement): boolean {
    if (statement.kind === "if") return !this.isUniform(statement.args[0]) && !this.seeds?.agree?.(statement);
    return "body" in statement && this.partialLabels.has(statement.label);
  }

  /** Whether only some of the lanes may be active at a statement. Those that have faulted do not count. */
  isPartial(statement: Statement): boolean {
    return this.partial.has(statement);
  }

  /** Whether a value is uniform or linear, and can be worked out from the inputs before a step runs. */
  isEarly(value: Value): boolean {
    return value.kind === "constant" || this.early.has(value.id);
  }

  /** The variables that a construct blends into, though nothing that they held before it matters. */
  startsAfresh(statement: Statement): Iterable<Variable> {
    return this.fresh.get(statement)?.values() ?? [];
  }

  /** The labels outside a construct to which partial exits inside it go. */
  escapes(statement: Statement): readonly number[] {
    return [...(this.escaping.get(statement) ?? [])];
  }

  /** Whether some lanes may leave a loop before others. */
  isUneven(loop: Statement & { readonly label: number }): boolean {
    return this.partialLabels.has(loop.label) || this.escaping.has(loop);
  }

  /** Sparse propagation along def-use chains. A walk alone moves a shape only one place along a loop's delay line. */
  private propagate(body: Body): void {
    const users = new MultiMap<number, Statement>();
    const pending = new Set<Statement>();
    walk(body, (statement) => {
      if (statement.kind === "get") pending.add(statement);
      if ("body" in statement) return;
      for (const used of statement.kind === "get" ? [statement.variable] : statement.args)
        if ("id" in used) users.add(used.id, statement);
    });
    for (const statement of pending) {
      pending.delete(statement);
      for (const defined of statement.kind === "set" ? [statement.variable] : statement.results) {
        const before = this.shape(defined);
        if (statement.kind === "set") this.assign(statement);
        else this.shapes.set(defined.id, this.resultShape(statement));
        if (!sameShape(before, this.shape(defined))) for (const user of users.all(defined.id)) pending.add(user);
      }
    }
  }

  private list(body: Body): void {
    for (const statement of body) {
      if (this.open.some(({ parked }) => parked)) this.partial.add(statement);
      if (statement.kind === "if") this.branch(statement);
      else if ("body" in statement) this.labelled(statement);
      else if (statement.kind === "exit") this.exit(statement);
      else if (statement.kind === "set") this.set(statement);
      else for (const result of statement.results) this.shapes.set(result.id, this.resultShape(statement));
    }
  }

  private resultShape(statement: Statement): Shape {
    const operands = statement.args.map((arg: Value) => this.shape(arg));
    switch (statement.kind) {
      case "compute":
        return this.computed(statement, operands);
      case "input": {
        const shape = this.seeds!.input(statement.input);
        if (shape.exact) this.early.add(statement.results[0].id);
        return shape;
      }
      case "get":
        return this.shape(statement.variable);
      case "load":
        if (this.seeds!.differs?.(statement.array) ?? statement.array.space === "private") return SCATTERED;
        return isUniform(operands[0]!) ? UNIFORM : operands[0]!.stride === 0 ? guess(0) : SCATTERED;
      case "math":
        return operands.every(isUniform) ? UNIFORM : SCATTERED;
      case "combine":
        return this.seeds!.combines || operands.every(isUniform) ? UNIFORM : SCATTERED;
      case "collective":
        return statement.across === "team" && !statement.scans ? UNIFORM : SCATTERED;
      default:
        return SCATTERED;
    }
  }

  private computed(statement: Compute, operands: readonly Shape[]): Shape {
    const usual = shapeOfCompute(statement, operands);
    if (!statement.args.every((arg) => this.isEarly(arg))) return usual;
    const assumed = usual.exact ? undefined : this.seeds!.assume?.(statement, operands);
    if (assumed) this.assumed.add(statement);
    if (assumed || usual.exact) this.early.add(statement.results[0].id);
    return assumed ?? usual;
  }

  private set(statement: StatementOf<"set">): void {
    const { variable } = statement;
    const waiting = this.open.find(({ parked, live }) => parked && this.liveness.has(live, variable))?.statement;
    if (waiting) this.blends.add(statement);
    if (waiting && !this.liveness.has(this.liveness.before(waiting), variable)) {
      this.fresh.set(waiting, (this.fresh.get(waiting) ?? new Map<number, Variable>()).set(variable.id, variable));
    }
    this.assign(statement);
  }

  private assign(statement: StatementOf<"set">): void {
    const { variable } = statement;
    const given = this.shape(statement.args[0]);
    const before = this.shapes.get(variable.id);
    let shape = before ? join(before, given) : given;
    if (this.blends.has(statement)) shape = blended(shape);
    // A linear variable is kept as its first lane's low 32 bits.
    if (variable.type === "i64" && isLinear(shape)) shape = guess(shape.stride);
    if (before && sameShape(before, shape)) return;
    this.shapes.set(variable.id, shape);
    this.changed = true;
  }

  private within(open: Open, body: Body): void {
    this.open.push(open);
    this.list(body);
    this.open.pop();
  }

  private branch(statement: If): void {
    const { first, second } = sidesOf(statement);
    const splits = this.diverges(statement) && !alwaysFaults(first);
    this.within({ statement, parked: splits, live: this.liveness.before(second) }, first);
    this.within({ statement, parked: splits && !leaves(first), live: this.liveness.after(statement) }, second);
  }

  private depthOf(label: number): number {
    return this.open.findLastIndex(({ statement }) => "body" in statement && statement.label === label);
  }

  private labelled(statement: StatementOf<"block" | "loop" | "for">): void {
    if (statement.kind === "for") {
      const [start, , step] = statement.args;
      this.shapes.set(statement.results[0].id, this.isUniform(step) ? this.shape(start) : SCATTERED);
      if (!statement.args.every((arg) => this.isUniform(arg))) this.partialLabels.add(statement.label);
    }
    // From its second trip, a loop starts with the lanes that left in the first one parked.
    const repeats = statement.kind !== "block";
    if (repeats) for (const label of this.escapes(statement)) this.open[this.depthOf(label)]!.parked = true;
    const parked = repeats && this.partialLabels.has(statement.label);
    this.within({ statement, parked, live: this.liveness.after(statement) }, statement.body);
  }

  private exit(statement: StatementOf<"exit">): void {
    const depth = this.depthOf(statement.label);
    const crossed = this.open.slice(depth + 1);
    if (!this.partialExits.has(statement)) {
      if (!crossed.some(({ parked }) => parked)) return;
      this.partialExits.add(statement);
      this.partialLabels.add(statement.label);
      this.changed = true;
    }
    this.open[depth]!.parked = true;
    for (const open of crossed) {
      this.escaping.set(open.statement, (this.escaping.get(open.statement) ?? new Set<number>()).add(statement.label));
    }
  }
}
