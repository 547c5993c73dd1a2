/** One step: a body run once for a vector of work items, with its divergent control flow turned into masks. */

import { alwaysFaults, sidesOf } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { constant } from "../../ir/fold.ts";
import type { Body, Statement, Value } from "../../ir/types.ts";
import { contains, leaves, sizeOf } from "../../ir/walk.ts";
import type { AccessGroups, GroupedLoop, Member } from "../analysis/access-groups.ts";
import type { Analysis } from "../analysis/analysis.ts";
import { hasLoop, isWorthSkipping, needsPoll, tripsBetweenPolls } from "../analysis/cost-model.ts";
import type { Loops } from "../analysis/counted-loops.ts";
import type { AtomicUpdates } from "../atomics.ts";
import { isAll, type LaneBuilder } from "../ir/builder.ts";
import { GATHERED_FIELDS, type LaneValue, type LaneVariable } from "../ir/types.ts";
import { Accesses, type PrivateLayout } from "./accesses.ts";
import type { Pacing } from "./adaptive-scalarisation.ts";
import { GroupedAccesses } from "./grouped-accesses.ts";
import type { Reductions } from "./reductions.ts";
import { Proofs } from "./runtime-checks.ts";
import type { Storage } from "./storage.ts";
import type { Streaming } from "./streaming.ts";
import { type Inputs, type Progress, Values } from "./values.ts";

/** What all the steps of a kernel share. */
export interface Context {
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
  readonly records: AccessGroups;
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
  readonly pacing?: Pacing | undefined;
}

/** The active lanes at a point. */
interface Flow {
  readonly mask: LaneValue;
  /** Some lane is known to be active. */
  readonly occupied: boolean;
}

type If = Extract<Statement, { kind: "if" }>;
type Labelled = Extract<Statement, { kind: "block" | "loop" }>;

export function emitStep(context: Context, region: Region, items: Items): void {
  items.pacing?.note(region.body, items.mask);
  new Step(context, region, items).list(region.body, { mask: items.mask, occupied: true });
}

class Step {
  private readonly b: LaneBuilder;
  private readonly context: Context;
  private readonly region: Region;
  private readonly analysis: Analysis;
  private readonly items: Items;
  private readonly values: Values;
  private readonly accesses: Accesses;
  private readonly records: GroupedAccesses;
  /** The run that is being emitted, and which of its trips. */
  private running: { readonly run: GroupedLoop; readonly trip: number } | undefined;
  private readonly labels = new Map<number, number>();
  /** For each label with partial exits, the lanes that have not yet taken one. */
  private readonly remaining = new Map<number, LaneVariable>();

