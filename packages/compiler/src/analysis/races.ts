/**
 * Proves a race by a witness: two work items whose guards hold, and whose indices reach one element, when they are
 * evaluated on the launch's own values. The search may miss a race, but what it reports is one.
 */

import { isHalf, type LaunchFacts, type NumberType, roundToHalf } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, elementBytes, OffloadError } from "@offload-ts/core/plugin";
import { codeFrame } from "../diagnostics.ts";
import { evaluator, type Scalar } from "../ir/operators.ts";
import type { GlobalArray, Operator } from "../ir/types.ts";
import { type Coordinate, coordinateOf, extentOf, type Setting, valueOfInput } from "./dependence-test.ts";
import { axesOf, type Summary, startOf, type Use, type Verdict, verdictFor } from "./dependences.ts";
import { nameOfElement } from "./element-names.ts";
import type { Node } from "./value-graph.ts";

/** Coordinates that are left out are 0. */
type Point = Readonly<Record<Coordinate, number>>;

type Launch = LaunchFacts & Setting;

/** One access by one work item. */
interface Event {
  readonly use: Use;
  readonly point: Point;
  readonly index: number;
  readonly address: number;
  readonly happens: boolean;
  readonly value: number | undefined;
}

/** The most points that are tried as the partner of one sample. */
const MAX_GUESSES = 32;

/** The value graph knows no BigInt. */
function storedValue(element: GlobalArray["element"], value: number): number {
  return isHalf(element) ? roundToHalf(element, value) : ARRAY_CLASSES[element as NumberType].of(value)[0]!;
}

function eventAt(use: Use, point: Point, launch: Launch): Event {
  const results = new Map<Node, Scalar | undefined>();
  const compute = (node: Node): Scalar | undefined => {
    const { op, type, input, args } = node;
    const coordinate = coordinateOf(node);
    const leaf =
      coordinate === undefined ? (input ? valueOfInput(input, launch) : node.value) : (point[coordinate] ?? 0);
    if (leaf !== undefined) return type === "i64" ? BigInt(leaf) : leaf;
    if (op === "carried") return evaluate(args[0]!) === 0n ? evaluate(args[1]!) : undefined;
    const operands = args.map(evaluate) as [Scalar, Scalar, Scalar];
    return operands.includes(undefined!) ? undefined : evaluator(op as Operator, args[0]!.type, type)(...operands);
  };
  const evaluate = (node: Node): Scalar | undefined =>
    (results.has(node) ? results : results.set(node, compute(node))).get(node);

  const { element, param } = use.array as GlobalArray;
  const [index, stored] = [Number(evaluate(use.index)), use.value && evaluate(use.value)];
  const address = startOf(use, launch) + index * elementBytes(element);
  const isOutside = ([subscript, length]: Use["subscripts"][number]): boolean =>
    evaluate(subscript)! < 0 || evaluate(subscript)! >= evaluate(length)!;
  const isInside = index >= 0 && index < launch.values[param]! && !use.subscripts.some(isOutside);
  const happens = isInside && evaluate(use.guard) === 1;
  const value = stored === undefined ? undefined : storedValue(element, Number(stored));
  return { use, point, index, address, happens, value };
}

/** The first work items, those in the middle and the last, with their neighbours; and the first trips of each loop. */
function samplesOf({ trips }: Use, axes: readonly Coordinate[], launch: Launch): Point[] {
  const places = [() => 0, () => 1, (extent: number) => extent >> 1, (extent: number) => extent - 1];
  const items = places.flatMap((place) => {
    const base = Object.fromEntries(axes.map((axis) => [axis, place(extentOf(axis, launch))]));
    return [base, ...axes.map((axis) => ({ ...base, [axis]: (base[axis]! + 1) % extentOf(axis, launch) }))];
  });
  const later = Object.fromEntries(trips.map(({ id }) => [id, 1]));
  return trips.length > 0 ? [...items, ...items.map((item) => ({ ...item, ...later }))] : items;
}

