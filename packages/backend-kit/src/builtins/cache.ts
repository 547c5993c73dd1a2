import type { KernelIR } from "@offload-ts/compiler/ir";
import { programFrom } from "@offload-ts/core/internal";
import {
  type Access,
  type ArrayArgument,
  type Dim3,
  type Entry,
  type Launch,
  OffloadError,
  type Param,
  type Program,
  type Report,
  type Span,
} from "@offload-ts/core/plugin";

/** A built-in kernel. There is one such object for each name. */
export interface Builtin {
  readonly entry: Entry;
  readonly threads: Dim3 | undefined;
  /** It imports the IR's builder, which a program that runs only bundles may never need. */
  readonly ir: () => Promise<KernelIR>;
}

const defined = new Map<string, Builtin>();

type Signature = readonly (Param & { readonly access?: Access })[];

export function builtin(
  name: string,
  signature: () => Signature,
  threads: Dim3 | undefined,
  ir: (outline: Pick<KernelIR, "name" | "params" | "threads">) => Promise<KernelIR>,
): Builtin {
  if (!defined.has(name)) {
    const declared = signature();
    const params = declared.map(({ access: _, ...param }) => param as Param);
    const entry = { name, params, access: declared.map(({ access = "none" }) => access), program: undefined };
    defined.set(name, { entry, threads, ir: () => ir({ name, params, threads }) });
  }
  return defined.get(name)!;
}

function ignore(): void {}

/** A built-in kernel has no checks, reductions or log. */
const NO_REPORT: Report = { fault: ignore, partials: ignore, log: ignore, dropped: ignore };

export function launchOf<Memory>(
  { entry, threads }: Builtin,
  extent: number,
  args: Launch<Memory>["args"],
): Launch<Memory> {
  return { entry, range: [extent, 1, 1], threads, sharedBytes: 0, args, report: NO_REPORT };
}

export function arrayOf<Memory>(span: Span<Memory>, elementBytes: number): ArrayArgument<Memory> {
  return { length: span.bytes / elementBytes, span, host: undefined };
}

/** The built-in kernels that one device has loaded. */
export class Builtins<Module> {
  readonly #build: ((program: Program) => Promise<Module>) | undefined;
  readonly #modules = new Map<Builtin, Module>();
  /** One that the device has refused stays here, so that it is not asked again. */
  readonly #loading = new Map<Builtin, Promise<void>>();

  /** `build` compiles and loads; it is undefined for a plugin with no compiler. */
  constructor(build: ((program: Program) => Promise<Module>) | undefined) {
    this.#build = build;
  }

  /** Undefined if they are all loaded already. */
  load(kernels: readonly Builtin[]): Promise<void> | undefined {
    return kernels.every((kernel) => this.#modules.has(kernel)) ? undefined : this.#loadEach(kernels);
  }

  moduleOf(kernel: Builtin): Module {
    return this.#modules.get(kernel)!;
  }

  unloadAll(unload: (module: Module) => void): void {
    const modules = [...this.#modules.values()];
    this.#modules.clear();
    this.#loading.clear();
    modules.forEach(unload);
  }

  /** One at a time, so that none is still loading when another's error is reported. */
  async #loadEach(kernels: readonly Builtin[]): Promise<void> {
    if (this.#build === undefined) throw new OffloadError("UNSUPPORTED", "its plugin has no compiler");
    for (const kernel of new Set(kernels)) {
      if (!this.#loading.has(kernel)) this.#loading.set(kernel, this.#loadOne(kernel));
      await this.#loading.get(kernel);
    }
  }

  async #loadOne(kernel: Builtin): Promise<void> {
    const { name, access } = kernel.entry;
    try {
      const description = { access, usesF64: false, teamMemoryBytes: 0, canFault: false, sites: [], outputs: [] };
      this.#modules.set(kernel, await this.#build!(programFrom(name, description, { ir: await kernel.ir() })));
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "UNSUPPORTED")) this.#loading.delete(kernel);
      throw error;
    }
  }
}
