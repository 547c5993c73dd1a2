/** The system's C compiler, behind the disk cache. Nothing here starts a process unless it has to compile. */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { FLAGS } from "@offload-ts/codegen/c";
import { cached } from "@offload-ts/core/disk-cache";
import { type Host, OffloadError } from "@offload-ts/core/plugin";
import { describeProcessor, type Processor } from "./processor.ts";

const COMPILERS = ["cc", "gcc", "clang"];
const INSTALL = "install gcc or clang (on Debian and Ubuntu, build-essential; on macOS, xcode-select --install)";
/** How much of a compiler's complaints an error quotes. */
const QUOTED_CHARACTERS = 2000;

function isProgram(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.X_OK);
    return fs.statSync(path).isFile();
  } catch {
    return false;
  }
}

function locate(name: string): string | undefined {
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

/** The program and its first arguments. `CC` is a path, which may have spaces, or words as in "gcc -mno-avx512f". */
function findCommand(): [string, ...string[]] {
  const given = process.env.CC?.trim();
  const choices = given ? [[given], given.split(/\s+/)] : COMPILERS.map((name) => [name]);
  for (const [name, ...args] of choices) {
    const program = locate(name!);
    if (program) return [program, ...args];
  }
  if (given) throw new Error(`CC is ${JSON.stringify(given)}, which is not a program: name a C compiler, or unset it`);
  throw new Error(`no C compiler (${COMPILERS.join(", ")}) is on the PATH: ${INSTALL}, or set CC`);
}

/** Changes when the program is upgraded. */
function identify(word: string): string {
  const program = locate(word);
  if (!program) return word;
  const { size, mtimeMs } = fs.statSync(program);
  return `${fs.realpathSync(program)} ${size} ${mtimeMs}`;
}

async function withScratchFile<T>(use: (path: string) => T | Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(join(tmpdir(), "offload-"));
  try {
    return await use(join(folder, "kernel.so"));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export class Toolchain {
  readonly processor: Processor = describeProcessor();
  /** Equal for toolchains that make the same code. */
  readonly identity: string;
  private readonly host: Host;
  private readonly program: string;
  private readonly args: readonly string[];

  constructor(host: Host) {
    const [program, ...given] = findCommand();
    const native = process.arch === "x64" ? "-march=native" : "-mcpu=native";
    const machine = given.some((arg) => /^-m(arch|cpu)=/.test(arg)) ? [] : [native];
    this.host = host;
    this.program = program;
    this.args = [...given, ...machine, ...FLAGS, "-O2", "-w", "-pipe", "-fPIC", "-shared"];
    this.identity = JSON.stringify([[program, ...given].map(identify), this.args, this.processor.identity]);
  }

  /** Builds a shared library, or finds it in the cache, and gives its path to `load`, for use at once. */
  async build<T>(source: string, flags: readonly string[], load: (path: string) => T): Promise<T> {
    const { bytes, path } = await cached(this.host, [this.identity, ...flags, source], () =>
      this.compileSomehow(source, flags),
    );
    try {
      if (path !== undefined) return load(path);
    } catch (error) {
      // It may have been evicted just now, or lie on a file system that does not allow running code.
      this.host.debug?.(`cpu:native: ${(error as Error).message}`);
    }
    return withScratchFile((copy) => {
      fs.writeFileSync(copy, bytes);
      return load(copy);
    });
  }

  /** Optimisers have bugs: gcc 12 crashes on the odd kernel at -O2. The code means the same at any level. */
  private async compileSomehow(source: string, flags: readonly string[]): Promise<Uint8Array> {
    for (const level of [[], ["-O1"]]) {
      try {
        return await this.compile(source, [...flags, ...level]);
      } catch (error) {
        this.host.debug?.(`cpu:native: ${(error as Error).message}`);
      }
    }
    return this.compile(source, [...flags, "-O0"]);
  }

  private async compile(source: string, flags: readonly string[]): Promise<Uint8Array> {
    const { execFile } = await import("node:child_process");
    return withScratchFile(async (output) => {
      const args = [...this.args, "-x", "c", "-", "-o", output, ...flags];
      this.host.debug?.(`cpu:native: ${this.program} ${args.join(" ")}`);
      await new Promise<void>((done, fail) => {
        const child = execFile(this.program, args, (error, _, complaints) => {
          if (!error && fs.existsSync(output)) return done();
          const why = complaints.trim().slice(0, QUOTED_CHARACTERS) || `status ${error?.signal ?? error?.code ?? 0}`;
          const message = `${this.program} built no library (${why}): ${INSTALL}, or set CC to another compiler`;
          fail(new OffloadError("DRIVER", message, { cause: error }));
        });
        // A compiler that stops reading has failed, and its status says so.
        child.stdin!.on("error", () => {}).end(source);
      });
      return fs.readFileSync(output);
    });
  }
}
