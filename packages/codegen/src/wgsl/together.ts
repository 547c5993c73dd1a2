/**
 * WGSL refuses a barrier unless it can prove that the whole team reaches it. So a thread that faults cannot simply
 * stop, and a condition that was read from memory cannot steer the team, even where every thread reads the same.
 */
import {
  type Body,
  type Builder,
  bodiesOf,
  constant,
  contains,
  differingIn,
  isLoop,
  type KernelIR,
  lowerCountedLoops,
  mapBodies,
  rewrite,
  type Statement,
  Uniformity,
  type Variable,
  walk,
} from "@offload-ts/compiler/ir";
import { atomicReadTest } from "../gpu/waiting.ts";

export interface Together {
  /** Here `fault` only records the failure, and other statements follow it. */
  readonly body: Body;
  /** The `if` statements for whose condition the team takes its first thread's word. */
  readonly votes: ReadonlySet<Statement>;
  /** The barriers and votes at which a thread may have faulted. If one has, the team leaves the block `root`. */
  readonly stops: ReadonlySet<Statement>;
  readonly root: number;
}

/** The statements that the whole team must reach together: barriers, what holds one, and exits that skip one. */
export function collective(body: Body): Set<Statement> {
  const found = new Set<Statement>();
  /** The blocks and loops around the walk, which goes backwards, and whether each has a collective statement ahead. */
  const open: { readonly label: number; ahead: boolean }[] = [];

  function visit(statement: Statement): boolean {
    let is = statement.kind === "barrier" || statement.kind === "contribute";
    if (statement.kind === "exit") {
      is = open.slice(open.findLastIndex(({ label }) => label === statement.label)).some(({ ahead }) => ahead);
    } else if (statement.kind === "if") {
      // Neither side lies ahead of the other.
      const before = open.at(-1)?.ahead ?? false;
      for (const side of bodiesOf(statement)) {
        if (open.length > 0) open.at(-1)!.ahead = before;
        is = visitList(side) || is;
      }
    } else if ("body" in statement) {
      open.push({ label: statement.label, ahead: isLoop(statement) && found.has(statement) });
      is = visitList(statement.body);
      open.pop();
    }
    if (is) found.add(statement);
    if (is && open.length > 0) open.at(-1)!.ahead = true;
    return is;
  }

  function visitList(list: Body): boolean {
    return list.reduceRight((any, statement) => visit(statement) || any, false);
  }

  for (let known = -1; known !== found.size; ) {
    known = found.size;
    visitList(body);
  }
  return found;
}

function isFault({ kind }: Statement): boolean {
  return kind === "fault";
}

function harmsAfterFault({ kind }: Statement): boolean {
  return kind === "store" || kind === "atomic" || kind === "log" || kind === "loop" || kind === "for";
}

interface Carrying {
  /** Set in a thread that has faulted. */
  readonly failed: Variable;
  readonly shared: ReadonlySet<Statement>;
  readonly isRead: (atomic: Statement) => boolean;
}

/** A thread that has faulted goes on to the next barrier, where its whole team stops. On the way it changes nothing. */
function carryOn(builder: Builder, body: Body, plan: Carrying): Body {
  const { failed, shared, isRead } = plan;
  const markFailed = (): void => builder.set(failed, constant("bool", 1));
  const emitAll = (list: Body): void => list.forEach(builder.emit, builder);
  const unlessFailed = (emit: () => void): void => builder.if(builder.get(failed), () => {}, emit);

  function guarded(statement: Statement): void {
    const [result] = statement.results;
    if (result !== undefined && isRead(statement)) {
      const [carrier, own] = [builder.variable(result.type), builder.temp(result.type)];
      unlessFailed(() => {
        builder.emit({ ...statement, results: [own] } as Statement);
        builder.set(carrier, own);
      });
      builder.emit({ kind: "get", variable: carrier, args: [], results: [result] });
    } else if (contains([statement], isFault)) {
      builder.block((skip) => {
        const leave = (): void => {
          markFailed();
          builder.exit(skip);
        };
        unlessFailed(() => emitAll(afterEachFault(builder, [statement], leave)));
      });
    } else {
      unlessFailed(() => builder.emit(statement));
    }
  }

  return builder.collect(() => {
    for (const statement of body) {
      if (shared.has(statement)) {
        builder.emit(mapBodies(statement, (inner) => withBarrier(statement, carryOn(builder, inner, plan))));
      } else if (contains([statement], harmsAfterFault)) guarded(statement);
      else emitAll(afterEachFault(builder, [statement], markFailed));
    }
  });
}

