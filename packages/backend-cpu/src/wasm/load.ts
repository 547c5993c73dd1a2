import { WASM_TARGET } from "@offload-ts/codegen/wasm";
import type { Image, Program } from "@offload-ts/core/plugin";
import { Module } from "../module.ts";
import { codeOfImage, codeOfProgram } from "./code.ts";
import type { Heap } from "./heap.ts";
import { type Build, Job } from "./job.ts";

let lastBuildId = 0;

export function loadModule(heap: Heap, image: Image, signal: AbortSignal): Module<Build> {
  const code = image.format === "ir" ? codeOfProgram(image.data as Program) : codeOfImage(image);
  return new Module(code, WASM_TARGET, async (layout) => {
    const { lanes, wasm } = await code.compile(layout, heap.shared, signal);
    const { module, instance } = await WebAssembly.instantiate(wasm.bytes, { env: { memory: heap.memory } });
    const constants = wasm.constants.length > 0 ? heap.alloc(wasm.constants.length) : undefined;
    if (constants) heap.bytes.set(wasm.constants, constants.address);
    const run = instance.exports.run as Build["run"];
    const jobFor: Build["jobFor"] = (launch, threads) => new Job(heap, build, launch, threads);
    const build: Build = { id: ++lastBuildId, module, run, jobFor, lanes, wasm, constants };
    return build;
  });
}
