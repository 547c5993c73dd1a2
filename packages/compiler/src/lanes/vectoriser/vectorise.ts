import type { KernelIR, Statement } from "../../ir/types.ts";
import { contains, rewrite } from "../../ir/walk.ts";
import { eliminateCommonSubexpressions } from "../../passes/common-subexpressions.ts";
import { LaneBuilder } from "../ir/builder.ts";
import type { LaneArray, LaneFacts, LaneKernel, LaneVariable, Layout, Target } from "../ir/types.ts";
import { prune, walkLanes } from "../passes/clean-up.ts";
import { emitChunks } from "./chunks.ts";
import { mapLoopKernel } from "./loop-kernels.ts";
import { partialTypeOf } from "./reductions.ts";
import { Storage } from "./storage.ts";
import { mapTeamKernel } from "./team-kernels.ts";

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

export function withoutCode({ scratchBytes, partials, logs, geometry }: LaneKernel): LaneFacts {
  return { scratchBytes, partials, logs, geometry };
}

/** Turns what one work item does into what one thread of a CPU does. */
export function vectorise(ir: KernelIR, target: Target, layout: Layout): LaneKernel {
  const mapping = (ir.threads ? mapTeamKernel : mapLoopKernel)(ir, target, layout);
  const builder = new LaneBuilder(target);
  const storage = new Storage(builder, mapping.privateCopies);
  emitChunks(builder, storage, ir, mapping);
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
    geometry: mapping.geometry,
  };
}
