import type { AmdSignature } from "@offload-ts/codegen/amd";
import { listed, matchEntry } from "@offload-ts/core/internal";
import { type Entry, type Image, OffloadError, type Span } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { ROUNDING_MODE, SYMBOL_INFO } from "./driver/constants.ts";
import { readCodeObject } from "./image/code-object.ts";
import { SYMBOL_SECTION, SYMBOL_TYPE } from "./image/elf.ts";
import { type KernelMetadata, readKernels } from "./image/metadata.ts";
import { formatTargetId, targetFit } from "./image/target-id.ts";
import { Kernel, paramsOf } from "./launch/kernel.ts";
import { Stream } from "./stream.ts";
import type { Info } from "./system.ts";

/** What the plugin's `compile` gives has a signature. */
export type CompiledImage = Image & { readonly signature?: AmdSignature };

/** A code object, loaded on one GPU. */
export class Module {
  readonly signature: AmdSignature | undefined;
  readonly #device: Device;
  /** The runtime reads it until the reader is destroyed. */
  readonly #bytes: Uint8Array;
  readonly #entries: readonly KernelMetadata[];
  readonly #variables: readonly string[];
  readonly #kernels = new WeakMap<Entry, Kernel>();
  #reader: Handle | undefined;
  #executable: Handle | undefined;

  /** The image is checked here first, since the runtime's own loader trusts it. */
  constructor(device: Device, image: CompiledImage) {
    const { system, found } = device;
    this.signature = image.signature;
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
    this.#entries = readKernels(object.metadata);
    const undefinedSymbol = object.relocations.find(
      ({ symbol }) => symbol?.section === SYMBOL_SECTION.UNDEFINED && symbol.name !== "",
    )?.symbol;
    this.#variables = object.dynamicSymbols
      .filter(({ type, name }) => type === SYMBOL_TYPE.OBJECT && !name.endsWith(".kd"))
      .map(({ name }) => name);
    try {
      const reader = system.get("hsa_code_object_reader_create_from_memory", (hsa, out) =>
        hsa.hsa_code_object_reader_create_from_memory(this.#bytes, this.#bytes.length, out),
      );
      this.#reader = reader;
      const executable = system.get("hsa_executable_create_alt", (hsa, out) =>
        hsa.hsa_executable_create_alt(found.profile, ROUNDING_MODE.DEFAULT, null, out),
      );
      this.#executable = executable;
      const call = `Loading a code object${undefinedSymbol ? ` that uses the undefined symbol "${undefinedSymbol.name}"` : ""}`;
      system.check(system.hsa.hsa_executable_load_agent_code_object(executable, found.agent, reader, null), call);
      system.check(system.hsa.hsa_executable_freeze(executable, null), call);
    } catch (error) {
      this.unload();
      throw error;
    }
  }

  /** A kernel from elsewhere has its declared parameters checked against the metadata. */
  kernelFor(entry: Entry): Kernel {
    const known = this.#kernels.get(entry);
    if (known) return known;
    const normal = this.#entries.filter((each) => each[".kind"] === "normal");
    if (this.signature === undefined) {
      const entries = new Map(normal.map((each) => [each[".name"], paramsOf(each)]));
      matchEntry({ entries, variables: this.#variables }, entry);
    }
    const kernel = this.#kernel(normal.find((each) => this.signature !== undefined || each[".name"] === entry.name)!);
    this.#kernels.set(entry, kernel);
    return kernel;
  }

  global(name: string): Span<Address> {
    if (!this.#variables.includes(name)) {
      throw new OffloadError(
        "IMAGE",
        `The image has no variable "${name}". Its variables: ${listed(this.#variables)}.`,
      );
    }
    const info = this.#symbol(name);
    return {
      memory: info.number(SYMBOL_INFO.VARIABLE_ADDRESS),
      offset: 0,
      bytes: info.number(SYMBOL_INFO.VARIABLE_SIZE),
    };
  }

  /** Runs the constructors or the destructors, which a compiler gathers into kernels of one thread. */
  async runAll(kind: "init" | "fini"): Promise<void> {
    const kernels = this.#entries.filter((each) => each[".kind"] === kind).map((each) => this.#kernel(each));
    if (kernels.length === 0 || this.#device.lost) return;
    const stream = new Stream(this.#device);
    try {
      for (const kernel of kernels) kernel.dispatch(stream, kernel.metadata[".name"], [1, 1, 1], [1, 1, 1], 0, []);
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

  #kernel(metadata: KernelMetadata): Kernel {
    return new Kernel(this.#device, metadata, this.#symbol(metadata[".symbol"]).number(SYMBOL_INFO.KERNEL_OBJECT));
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
