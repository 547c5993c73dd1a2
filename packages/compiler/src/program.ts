import { type LaunchFacts, type ProgramDescription, programFrom } from "@offload-ts/core/internal";
import { type Access, elementBytes, type Program } from "@offload-ts/core/plugin";
import { codeFrame } from "./diagnostics.ts";
import type { ArrayRef, Body, KernelIR } from "./ir/types.ts";
import { contains, usesF64, walk } from "./ir/walk.ts";
import { contract } from "./passes/contract.ts";
import { overwrites } from "./passes/overwrites.ts";
import { promoteElements } from "./passes/promote.ts";
import { simplify } from "./passes/simplify.ts";
import { type Narrowed, narrow } from "./ranges/narrow.ts";
import type { Plan } from "./ranges/plan.ts";

function accessOf(body: Body, params: KernelIR["params"]): Access[] {
  const access = params.map((): Access => "none");
  walk(body, (statement) => {
    if (!("array" in statement) || statement.array.space !== "global") return;
    const { param } = statement.array;
    access[param] = statement.kind === "load" && access[param] !== "readwrite" ? "read" : "readwrite";
  });
  return access;
}

/** Finishes a kernel for the launches that share a plan, a rank, aliases and alignment. */
export function finishKernel(
  wide: Narrowed,
  plan: Plan,
  { rank, aliases, aligned }: Pick<LaunchFacts, "rank" | "aliases" | "aligned">,
): { ir: KernelIR; description: ProgramDescription } {
  const groupOf = (param: number): number => aliases?.[param] ?? param;
  const written = accessOf(wide.ir.body, wide.ir.params).flatMap((access, param) =>
    access === "readwrite" ? [groupOf(param)] : [],
  );
  const place = (array: ArrayRef, id: number): ArrayRef =>
    array.space === "global"
      ? { ...array, id, group: groupOf(array.param), readOnly: !written.includes(groupOf(array.param)) }
      : { ...array, id };
  const { ir: narrowed, sites, outputs } = narrow({ ...wide, ir: { ...wide.ir, rank, aligned } }, plan, place);
  const simple = simplify(narrowed);
  const promoted = promoteElements(simple);
  const ir = contract(promoted === simple ? simple : simplify(promoted));

  const teamBytes = ir.arrays.map((array) => (array.space === "team" ? array.length * elementBytes(array.element) : 0));
  const description: ProgramDescription = {
    access: accessOf(ir.body, ir.params),
    usesF64: usesF64(ir),
    teamMemoryBytes: teamBytes.reduce((sum, bytes) => sum + Math.ceil(bytes / 16) * 16, 0),
    canFault: contains(ir.body, ({ kind }) => kind === "fault"),
    sites: sites.map(({ code, parts, at }) => ({
      code,
      parts,
      get place(): string {
        return code ? codeFrame(ir.sources, at) : "";
      },
    })),
    outputs,
  };
  return { ir, description };
}

export function makeProgram(wide: Narrowed, plan: Plan, facts: LaunchFacts): Program {
  const { ir, description } = finishKernel(wide, plan, facts);
  return { ...programFrom(ir.name, description, { ir }), overwrites: (param, launch) => overwrites(ir, param, launch) };
}
