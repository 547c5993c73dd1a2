/**
 * Dependence analysis between work items. A kernel's accesses are summarised once, as plain data. Each launch tests the
 * summary on its own values, in the calling thread, since `y[i * w + j]` is distinct only if `w` is at least the extent of
 * `j`. Pairs of accesses are cleared in stages, each of which knows more of the launch, and is remembered for what it knew.
 */

import type { Declaration, LaunchFacts } from "@offload-ts/core/internal";
import type { ArrayRef, KernelIR, Position, Statement } from "../ir/types.ts";
import { MultiMap } from "../multimap.ts";
import { exposeUpdates } from "../passes/tail-duplication.ts";
import { type Footprint, mayMeet, type Setting, type Space } from "./dependence-test.ts";
import { findUpdates, isUnused } from "./updates.ts";
import { Uses } from "./uses.ts";
import { type Access, MAYBE, type Node, type Reference, reachableFrom, ValueGraph } from "./value-graph.ts";

export interface Use extends Reference, Pick<Footprint, "spread"> {
  readonly array: ArrayRef;
  readonly role: "load" | "store" | "atomic" | "update";
  /** What a store writes, if the launch's values give it. */
  readonly value: Node | undefined;
  /** The names of the updates that it stands for. */
  readonly updates: readonly string[];
  /** Through a view, the parts of its index that are checked, with their lengths. It happens only if they pass. */
  readonly subscripts: readonly (readonly [subscript: Node, length: Node])[];
  readonly at: Position | undefined;
}

export interface Summary extends Pick<KernelIR, "name" | "threads" | "sources"> {
  /** Those that may call for an atomic, or prove a race. */
  readonly uses: readonly Use[];
  /** The stores, outside loops, to arrays that nothing reads. */
  readonly fills: readonly Use[];
  /** For messages. */
  readonly declarations: readonly Declaration[];
}

export type Pair = readonly [Use, Use];

/** More accesses than this that are a constant apart are tested as one. */
const MAX_NEIGHBOURS = 8;
/** Past this many pairs, updates are taken to collide and no race is sought. */
const MAX_PAIRS = 256;
const MAX_REMEMBERED = 512;

function isKnown({ array, index, guard }: Use): boolean {
  return array.space === "global" && index.isKnown && guard.isKnown;
}

function hullOf(neighbours: (readonly [offset: number, use: Use])[]): Use {
  const uses = neighbours.sort(([a], [b]) => a - b).map(([, use]) => use);
  const [first] = uses as [Use];
  return {
    ...first,
    spread: neighbours.at(-1)![0] - neighbours[0]![0],
    guard: uses.every(({ guard }) => guard === first.guard) ? first.guard : MAYBE,
    phase: uses.every(({ phase }) => phase === first.phase) ? first.phase : [0, Infinity],
    updates: uses.flatMap(({ updates }) => updates),
  };
}

