/** Usage: compile FORMAT COUNT. Compiles the kernel that many times, from its text, and prints the milliseconds of each. */
import { emitPtx } from "@offload-ts/codegen/ptx";
import { emitWasm, WASM_TARGET } from "@offload-ts/codegen/wasm";
import { emitWgsl } from "@offload-ts/codegen/wgsl";
import { kernel } from "@offload-ts/compiler";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { toLanes } from "@offload-ts/compiler/lanes";
import { DEFINITION, type LaunchFacts } from "@offload-ts/core/internal";
import { params, shade } from "./spheres.ts";

const EMITTERS: Readonly<Record<string, (ir: KernelIR) => unknown>> = {
  PTX: (ir) => emitPtx(ir, { capability: 90, teamMemoryBytes: 49152 }),
  WGSL: (ir) => emitWgsl(ir, { teamMemoryBytes: 16384 }),
  wasm: (ir) => emitWasm(toLanes(ir, WASM_TARGET, "rows"), true),
};

const FACTS: LaunchFacts = {
  rank: 2,
  range: [1024, 1024, 1],
  values: [1024 * 1024, 4 * 50, 50, 1024],
  aliases: undefined,
  aligned: true,
};

const [format, count] = process.argv.slice(2);
const times = Array.from({ length: Number(count) }, (_, serial) => {
  // A name of its own makes the text new, so that no cache knows it.
  const body: typeof shade = new Function(`return ${String(shade).replace("shade", `shade${serial}`)}`)();
  const start = performance.now();
  EMITTERS[format!]!(kernel(params, body)[DEFINITION].specialise(FACTS).ir as KernelIR);
  return performance.now() - start;
});
console.log(JSON.stringify(times));
