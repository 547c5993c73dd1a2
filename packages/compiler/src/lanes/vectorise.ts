import type { KernelIR, Statement } from "../ir/types.ts";
import { contains, rewrite } from "../ir/walk.ts";
import { eliminateCommonSubexpressions } from "../passes/common-subexpressions.ts";
import { LaneBuilder } from "./builder.ts";
import { emitChunks } from "./chunks.ts";
import { loopForm } from "./loop-form.ts";
import { prune, walkLanes } from "./prune.ts";
import { partialTypeOf } from "./reductions.ts";
import { Storage } from "./storage.ts";
import { teamForm } from "./team-form.ts";
import type { LaneArray, LaneFacts, LaneKernel, LaneVariable, Layout, Target } from "./types.ts";

/** No compiler after this one contracts or regroups. */
export function removeFences(ir: KernelIR): KernelIR {
  const isFence = (statement: Statement): statement is Statement & { kind: "compute" } =>
    statement.kind === "compute" && statement.op === "fence";
  if (!contains(ir.body, isFence)) return ir;
  return eliminateCommonSubexpressions({
    ...ir,
    body: rewrite(ir.body, (each) => [isFence(each) ? { ...each, op: "convert" } : each]),
  });
}

export function withoutCode({ scratchBytes, partials, logs, schedule }: LaneKernel): LaneFacts {
  return { scratchBytes, partials, logs, schedule };
}

/** Turns what one work item does into what one thread of a CPU does. */
export function vectorise(ir: KernelIR, target: Target, layout: Layout): LaneKernel {
  const form = (ir.threads ? teamForm : loopForm)(ir, target, layout);
  const builder = new LaneBuilder(target);
  const storage = new Storage(builder, form.privateCopies);
  emitChunks(builder, storage, ir, form);
  const body = prune(builder.body);
  const [arrays, variables] = [new Set<LaneArray>(), new Set<LaneVariable>()];
  let logs = false;
  walkLanes(body, (statement) => {
    if ("array" in statement) arrays.add(statement.array);
    if ("variable" in statement) variables.add(statement.variable);
    logs ||= statement.kind === "log";
  });
  return {
    body,
    arrays: [...arrays],
    variables: [...variables],
    scratchBytes: storage.scratchBytes,
    partials: ir.reductions.map(partialTypeOf),
    logs,
    schedule: form.schedule,
  };
}