  constructor(context: Context, region: Region, items: Items) {
    this.b = context.builder;
    this.context = context;
    this.region = region;
    this.analysis = region.analysis;
    this.items = items;
    this.values = new Values(this.b, this.analysis, items.mask.lanes, items.progress);
    this.accesses = new Accesses(this.b, this.analysis, this.values, context.storage, items.privates);
    this.records = new GroupedAccesses(this.b, this.values, context.storage);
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
        flow = this.statement(statement, flow, owner);
      });
    });
  }

  private statement(statement: Statement, flow: Flow, owner?: number): Flow {
    // Otherwise the blend would keep the old value, and its register, alive from the start of the launch.
    for (const variable of this.analysis.startsAfresh(statement)) {
      this.values.set(variable, constant(variable.type, 0), undefined);
    }
    if (statement.kind === "if") return this.branch(statement, flow, owner);
    if (statement.kind === "block" || statement.kind === "loop") return this.labelled(statement, flow);
    this.simple(statement, flow.mask);
    return flow;
  }

  /** The trips of a loop that can be made several at a time. The loop itself follows, and makes the rest. */
  private run(run: GroupedLoop, flow: Flow, polls: boolean): void {
    const { b, values } = this;
    b.loop((label) => {
      const [count, limit] = [values.peek(run.counter), values.of(run.limit)];
      const left = b.convert(b.op("sub", limit, count), "u32");
      const isNearEnd = b.op("or", b.op("le", limit, count), b.op("lt", left, GATHERED_FIELDS));
      b.if(isNearEnd.lanes === 1 ? isNearEnd : b.any(b.op("and", flow.mask, isNearEnd)), () => b.exit(label));
      if (polls) b.poll();
      this.items.pacing?.note(run.trip, flow.mask, GATHERED_FIELDS);
      for (let trip = 0; trip < GATHERED_FIELDS; trip++) {
        this.running = { run, trip };
        for (const statement of run.trip) this.statement(statement, flow);
        values.forget(run.trip);
      }
      this.running = undefined;
    });
  }

  private memberOf(access: Statement): Member | undefined {
    const { run, trip = 0 } = this.running ?? {};
    const record = run?.records.get(access);
    return record
      ? { record, field: trip, isLast: trip === GATHERED_FIELDS - 1 }
      : this.region.records.members.get(access);
  }

  /** Whether running the statement for no lane at all would do harm. */
  private needsALane(statement: Statement): boolean {
    if (statement.kind === "load" && this.memberOf(statement)?.record.packed === false) return true;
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
    const polls = !b.target.needsNoPolls && statement.kind === "loop" && needsPoll(statement, this.region.loops);
    const isShort = polls && flow.mask.lanes === 1 ? this.makesFewTrips(statement) : undefined;
    if (!isShort) return this.version(statement, flow, polls);
    // Loop versioning: a poll would be felt in a scalar inner loop, such as that over a row of a sparse matrix.
    const emit = (polled: boolean) => (): void => {
      this.version(statement, flow, polled);
      this.values.forget(statement.body);
    };
    b.rarely(b.op("not", isShort), emit(true), emit(false));
    return flow;
  }

  /** For a small inner loop, a test on entry that it will end too soon to need a poll. */
  private makesFewTrips(loop: Labelled): LaneValue | undefined {
    const { b, values } = this;
    const counted = this.region.loops.get(loop);
    if (!counted?.isUnit || hasLoop(loop.body) || sizeOf(loop.body) > CPU.predication.maxVersioned) return undefined;
    const [from, to] = [values.peek(counted.counter), values.of(counted.original.args[1])];
    const trips = b.op("sub", b.convert(to, "i64"), b.convert(from, "i64"));
    return b.op("le", trips, tripsBetweenPolls(loop.body, this.region.loops));
  }

  private version(statement: Labelled, flow: Flow, polls: boolean): Flow {
    const { b } = this;
    const escapes = this.analysis.escapes(statement);
    const run = this.region.records.runs.get(statement);
    if (run) this.run(run, flow, polls);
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
        if (polls) b.poll();
        this.items.pacing?.note(statement.body, mask);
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
        alwaysFaults(first),
      );
      return this.without(flow, escapes);
    }
    if (alwaysFaults(first)) {
      this.check(new Proofs(b, this.analysis, this.values).surely(condition, inverted), toFirst, first, flow);
      this.list(second, flow);
      return this.without(flow, escapes);
    }
    const sure = isAll(flow.mask) ? this.sureSide(statement) : undefined;
    if (!sure) return this.split(statement, [toFirst, toSecond], flow, owner);
    b.if(
      sure.test,
      () => this.list(sure.side, flow),
      () => {
        this.values.forget(sure.side);
        this.split(statement, [toFirst, toSecond], flow, owner);
      },
    );
    return flow;
  }

  /**
   * The side of a branch that touches memory, and a scalar test that all lanes take it, if there is such a test. It
   * spares a guard inside a loop, as a convolution has for the edges of its image, from masking every trip.
   */
  private sureSide(statement: If): { side: Body; test: LaneValue } | undefined {
    const sides = [statement.yes, statement.no].filter((side) => contains(side, (each) => "array" in each));
    const [side] = sides;
    if (!side || sides.length > 1 || sizeOf(side) > CPU.predication.maxVersioned) return undefined;
    if (contains([statement], ({ kind }) => kind === "exit")) return undefined;
    const test = new Proofs(this.b, this.analysis, this.values).surely(statement.args[0], side === statement.yes);
    return test.kind === "constant" ? undefined : { side, test };
  }

  /** Runs both sides of a branch in turn, each for its own lanes. */
  private split(
    statement: If,
    [toFirst, toSecond]: readonly [LaneValue, LaneValue],
    flow: Flow,
    owner: number | undefined,
  ): Flow {
    const { b } = this;
    const { first, second } = sidesOf(statement);
    const escapes = this.analysis.escapes(statement);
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
      case "load": {
        const member = this.memberOf(statement);
        const loaded = member ? this.records.load(statement, member, mask) : this.accesses.load(statement, mask);
        values.define(statement.results[0]!, loaded);
        break;
      }
      case "store": {
        const member = this.memberOf(statement);
        if (member) this.records.store(statement, member, mask);
        else this.accesses.store(statement, mask, this.region.streaming?.arrays.has(statement.array.id) ?? false);
        break;
      }
      case "atomic": {
        const old = this.context.atomics.apply(statement, operands(), mask, this.items.turn);
        if (old) values.define(statement.results[0], old);
        break;
      }
      case "contribute":
        this.context.reductions.contribute(statement.reduction, values.of(statement.args[0]), mask);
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
