/**
 * Operand staging, double buffered. A loop is strip-mined into stages of a few trips. While a team works on one stage from
 * team memory, its threads fetch the next into registers, and then store it in the other buffer; one barrier separates
 * stages. Each item still makes its trips in order, so no result changes. Nothing is padded: past the last trip or item,
 * a thread fetches the last one again, and what it then computes is never stored.
 */
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant, TRUE } from "../ir/fold.ts";
import { isWord, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, Element, Input, LocalArray, LoopHints, StatementOf, Value, Variable } from "../ir/types.ts";
import { rewrite } from "../ir/walk.ts";
import { clearVariables, emitPredicated } from "../passes/predicate.ts";
import { simplify } from "../passes/simplify.ts";
import { inductionAt, tripsOf } from "../passes/unroll.ts";
import type { Cooperative, Item } from "./blocks.ts";
import { type Fetch, type Guard, type Load, type Operand, PADDING, type Staging, WIDE } from "./staged-operands.ts";
import type { Point, Tiles } from "./tiles.ts";

export function bufferFor(b: Builder, { array: { name, element } }: Load, length: number): LocalArray {
  return { id: b.id(), name, space: "team", element: typeOfElement(element) as Element, length };
}

/** Emits a load for the item and trip that the cloner stands for. A speculated one takes any element, if it must. */
export function emitFetch(b: Builder, { load, slice, check, isCertain }: Fetch, cloner: Cloner): Value {
  cloner.body(check ? [...slice, check] : slice);
  const index = cloner.value(load.args[0]);
  b.at = load.at;
  if (isCertain) return b.load(load.array, index);
  const last = b.op("sub", b.input({ what: "length", param: load.array.param }, "i64"), 1);
  const clamped = isWord(index.type)
    ? b.op("min", b.convert(index, "u32"), b.convert(b.op("min", last, 2 ** 32 - 1), "u32"))
    : b.op("max", b.op("min", index, last), 0);
  const { type } = load.results[0]!;
  return b.choose(
    b.op("le", 0, last),
    type,
    () => b.load(load.array, clamped),
    () => constant(type, 0),
  );
}

/** In one turn, each of `count` threads from `first` on fetches a run of an operand, after the `before` of earlier turns. */
interface Share {
  readonly operand: Operand;
  readonly turn: number;
  readonly first: number;
  readonly count: number;
  readonly before: number;
  /** The run's length along the trips, and along the items. */
  readonly tripRun: number;
  readonly placeRun: number;
}

/** Deals out the fetching of a stage, so that operands too small for a whole team go to different threads. */
function sharesOf({ schedule: { threads, items }, operands, depth, storesVectors }: Staging): Share[] {
  const teamSize = threads[0] * threads[1];
  let dealt = 0;
  return operands.flatMap((operand) => {
    const width = threads[operand.side] * items[operand.side];
    const isDeep = operand.along === "trips" && operand.isWide && depth >= WIDE && !storesVectors;
    const [tripRun, placeRun] = isDeep ? [WIDE, 1] : [1, Math.min(WIDE, width)];
    const runs = (depth * width) / (tripRun * placeRun);
    const count = Math.min(runs, teamSize);
    return Array.from({ length: runs / count }, (_, part) => {
      const start = Math.ceil(dealt / count) * count;
      dealt = start + count;
      return {
        operand,
        turn: Math.floor(start / teamSize),
        first: start % teamSize,
        count,
        before: part * count,
        tripRun,
        placeRun,
      };
    });
  });
}

