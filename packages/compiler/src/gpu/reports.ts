/** Spells out what a kernel reports (partial results, faults and log lines) as accesses to its implicit arrays. */
import { allReduce } from "../grid/all-reduce.ts";
import type { GridKernel } from "../grid/layout.ts";
import { constant } from "../ir/fold.ts";
import { teamSize } from "../ir/teams.ts";
import type { StatementOf, Value } from "../ir/types.ts";
import { contains, isCheck, rewrite, walk } from "../ir/walk.ts";
import { wordsOf } from "../sites.ts";
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES } from "./abi.ts";
import { KernelBuilder } from "./builder.ts";
import type { KernelInterface, MachineTarget, TeamIR } from "./target.ts";

function longestLogLine({ body }: TeamIR): number {
  let words = 0;
  walk(body, ({ kind, args }) => {
    if (kind === "log") words = Math.max(words, LOG_LINE.values + args.length);
  });
  return words;
}

export function interfaceOf({ ir, layout }: GridKernel, { accessBytes }: MachineTarget): KernelInterface {
  return {
    layout,
    threads: ir.threads,
    alignment: ir.aligned ? accessBytes : 1,
    canFault: contains(ir.body, ({ kind }) => kind === "fault"),
    reductions: ir.reductions.map(({ type }) => type),
    logLineWords: longestLogLine(ir),
  };
}

export function lowerContributions(ir: TeamIR, { shuffleWidth }: MachineTarget): TeamIR {
  const b = new KernelBuilder({ ...ir, reductions: [] });
  const { threads } = ir;
  const everyone = 2 ** Math.ceil(Math.log2(teamSize(threads)));
  return b.expand("contribute", ({ reduction, args }) => {
    const total = allReduce(b, ir.reductions[reduction]!.op, args[0], everyone, { threads, shuffleWidth });
    b.inFirstThread(() => {
      let [team, teams]: [Value, Value] = [constant("u32", 0), constant("u32", 1)];
      for (const axis of [0, 1, 2] as const) {
        team = b.op("add", team, b.op("mul", teams, b.input({ what: "team", axis }, "u32")));
        teams = b.op("mul", teams, b.input({ what: "extent", axis }, "u32"));
      }
      const words = wordsOf(b, total);
      const index = b.op("add", b.op("mul", teams, 2 * reduction), b.op("mul", team, words.length));
      b.store(b.array("partials"), index, ...words);
    });
  });
}

export function faultWords({ site, args }: StatementOf<"fault">): Value[] {
  return [constant("u32", site), ...args];
}

/** The first thread to set the error word writes the record. */
export function reportFault(b: KernelBuilder, [site, low, high]: readonly Value[], { polling }: MachineTarget): void {
  b.if(b.op("eq", b.exchange("errorWord", 0, 1), 0), () => {
    b.write("faultRecord", FAULT_RECORD.tag, b.scalar("tag"));
    b.write("faultRecord", FAULT_RECORD.site, site!);
    b.write("faultRecord", FAULT_RECORD.low, low!);
    b.write("faultRecord", FAULT_RECORD.high, high!);
    if (!polling) b.write("stopped", 0, 1);
  });
}

/** Independent threads can jump anywhere at no cost to the others, so there all faults share one landing pad. */
export function lowerFaults(ir: TeamIR, target: MachineTarget): TeamIR {
  if (!contains(ir.body, ({ kind }) => kind === "fault")) return ir;
  const body = rewrite(ir.body, (each) => [each.kind === "if" && isCheck(each) ? { ...each, unlikely: true } : each]);
  const b = new KernelBuilder({ ...ir, body });
  if (target.divergence !== "independent") {
    return b.expand("fault", (fault) => {
      reportFault(b, faultWords(fault), target);
      b.halt();
    });
  }
  const carriers = [b.variable("u32"), b.variable("u32"), b.variable("u32")];
  b.block((landing) => {
    const jumping = b.expand("fault", (fault) => {
      for (const [at, word] of faultWords(fault).entries()) b.set(carriers[at]!, word);
      b.exit(landing);
    });
    // The body may end in a statement that must stay last in its list.
    b.block(() => b.emitAll(jumping.body));
    b.halt();
  });
  const words = carriers.map((carrier) => b.get(carrier));
  reportFault(b, words, target);
  b.halt();
  return b.finish();
}

export function lowerLogs(ir: TeamIR, { polling }: MachineTarget): TeamIR {
  const b = new KernelBuilder(ir);
  const lineWords = longestLogLine(ir);
  const one = constant(polling ? "i64" : "u32", 1);
  return b.expand("log", ({ site, args }) => {
    const [array, first] = [b.array("logCounter"), constant("u32", 0)];
    const number = b.result(one.type, { kind: "atomic", op: "add", array, args: [first, one], scope: "system" });
    b.if(b.op("lt", number, MAX_LOG_LINES), () => {
      const line = b.op("mul", b.convert(number, "u32"), lineWords);
      b.write("logLines", b.op("add", line, LOG_LINE.count), args.length);
      for (const [at, word] of args.entries()) b.write("logLines", b.op("add", line, LOG_LINE.values + at), word);
      // The host is watching the mark, and must not see it before the rest.
      b.write("logLines", b.op("add", line, LOG_LINE.mark), site + 1, "system");
    });
  });
}