/** It takes wide IR with counted loops. Whether arrays overlap is left to each launch. */
export function summarise(ir: KernelIR, checked: boolean, declarations: readonly Declaration[] = []): Summary {
  const { body, name, threads, sources } = exposeUpdates(ir);
  const graph = new ValueGraph(body);
  const chains = new Uses(body);
  const updates = checked ? findUpdates(graph, chains) : [];
  const names = new Map(updates.flatMap(({ stores, name }) => stores.map((store) => [store as Statement, name])));
  const absorbed = new Set<Statement>(updates.flatMap((each) => (each.isOrdered || each.isObserved ? [] : each.loads)));
  const useOf = ({ statement, index, guard, trips, phase }: Access): Use => {
    const { array, kind, args, at } = statement;
    const update = names.get(statement);
    const value = kind === "store" && graph.of(args[1]!).isKnown ? graph.of(args[1]!) : undefined;
    const [role, updates] = update ? (["update", [update]] as const) : [kind, []];
    const parts = statement.inBounds && index.isKnown ? [...reachableFrom([index])] : [];
    const checks = parts.flatMap((part) => graph.lengths.all(part).map((length) => [part, length] as const));
    const subscripts = checks.filter(([, length]) => length.isKnown);
    return { array, role, index, spread: 0, guard, trips, phase, value, updates, subscripts, at };
  };

  const clusters = new MultiMap<string, [number, Use]>();
  for (const access of checked ? graph.accesses : []) {
    const use = useOf(access);
    // A load of what the work item has just stored is a race only if that store is one.
    if (absorbed.has(access.statement) || (use.role === "load" && access.forwarded?.isKnown)) continue;
    if ((use.role === "load" || use.role === "store") && !isKnown(use)) continue;
    if (use.role === "load" && isUnused(access.statement, chains)) continue;
    clusters.add(`${use.role} ${access.base}`, [access.offset, use]);
  }
  const uses = [...clusters.values()].flatMap((all) =>
    all.length > MAX_NEIGHBOURS ? hullOf(all) : all.map(([, use]) => use),
  );
  const read = new Set(
    graph.accesses.flatMap(({ statement }) => (statement.kind === "store" ? [] : statement.array.id)),
  );
  const fills = graph.accesses.filter(({ statement, trips }) => !read.has(statement.array.id) && trips.length === 0);
  return { name, threads, sources, declarations, uses, fills: threads ? [] : fills.map(useOf).filter(isKnown) };
}

function paramsIn(nodes: Iterable<Node>): number[] {
  return [...reachableFrom(nodes)].flatMap(({ input }) => (input && "param" in input ? input.param : []));
}

/** The parameters that can decide which updates collide. */
export function paramsOfSummary({ uses }: Summary): number[] {
  return paramsIn(
    uses.flatMap(({ index, guard, role }) => (role === "update" || role === "atomic" ? [index, guard] : [])),
  );
}

function mayCollide([a, b]: Pair): boolean {
  return [a, b].every(({ role }) => role === "update" || role === "atomic");
}

/** Whether it is a race for the two to meet, or may be one by the values that they store. */
function mayRace([a, b]: Pair): boolean {
  if (!isKnown(a) || !isKnown(b) || a.role === "atomic" || b.role === "atomic") return false;
  if (a.role !== b.role) return true;
  return a.value !== undefined && b.value !== undefined && !(a.value === b.value && a.value.isUniform);
}

export function axesOf(what: "index" | "team" | "thread"): string[] {
  return [0, 1, 2].map((axis) => `${what} ${axis}`);
}

/** Which work items may run the two at once. */
function spaceOf([a, b]: Pair, { threads }: Setting): Space {
  if (!threads) return { distinct: axesOf("index"), common: [] };
  const inTeam = a.phase[0] <= b.phase[1] && b.phase[0] <= a.phase[1] ? axesOf("thread") : [];
  return a.array.space === "team"
    ? { distinct: inTeam, common: axesOf("team") }
    : { distinct: [...axesOf("team"), ...inTeam], common: [] };
}

/** In bytes, from the start of the first array that it overlaps. */
export function startOf({ array }: Use, { starts }: Pick<LaunchFacts, "starts">): number {
  return (array.space === "global" && starts?.[array.param]) || 0;
}

/** What is left after a stage. */
export interface Verdict {
  /** The names of the updates that may collide. */
  readonly collisions: readonly string[];
  /** The pairs that may meet, and those of them that may race. */
  readonly pairs: readonly Pair[];
  readonly suspects: readonly Pair[];
  /** For each later stage, the parameters that it knows. */
  readonly stages: readonly (readonly number[])[];
}

type Placement = Pick<LaunchFacts, "rank" | "aliases" | "starts">;