/** Newton's method: takes the index to be affine near a point, and spends the distance on the longest strides first. */
function* guesses(use: Use, { point, address }: Event, axes: readonly Coordinate[], launch: Launch): Generator<Point> {
  const here = eventAt(use, point, launch).address;
  const strides = [...axes, ...use.trips.map(({ id }) => id)].map((name) => {
    const [now, extent] = [point[name] ?? 0, extentOf(name, launch)];
    const way = now + 1 < extent ? 1 : -1;
    const stride = way * (eventAt(use, { ...point, [name]: now + way }, launch).address - here) || 0;
    return { name, now, extent, way, stride };
  });
  strides.sort((a, b) => Math.abs(b.stride) - Math.abs(a.stride));
  function* spend(at: number, distance: number, partial: Point): Generator<Point> {
    if (at === strides.length) return yield* distance === 0 ? [partial] : [];
    const { name, now, extent, way, stride } = strides[at]!;
    for (const steps of new Set(stride ? [Math.floor(distance / stride), Math.ceil(distance / stride)] : [0, way])) {
      if (now + steps >= 0 && now + steps < extent)
        yield* spend(at + 1, distance - steps * stride, { ...partial, [name]: now + steps });
    }
  }
  // An element of another size may start a little earlier.
  const size = elementBytes(use.array.element);
  let count = 0;
  for (const guess of spend(0, Math.floor((address - here) / size) * size, point)) {
    if (count++ === MAX_GUESSES) return;
    yield guess;
  }
}

function areRacing(a: Event, b: Event, axes: readonly Coordinate[]): boolean {
  const [first, second] = a.address <= b.address ? [a, b] : [b, a];
  if (!a.happens || !b.happens || second.address >= first.address + elementBytes(first.use.array.element)) return false;
  const differing = axes.filter((axis) => a.point[axis] !== b.point[axis]);
  // Within a team, a barrier may come between them.
  if (!differing.some((axis) => a.use.phase === b.use.phase || !`${axis}`.startsWith("thread"))) return false;
  if (a.use.role !== b.use.role) return true;
  const isComparable = a.value !== undefined && b.value !== undefined && a.use.array.element === b.use.array.element;
  return isComparable && !Object.is(a.value, b.value);
}

function findWitness({ suspects }: Verdict, launch: Launch): [Event, Event] | undefined {
  const every = launch.threads ? [...axesOf("team"), ...axesOf("thread")] : axesOf("index");
  const axes = every.filter((axis) => extentOf(axis, launch) > 1);
  for (const pair of suspects) {
    const samples = pair.map((use) => samplesOf(use, axes, launch).map((point) => eventAt(use, point, launch)));
    for (const side of [0, 1]) {
      const other = pair[1 - side]!;
      for (const event of samples[side]!.filter(({ happens }) => happens)) {
        const guessed = Array.from(guesses(other, event, axes, launch), (point) => eventAt(other, point, launch));
        const partner = [...samples[1 - side]!, ...guessed].find((each) => areRacing(event, each, axes));
        if (partner) return side === 0 ? [event, partner] : [partner, event];
      }
    }
  }
  return undefined;
}

const VERBS = { load: "reads", store: "writes", update: "updates", atomic: "updates" };

function explain(summary: Summary, witness: [Event, Event], { rank, values }: Launch): string {
  const { name, sources, threads, declarations } = summary;
  const [first, second] = witness.map(({ use, point, index, value }) => {
    const list = (what: "index" | "team" | "thread", count: number): number[] =>
      axesOf(what).flatMap((axis, at) => (at < count ? (point[axis] ?? 0) : []));
    const item = threads
      ? `thread (${list("thread", 3).join(", ")}) of team (${list("team", rank).join(", ")})`
      : `work item (${list("index", rank)
          .map((each, at) => `${"ijk"[at]} = ${each}`)
          .join(", ")})`;
    const element = nameOfElement(declarations, use.array as GlobalArray, index, values);
    return `${item} ${VERBS[use.role]} ${value === undefined ? "" : `${value} to `}\`${element}\``;
  });
  const [a, b] = witness.map(({ use }) => use) as [Use, Use];
  const overlap = a.array.id === b.array.id ? "" : ", which is the same memory in this launch";
  const advice = witness.every(({ use }) => use.role === "store")
    ? "Give each work item its own element, or let only one of them write it."
    : "Write the results to a separate array, or read them in a later launch. To use a shared element's old value, take it from `atomicAdd` or its like.";
  const frames = new Set([a, b].map(({ at }) => codeFrame(sources, at)));
  return `Kernel "${name}": ${first}, and ${second}${overlap}. Work items run in any order, so the result would be a matter of chance. ${advice}${[...frames].join("")}`;
}

/** For each verdict with suspects, the message of its race, if one was found. */
const messages = new WeakMap<Verdict, string | undefined>();

/** Throws `RACE` for a launch that provably has one. */
export function checkRaces(summary: Summary, facts: LaunchFacts): void {
  const verdict = verdictFor(summary, facts);
  if (verdict.suspects.length === 0 || facts.range.includes(0)) return;
  if (!messages.has(verdict)) {
    const launch = { ...facts, threads: summary.threads };
    const witness = findWitness(verdict, launch);
    messages.set(verdict, witness && explain(summary, witness, launch));
  }
  if (messages.get(verdict)) throw new OffloadError("RACE", messages.get(verdict)!);
}