function emitPipeline(b: Builder, staging: Staging, loop: StatementOf<"for">, item: Item): void {
  const { schedule, operands, depth } = staging;
  const { axes, threads, items, aligned } = schedule;
  const { tiles, origin, thread } = item;
  const teamSize = threads[0] * threads[1];
  const trips = tripsOf(b, loop);
  const widthOf = ({ side }: Operand): number => threads[side] * items[side];
  const buffers = new Map(
    operands.map((each) => [each, bufferFor(b, each.load, 2 * depth * (widthOf(each) + PADDING))]),
  );
  const slotOf = (operand: Operand, stage: Value, trip: Value, place: Value): Value => {
    const row = b.op("add", b.op("mul", b.op("and", stage, 1), depth), trip);
    return b.op("add", b.op("mul", row, widthOf(operand) + PADDING), place);
  };
  /** The numbers of a run from `first` on, kept below a limit. If that `isMultiple` of the run, they stay neighbours. */
  function runBelow(first: Value, length: number, limit: Value, isMultiple: boolean): Value[] {
    // The mask changes nothing, but shows later passes the run's alignment.
    const start = isMultiple && b.op("and", b.op("min", first, b.op("sub", limit, length)), 2 ** 32 - length);
    const nth = (step: number): Value =>
      start ? b.op("add", start, step) : b.op("min", b.op("add", first, step), b.op("sub", limit, 1));
    return Array.from({ length }, (_, step) => nth(step));
  }

  /** Emits the loads of a share, and gives what emits its stores. */
  function fetchShare(share: Share, stage: Value, registers: readonly Variable[]): () => void {
    const { operand, tripRun, placeRun, first, count, before } = share;
    const isMine = count === teamSize ? TRUE : b.op("eq", b.op("div", thread, count), first / count);
    const own = b.op("rem", thread, count);
    const isByTrips = operand.along === "trips";
    const inLine = isByTrips ? depth / tripRun : widthOf(operand) / placeRun;
    const slow = b.op("add", b.op("div", own, inLine), Math.floor(before / inLine));
    const fast = b.op("add", b.op("rem", own, inLine), before % inLine);
    const trip = b.op("mul", isByTrips ? fast : slow, tripRun);
    const place = b.op("mul", isByTrips ? slow : fast, placeRun);
    const axis = axes[operand.side];
    const indices = runBelow(b.op("add", origin[axis]!, place), placeRun, tiles.extents[axis]!, aligned[operand.side]);
    const numbers = runBelow(b.op("add", b.op("mul", stage, depth), trip), tripRun, trips, true);
    const elements = numbers.flatMap((number, down) =>
      indices.map((index, across) => ({ number, index, down, across })),
    );
    b.if(isMine, () => {
      for (const [at, { number, index }] of elements.entries()) {
        const input = (given: Input): Value | undefined =>
          given.what === "index" && given.axis === axis ? index : undefined;
        const cloner = new Cloner(b, { input }).bind(loop.results[0], inductionAt(b, loop, number));
        b.set(registers[at]!, emitFetch(b, operand, cloner));
      }
    });
    const store = (): void => {
      for (const [at, { down, across }] of elements.entries()) {
        const slot = slotOf(operand, stage, b.op("add", trip, down), b.op("add", place, across));
        b.store(buffers.get(operand)!, slot, b.get(registers[at]!));
      }
    };
    return () => b.if(isMine, store);
  }

  /** Emits the loads of a stage, and gives what emits its stores. The shares of one turn have the same registers. */
  function fetch(stage: Value): () => void {
    const registers = new Map<string, Variable[]>();
    const stores = sharesOf(staging).map((share) => {
      const { type } = share.operand.load.results[0]!;
      const name = `${share.turn} ${type}`;
      if (!registers.has(name)) {
        registers.set(
          name,
          Array.from({ length: WIDE }, () => b.variable(type)),
        );
        for (const register of registers.get(name)!) b.set(register, constant(type, 0));
      }
      return fetchShare(share, stage, registers.get(name)!);
    });
    return () => {
      for (const store of stores) store();
      b.barrier();
    };
  }

  const moved = new Set(operands.flatMap(({ load, check }) => [load, check]));
  const rest = rewrite(
    loop.body.filter((each) => !moved.has(each)),
    (each) => (moved.has(each) ? [] : [each]),
  );
  const emitTrips = (stage: Value, count: Value | number, hints: LoopHints): void =>
    b.for(
      [0, count],
      (trip) => {
        const cloner = new Cloner(b).bind(
          loop.results[0],
          inductionAt(b, loop, b.op("add", b.op("mul", stage, depth), trip)),
        );
        for (const [operand, buffer] of buffers)
          cloner.bind(operand.load.results[0]!, b.load(buffer, slotOf(operand, stage, trip, item.place(operand.side))));
        cloner.body(rest);
      },
      hints,
    );

  b.if(b.op("ne", trips, 0), () => {
    const stages = b.op("div", trips, depth);
    fetch(constant("u32", 0))();
    b.for([0, stages], (stage) => {
      const storeNext = fetch(b.op("add", stage, 1));
      emitTrips(stage, depth, { unroll: true });
      storeNext();
    });
    if (depth > 1) emitTrips(stages, b.op("rem", trips, depth), { maxTrips: depth - 1 });
  });
}

