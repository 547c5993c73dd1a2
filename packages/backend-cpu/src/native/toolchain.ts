/** The system's C compiler, behind the disk cache. Nothing here starts a process unless it has to compile. */
import { constants, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { access, realpath, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { FLAGS } from "@offload-ts/codegen/c";
import { CompilerTimeout, cached, runCompiler } from "@offload-ts/core/disk-cache";
import type { Host } from "@offload-ts/core/plugin";
import { type Addon, cStrings } from "./addon.ts";
import type { Processor } from "./processor.ts";

const COMPILERS = ["cc", "gcc", "clang"];
const INSTALL = "install gcc or clang (on Debian and Ubuntu, build-essential; on macOS, xcode-select --install)";

/** Some ten times what a compiler needs. One that is stopped costs only speed, since the kernel then runs on cpu:wasm. */
export const TIME_LIMIT = { milliseconds: 15_000, millisecondsPerLine: 5 };

/**
 * What each attempt adds to the flags. A compiler may be killed for its memory, so the second is as the first. And
 * optimisers have bugs: gcc 12 crashes on the odd kernel at -O2. The code means the same at any level.
 */
const ATTEMPTS = [[], [], ["-O1"], ["-O0"]];

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

async function locate(name: string): Promise<string | undefined> {
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const paths = folders.map((folder) => resolve(folder, name));
  return paths[(await Promise.all(paths.map(isProgram))).indexOf(true)];
}

/** The program and its first arguments. `CC` is a path, which may have spaces, or words as in "gcc -mno-avx512f". */
async function findCommand(): Promise<string[]> {
  const given = process.env.CC?.trim();
  const choices = given ? [[given], given.split(/\s+/)] : COMPILERS.map((name) => [name]);
  for (const [name, ...args] of choices) {
    const program = await locate(name!);
    if (program) return [program, ...args];
  }
  if (given) throw new Error(`CC is ${JSON.stringify(given)}, which is not a program: name a C compiler, or unset it`);
  throw new Error(`no C compiler (${COMPILERS.join(", ")}) is on the PATH: ${INSTALL}, or set CC`);
}

/** Changes when the program is upgraded. */
async function identify(word: string): Promise<string> {
  const program = await locate(word);
  if (!program) return word;
  const [path, { size, mtimeMs }] = await Promise.all([realpath(program), stat(program)]);
  return `${path} ${size} ${mtimeMs}`;
}

/** Synchronous, so that `process.exit` cannot come between making the file and removing it. */
function loadCopy<T>(bytes: Uint8Array, load: (path: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "offload-"));
  try {
    const path = join(folder, "kernel.so");
    writeFileSync(path, bytes);
    return load(path);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export class Toolchain {
  /** Equal for toolchains that make the same code. */
  readonly identity: string;
  readonly #host: Host;
  readonly #command: readonly string[];

  static async find(host: Host, processor: Processor): Promise<Toolchain> {
    const words = await findCommand();
    const native = process.arch === "x64" ? "-march=native" : "-mcpu=native";
    const machine = words.some((word) => /^-m(arch|cpu)=/.test(word)) ? [] : [native];
    const flags = [...machine, ...FLAGS, "-O2", "-w", "-pipe", "-fPIC", "-shared"];
    const identity = JSON.stringify([await Promise.all(words.map(identify)), flags, processor.identity]);
    return new Toolchain(host, [...words, ...flags], identity);
  }

  private constructor(host: Host, command: readonly string[], identity: string) {
    this.#host = host;
    this.#command = command;
    this.identity = identity;
  }

  /** Builds a shared library, or finds it in the cache, and gives its path to `load`, for use at once. */
  async build<T>(
    source: string,
    flags: readonly string[],
    load: (path: string) => T,
    { addon, signal }: { addon?: Addon; signal?: AbortSignal } = {},
  ): Promise<T> {
    const key = [this.identity, ...flags, source];
    const { bytes, path } = await cached(this.#host, key, (own) => this.#compile(source, flags, own, addon), signal);
    try {
      if (path !== undefined) return load(path);
    } catch (error) {
      // It may have been evicted just now, or lie on a file system that does not allow running code.
      this.#host.debug?.(`cpu:native: ${(error as Error).message}`);
    }
    return loadCopy(bytes, load);
  }

  async #compile(
    source: string,
    flags: readonly string[],
    signal: AbortSignal,
    addon: Addon | undefined,
  ): Promise<Uint8Array | { degraded: Uint8Array }> {
    const limitMilliseconds = TIME_LIMIT.milliseconds + TIME_LIMIT.millisecondsPerLine * source.split("\n").length;
    let failure: Error | undefined;
    for (const level of ATTEMPTS) {
      const command = [...this.#command, "-x", "c", "-", ...flags, ...level];
      this.#host.debug?.(`cpu:native: ${command.join(" ")}`);
      try {
        const bytes = await runCompiler({
          command,
          source,
          limitMilliseconds,
          signal,
          start: addon && starterOf(addon),
        });
        return level.length === 0 ? bytes : { degraded: bytes };
      } catch (error) {
        failure = error as Error;
        this.#host.debug?.(`cpu:native: ${failure.message}`);
        if (signal.aborted || error instanceof CompilerTimeout) break;
      }
    }
    const advice = `check TMPDIR, ${INSTALL}, or set CC to another compiler`;
    throw new Error(`${this.#command[0]} built no library (${failure!.message}): ${advice}`, { cause: failure });
  }
}

function starterOf(addon: Addon): (command: readonly string[], variables: readonly string[]) => Int32Array {
  return (command, variables) => {
    const sockets = new Int32Array(2);
    addon.spawn(cStrings(...command), cStrings(...variables), sockets);
    return sockets;
  };
}
