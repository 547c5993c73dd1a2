import type { Manifest } from "../abi/manifest.ts";
import type { Awaitable, Entry, Image } from "../abi/plugin.ts";
import type { Access, Program } from "../abi/program.ts";
import { drive, isPromise, resultOf, type Steps } from "../awaitable.ts";
import type { Driver } from "../driver/driver.ts";
import { hasCode, OffloadError } from "../errors.ts";
import type { PackedImage } from "../images/recognise.ts";
import { chooseImage } from "../images/select.ts";
import { type AnyKernel, DEFINITION, type ImageSet } from "../kernel.ts";
import { suppliedParams } from "../program/supplied.ts";
import type { Storage } from "./storage.ts";

export interface Module {
  readonly handle: unknown;
  /** Its variables that the program has asked for. Two views of one variable must be seen to overlap. */
  readonly globals: Map<string, { readonly storage: Storage; readonly bytes: number }>;
}

/** One kernel, or one specialisation of it, on one device. */
export interface Slot {
  readonly entry: Entry;
  readonly source: Source;
}

interface Source {
  module: Module | undefined;
  loading: Promise<Module> | undefined;
  /** The device has said that it cannot run this; it is not asked again. */
  refusal: OffloadError | undefined;
}

/** The code that was built beforehand, elsewhere or for a bundle; undefined for a kernel that is compiled here. */
export function imagesOf(kernel: AnyKernel, program: Program | undefined): readonly Image[] | undefined {
  const definition = kernel[DEFINITION];
  return definition.kind === "images" ? definition.imageSet.images : program!.images;
}

/** Compiles and loads each kernel once for a device, and unloads it when the kernel is collected. */
export class Modules {
  readonly #device: { readonly manifest: Manifest; readonly driver: Driver };
  readonly #slots = new WeakMap<AnyKernel, Map<Program | undefined, Slot>>();
  readonly #imageSources = new WeakMap<ImageSet, Source>();
  readonly #loaded = new Set<Module>();
  readonly #unloading = new Set<Promise<void>>();
  /** An operation holds its kernel until it settles, so no launch of a collected kernel is in flight. */
  readonly #collected = new FinalizationRegistry<Module>((module) => this.#unload(module));

  constructor(manifest: Manifest, driver: Driver) {
    this.#device = { manifest, driver };
  }

  slotFor(kernel: AnyKernel, program: Program | undefined): Slot {
    return this.#slots.get(kernel)?.get(program) ?? this.#newSlot(kernel, program);
  }

  /** Queues that ask at once share one attempt. One that failed is tried again, unless the device refused. */
  load(kernel: AnyKernel, { entry, source }: Slot): Awaitable<Module> {
    if (source.refusal !== undefined) throw source.refusal;
    const known = source.module ?? source.loading;
    if (known !== undefined) return known;
    const loading = drive(this.#load(kernel, entry.program, source));
    if (isPromise(loading)) source.loading = loading;
    return loading;
  }

  async unloadAll(): Promise<void> {
    for (const module of this.#loaded) this.#unload(module);
    await Promise.all(this.#unloading);
  }

  #newSlot(kernel: AnyKernel, program: Program | undefined): Slot {
    const definition = kernel[DEFINITION];
    let source: Source = { module: undefined, loading: undefined, refusal: undefined };
    if (definition.kind === "images") {
      source = this.#imageSources.get(definition.imageSet) ?? source;
      this.#imageSources.set(definition.imageSet, source);
    }
    const supplied = program === undefined ? [] : suppliedParams(program);
    const params = [...definition.params, ...supplied];
    const access = [
      ...(definition.kind === "images" ? definition : program!).access,
      ...supplied.map(({ array }): Access => (array ? "readwrite" : "none")),
    ];
    const slot = { entry: { name: definition.name, params, access, program }, source };
    this.#slots.set(kernel, (this.#slots.get(kernel) ?? new Map()).set(program, slot));
    return slot;
  }

  *#load(kernel: AnyKernel, program: Program | undefined, source: Source): Steps<Module> {
    const { driver } = this.#device;
    const definition = kernel[DEFINITION];
    const started = performance.now();
    try {
      const images = imagesOf(kernel, program);
      const chosen = images
        ? chooseImage(this.#device, definition.name, images)
        : yield* resultOf(this.#compile(program!));
      // `instanceof` would put the readers of images in every page.
      const image = images && "unpack" in chosen ? yield* resultOf((chosen as PackedImage).unpack()) : chosen;
      source.module = { handle: yield driver.call("load", image), globals: new Map() };
    } catch (error) {
      if (hasCode(error, "UNSUPPORTED")) source.refusal = error;
      throw error;
    } finally {
      source.loading = undefined;
    }
    this.#loaded.add(source.module);
    this.#collected.register(definition.kind === "images" ? definition.imageSet : kernel, source.module);
    driver.events.emit({
      type: "compile",
      device: driver.id,
      kernel: definition.name,
      milliseconds: performance.now() - started,
    });
    return source.module;
  }

  #compile(program: Program): Awaitable<Image> {
    const { driver, manifest } = this.#device;
    if (driver.plugin.compile !== undefined) return driver.call("compile", program, driver.interruption);
    if (manifest.imageFormats.includes("ir")) return { format: "ir", data: program };
    throw new OffloadError("UNSUPPORTED", "its plugin has no compiler, and runs only kernels from kernelFromImages");
  }

  #unload(module: Module): void {
    if (!this.#loaded.delete(module)) return;
    const pending = this.#device.driver.unload(module.handle);
    if (!isPromise(pending)) return;
    this.#unloading.add(pending);
    void pending.then(() => this.#unloading.delete(pending));
  }
}
