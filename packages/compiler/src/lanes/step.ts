/** One step: a body run once for a vector of work items, with its divergent control flow turned into masks. */
import { constant } from "../ir/fold.ts";
import type { Body, Statement, Value } from "../ir/types.ts";
import { leaves } from "../ir/walk.ts";
import { Accesses, type PrivateLayout } from "./access.ts";
import { type Analysis, type If, isDoomed, sidesOf } from "./analysis.ts";
import type { AtomicUpdates } from "./atomics.ts";
import type { LaneBuilder } from "./builder.ts";
import { isWorthSkipping, needsPoll } from "./cost.ts";
import type { Loops } from "./loops.ts";
import { Proofs } from "./proofs.ts";
import type { Reductions } from "./reductions.ts";
import type { Storage } from "./storage.ts";
import type { Streaming } from "./streaming.ts";
import type { LaneValue, LaneVariable } from "./types.ts";
import { type Inputs, type Progress, Values } from "./values.ts";

/** What all the steps of a kernel share. */
export interface Surroundings {
  readonly builder: LaneBuilder;
  readonly storage: Storage;
  readonly atomics: AtomicUpdates;
  readonly reductions: Reductions;
}

/** A body that has no barrier, and what is known of it. */
export interface Region {
  readonly body: Body;
  readonly analysis: Analysis;
  readonly loops: Loops;
  readonly streaming?: Streaming | undefined;
}

/** Which work items a step has. */
export interface Items {
  /** The lanes that have one. There is at least one. */
  readonly mask: LaneValue;
  readonly privates: PrivateLayout;
  readonly inputs: Inputs;
  readonly progress: Progress | undefined;
  /** Which copy of an accumulated array the step updates. */
  readonly turn: number;
}

/** The active lanes at a point. */
interface Flow {
  readonly mask: LaneValue;
  /** Some lane is known to be active. */
  readonly occupied: boolean;
}

type Labelled = Extract<Statement, { kind: "block" | "loop" }>;

export function emitStep(surroundings: Surroundings, region: Region, items: Items): void {
  new Step(surroundings, region, items).list(region.body, { mask: items.mask, occupied: true });
}

class Step {
  private readonly b: LaneBuilder;
  private readonly surroundings: Surroundings;
  private readonly region: Region;
  private readonly analysis: Analysis;
  private readonly items: Items;
  private readonly values: Values;
  private readonly accesses: Accesses;
  private readonly labels = new Map<number, number>();
  /** For each label with partial exits, the lanes that have not yet taken one. */
  private readonly remaining = new Map<number, LaneVariable>();

  constructor(surroundings: Surroundings, region: Region, items: Items) {
    this.b = surroundings.builder;
    this.surroundings = surroundings;
    this.region = region;
    this.analysis = region.analysis;
    this.items = items;
    this.values = new Values(this.b, this.analysis, items.mask.lanes, items.progress);
    this.accesses = new Accesses(this.b, this.analysis, this.values, surroundings.storage, items.privates);
  }

  /** `owner` is the label of the block or loop whose own list this is. */
  list(body: Body, atStart: Flow, owner?: number): void {
    const { b } = this;
    b.block((end) => {
      let flow = atStart;
      body.forEach((statement, at) => {
        if (!flow.occupied && (this.needsALane(statement) || isWorthSkipping(body, at, this.analysis, b.target))) {
          b.exitUnless(b.any(flow.mask), end);
          flow = { mask: flow.mask, occupied: true };
        }
        // Otherwise the blend would keep the old value, and its register, alive from the start of the launch.
        for (const variable of this.analysis.startsAfresh(statement)) {
          this.values.set(variable, constant(variable.type, 0), undefined);
        }
        if (statement.kind === "if") flow = this.branch(statement, flow, owner);
        else if (statement.kind === "block" || statement.kind === "loop") flow = this.labelled(statement, flow);
        else this.simple(statement, flow.mask);
      });
    });
  }

  /** Whether running the statement for no lane at all would do harm. */
  private needsALane(statement: Statement): boolean {
    if (statement.kind === "load" || statement.kind === "store") return this.accesses.needsALane(statement);
    return statement.kind === "loop" || statement.kind === "fault";
  }

  /** The lanes of `flow` that have taken no exit to any of these labels. */
  private without(flow: Flow, labels: readonly number[]): Flow {
    const { b } = this;
    if (labels.length === 0) return flow;
    const mask = labels.reduce((left, label) => b.op("and", left, b.get(this.remaining.get(label)!)), flow.mask);
    return { mask, occupied: false };
  }

