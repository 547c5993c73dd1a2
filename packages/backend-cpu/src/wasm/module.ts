import { WASM_TARGET } from "@offload-ts/codegen/wasm";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Layout, layoutOf, planLaunch } from "@offload-ts/compiler/lanes";
import type { Awaitable, Image, Launch, Program } from "@offload-ts/core/plugin";
import { inSlice } from "../time-slice.ts";
import { Variants } from "../variants.ts";
import { type Code, codeOfImage, codeOfIr } from "./code.ts";
import type { Heap } from "./heap.ts";
import { type Build, Job } from "./job.ts";
import type { Memory } from "./managed.ts";

let lastBuildId = 0;

/** A loaded kernel. */
export class Module {
  readonly builds: Variants<Build>;
  readonly #code: Code;

  constructor(heap: Heap, image: Image) {
    this.builds = new Variants((layout) => this.#build(heap, layout));
    this.#code = image.format === "ir" ? codeOfIr((image.data as Program).ir as KernelIR) : codeOfImage(image);
  }

  buildFor(launch: Launch<Memory>): Awaitable<Build> {
    return this.builds.get(layoutOf(this.#code, WASM_TARGET, launch));
  }

  jobFor(heap: Heap, build: Build, launch: Launch<Memory>): Job {
    return new Job(heap, build, planLaunch(build.lanes, launch), launch);
  }

  async #build(heap: Heap, layout: Layout): Promise<Build> {
    const { lanes, wasm } = await inSlice(() => this.#code.compile(layout, heap.shared));
    const { module, instance } = await WebAssembly.instantiate(wasm.bytes, { env: { memory: heap.memory } });
    const constants = wasm.constants.length > 0 ? heap.alloc(wasm.constants.length) : undefined;
    if (constants) heap.bytes.set(wasm.constants, constants.address);
    return { id: ++lastBuildId, module, run: instance.exports.run as Build["run"], lanes, wasm, constants };
  }
}
