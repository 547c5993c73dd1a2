/**
 * Predication, for structured code, where a thread cannot halt while a barrier lies ahead. It is marked as failed instead,
 * and goes on with its effects masked to the next checkpoint, where its whole team leaves. Its loads are not masked, and
 * may be out of range: WebGPU makes those harmless.
 */
import { collectiveStatements } from "../analysis/collective.ts";
import { writes } from "../ir/effects.ts";
import { FALSE, TRUE } from "../ir/fold.ts";
import type { Body, Statement } from "../ir/types.ts";
import { contains, isLoop, mapBodies, rewrite, usedTemps } from "../ir/walk.ts";
import { KernelBuilder } from "./builder.ts";
import { splitAfterMeetings } from "./checkpoints.ts";
import { faultWords, reportFault } from "./reports.ts";
import type { MachineTarget, TeamIR } from "./target.ts";

function halts({ kind }: Statement): boolean {
  return kind === "fault" || kind === "halt";
}

function passesBarrier(body: Body): boolean {
  const isOver = (side: Body): boolean => passesBarrier(side) || (side.length === 1 && side[0]!.kind === "exit");
  return body.some((each) => each.kind === "barrier" || (each.kind === "if" && isOver(each.yes) && isOver(each.no)));
}

export function predicateHalts(ir: TeamIR, target: MachineTarget): TeamIR {
  const [head, tail] = splitAfterMeetings(ir.body);
  if (!contains(head, halts)) return ir;
  const b = new KernelBuilder(ir);
  const collective = collectiveStatements(ir.body);
  const used = usedTemps(ir.body);
  const failed = b.variable("bool");
  const unlessFailed = (build: () => void): void => b.if(b.get(failed), () => {}, build);

  /** A thread that fails in the statement goes to the end of block `skip`, if there is one. */
  function emitFailing(statement: Statement, skip?: number): void {
    const fail = (halt: Statement): void => {
      if (halt.kind === "fault") reportFault(b, faultWords(halt), target);
      b.write("halted", 0, 1);
      b.set(failed, TRUE);
      if (skip !== undefined) b.exit(skip);
    };
    b.emitAll(rewrite([statement], (each) => (halts(each) ? b.collect(() => fail(each)) : [each])));
  }

  function emitMasked(statement: Statement): void {
    if (statement.kind === "atomic" && used.has(statement.results[0].id)) {
      const carrier = b.variable(statement.results[0].type);
      unlessFailed(() => b.set(carrier, b.result(carrier.type, statement)));
      b.emit({ kind: "get", variable: carrier, args: [], results: statement.results });
    } else if (contains([statement], halts)) {
      b.block((skip) => unlessFailed(() => emitFailing(statement, skip)));
    } else {
      unlessFailed(() => b.emit(statement));
    }
  }

  function visit(list: Body, mustMeet: boolean): void {
    // A fault may be the only way out of a loop, so each trip must pass a checkpoint.
    if (mustMeet && !passesBarrier(list)) b.barrier(true);
    for (const statement of list) {
      if (collective.has(statement)) {
        b.emit(mapBodies(statement, (inner) => b.collect(() => visit(inner, statement.kind === "loop"))));
      } else if (contains([statement], (each) => writes(each) || isLoop(each))) emitMasked(statement);
      else emitFailing(statement);
    }
  }

  b.set(failed, FALSE);
  visit(head, false);
  b.if(b.get(failed), () => b.halt());
  return b.finish([...b.list, ...tail]);
}
