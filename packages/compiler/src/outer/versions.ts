/**
 * Gives each launch the present value of what its kernel uses. Outer values are compiled in as constants; when one
 * changes, the kernel is read again, with each number or table that has changed as an argument.
 */
import { DEFINITION, type FunctionKernel, type Kernel } from "@offload-ts/core/internal";
import { overwrites } from "../analysis/overwrites.ts";
import { checkRaces } from "../analysis/races.ts";
import { Compilation } from "../compilation.ts";
import type { Settings } from "../definition.ts";
import type { Changing } from "./capture.ts";
import type { Outer } from "./guard.ts";
import { type Uses, usesOf } from "./uses.ts";

/** Beside the first, which is always kept. */
const MAX_VERSIONS = 8;

export type Binding = ReturnType<NonNullable<FunctionKernel["bind"]>>;

type Launchable = Pick<Compilation, "name" | "threads" | "params" | "specialise" | "classifier">;

export type Compiled = Launchable & Pick<Compilation, "captures" | "guard" | "access">;

export interface Version {
  readonly compilation: Compiled;
  /** Undefined for the first, which the user's own kernel stands for. */
  readonly kernel: Kernel | undefined;
  /** Its outer arguments, for the launch that it was last found for. */
  outer: Outer;
}

export class Versions {
  protected readonly settings: Settings;
  protected readonly changing: Changing = new Map();
  /** The paths of values that change, but that the kernel needs as constants, such as the length of a private array. */
  protected readonly pinned = new Set<string>();
  #first: Compilation | undefined;
  /** The most recently used first. */
  readonly #versions: Version[] = [];
  /** The only version of a kernel that names nothing outside, as most do. It needs no guard. */
  #closed: Version | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** The kernel as the user holds it. Each launch binds it to a version. */
  get kernel(): Kernel {
    return this.firstKernel({
      reduces: this.settings.reduce !== undefined,
      bind: (args) => this.bind(args),
      // Only a kernel that has no version yet is read for this.
      access: () => (this.#versions[0]?.compilation ?? new Compilation(this.settings)).access,
      variants: () => new Compilation(this.settings).variants(),
    });
  }

  bind(args: unknown): Binding {
    const version = this.#closed ?? this.find(this.uses);
    return version ? bindingOf(version, args) : this.bindUnread(args);
  }

  /** A kernel that is read when it is first specialised, with the outer values of that moment. */
  protected firstKernel(extras: Partial<FunctionKernel>): Kernel {
    const first = (): Compilation => this.#readFirst();
    const source: Launchable = {
      ...this.settings,
      specialise: (facts) => first().specialise(facts),
      get classifier() {
        return first().classifier;
      },
    };
    return kernelOf(source, extras);
  }

  #readFirst(): Compilation {
    if (this.#first) return this.#first;
    this.#first = new Compilation(this.settings);
    this.#versions.push({ compilation: this.#first, kernel: undefined, outer: [] });
    return this.#first;
  }

  protected get uses(): Uses | undefined {
    return usesOf(this.settings.body, this.settings.uses);
  }

  /** No version fits the present values. */
  protected bindUnread(args: unknown): Binding {
    return this.#versions.length === 0 ? undefined : bindingOf(this.readHere(), args);
  }

  /** The version whose guard lets these outer values pass. */
  protected find(uses: Uses | undefined): Version | undefined {
    const versions = this.#versions;
    for (let at = 0; at < versions.length; at++) {
      const version = versions[at]!;
      const outer = version.compilation.guard.check(uses, at === 0 ? this.changing : undefined);
      if (!outer) continue;
      if (at > 0) versions.unshift(...versions.splice(at, 1));
      if (uses === undefined && version.compilation.access !== undefined) this.#closed = version;
      version.outer = outer;
      return version;
    }
    return undefined;
  }

  protected readHere(): Version {
    const compilation = readKernel(this.settings, this.changing, this.pinned);
    return this.add(compilation, kernelOf(compilation));
  }

  protected add(compilation: Compiled, kernel: Kernel): Version {
    const versions = this.#versions;
    const version = { compilation, kernel, outer: compilation.captures.arguments.map(({ value }) => value) };
    if (versions.unshift(version) > MAX_VERSIONS + 1)
      versions.splice(
        versions.findLastIndex((each) => each.kernel !== undefined),
        1,
      );
    return version;
  }
}

/** Reads the kernel with as many of the changing values as arguments as it can take, and pins the others. */
export function readKernel(settings: Settings, changing: Changing, pinned: Set<string>): Compilation {
  const read = (paths: Iterable<string>): Compilation =>
    new Compilation(settings, new Map(Array.from(paths, (path) => [path, changing.get(path)!])));
  const all = read([...changing.keys()].filter((path) => !pinned.has(path)));
  if (!all.failure || all.captures.arguments.length === 0) return all;
  const constant = read([]);
  if (constant.failure) return constant;
  // The reading stopped at its problem, so the last argument that it met is the likeliest cause.
  const suspects = all.captures.arguments.map(({ path }) => path).reverse();
  pinned.add(suspects.find((path) => read([path]).failure) ?? suspects[0]!);
  return readKernel(settings, changing, pinned);
}

/** `extras` are the optional parts of its definition. */
export function kernelOf(source: Launchable, extras?: Partial<FunctionKernel>): Kernel {
  const { name, threads, params } = source;
  const definition: FunctionKernel = {
    kind: "function",
    name,
    params,
    threads,
    specialise: (facts) => source.specialise(facts),
    overwrites: (param, facts) => overwrites(source.classifier!.dependences, param, facts),
    checkRaces: (facts) => checkRaces(source.classifier!.dependences, facts),
    ...extras,
  };
  return Object.freeze({ name, [DEFINITION]: definition });
}

function bindingOf({ compilation, kernel, outer }: Version, args: unknown): Binding {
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
