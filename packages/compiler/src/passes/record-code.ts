/** Cuts a kernel that reduces a record into the pieces that its `field` statements mark, and emits copies of them. */
import type { Builder } from "../ir/builder.ts";
import { Cloner, type Substitution } from "../ir/cloner.ts";
import type { Body, Constant, Statement, StatementOf, Type, Value, Variable } from "../ir/types.ts";
import { contains, freeTemps, rewrite, walk } from "../ir/walk.ts";
import { wordsOf } from "../sites.ts";
import { keepNeeded } from "./dead-code.ts";

type Marker = StatementOf<"field">;

/** A variable for each field. */
export type RecordVariables = readonly Variable[];

function has(role: Marker["role"]): (statement: Statement) => statement is Marker {
  return (statement): statement is Marker => statement.kind === "field" && statement.role === role;
}

export class RecordCode {
  readonly identity: readonly Value[];
  /** The combiner may not be commutative. */
  readonly isOrdered: boolean;
  /** A work item may give no record, for which the identity stands. */
  readonly isOptional: boolean;
  /** A type that holds the count of the work items. */
  readonly itemType: Type;
  /** Those that `finish` contributes to. */
  readonly reductions: number[] = [];
  readonly #b: Builder;
  readonly #item: Body;
  readonly #combine: Body;
  readonly #finish: Body;

  /** Undefined for a kernel that reduces no record, or that is sure to fail before it does. */
  static of(b: Builder, body: Body): RecordCode | undefined {
    const at = body.findIndex((statement) => contains([statement], has("left")));
    return at < 0 ? undefined : new RecordCode(b, body.slice(0, at), (body[at] as StatementOf<"loop">).body);
  }

  private constructor(b: Builder, item: Body, trip: Body) {
    const lefts = trip.filter(has("left"));
    // The loop may share what it computes from outer values with the body.
    const free = new Set(freeTemps(trip).map(({ id }) => id));
    const shared = keepNeeded(item, ({ results }) => results.some(({ id }) => free.has(id)));
    let itemType: Type = "i64";
    walk(item, (statement) => {
      if (has("item")(statement)) itemType = statement.results[0].type;
    });
    walk(trip, (statement) => statement.kind === "contribute" && this.reductions.push(statement.reduction));
    this.identity = lefts.map(({ args }) => args[1] as Constant);
    this.isOrdered = lefts[0]!.ordered === true;
    this.isOptional = lefts[0]!.optional === true;
    this.itemType = itemType;
    this.#b = b;
    this.#item = item;
    this.#combine = [...shared, ...rewrite(trip, (each) => (each.kind === "contribute" ? [] : [each]))];
    this.#finish = [...shared, ...trip.slice(0, trip.findIndex(has("right")))];
  }

  newVariables(): RecordVariables {
    return this.identity.map(({ type }) => this.#b.variable(type));
  }

  get(record: RecordVariables): Value[] {
    return record.map((variable) => this.#b.get(variable));
  }

  set(record: RecordVariables, values: readonly Value[]): void {
    for (const [at, variable] of record.entries()) this.#b.set(variable, values[at]!);
  }

  /** Runs the work item of that number, and gives its record. */
  item(number: Value, input: NonNullable<Substitution["input"]>): Value[] {
    const given = this.newVariables();
    this.set(given, this.identity);
    this.#copy(this.#item, { item: [number] }, given, input);
    return this.get(given);
  }

  /**
   * Replaces `total` by its combination with a later record. An identity that stands for no record is skipped, as a plain
   * loop would skip it: a user's weighted mean of two identities is 0 / 0.
   */
  combine(total: RecordVariables, right: readonly Value[], mayBeAbsent: boolean): void {
    const b = this.#b;
    const apply = (): void => this.#copy(this.#combine, { left: this.get(total), right }, total);
    if (!mayBeAbsent || !this.isOrdered) {
      apply();
      return;
    }
    const [given, absent] = [right, this.identity].map((record) => record.flatMap((value) => wordsOf(b, value)));
    const differences = given!.map((word, at) => b.op("ne", word, absent![at]!));
    b.if(
      differences.reduce((any, differs) => b.op("or", any, differs)),
      apply,
    );
  }

  /** Contributes the launch's total to the kernel's reductions. */
  finish(total: RecordVariables): void {
    this.#copy(this.#finish, { left: this.get(total) }, []);
  }

  /** A marker takes its value from `operands`, if they have its role, and otherwise gives it to `results`. */
  #copy(
    piece: Body,
    operands: Partial<Record<Marker["role"], readonly Value[]>>,
    results: RecordVariables,
    input?: Substitution["input"],
  ): void {
    const b = this.#b;
    const resolved = rewrite(piece, (statement) => {
      if (statement.kind !== "field") return [statement];
      const { role, field, args, results: marked } = statement;
      return b.collect(() => {
        b.define(marked[0], operands[role]?.[field] ?? args[0]!);
        if (!operands[role]) b.set(results[field]!, b.convert(args[0]!, results[field]!.type));
      });
    });
    const renames = (variable: Variable): boolean => !results.includes(variable);
    // The piece may end in a statement that must stay last in its list.
    b.block(() => new Cloner(b, { renames, ...(input && { input }) }).body(resolved));
  }
}
