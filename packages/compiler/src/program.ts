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

export function accessOf(body: Body, params: KernelIR["params"]): Access[] {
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
): Narrowed {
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
  return { ir: contract(promoted === simple ? simple : simplify(promoted)), sites, outputs };
}

export function factsOf(ir: KernelIR): Omit<ProgramDescription, "sites" | "outputs"> {
  const teamBytes = ir.arrays.map((array) => (array.space === "team" ? array.length * elementBytes(array.element) : 0));
  return {
    access: accessOf(ir.body, ir.params),
    usesF64: usesF64(ir),
    teamMemoryBytes: teamBytes.reduce((sum, bytes) => sum + Math.ceil(bytes / 16) * 16, 0),
    canFault: contains(ir.body, ({ kind }) => kind === "fault"),
  };
}

export function withPlaces(sites: Narrowed["sites"], sources: KernelIR["sources"]): ProgramDescription["sites"] {
  return sites.map(({ code, parts, at }) => ({
    code,
    parts,
    get place(): string {
      return code ? codeFrame(sources, at) : "";
    },
  }));
}

export function describe({ ir, sites, outputs }: Narrowed): ProgramDescription {
  return { ...factsOf(ir), sites: withPlaces(sites, ir.sources), outputs };
}

export function makeProgram(finished: Narrowed): Program {
  const { ir } = finished;
  return {
    ...programFrom(ir.name, describe(finished), { ir }),
    overwrites: (param, launch) => overwrites(ir, param, launch),
  };
}