/** Emits whether an item takes the arm with the loop, given the branch's condition. */
function isTaken(b: Builder, { arm }: Guard, condition: Value): Value {
  return arm === "yes" ? condition : b.op("not", condition);
}

/** An item that is outside the range, or fails a guard, runs the staged loop with the others, and nothing comes of it. */
function emitItem(b: Builder, staging: Staging, item: Item): void {
  const { body, guards, loops, needsStandIn } = staging;
  const { tiles, point, isInside } = item;

  function emitLoop([loop, ...inner]: Staging["loops"], active: Value): void {
    const [next] = inner;
    if (!next) {
      emitPipeline(b, staging, loop!, item);
      // The next run of the loop fills the buffers again.
      if (loops.length > 1) b.barrier();
      return;
    }
    const trip = b.collect(() => {
      for (const statement of loop!.body) {
        if (statement === next) emitLoop(inner, active);
        else emitPredicated(b, statement, active);
      }
    });
    b.emit({ ...loop!, body: trip });
  }

  function emitList(list: Body, [guard, ...inner]: readonly Guard[], active: Value): void {
    const at = list.indexOf(guard?.branch ?? loops[0]!);
    for (const statement of list.slice(0, at)) emitPredicated(b, statement, active);
    if (guard) {
      const { branch, arm } = guard;
      emitList(branch[arm], inner, b.op("and", active, isTaken(b, guard, branch.args[0])));
      b.if(active, () => b.emit({ ...branch, [arm]: [] }));
    } else {
      emitLoop(loops, active);
    }
    b.if(active, () => b.emitAll(list.slice(at + 1)));
  }

  const staged = b.collect(() => {
    clearVariables(b, body);
    emitList(body, guards, isInside);
  });
  const standIn = point.map((index, axis) =>
    needsStandIn ? b.op("min", index, b.op("sub", tiles.extents[axis]!, 1)) : index,
  );
  // With its loads gone, a branch around a product is cheap enough to become a select, which the jam can share.
  const simple = simplify({ body: tiles.bodyAt(standIn, staged), nextId: b.nextId } as Parameters<typeof simplify>[0]);
  b.nextId = simple.nextId;
  b.emitAll(simple.body);
}

export function stagingOf(b: Builder, staging: Staging): Cooperative {
  const { body, guards, loops } = staging;
  function holds(tiles: Tiles, point: Point): Value {
    const cloner = new Cloner(b, { input: tiles.inputsAt(point) });
    return guards.reduce<Value>((all, guard) => {
      cloner.body(guard.slice);
      return b.op("and", all, isTaken(b, guard, cloner.value(guard.branch.args[0])));
    }, TRUE);
  }
  const bypass = rewrite(body, (each) => (each.kind === "for" && each.label === loops[0]!.label ? [] : [each]));
  const guard = guards.length > 0 ? { holds, bypass } : undefined;
  return { run: WIDE, emit: (item) => emitItem(b, staging, item), guard };
}
