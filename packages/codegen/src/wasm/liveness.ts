import type { LaneBody, LaneStatement, LaneTemp, LaneValue, LaneVariable } from "@offload-ts/compiler/lanes";
import { bodiesOf, CPU } from "@offload-ts/compiler/lanes";

/** What needs locals. */
export type Name = LaneTemp | LaneVariable;

export interface Liveness {
  /** The ids whose values matter at the start of each loop, and of what encloses a loop. */
  readonly before: ReadonlyMap<LaneStatement, ReadonlySet<number>>;
  /** The statements that are or enclose loops that can stop, with the first and last of those, counted from 1. */
  readonly loops: ReadonlyMap<LaneStatement, readonly [first: number, last: number]>;
  /** Names whose spans do not overlap may share locals. A span from 0 relies on its locals starting as zero. */
  readonly spans: readonly Span[];
  /** The ids that are kept in the frame instead of in locals. They are in no set of `before`. */
  readonly resident: ReadonlySet<number>;
}

export interface Span {
  readonly name: Name;
  start: number;
  end: number;
}

export function endsEarly(body: LaneBody): boolean {
  const kind = body.at(-1)?.kind;
  return kind === "exit" || kind === "fault";
}

export function analyse(body: LaneBody): Liveness {
  const loops = numberLoops(body);
  const { before, atEntry, resident } = solve(body, loops);
  return { before, loops, resident, spans: measureSpans(body, before, atEntry) };
}

function numberLoops(body: LaneBody): Liveness["loops"] {
  const loops = new Map<LaneStatement, readonly [number, number]>();
  let count = 0;
  const visit = (statement: LaneStatement): void => {
    const first = count + 1;
    if (statement.kind === "loop" && !statement.maxTrips) count++;
    for (const inner of bodiesOf(statement)) inner.forEach(visit);
    if (count >= first) loops.set(statement, [first, count]);
  };
  body.forEach(visit);
  return loops;
}

/** Backward data flow, repeated until nothing more is live at the start of any loop. */
function solve(
  body: LaneBody,
  loops: Liveness["loops"],
): Pick<Liveness, "before" | "resident"> & { atEntry: Set<number> } {
  const before = new Map<LaneStatement, Set<number>>();
  const afterLabel = new Map<number, Set<number>>();
  const resident = new Set<number>();
  let changed = true;

  function use(live: Set<number>, names: readonly (LaneValue | LaneVariable)[]): Set<number> {
    for (const name of names) if ("id" in name && !resident.has(name.id)) live.add(name.id);
    return live;
  }
  /** The names that came in first are those whose last use is furthest away. */
  function evict(live: Set<number>): void {
    for (const id of [...live].slice(0, -CPU.wasm.leftLive)) {
      live.delete(id);
      resident.add(id);
    }
  }

  /** Both may change the set that they are given. */
  const throughBody = (list: LaneBody, after: Set<number>): Set<number> => list.reduceRight(through, after);
  function through(after: Set<number>, statement: LaneStatement): Set<number> {
    for (const result of statement.results) after.delete(result.id);
    const live = throughInside(after, statement);
    use(live, statement.args);
    if (live.size > CPU.wasm.maxLive && loops.has(statement)) evict(live);
    const repeats = statement.kind === "loop";
    if (repeats && live.size !== before.get(statement)?.size) changed = true;
    if (repeats || loops.has(statement)) before.set(statement, new Set(live));
    return live;
  }
  function throughInside(live: Set<number>, statement: LaneStatement): Set<number> {
    switch (statement.kind) {
      case "get":
        return use(live, [statement.variable]);
      case "set":
        live.delete(statement.variable.id);
        return live;
      case "exit":
        return new Set(afterLabel.get(statement.label));
      case "fault":
        return new Set();
      case "block":
        afterLabel.set(statement.label, live);
        return throughBody(statement.body, new Set(live));
      case "loop":
        afterLabel.set(statement.label, live);
        return throughBody(statement.body, new Set(before.get(statement)));
      case "if": {
        const yes = throughBody(statement.yes, new Set(endsEarly(statement.yes) ? [] : live));
        const no = throughBody(statement.no, live);
        for (const id of yes) no.add(id);
        return no;
      }
      default:
        return live;
    }
  }

  let atEntry = new Set<number>();
  while (changed) {
    changed = false;
    const evicted = resident.size;
    atEntry = throughBody(body, new Set());
    if (resident.size > evicted) {
      before.clear();
      changed = true;
    }
  }
  return { before, atEntry, resident };
}

/** A span covers every mention of its name, and the whole of each loop at whose start the name is live. */
function measureSpans(body: LaneBody, before: Liveness["before"], atEntry: ReadonlySet<number>): Span[] {
  const spans = new Map<number, Span>();
  let position = 0;
  const mention = (name: LaneValue | LaneVariable): void => {
    if (!("id" in name)) return;
    const span = spans.get(name.id);
    if (span) span.end = position;
    else spans.set(name.id, { name, start: atEntry.has(name.id) ? 0 : position, end: position });
  };
  const visit = (statement: LaneStatement): void => {
    const start = ++position;
    statement.args.forEach(mention);
    statement.results.forEach(mention);
    if ("variable" in statement) mention(statement.variable);
    for (const inner of bodiesOf(statement)) inner.forEach(visit);
    if (statement.kind === "loop") repeats.push([statement, start, position]);
  };
  const repeats: [statement: LaneStatement, start: number, end: number][] = [];
  body.forEach(visit);
  for (const [statement, start, end] of repeats) {
    for (const id of before.get(statement)!) {
      const span = spans.get(id)!;
      span.start = Math.min(span.start, start);
      span.end = Math.max(span.end, end);
    }
  }
  return [...spans.values()];
}
