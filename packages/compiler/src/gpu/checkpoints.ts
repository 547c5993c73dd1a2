/**
 * Neither a barrier nor a shuffle waits for a thread that has halted, but the others must not go on without what it was
 * to give them. So where one may be missing there is a checkpoint: a barrier that finds out, and at which all leave.
 */

import { isConvergent } from "../ir/effects.ts";
import { teamSize } from "../ir/teams.ts";
import type { Body, Statement, Value } from "../ir/types.ts";
import { bodiesOf, contains, mapBodies } from "../ir/walk.ts";
import { KernelBuilder } from "./builder.ts";
import type { MachineTarget, TeamIR } from "./target.ts";

/** Meets the aligned group of `among` threads. Where they cannot be counted, one that halts has set a flag. */
export function isAnyMissing(b: KernelBuilder, among: number, { divergence }: MachineTarget): Value {
  if (divergence === "independent") return b.op("ne", b.result("u32", { kind: "arrivals", among }), among);
  if (divergence === "structured") return b.isSet("halted");
  b.barrier();
  return b.op("ne", b.read("halted", 0, "team"), 0);
}

/** In structured code, a thread only sets the flag. */
function halts(statement: Statement): boolean {
  const isFlag = statement.kind === "store" && statement.array.implicit === true && statement.array.name === "halted";
  return isFlag || statement.kind === "halt" || statement.kind === "fault";
}

/** Whether a thread may halt in the list without a barrier coming straight after, as one does after a team's poll. */
function loses(list: Body): boolean {
  const isCaught = (at: number): boolean =>
    list[at + 1]?.kind === "barrier" && !contains([list[at]!], (each) => each.kind === "exit" || isConvergent(each));
  return list.some((statement, at) => (halts(statement) || bodiesOf(statement).some(loses)) && !isCaught(at));
}

/** A list up to the last place where threads meet, and the rest, in which each is free to halt. */
export function splitAfterMeetings(body: Body): [head: Body, tail: Body] {
  const split = body.findLastIndex((statement) => contains([statement], isConvergent)) + 1;
  return [body.slice(0, split), body.slice(split)];
}

export function insertCheckpoints(ir: TeamIR, target: MachineTarget): TeamIR {
  const [head, tail] = splitAfterMeetings(ir.body);
  if (!contains(head, halts)) return ir;
  const b = new KernelBuilder(ir);
  const { divergence, shuffleWidth = 1 } = target;
  const size = teamSize(ir.threads);
  const run = divergence === "independent" && size % shuffleWidth === 0 ? shuffleWidth : size;
  const needed: Partial<Record<Statement["kind"], number>> = {
    barrier: size,
    shuffle: run,
    collective: run,
    loadMatrices: run,
    multiplyMatrices: run,
  };
  const atStart = loses(head) ? 0 : size;

  function visit(list: Body, end: number): void {
    /** The size of the group that is known to be whole. */
    let whole = atStart;
    for (const statement of list) {
      const among = needed[statement.kind] ?? 0;
      const isChecked = among > whole;
      b.at = statement.at;
      if (isChecked) {
        // A `uniformLoad` orders no global array.
        if (statement.kind === "barrier" && divergence === "structured" && !statement.teamArraysOnly) b.emit(statement);
        b.if(isAnyMissing(b, among, target), () => b.exit(end));
        whole = among;
        if (statement.kind === "barrier") continue;
      }
      if (divergence === "lockstep" && halts(statement)) b.exchange("halted", 0, 1);
      b.emit(mapBodies(statement, (inner) => b.collect(() => visit(inner, end))));
      if (loses([statement])) whole = 0;
    }
  }

  // Threads leave by a block that is not last, since WGSL takes none to meet again after a construct with a `return`.
  b.block((end) => {
    visit(head, end);
    b.emitAll(tail);
  });
  b.halt();
  return b.finish();
}
