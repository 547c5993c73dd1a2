import { type ProgramDescription, programFrom, suppliedParams } from "@offload-ts/core/internal";
import { type Access, elementBytes, type Program } from "@offload-ts/core/plugin";
import { codeFrame } from "./diagnostics.ts";
import type { Body, KernelIR } from "./ir/types.ts";
import { contains, usesF64, walk } from "./ir/walk.ts";
import type { KernelModule } from "./kernel-module.ts";

export function accessOf(body: Body, params: KernelIR["params"]): Access[] {
  const access = params.map((): Access => "none");
  walk(body, (statement) => {
    if (!("array" in statement) || statement.array.space !== "global") return;
    const { param } = statement.array;
    access[param] = statement.kind === "load" && access[param] !== "readwrite" ? "read" : "readwrite";
  });
  return access;
}

export function factsOf(ir: KernelIR): Omit<ProgramDescription, "sites" | "outputs"> {
  const teamBytes = ir.arrays.map((array) => (array.space === "team" ? array.length * elementBytes(array.element) : 0));
  return {
    access: accessOf(ir.body, ir.params).slice(0, ir.params.length - suppliedParams(ir).length),
    ...(ir.passes && { passes: ir.passes }),
    ...(ir.seeded && { seeded: true }),
    usesF64: usesF64(ir),
    teamMemoryBytes: teamBytes.reduce((sum, bytes) => sum + Math.ceil(bytes / 16) * 16, 0),
    canFault: contains(ir.body, ({ kind }) => kind === "fault"),
  };
}

export function withPlaces(sites: KernelModule["sites"], sources: KernelIR["sources"]): ProgramDescription["sites"] {
  return sites.map(({ code, parts, level, at }) => ({
    code,
    parts,
    ...(level && { level }),
    get place(): string {
      return code ? codeFrame(sources, at) : "";
    },
  }));
}

export function describe({ ir, sites, outputs }: KernelModule): ProgramDescription {
  return { ...factsOf(ir), sites: withPlaces(sites, ir.sources), outputs };
}

export function makeProgram(finished: KernelModule): Program {
  const { ir } = finished;
  return programFrom(ir.name, describe(finished), { ir });
}
