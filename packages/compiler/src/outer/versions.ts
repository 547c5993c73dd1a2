/**
 * Gives each launch the present value of what its kernel uses. Outer values are compiled in as constants; when one
 * changes, the kernel is read again, with each number or table that has changed as an argument.
 */
import { DEFINITION, type FunctionKernel, type Kernel } from "@offload-ts/core/internal";
import { Compilation } from "../compilation.ts";
import type { Settings } from "../definition.ts";
import type { Changing } from "./capture.ts";
import { usesOf } from "./uses.ts";

/** Beside the first, which is always kept. */
const MAX_VERSIONS = 8;

type Binding = ReturnType<NonNullable<FunctionKernel["bind"]>>;

interface Version {
  readonly compilation: Compilation;
  /** Undefined for the first, which the user's own kernel stands for. */
  readonly kernel: Kernel | undefined;
}

export class Versions {
  readonly #settings: Settings;
  #first: Compilation | undefined;
  /** The most recently used first. */
  readonly #versions: Version[] = [];
  readonly #changing: Changing = new Map();
  /** The paths of values that change, but that the kernel needs as constants, such as the length of a private array. */
  readonly #pinned = new Set<string>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** The kernel with the outer values of its first launch. */
  get first(): Compilation {
    if (this.#first) return this.#first;
    this.#first = new Compilation(this.#settings);
    this.#versions.push({ compilation: this.#first, kernel: undefined });
    return this.#first;
  }

  bind(args: unknown): Binding {
    const first = this.#first;
    // Most kernels name nothing outside, and then nothing can change.
    return first === undefined || (first.captures.count === 0 && first.failure === undefined)
      ? undefined
      : this.#choose(args);
  }

  #choose(args: unknown): Binding {
    const versions = this.#versions;
    const uses = this.#settings.uses ?? usesOf(this.#settings.body);
    for (let at = 0; at < versions.length; at++) {
      const version = versions[at]!;
      const outer = version.compilation.guard.check(uses, at === 0 ? this.#changing : undefined);
      if (!outer) continue;
      if (at > 0) versions.unshift(...versions.splice(at, 1));
      return bindingOf(version, args, outer);
    }
    const compilation = this.#read();
    const version = { compilation, kernel: kernelOf(compilation) };
    if (versions.unshift(version) > MAX_VERSIONS + 1)
      versions.splice(
        versions.findLastIndex(({ kernel }) => kernel !== undefined),
        1,
      );
    return bindingOf(
      version,
      args,
      compilation.captures.arguments.map(({ value }) => value),
    );
  }

  /** Reads the kernel with as many of the changing values as arguments as it can take. */
  #read(): Compilation {
    const read = (paths: Iterable<string>): Compilation =>
      new Compilation(this.#settings, new Map(Array.from(paths, (path) => [path, this.#changing.get(path)!])));
    const all = read([...this.#changing.keys()].filter((path) => !this.#pinned.has(path)));
    if (!all.failure || all.captures.arguments.length === 0) return all;
    const constant = read([]);
    if (constant.failure) return constant;
    // The reading stopped at its problem, so the last argument that it met is the likeliest cause.
    const suspects = all.captures.arguments.map(({ path }) => path).reverse();
    this.#pinned.add(suspects.find((path) => read([path]).failure) ?? suspects[0]!);
    return this.#read();
  }
}

function kernelOf(compilation: Compilation): Kernel {
  const { name, threads, params } = compilation;
  const definition: FunctionKernel = {
    kind: "function",
    name,
    params,
    threads,
    specialise: (facts) => compilation.specialise(facts),
  };
  return Object.freeze({ name, [DEFINITION]: definition });
}

function bindingOf({ compilation, kernel }: Version, args: unknown, outer: readonly unknown[]): Binding {
  if (!kernel) return undefined;
  if (outer.length === 0 || typeof args !== "object" || args === null) return { kernel, args };
  const { params } = compilation;
  const first = params.length - outer.length;
  const all: Record<string, unknown> = { ...args };
  for (let at = 0; at < params.length; at++) {
    const { name } = params[at]!;
    all[name] = at < first ? (args as Record<string, unknown>)[name] : outer[at - first];
  }
  return { kernel, args: all };
}
