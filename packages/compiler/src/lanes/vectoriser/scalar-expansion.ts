/** Scalar expansion: a value that outlives a phase gets an element for each thread, unless it is cheap to rematerialise. */

import type { Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import type { Builder } from "../../ir/builder.ts";
import { constant } from "../../ir/fold.ts";
import { OPERATORS } from "../../ir/operators.ts";
import type { Body, Input, LocalArray, Statement, Temp, Value, Variable } from "../../ir/types.ts";
import { walk } from "../../ir/walk.ts";

/** Stands for a thread's number within its team, since a team kernel has no `index` of its own. */
export const THREAD_NUMBER: Input = { what: "index", axis: 0 };

/** A value that is the same for the whole team is written to one array and read from another. */
interface Place {
  readonly shared: boolean;
  readonly from: LocalArray;
  readonly to: LocalArray;
}

export class ScalarExpansion {
  private readonly b: Builder;
  private readonly acrossTeam: Uniformity;
  private readonly threads: number;
  private readonly places = new Map<number, Place>();
  /** How to recompute a temp, and in how many statements. */
  private readonly recipes = new Map<number, { readonly statement: Statement; readonly length: number }>();

  constructor(builder: Builder, body: Body, acrossTeam: Uniformity, threads: number) {
    this.b = builder;
    this.acrossTeam = acrossTeam;
    this.threads = threads;
    walk(body, (statement) => {
      if (statement.kind !== "input" && (statement.kind !== "compute" || OPERATORS[statement.op].slow)) return;
      const length = (statement.args as readonly Value[]).reduce((sum, arg) => sum + this.lengthOf(arg), 1);
      if (length <= CPU.maxRematerialised) this.recipes.set(statement.results[0].id, { statement, length });
    });
  }

  /** While a phase runs, later threads must still see what the earlier ones saw. */
  get handovers(): Place[] {
    return [...this.places.values()].filter(({ shared }) => shared);
  }

  private lengthOf(value: Value): number {
    if (value.kind === "constant") return 0;
    return this.recipes.get(value.id)?.length ?? (this.acrossTeam.isUniform(value) ? 1 : Number.POSITIVE_INFINITY);
  }

  /** Whether some phase has loaded this temp. */
  has(temp: Temp): boolean {
    return this.places.has(temp.id);
  }

  /** Emits what gets an earlier phase's temp back. `restored` holds those that the phase has already. */
  restore(value: Value, restored: Map<number, Value>): Value {
    if (value.kind === "constant") return value;
    let copy = restored.get(value.id);
    if (copy) return copy;
    const recipe = this.recipes.get(value.id)?.statement;
    if (recipe?.kind === "compute") {
      const args = recipe.args.map((arg) => this.restore(arg, restored));
      copy = this.b.compute(recipe.op, value.type, args);
    } else {
      copy = recipe?.kind === "input" ? this.b.input(recipe.input, value.type) : this.load(value);
    }
    restored.set(value.id, copy);
    return copy;
  }

  load(owner: Temp | Variable): Value {
    const place = this.placeOf(owner);
    const stored = this.b.load(place.to, this.indexOf(place));
    return owner.type === "bool" ? this.b.op("ne", stored, 0) : stored;
  }

  save(owner: Temp | Variable, value: Value): void {
    const place = this.placeOf(owner);
    const number = owner.type === "bool" ? this.b.select(value, constant("i32", 1), 0) : value;
    this.b.store(place.from, this.indexOf(place), number);
  }

  private indexOf({ shared }: Place): Value {
    return shared ? constant("i32", 0) : this.b.input(THREAD_NUMBER, "i32");
  }

  private placeOf(owner: Temp | Variable): Place {
    let place = this.places.get(owner.id);
    if (!place) {
      const shared = this.acrossTeam.isUniform(owner);
      const element = owner.type === "bool" ? "i32" : (owner.type as LocalArray["element"]);
      const length = shared ? 1 : this.threads;
      const array = (): LocalArray => ({ id: this.b.id(), name: "", space: "team", element, length });
      const from = array();
      place = { shared, from, to: shared ? array() : from };
      this.places.set(owner.id, place);
    }
    return place;
  }
}