function refine(pairs: readonly Pair[], setting: Setting, placement: Placement, untested: readonly string[]): Verdict {
  const left = pairs.filter((pair) => {
    const isPlaced = pair[0].array.id === pair[1].array.id || placement.starts !== undefined;
    const [first, second = first] = [...new Set(pair)].map(
      (use): Footprint => ({
        ...use,
        element: use.array.element,
        start: isPlaced ? startOf(use, placement) : undefined,
      }),
    ) as [Footprint, Footprint?];
    return mayMeet(first, second, spaceOf(pair, setting), setting);
  });
  const roots = left.flat().flatMap(({ index, guard, value }) => [index, guard, value ?? index]);
  const factors = [...reachableFrom(roots)].flatMap(({ op, args }) => {
    if (op === "mul") return args.some((arg) => arg.op === "constant") ? [] : args.filter((arg) => arg.isUniform);
    return op === "div" || op === "rem" ? args.slice(1) : [];
  });
  const suspects = left.filter(mayRace);
  const lengths = suspects.flat().flatMap(({ array }) => (array.space === "global" ? array.param : []));
  const limits = paramsIn(suspects.flat().flatMap(({ subscripts }) => subscripts.map(([, length]) => length)));
  const colliding = left.filter(mayCollide).flatMap(([a, b]) => [...a.updates, ...b.updates]);
  const collisions = [...new Set([...untested, ...colliding])].sort();
  return {
    collisions,
    pairs: left,
    suspects,
    stages: [paramsIn(factors), [...paramsIn(roots), ...lengths, ...limits]],
  };
}

/** The first stage, which holds for all launches of that rank and aliasing. Without `starts`, overlaps are anywhere. */
export function verdictForAll({ uses, threads }: Summary, placement: Placement): Verdict & { untested: string[] } {
  const memoryOf = ({ array }: Use): number =>
    array.space === "global" ? -1 - (placement.aliases?.[array.param] ?? array.param) : array.id;
  const writers = uses.filter(({ role }) => role === "store" || role === "update");
  const ordered = [...writers, ...uses.filter(({ role }) => role === "load" || role === "atomic")];
  const [pairs, untested]: [Pair[], string[]] = [[], []];
  for (const [at, writer] of writers.entries()) {
    for (let next = at; next < ordered.length && pairs.length < MAX_PAIRS; next++) {
      const pair = [writer, ordered[next]!] as const;
      if (memoryOf(writer) === memoryOf(pair[1]) && (mayCollide(pair) || mayRace(pair))) pairs.push(pair);
    }
    if (pairs.length === MAX_PAIRS) untested.push(...writer.updates);
  }
  return { ...refine(pairs, { rank: placement.rank, threads }, placement, untested), untested };
}

const remembered = new WeakMap<Summary, Map<string | number, Verdict>>();

/**
 * The second stage knows the range and the scalars that scale an index, and the third all that matters. So a kernel such
 * as `y[i] += x[i]` costs a launch one look-up, and a count of time steps costs it no test.
 */
export function verdictFor(summary: Summary, launch: LaunchFacts): Verdict {
  const { rank, range, values, aliases, starts } = launch;
  const verdicts = remembered.get(summary) ?? remembered.set(summary, new Map()).get(summary)!;
  let key = aliases ? `${rank} ${aliases} ${starts}` : rank;
  if (verdicts.size > MAX_REMEMBERED) verdicts.clear();
  if (!verdicts.has(key)) verdicts.set(key, verdictForAll(summary, launch));
  const first = verdicts.get(key) as ReturnType<typeof verdictForAll>;
  let verdict: Verdict = first;
  for (let stage = 0; stage < 2 && verdict.pairs.length > 0; stage++) {
    const known = verdict.stages[stage]!;
    if (stage > 0 && verdict.suspects.length === 0 && known.every((param) => first.stages[0]!.includes(param))) break;
    key = `${key}|${range[0]} ${range[1]} ${range[2]}`;
    for (const param of known) key += ` ${values[param]}`;
    if (!verdicts.has(key)) {
      const some = values.map((value, param) => (known.includes(param) ? value : undefined));
      const setting = { rank, threads: summary.threads, range, values: some };
      verdicts.set(key, refine(verdict.pairs, setting, launch, first.untested));
    }
    verdict = verdicts.get(key)!;
  }
  return verdict;
}