  private labelled(statement: Labelled, flow: Flow): Flow {
    const { b } = this;
    const escapes = this.analysis.escapes(statement);
    const remaining = this.analysis.partialLabels.has(statement.label) && b.variable("bool", flow.mask.lanes);
    if (remaining) {
      this.remaining.set(statement.label, remaining);
      b.set(remaining, flow.mask);
    }
    b[statement.kind]((label) => {
      this.labels.set(statement.label, label);
      let inside = flow;
      if (statement.kind === "loop") {
        const { mask, occupied } = this.without(
          remaining ? { mask: b.get(remaining), occupied: false } : flow,
          escapes,
        );
        if (!occupied) b.exitUnless(b.any(mask), label);
        if (needsPoll(statement, this.region.loops, mask.lanes)) b.poll();
        inside = { mask, occupied: true };
      }
      this.list(statement.body, inside, statement.label);
    });
    return this.without(flow, escapes);
  }

  private branch(statement: If, flow: Flow, owner: number | undefined): Flow {
    const { b } = this;
    const [condition] = statement.args;
    const { first, second, inverted } = sidesOf(statement);
    const escapes = this.analysis.escapes(statement);
    const holds = this.values.of(condition);
    const [toFirst, toSecond] = inverted ? [b.op("not", holds), holds] : [holds, b.op("not", holds)];
    if (this.analysis.isUniform(condition)) {
      b.if(
        toFirst,
        () => this.list(first, flow),
        () => this.list(second, flow),
        isDoomed(first),
      );
      return this.without(flow, escapes);
    }
    if (isDoomed(first)) {
      this.check(new Proofs(b, this.analysis, this.values).surely(condition, inverted), toFirst, first, flow);
      this.list(second, flow);
      return this.without(flow, escapes);
    }
    const taken = { mask: b.op("and", flow.mask, toFirst), occupied: false };
    const others = { mask: b.op("and", flow.mask, toSecond), occupied: false };
    const last = first.at(-1);
    // The commonest exit, straight from the list of its label, leaves just the other lanes there.
    const isPlainExit = last?.kind === "exit" && last.label === owner;
    this.list(isPlainExit ? first.slice(0, -1) : first, taken);
    if (isPlainExit) b.set(this.remaining.get(owner)!, others.mask);
    this.list(second, others);
    return leaves(first) && second.length === 0 ? others : this.without(flow, escapes);
  }

  /** Runs `body`, which faults, if any active lane `fails`. There is no need to look when the step is `safe`. */
  private check(safe: LaneValue, fails: LaneValue, body: Body, flow: Flow): void {
    const { b } = this;
    const look = (): void => {
      const mask = b.op("and", flow.mask, fails);
      b.rarely(b.any(mask), () => this.list(body, { mask, occupied: true }));
    };
    if (safe.kind === "constant" && safe.value === 0) look();
    else b.rarely(b.op("not", safe), look);
  }

  private simple(statement: Statement, mask: LaneValue): void {
    const { b, values } = this;
    const operands = (): LaneValue[] => statement.args.map((arg: Value) => values.of(arg));
    switch (statement.kind) {
      case "compute":
        values.compute(statement);
        break;
      case "input":
        values.input(statement, this.items.inputs);
        break;
      case "get":
        values.get(statement.variable, statement.results[0]);
        break;
      case "set":
        values.set(statement.variable, statement.args[0], this.analysis.blends.has(statement) ? mask : undefined);
        break;
      case "load":
        values.define(statement.results[0]!, this.accesses.load(statement, mask));
        break;
      case "store":
        this.accesses.store(statement, mask, this.region.streaming?.arrays.has(statement.array.id) ?? false);
        break;
      case "atomic": {
        const old = this.surroundings.atomics.apply(statement, operands(), mask, this.items.turn);
        if (old) values.define(statement.results[0], old);
        break;
      }
      case "contribute":
        this.surroundings.reductions.contribute(statement.reduction, values.of(statement.args[0]), mask);
        break;
      case "exit":
        this.exit(statement, mask);
        break;
      case "log":
        b.each(mask, operands(), (args) => void b.emit({ kind: "log", site: statement.site, args, results: [] }));
        break;
      case "fault": {
        const fault = ([low, high]: readonly LaneValue[]): undefined =>
          void b.emit({ kind: "fault", site: statement.site, args: [low!, high!], results: [] });
        if (statement.args.every((arg) => this.analysis.isUniform(arg))) fault(operands());
        else b.each(mask, operands(), fault);
        break;
      }
      default:
        throw new TypeError(`A ${statement.kind} statement reached the lanes`);
    }
  }

  private exit(statement: Extract<Statement, { kind: "exit" }>, mask: LaneValue): void {
    const { b } = this;
    if (this.analysis.partialExits.has(statement)) {
      const remaining = this.remaining.get(statement.label)!;
      b.set(remaining, b.andNot(b.get(remaining), mask));
    } else {
      b.exit(this.labels.get(statement.label)!);
    }
  }
}