/** A fault may be the only way out of a loop, so each round must pass a barrier. */
function withBarrier(construct: Statement, body: Body): Body {
  if (construct.kind !== "loop" || passesBarrier(body)) return body;
  return [{ kind: "barrier", args: [], results: [] }, ...body];
}

function passesBarrier(body: Body): boolean {
  const isOver = (side: Body): boolean => passesBarrier(side) || (side.length === 1 && side[0]!.kind === "exit");
  return body.some((each) => each.kind === "barrier" || (each.kind === "if" && isOver(each.yes) && isOver(each.no)));
}

function afterEachFault(builder: Builder, body: Body, emit: () => void): Body {
  return rewrite(body, (statement) => (isFault(statement) ? [statement, ...builder.collect(emit)] : [statement]));
}

/** What WGSL can prove of a team. It doubts all that is loaded; by vote or by proof, a collective branch goes one way. */
function provenUniformity(body: Body, shared: ReadonlySet<Statement>): Uniformity {
  const byThread = differingIn((input) => input.what === "thread");
  return new Uniformity(body, { ...byThread, differs: () => true, agree: (branch) => shared.has(branch) });
}

/** Only a branch can be voted on, so a collective `for` whose bounds WGSL would doubt is spelt out. So is a 64-bit one. */
function lowerDoubtfulLoops(builder: Builder, body: Body): Body {
  let code = { body, nextId: builder.nextId };
  for (let changed = true; changed; ) {
    const shared = collective(code.body);
    const proven = shared.size > 0 ? provenUniformity(code.body, shared) : undefined;
    const doubtful = new Set<number>();
    walk(code.body, (loop) => {
      if (loop.kind !== "for") return;
      const isDoubted = shared.has(loop) && !loop.args.every((arg) => proven!.isUniform(arg));
      if (isDoubted || loop.results[0].type === "i64") doubtful.add(loop.label);
    });
    code = lowerCountedLoops(code, ({ label }) => doubtful.has(label));
    changed = doubtful.size > 0;
  }
  builder.nextId = code.nextId;
  return code.body;
}

/** The collective branches on a value that WGSL would not know to be the same for the whole team. */
function findVotes(body: Body): Set<Statement> {
  const shared = collective(body);
  if (shared.size === 0) return new Set();
  const proven = provenUniformity(body, shared);
  return new Set([...shared].filter((each) => each.kind === "if" && !proven.isUniform(each.args[0])));
}

/** All barriers but those that follow another with no fault between. */
function findStops(body: Body, stops: Set<Statement>): Set<Statement> {
  let isClear = false;
  for (const statement of body) {
    if (statement.kind === "barrier" && !isClear) stops.add(statement);
    isClear = statement.kind === "barrier" || (isClear && !contains([statement], isFault));
    for (const inner of bodiesOf(statement)) findStops(inner, stops);
  }
  return stops;
}

export function keepTogether(builder: Builder, ir: KernelIR): Together {
  const body = lowerDoubtfulLoops(builder, ir.body);
  const shared = collective(body);
  const split = body.findLastIndex((statement) => shared.has(statement)) + 1;
  const head = body.slice(0, split);
  const stopsAtBarriers = contains(head, isFault);
  const carried = builder.collect(() => {
    if (stopsAtBarriers) {
      const failed = builder.variable("bool");
      builder.set(failed, constant("bool", 0));
      for (const statement of carryOn(builder, head, { failed, shared, isRead: atomicReadTest(ir) }))
        builder.emit(statement);
      builder.block((end) => {
        builder.if(builder.get(failed), () => builder.exit(end));
        emitTail(end);
      });
    } else {
      for (const statement of head) builder.emit(statement);
      builder.block(emitTail);
    }
  });

  /** Past the last barrier, a thread is free to stop. */
  function emitTail(end: number): void {
    for (const statement of afterEachFault(builder, body.slice(split), () => builder.exit(end)))
      builder.emit(statement);
  }

  const whole = lowerDoubtfulLoops(builder, carried);
  const [votes, root] = [findVotes(whole), builder.id()];
  if (!stopsAtBarriers) return { body: whole, votes, stops: new Set(), root };
  const block: Statement = { kind: "block", label: root, body: whole, args: [], results: [] };
  return { body: [block], votes, stops: findStops(whole, new Set(votes)), root };
}
