/**
 * The files of a project, read from disk. A build tool may transform a function's module before that of the kernel
 * which names it, so the analysis cannot wait for the tool to bring the files.
 */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { globbySync } from "globby";
import { Module, SOURCE_FILE } from "./module.ts";
import { type Resolution, Resolver } from "./resolver.ts";

export const OFFLOAD_PACKAGE = /^(?:offload-ts|@offload-ts\/[^/]+)(?:\/|$)/;

/** It may also match in a comment or a string, which costs only the reading of a file. */
const SPECIFIER = /\b(?:from|import|require)\s*(?:\(\s*(?:\/\*.*?\*\/\s*)*)?["'`]([^"'`\n]+)["'`]/g;

/** Output that .gitignore may not list. A file there is still found if something imports it. */
const OUTPUT = ["**/node_modules/**", "**/dist/**", "build/**", "out/**", "coverage/**", "**/*.min.js", "**/*.d.ts"];

interface Entry {
  readonly stamp: string;
  /** As it is on disk. */
  readonly text: string;
  /** What an earlier transform made of it. */
  replacement?: string;
  specifiers?: readonly string[];
  module?: Module;
}

function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.mtimeMs} ${stats?.size}`;
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  } catch {
    // It is virtual, or has just been deleted.
    return "";
  }
}

/** Undefined for a file that is not installed. */
export function packageNameOf(file: string): string | undefined {
  return /.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(file)?.[1]?.replace("\\", "/");
}

/** Whether it is a built file of offload-ts, which has its tags already. The package may be linked, and not installed. */
export function isOffloadBuild(file: string): boolean {
  const folder = /^(.*)[\\/]dist[\\/]/.exec(file)?.[1];
  const name = folder && /"name":\s*"(.*?)"/.exec(readOrEmpty(join(folder, "package.json")))?.[1];
  return OFFLOAD_PACKAGE.test(name ?? "");
}

export class Sources {
  /** The files that may define kernels: the project's, and those of the packages that depend on offload-ts. */
  readonly own = new Set<string>();
  readonly #entries = new Map<string, Entry>();
  readonly #dependents = new Map<string, boolean>();
  readonly #resolver: Resolver;

  constructor(resolution: Resolution) {
    this.#resolver = new Resolver(resolution);
  }

  /** Adds the source files under a folder. */
  scan(root: string): void {
    const options = { cwd: root, absolute: true, gitignore: true, ignore: OUTPUT, suppressErrors: true };
    const files = globbySync("**/*", { ...options, followSymbolicLinks: false });
    // Resolving a file gives its real path, which is what tools know it by.
    for (const file of files.sort()) if (SOURCE_FILE.test(file)) this.add(this.resolve(file, file)[0] ?? file);
  }

  /** Adds a file, and all of the project's own that it imports. */
  add(first: string): void {
    const pending = [first];
    for (const file of pending) {
      if (this.own.has(file)) continue;
      this.own.add(file);
      for (const specifier of this.specifiersIn(file)) {
        if (OFFLOAD_PACKAGE.test(specifier)) continue;
        for (const { file: next, manifest } of this.#resolver.resolve(file, specifier)) {
          const isOwn = !packageNameOf(next) || specifier.startsWith(".") || this.#dependsOnOffload(manifest);
          if (isOwn && SOURCE_FILE.test(next)) pending.push(next);
        }
      }
    }
  }

  resolve(importer: string, specifier: string): string[] {
    const files = this.#resolver.resolve(importer, specifier).map(({ file }) => file);
    return files.filter((file) => SOURCE_FILE.test(file));
  }

  specifiersIn(file: string): readonly string[] {
    const entry = this.#entry(file);
    entry.specifiers ??= [...new Set(Array.from(this.textOf(file).matchAll(SPECIFIER), (match) => match[1]!))];
    return entry.specifiers;
  }

  textOf(file: string): string {
    const { replacement, text } = this.#entry(file);
    return replacement ?? text;
  }

  textOnDisk(file: string): string {
    return this.#entry(file).text;
  }

  moduleAt(file: string): Module {
    const entry = this.#entry(file);
    try {
      entry.module ??= new Module(file, this.textOf(file));
    } catch {
      // Generated code may be nested too deeply to analyse. That must not fail the build.
      entry.module = new Module(file, "");
    }
    return entry.module;
  }

  /** Whether the analysis has looked inside the file. */
  isParsed(file: string): boolean {
    return this.#entries.get(file)?.module !== undefined;
  }

  /** Among the installed files that the analysis has looked inside. */
  packagesImporting(name: string): string[] {
    const imports = (file: string): boolean =>
      this.specifiersIn(file).some((each) => `${each}/`.startsWith(`${name}/`));
    const files = [...this.#entries.keys()].filter((file) => this.isParsed(file) && imports(file));
    return files.flatMap((file) => packageNameOf(file) ?? []);
  }

  /** Takes `replacement` as the file's text, until the file changes. */
  replace(file: string, replacement: string): void {
    const [stamp, text] = [stampOf(file), readOrEmpty(file)];
    this.#entries.set(file, { stamp, text, replacement });
  }

  hasChanged(file: string): boolean {
    return this.#entry(file).stamp !== stampOf(file);
  }

  /** Forgets what has changed on disk, and which files are the project's own. */
  refresh(): void {
    for (const file of this.#entries.keys()) if (this.hasChanged(file)) this.#entries.delete(file);
    this.own.clear();
    this.#dependents.clear();
    this.#resolver.forget();
  }

  #entry(file: string): Entry {
    if (!this.#entries.has(file)) this.#entries.set(file, { stamp: stampOf(file), text: readOrEmpty(file) });
    return this.#entries.get(file)!;
  }

  #dependsOnOffload(manifest: string | undefined): boolean {
    if (manifest === undefined) return false;
    if (!this.#dependents.has(manifest))
      this.#dependents.set(manifest, /"(?:offload-ts|@offload-ts\/[^"/]+)"\s*:/.test(readOrEmpty(manifest)));
    return this.#dependents.get(manifest)!;
  }
}
