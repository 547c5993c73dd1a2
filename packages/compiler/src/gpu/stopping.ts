/** How threads find out that their launch is over, by a fault or at the host's wish. */

import type { GridLayout } from "../grid/plan.ts";
import { isConvergent } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import { teamSize } from "../ir/teams.ts";
import type { Body, Statement, Value } from "../ir/types.ts";
import { contains, isLoop, mapBodies, rewrite, usedTemps } from "../ir/walk.ts";
import { STREAM_WORDS } from "./abi.ts";
import { KernelBuilder } from "./builder.ts";
import { isAnyMissing } from "./checkpoints.ts";
import type { MachineTarget, TeamIR } from "./target.ts";

const [STOP, RELAY] = [STREAM_WORDS.stop / 4, STREAM_WORDS.relay / 4];

/** A turn by the clock lasts 2^20 nanoseconds. */
const PERIOD_BITS = 20;

/** Teams that are too short to poll test the stop word on entry, and one team in this many polls for them. */
const TEAMS_PER_POLL = 64;

/** Runs `then` if the launch is to stop, after telling the other threads. Only one at a time reads the host's flag. */
export function poll(b: KernelBuilder, { polling }: MachineTarget, then: () => void = () => {}): void {
  const raised = b.variable("bool");
  const [stop, last] = [b.read("errorWord", STOP, "device"), b.read("errorWord", RELAY, "device")];
  const turn = polling === "clock" ? b.op("shr", b.result("u32", { kind: "clock" }), PERIOD_BITS) : 1;
  b.set(raised, b.op("eq", stop, b.scalar("stopId")));
  b.if(b.op("ne", last, turn), () =>
    b.if(b.op("ne", b.exchange("errorWord", RELAY, turn), turn), () => {
      b.set(raised, b.op("ne", b.read("stopFlag", 0, "system"), 0));
      if (polling === "lock") b.write("errorWord", RELAY, 0, "device");
    }),
  );
  b.unlikely(b.get(raised), () => {
    b.write("errorWord", STOP, b.scalar("stopId"), "device");
    then();
  });
}

/** The test of the stream's words may hit the multiprocessor's cache: each launch finds that empty, and its teams' stores show. */
function isOver(b: KernelBuilder, { polling }: MachineTarget): Value {
  if (!polling) return b.op("ne", b.read("stopped", 0), 0);
  const [error, stop] = [b.temp("u32"), b.temp("u32")];
  const args = [constant("u32", 0)] as const;
  b.emit({ kind: "load", array: b.array("errorWord"), args, results: [error, stop], scope: "team" });
  return b.op("or", b.op("eq", stop, b.scalar("stopId")), b.op("ne", error, 0));
}

/** Makes a kernel do nothing once a launch on its stream has faulted, or it has been told to stop. */
export function testOnEntry(ir: TeamIR, layout: GridLayout, target: MachineTarget): TeamIR {
  const b = new KernelBuilder(ir);
  const halt = (): void => b.halt();
  // The answer may change between the tests of two threads, so those that meet must agree on one.
  const mayChange = target.polling || ir.params.some(({ implicit, array }) => implicit && array);
  const mustAgree = mayChange && contains(ir.body, isConvergent);
  if (!mustAgree || target.divergence === "independent") b.if(isOver(b, target), halt);
  else b.inFirstThread(() => b.setWord("halted", isOver(b, target)));
  if (mustAgree) b.if(isAnyMissing(b, teamSize(ir.threads), target), halt);

  if (target.polling) {
    b.inFirstThread(() => {
      const axes = layout.kind === "tiles" ? ([0] as const) : ([0, 1, 2] as const);
      const teams = axes.map((axis): Value => b.input({ what: "team", axis }, "u32"));
      const team = teams.reduce((sum, index) => b.op("add", sum, index));
      // The last team of each run polls, so that small launches never do.
      b.if(b.op("eq", b.op("and", b.op("not", team), TEAMS_PER_POLL - 1), 0), () => poll(b, target));
    });
  }
  return b.finish([...b.list, ...ir.body]);
}

/** Makes a test for a loop that reads atomically, and so may be waiting for another thread. */
function spinTest(body: Body): (statement: Statement) => boolean {
  const used = usedTemps(body);
  const reads = (each: Statement): boolean =>
    each.kind === "atomic" && !each.array.implicit && used.has(each.results[0].id);
  return (statement) => isLoop(statement) && contains(statement.body, reads);
}

/** A thread that spins may be waiting for one that has faulted, so each trip tests the error word. */
export function breakSpinLoops(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const spins = spinTest(ir.body);
  const test = (): void => b.if(b.op("ne", b.read("errorWord", 0, "device"), 0), () => b.halt());
  const body = rewrite(ir.body, (each) => [
    spins(each) ? mapBodies(each, (trip) => [...b.collect(test), ...trip]) : each,
  ]);
  return b.finish(body);
}

/**
 * In lockstep, code that can only lead to a halt may be put off until the rest of the subgroup has ended, which never
 * happens if the rest is waiting for what that code writes. An opaque predicate keeps it where it stands.
 */
export function pinHalts(ir: TeamIR): TeamIR {
  if (!contains(ir.body, isConvergent) && !contains(ir.body, spinTest(ir.body))) return ir;
  const b = new KernelBuilder(ir);
  return b.expand("halt", () => {
    const opaque = b.result("u32", { kind: "compute", op: "fence", args: [constant("u32", 1)] });
    b.if(b.op("ne", opaque, 0), () => b.halt());
  });
}
