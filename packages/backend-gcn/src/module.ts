import type { GpuImage, GpuModule, ImageContents } from "@offload-ts/backend-kit/gpu";
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import { SYMBOL_SECTION } from "@offload-ts/formats/elf";
import type { Device } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { ROUNDING_MODE, SYMBOL_INFO } from "./driver/constants.ts";
import { usesHeap } from "./hidden-arguments.ts";
import { readCodeObject } from "./images/code-object.ts";
import { type KernelMetadata, paramsOf, readKernels } from "./images/metadata.ts";
import { formatTargetId, targetFit } from "./images/target.ts";
import { Kernel } from "./kernel.ts";
import type { Info } from "./system.ts";

/** A code object, loaded on one GPU. */
export class Module implements GpuModule {
  readonly contents: ImageContents;
  readonly #device: Device;
  /** The runtime reads it until the reader is destroyed. */
  readonly #bytes: Uint8Array;
  readonly #kernels: readonly KernelMetadata[];
  readonly #undefinedSymbol: string | undefined;
  #reader: Handle | undefined;
  #executable: Handle | undefined;

  /** The image is checked here first, since the runtime's own loader trusts it. */
  private constructor(device: Device, image: GpuImage) {
    const { found } = device;
    this.#device = device;
    this.#bytes = image.data as Uint8Array;
    const object = readCodeObject(this.#bytes);
    if (targetFit(object.target, found.target) === undefined) {
      const [built, here] = [object.target, found.target].map(formatTargetId);
      throw new OffloadError(
        "IMAGE",
        `The code object is for ${built}, and this GPU is ${here}. Build it for that target.`,
      );
    }
    this.#kernels = readKernels(object.metadata);
    const entries = new Map(this.#ofKind("normal").map((kernel) => [kernel[".name"], paramsOf(kernel)]));
    this.contents = { entries, variables: object.variables };
    this.#undefinedSymbol = object.relocations.find(
      ({ symbol }) => symbol?.section === SYMBOL_SECTION.UNDEFINED && symbol.name !== "",
    )?.symbol?.name;
  }

  static async load(device: Device, image: GpuImage): Promise<Module> {
    const module = new Module(device, image);
    device.system.hold();
    try {
      await module.#upload();
      if (module.#kernels.some(usesHeap)) await device.services.heap.prepare();
      return module;
    } catch (error) {
      module.unload();
      throw error;
    } finally {
      device.system.release();
    }
  }

  kernel(symbol: string, name: string): Kernel {
    return this.#kernelOf(this.#ofKind("normal").findLast((kernel) => kernel[".name"] === symbol)!, name);
  }

  variable(name: string): Span<Address> | undefined {
    if (!this.contents.variables.includes(name)) return undefined;
    const info = this.#symbol(name);
    return {
      memory: info.number(SYMBOL_INFO.VARIABLE_ADDRESS),
      offset: 0,
      bytes: info.number(SYMBOL_INFO.VARIABLE_SIZE),
    };
  }

  /** A compiler gathers them into kernels of one thread. */
  async runStructors(phase: "init" | "fini"): Promise<void> {
    const kernels = this.#ofKind(phase).map((kernel) => this.#kernelOf(kernel, kernel[".name"]));
    if (kernels.length === 0 || this.#device.lost) return;
    const stream = this.#device.createStream();
    try {
      for (const kernel of kernels) stream.launch(kernel, [1, 1, 1], [1, 1, 1], 0, new Uint8Array(0));
      await stream.drain();
    } finally {
      stream.destroy();
    }
  }

  unload(): void {
    const { hsa } = this.#device.system;
    if (this.#executable !== undefined) hsa.hsa_executable_destroy(this.#executable);
    if (this.#reader !== undefined) hsa.hsa_code_object_reader_destroy(this.#reader);
  }

  async #upload(): Promise<void> {
    const { system, found } = this.#device;
    const { hsa } = system;
    const reader = system.get("hsa_code_object_reader_create_from_memory", (_, out) =>
      hsa.hsa_code_object_reader_create_from_memory(this.#bytes, this.#bytes.length, out),
    );
    this.#reader = reader;
    const executable = system.get("hsa_executable_create_alt", (_, out) =>
      hsa.hsa_executable_create_alt(found.profile, ROUNDING_MODE.DEFAULT, null, out),
    );
    this.#executable = executable;
    const missing = this.#undefinedSymbol;
    const call = `Loading a code object${missing ? ` that uses the undefined symbol "${missing}"` : ""}`;
    system.check(hsa.hsa_executable_load_agent_code_object(executable, found.agent, reader, null), call);
    system.check(await (hsa.background ?? hsa).hsa_executable_freeze(executable, null), call);
  }

  #ofKind(kind: KernelMetadata[".kind"]): KernelMetadata[] {
    return this.#kernels.filter((kernel) => kernel[".kind"] === kind);
  }

  #kernelOf(metadata: KernelMetadata, name: string): Kernel {
    return new Kernel(
      this.#device,
      metadata,
      this.#symbol(metadata[".symbol"]).number(SYMBOL_INFO.KERNEL_OBJECT),
      name,
    );
  }

  #symbol(name: string): Info {
    const { system, found } = this.#device;
    const symbol = system.get(`Finding the symbol ${JSON.stringify(name)}`, (hsa, out) =>
      hsa.hsa_executable_get_symbol_by_name(this.#executable!, name, found.agent, out),
    );
    return system.info("hsa_executable_symbol_get_info", (hsa, ...rest) =>
      hsa.hsa_executable_symbol_get_info(symbol, ...rest),
    );
  }
}
