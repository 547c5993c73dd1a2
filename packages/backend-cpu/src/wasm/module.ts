import { WASM_TARGET } from "@offload-ts/codegen/wasm";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Layout, layoutOf, planLaunch } from "@offload-ts/compiler/lanes";
import type { Image, Launch, Program } from "@offload-ts/core/plugin";
import { type Code, codeOfImage, codeOfIr } from "./code.ts";
import type { Block, Heap } from "./heap.ts";
import { type Build, Job } from "./job.ts";

let lastBuildId = 0;

/** A loaded kernel, with a build for each layout that its launches have needed. */
export class Module {
  readonly builds = new Map<Layout, Build>();
  readonly #heap: Heap;
  readonly #code: Code;

  constructor(heap: Heap, image: Image) {
    this.#heap = heap;
    this.#code = image.format === "ir" ? codeOfIr((image.data as Program).ir as KernelIR) : codeOfImage(image);
    this.#build("rows");
  }

  jobFor(launch: Launch<Block>): Job {
    const layout = layoutOf(this.#code, WASM_TARGET, launch);
    const build = this.builds.get(layout) ?? this.#build(layout);
    return new Job(this.#heap, build, planLaunch(build.lanes, launch), launch);
  }

  #build(layout: Layout): Build {
    const heap = this.#heap;
    const { lanes, wasm } = this.#code.compile(layout, heap.shared);
    const module = new WebAssembly.Module(wasm.bytes);
    const run = new WebAssembly.Instance(module, { env: { memory: heap.memory } }).exports.run as Build["run"];
    const constants = wasm.constants.length > 0 ? heap.alloc(wasm.constants.length) : undefined;
    if (constants) heap.bytes.set(wasm.constants, constants.address);
    const build = { id: ++lastBuildId, module, run, lanes, wasm, constants };
    this.builds.set(layout, build);
    return build;
  }
}
