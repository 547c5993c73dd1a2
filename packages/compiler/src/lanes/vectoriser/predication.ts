/** Predication: one step runs a body once for a vector of work items, with its divergent control flow turned into masks. */
import { alwaysFaults, sidesOf, type Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { constant } from "../../ir/fold.ts";
import type { Body, Statement, StatementOf, Value } from "../../ir/types.ts";
import { contains, freeTemps, leaves, sizeOf } from "../../ir/walk.ts";
import type { Access, AccessGroup, GroupedLoop, Member } from "../analysis/access-groups.ts";
import { isWorthSkipping } from "../analysis/cost-model.ts";
import { hasLoop, needsPoll, tripsBetweenPolls } from "../analysis/counted-loops.ts";
import type { Region } from "../analysis/region.ts";
import type { AtomicUpdates } from "../atomics.ts";
import { isAll, type LaneBuilder, literal } from "../ir/builder.ts";
import { GATHERED_FIELDS, type LaneValue, type LaneVariable } from "../ir/types.ts";
import { emitLoad, emitStore, type PrivateLayout } from "./accesses.ts";
import type { Occupancy, Sampler } from "./adaptive-scalarisation.ts";
import { loadGroup, storeGroup } from "./grouped-accesses.ts";
import { prefetchAhead, prefetchRows } from "./prefetching.ts";
import type { Reductions } from "./reductions.ts";
import { inAllLanes } from "./runtime-checks.ts";
import type { Storage } from "./storage.ts";
import { type Inputs, type Progress, Values } from "./values.ts";

/** What all the steps of a kernel share. */
export interface Context {
  readonly builder: LaneBuilder;
  readonly chunk: LaneValue;
  readonly storage: Storage;
  readonly atomics: AtomicUpdates;
  readonly reductions: Reductions;
  readonly occupancy: Occupancy;
}

/** Which work items a step has. */
export interface Items {
  /** The lanes that have one. There is at least one. */
  readonly mask: LaneValue;
  readonly privates: PrivateLayout;
  readonly inputs: Inputs;
  /** The inputs of one of the step's vectors, given its first lane as an `i64`. */
  readonly inputsFrom?: (lane: LaneValue) => Inputs;
  readonly progress?: Progress;
  /** Which copy of an accumulated array the step updates. */
  readonly turn?: number;
  readonly sample?: Sampler | undefined;
  /** The ids of the arrays whose stores may be non-temporal. */
  readonly streamed?: ReadonlySet<number> | undefined;
}

/** The active lanes at a point. */
interface Flow {
  readonly mask: LaneValue;
  /** Some lane is known to be active. */
  readonly occupied: boolean;
}

type If = StatementOf<"if">;
type Labelled = StatementOf<"block" | "loop">;

export function emitStep(context: Context, region: Region, items: Items): void {
  items.sample?.(region.body, items.mask);
  new Step(context, region, items).list(region.body, { mask: items.mask, occupied: true });
}

class Step {
  private readonly b: LaneBuilder;
  private readonly context: Context;
  private readonly region: Region;
  private readonly uniformity: Uniformity;
  private readonly items: Items;
  private readonly values: Values;
  /** For each access group that has begun, the fields that are loaded already, or not yet stored. */
  private readonly fields = new Map<AccessGroup, LaneValue[]>();
  /** The loop that is being unrolled, and which of its trips. */
  private unrolling: { readonly loop: GroupedLoop; readonly trip: number } | undefined;
  /** The arrays that the present loop prefetches. */
  private prefetched: readonly number[] = [];
  private readonly labels = new Map<number, number>();
  /** For each label with partial exits, the lanes that have not yet taken one. */
  private readonly remaining = new Map<number, LaneVariable>();

  constructor(context: Context, region: Region, items: Items) {
    this.b = context.builder;
    this.context = context;
    this.region = region;
    this.uniformity = region.uniformity;
    this.items = items;
    this.values = new Values(this.b, region, items.mask.lanes, items.progress);
  }

  /** `owner` is the label of the block or loop whose own list this is. */
  list(body: Body, atStart: Flow, owner?: number): void {
    const { b } = this;
    b.block((end) => {
      let flow = atStart;
      body.forEach((statement, at) => {
        if (!flow.occupied && (this.needsALane(statement) || isWorthSkipping(body, at, this.uniformity, b.target))) {
          b.exitUnless(b.any(flow.mask), end);
          flow = { mask: flow.mask, occupied: true };
        }
        flow = this.statement(statement, flow, owner);
      });
    });
  }

  private statement(statement: Statement, flow: Flow, owner?: number): Flow {
    // Otherwise the blend would keep the old value, and its register, alive from the start of the launch.
    for (const variable of this.uniformity.startsAfresh(statement)) {
      this.values.set(variable, constant(variable.type, 0), undefined);
    }
    if (statement.kind === "if") return this.branch(statement, flow, owner);
    if (statement.kind === "block" || statement.kind === "loop") return this.labelled(statement, flow);
    this.simple(statement, flow.mask);
    return flow;
  }

  /** Unrolls a loop so that its accesses form groups. The loop itself follows, as the remainder loop. */
  private unroll(loop: GroupedLoop, flow: Flow, polls: boolean): void {
    const { b, values } = this;
    b.loop((label) => {
      const [count, limit] = [values.peek(loop.counter), values.of(loop.limit)];
      const left = b.convert(b.op("sub", limit, count), "u32");
      const isNearEnd = b.op("or", b.op("le", limit, count), b.op("lt", left, GATHERED_FIELDS));
      b.if(isNearEnd.lanes === 1 ? isNearEnd : b.any(b.op("and", flow.mask, isNearEnd)), () => b.exit(label));
      if (polls) b.poll();
      this.items.sample?.(loop.trip, flow.mask, GATHERED_FIELDS);
      for (let trip = 0; trip < GATHERED_FIELDS; trip++) {
        this.unrolling = { loop, trip };
        for (const statement of loop.trip) this.statement(statement, flow);
        values.forget(loop.trip);
      }
      this.unrolling = undefined;
    });
  }

  private memberOf(access: Statement): Member | undefined {
    const { loop, trip = 0 } = this.unrolling ?? {};
    const group = loop?.groups.get(access);
    return group
      ? { group, field: trip, isLast: trip === GATHERED_FIELDS - 1 }
      : this.region.groups.members.get(access);
  }

  private access(access: Access, mask: LaneValue): void {
    const { b, values, items } = this;
    // Lanes with no work item may write their own private elements, which then hold no stale subnormals to slow a step.
    const isOwn = access.array.space === "private" && mask === items.mask && items.privates.pitch === mask.lanes;
    const active = isOwn && this.uniformity.isUniform(access.args[0]) ? literal("bool", 1, mask.lanes) : mask;
    const site = { values, mask: active, array: this.context.storage.of(access.array), privates: items.privates };
    if (this.prefetched.includes(access.array.id)) prefetchAhead(site, access);
    const member = this.memberOf(access);
    if (!member) {
      if (access.kind === "load") values.define(access.results[0]!, emitLoad(site, access));
      else emitStore(site, access, items.streamed?.has(access.array.id) ?? false);
      return;
    }
    const fields = this.fields.get(member.group) ?? (access.kind === "load" ? loadGroup(site, access, member) : []);
    if (member.isLast) this.fields.delete(member.group);
    else this.fields.set(member.group, fields);
    if (access.kind === "load") values.define(access.results[0]!, fields[member.field]!);
    else fields[member.field] = b.splat(values.of(access.args[1]!), mask.lanes);
    if (access.kind === "store" && member.isLast) storeGroup(site, access, member, fields);
  }

  /** Whether running the statement for no lane at all would do harm. */
  private needsALane(statement: Statement): boolean {
    if (statement.kind === "load" && this.memberOf(statement)?.group.packed === false) return true;
    if (statement.kind === "load" || statement.kind === "store")
      return this.uniformity.shape(statement.args[0]).stride === 0;
    return statement.kind === "loop" || statement.kind === "fault";
  }

  /** The lanes of `flow` that have taken no exit to any of these labels. */
  private without(flow: Flow, labels: readonly number[]): Flow {
    const { b } = this;
    if (labels.length === 0) return flow;
    const mask = labels.reduce((left, label) => b.op("and", left, b.get(this.remaining.get(label)!)), flow.mask);
    return { mask, occupied: false };
  }

  /**
   * Runs a loop's one trip for each vector in turn, if it needs only scalars from outside. Where every lane walks a row,
   * all those of a wide step would be more streams than a prefetcher follows, and more lines than a set of the cache holds.
   */
  private byVector(loop: Labelled, { mask }: Flow): boolean {
    const { b, context, region, items } = this;
    const [counted, width] = [region.loops.get(loop), b.target.vectorBytes / 4];
    if (!counted?.byVector || !items.inputsFrom || !isAll(mask) || mask.lanes === width) return false;
    const { body } = counted.original;
    const outer = freeTemps(body);
    if (!outer.every((temp) => this.uniformity.isUniform(temp))) return false;
    const emitVector = (lane: LaneValue): void => {
      const privates = { ...items.privates, first: b.op("add", items.privates.first, b.convert(lane, "i32")) };
      const own = { mask: literal("bool", 1, width), privates, inputs: items.inputsFrom!(lane) };
      const step = new Step(context, region, own);
      for (const temp of outer) step.values.define(temp, this.values.of(temp));
      step.list(body, { mask: own.mask, occupied: true });
    };
    b.count(literal("i64", 0), literal("i64", mask.lanes), emitVector, width);
    return true;
  }

  private labelled(statement: Labelled, flow: Flow): Flow {
    const { b } = this;
    if (this.byVector(statement, flow)) return flow;
    const counted = this.region.loops.get(statement);
    if (counted) prefetchRows(this.values, this.context.storage, counted);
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
    const escapes = this.uniformity.escapes(statement);
    const grouped = this.region.groups.unrolled.get(statement);
    if (grouped) this.unroll(grouped, flow, polls);
    const remaining = this.uniformity.diverges(statement) && b.variable("bool", flow.mask.lanes);
    if (remaining) {
      this.remaining.set(statement.label, remaining);
      b.set(remaining, flow.mask);
    }
    const outer = this.prefetched;
    const { fixedTrips = Infinity, prefetched = outer } = this.region.loops.get(statement) ?? {};
    this.prefetched = prefetched;
    const { briefTrips, briefStatements } = CPU.polling;
    const isBrief =
      statement.kind === "loop" &&
      !hasLoop(statement.body) &&
      (fixedTrips <= briefTrips || fixedTrips * sizeOf(statement.body) <= briefStatements);
    b[statement.kind](
      (label) => {
        this.labels.set(statement.label, label);
        let inside = flow;
        if (statement.kind === "loop") {
          const { mask, occupied } = this.without(
            remaining ? { mask: b.get(remaining), occupied: false } : flow,
            escapes,
          );
          if (!occupied) b.exitUnless(b.any(mask), label);
          if (polls) b.poll();
          this.items.sample?.(statement.body, mask);
          inside = { mask, occupied: true };
        }
        this.list(statement.body, inside, statement.label);
      },
      isBrief ? fixedTrips : undefined,
    );
    this.prefetched = outer;
    return this.without(flow, escapes);
  }

  private branch(statement: If, flow: Flow, owner: number | undefined): Flow {
    const { b } = this;
    const [condition] = statement.args;
    const { first, second, inverted } = sidesOf(statement);
    const escapes = this.uniformity.escapes(statement);
    const holds = this.values.of(condition);
    const [toFirst, toSecond] = inverted ? [b.op("not", holds), holds] : [holds, b.op("not", holds)];
    if (this.uniformity.isUniform(condition)) {
      b.if(
        toFirst,
        () => this.list(first, flow),
        () => this.list(second, flow),
        alwaysFaults(first),
      );
      return this.without(flow, escapes);
    }
    if (alwaysFaults(first)) {
      this.check(inAllLanes(this.values, condition, inverted), toFirst, first, flow);
      this.list(second, flow);
      return this.without(flow, escapes);
    }
    const sure = isAll(flow.mask) ? this.uniformSide(statement) : undefined;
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
   * Branch versioning: the side that touches memory, and a scalar test that all lanes take it, if there is such a test.
   * It spares a guard inside a loop, as a convolution has for the edges of its image, from masking every trip.
   */
  private uniformSide(statement: If): { side: Body; test: LaneValue } | undefined {
    const sides = [statement.yes, statement.no].filter((side) => contains(side, (each) => "array" in each));
    const [side] = sides;
    if (statement.unlikely || !side || sides.length > 1 || sizeOf(side) > CPU.predication.maxVersioned)
      return undefined;
    if (contains([statement], ({ kind }) => kind === "exit")) return undefined;
    const test = inAllLanes(this.values, statement.args[0], side === statement.yes);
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
    const escapes = this.uniformity.escapes(statement);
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
        values.set(statement.variable, statement.args[0], this.uniformity.blends.has(statement) ? mask : undefined);
        break;
      case "load":
      case "store":
        this.access(statement, mask);
        break;
      case "atomic": {
        const old = this.context.atomics.apply(statement, operands(), mask, this.items.turn ?? 0);
        if (old) values.define(statement.results[0], old);
        break;
      }
      case "contribute":
        this.context.reductions.contribute(statement.reduction, values.of(statement.args[0]), mask);
        break;
      case "combine":
        values.define(statement.results[0], b.reduce(statement.op, b.splat(operands()[0]!, mask.lanes)));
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
        if (statement.args.every((arg) => this.uniformity.isUniform(arg))) fault(operands());
        else b.each(mask, operands(), fault);
        break;
      }
      default:
        throw new TypeError(`A ${statement.kind} statement reached the lanes`);
    }
  }

  private exit(statement: StatementOf<"exit">, mask: LaneValue): void {
    const { b } = this;
    if (this.uniformity.partialExits.has(statement)) {
      const remaining = this.remaining.get(statement.label)!;
      b.set(remaining, b.andNot(b.get(remaining), mask));
    } else {
      b.exit(this.labels.get(statement.label)!);
    }
  }
}
