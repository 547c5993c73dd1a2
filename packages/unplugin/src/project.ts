/** A project as the plugin knows it, whatever the build tool: its files, and what is to be tagged in each. */
import { createHash } from "node:crypto";
import { relative } from "node:path";
import { Flow } from "./analysis/flow.ts";
import { SOURCE_FILE } from "./analysis/module.ts";
import type { Resolution } from "./analysis/resolver.ts";
import { isOffloadBuild, packageNameOf, Sources } from "./analysis/sources.ts";
import { addTags, type Output } from "./transform/tags.ts";

export interface ProjectOptions extends Resolution {
  /** Messages name files from here. */
  readonly root: string;
  /** Files that lead to all kernels by imports. Without them, every source file under the root is searched. */
  readonly entries?: readonly string[];
  /** Matches other specifiers under which `kernel` and `helper` are imported. */
  readonly offload?: RegExp;
  /** False leaves the places and the TypeScript of functions out of their tags. */
  readonly origins?: boolean;
}

function labelOf(root: string, file: string): string {
  const path = relative(root, file).replaceAll("\\", "/");
  return path.slice(Math.max(path.lastIndexOf("node_modules/"), 0));
}

function signaturesOf({ reached }: Flow): Map<string, string> {
  const entries = Array.from(reached, ([{ file, definitions }, tagged]): [string, string] => [
    file,
    definitions.flatMap((each, at) => (tagged.has(each) ? [at] : [])).join(),
  ]);
  return new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A short name for a set of signatures, for the keys of caches. */
export function digestOf(signatures: Iterable<readonly [string, string]>): string {
  return createHash("sha256")
    .update(JSON.stringify([...signatures]))
    .digest("hex")
    .slice(0, 16);
}

export class Project {
  readonly options: ProjectOptions;
  readonly #sources: Sources;
  /** The files that the build tool brought, and the search had not found. */
  readonly #latecomers = new Set<string>();
  /** The signature that each file had when it was transformed. */
  readonly #applied = new Map<string, string>();
  #signatures: ReadonlyMap<string, string> = new Map();
  #flow: Flow | undefined;
  #hasSearched = false;

  constructor(options: ProjectOptions) {
    this.options = options;
    this.#sources = new Sources(options);
  }

  /** Undefined if the file needs no change. `code` may be what an earlier transform made of it. */
  transform(file: string, given: string): Output | undefined {
    const code = given.replace(/^\uFEFF/, "");
    const [sources, installed] = [this.#sources, packageNameOf(file)];
    // A folder such as node_modules/.vite holds what a build tool has made of packages, with their tags.
    if (!SOURCE_FILE.test(file) || installed?.startsWith(".") || isOffloadBuild(file)) return undefined;
    this.#analyse();
    const mentionsOffload = /["'`]@?offload-ts["'`/]/.test(code);
    if ((sources.isParsed(file) || mentionsOffload) && sources.textOf(file) !== code) {
      sources.replace(file, code);
      this.#flow = undefined;
    }
    if (!sources.own.has(file) && (mentionsOffload || !installed)) {
      this.#latecomers.add(file);
      sources.add(file);
      this.#flow = undefined;
    }
    const { reached } = this.#analyse();
    this.#applied.set(file, this.signatureOf(file));
    const module = sources.isParsed(file) ? sources.moduleAt(file) : undefined;
    if (!module || !reached.has(module)) return undefined;
    const { root, origins = true } = this.options;
    return addTags(sources, module, reached.get(module)!, origins ? (each) => labelOf(root, each) : undefined);
  }

  /** Whether `code` is the file's own, and not a part of it or something made from it. */
  isWhole(file: string, code: string): boolean {
    return this.#sources.textOnDisk(file) === code.replace(/^\uFEFF/, "");
  }

  /** For each file that has tags, which of its definitions have them. */
  get signatures(): ReadonlyMap<string, string> {
    this.#analyse();
    return this.#signatures;
  }

  signatureOf(file: string): string {
    return this.signatures.get(file) ?? "";
  }

  /** Whether a file was transformed, and would now get other tags, because of a change elsewhere. */
  isStale(file: string): boolean {
    return this.#applied.has(file) && this.#applied.get(file) !== this.signatureOf(file);
  }

  /**
   * The installed packages that have tags in files of this format, and those through which kernels import them. A
   * build tool must not leave them to Node.
   */
  packages(format?: "module" | "commonjs"): string[] {
    const modules = [...this.#analyse().reached.keys()].filter(
      ({ isCommonJs }) => format === undefined || isCommonJs === (format === "commonjs"),
    );
    const names = new Set(modules.flatMap(({ file }) => packageNameOf(file) ?? []));
    for (const name of names) for (const importer of this.#sources.packagesImporting(name)) names.add(importer);
    return [...names];
  }

  /** Whether the file is new to the project's own, or has changed since it was read. */
  hasChanged(file: string): boolean {
    this.#analyse();
    return !packageNameOf(file) && (!this.#sources.own.has(file) || this.#sources.hasChanged(file));
  }

  /** Call it when files may have changed. */
  refresh(): void {
    this.#sources.refresh();
    [this.#flow, this.#hasSearched] = [undefined, false];
  }

  #analyse(): Flow {
    const { root, entries, offload } = this.options;
    if (!this.#hasSearched) {
      if (!entries) this.#sources.scan(root);
      for (const file of [...(entries ?? []), ...this.#latecomers]) this.#sources.add(file);
      this.#hasSearched = true;
    }
    if (!this.#flow) {
      this.#flow = new Flow(this.#sources, offload);
      this.#signatures = signaturesOf(this.#flow);
    }
    return this.#flow;
  }
}
