import { WASM_TARGET } from "@offload-ts/codegen/wasm";
import { type Layout, layoutOf, planLaunch } from "@offload-ts/compiler/lanes";
import type { Awaitable, Image, Launch, Program } from "@offload-ts/core/plugin";
import { Variants } from "../variants.ts";
import { type Code, codeOfImage, codeOfProgram } from "./code.ts";
import type { Heap } from "./heap.ts";
import { type Build, Job } from "./job.ts";
import type { Memory } from "./managed.ts";

let lastBuildId = 0;

/** A loaded kernel. */
export class Module {
  readonly builds: Variants<Build>;
  readonly #code: Code;

  constructor(heap: Heap, image: Image, interruption: AbortSignal) {
    this.builds = new Variants((layout) => this.#build(heap, layout, interruption));
    this.#code = image.format === "ir" ? codeOfProgram(image.data as Program) : codeOfImage(image);
  }

  buildFor(launch: Launch<Memory>): Awaitable<Build> {
    return this.builds.get(layoutOf(this.#code, WASM_TARGET, launch));
  }

  jobFor(heap: Heap, build: Build, launch: Launch<Memory>): Job {
    return new Job(heap, build, planLaunch(build.lanes, launch), launch);
  }

  async #build(heap: Heap, layout: Layout, signal: AbortSignal): Promise<Build> {
    const { lanes, wasm } = await this.#code.compile(layout, heap.shared, signal);
    const { module, instance } = await WebAssembly.instantiate(wasm.bytes, { env: { memory: heap.memory } });
    const constants = wasm.constants.length > 0 ? heap.alloc(wasm.constants.length) : undefined;
    if (constants) heap.bytes.set(wasm.constants, constants.address);
    return { id: ++lastBuildId, module, run: instance.exports.run as Build["run"], lanes, wasm, constants };
  }
}
