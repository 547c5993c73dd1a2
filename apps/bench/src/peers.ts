/** Builds the C and CUDA twins as shared libraries, so that they run in this process, on the very same arrays. */
import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import koffi from "koffi";
import type { NumberArray } from "./benchmark.ts";
import { inTurn, type Repeat } from "./measure.ts";

export type Library = ReturnType<typeof koffi.load>;

/** A peer that cannot run here. That is no failure. */
export class Absent extends Error {}

export const NO_TWIN = "it has no twin of this kernel";

export const C_FLAGS = ["-O3", "-march=native", "-fopenmp", "-fPIC"];

export const SOURCES = fileURLToPath(new URL("../peers", import.meta.url));

/** A unity build, since nvcc takes a second to start on each file. `compileFlags` are kept from the linker. */
async function build(
  compiler: string,
  extension: string,
  flags: readonly string[],
  compileFlags: readonly string[] = [],
): Promise<Library> {
  const sources = (await readdir(SOURCES)).filter((name) => name.endsWith(extension));
  const folder = await mkdtemp(join(tmpdir(), "offload-bench-"));
  try {
    const run = (...args: string[]) => promisify(execFile)(compiler, [...flags, ...args], { cwd: folder });
    await writeFile(join(folder, `peers${extension}`), sources.map((name) => `#include "${name}"\n`).join(""));
    await run(...compileFlags, "-I", SOURCES, "-c", `peers${extension}`, "-o", "peers.o");
    await run("-shared", "-o", "peers.so", "peers.o", "-lm");
    return koffi.load(join(folder, "peers.so"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw new Absent(`${compiler} is not on the PATH`);
    throw error;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** The CUDA twins, and the memory of the first GPU. */
export class Cuda {
  readonly library: Library;
  readonly free: (memory: bigint) => void;
  readonly copy: (to: bigint | NumberArray, from: bigint | NumberArray, bytes: number) => void;
  readonly #alloc: (bytes: number) => bigint;
  readonly #finish: () => string | null;

  constructor(library: Library) {
    this.library = library;
    this.free = library.func("void peer_free(void *)");
    this.copy = library.func("void peer_copy(void *, const void *, size_t)");
    this.#alloc = library.func("void *peer_alloc(size_t)");
    this.#finish = library.func("const char *peer_finish()");
  }

  /** A new copy of an array on the GPU. */
  upload(array: NumberArray): bigint {
    const memory = this.#alloc(array.byteLength);
    this.finish();
    this.copy(memory, array, array.byteLength);
    return memory;
  }

  /** Queues the runs, and waits for the last. */
  repeat(submit: () => void): Repeat {
    return (times) => {
      inTurn(submit)(times);
      this.finish();
    };
  }

  finish(): void {
    const error = this.#finish();
    if (error !== null) throw new Error(`CUDA: ${error}`);
  }
}

/** Each is built on first use. */
export class Peers {
  readonly #architecture: string | undefined;
  #c: Promise<Library> | undefined;
  #cVectorMath: Promise<Library> | undefined;
  #cFastMath: Promise<Library> | undefined;
  #cuda: Promise<Cuda> | undefined;

  /** `architecture` is that of the first NVIDIA GPU, if there is one. */
  constructor(architecture: string | undefined) {
    this.#architecture = architecture;
  }

  c(): Promise<Library> {
    this.#c ??= build("gcc", ".c", C_FLAGS);
    return this.#c;
  }

  /** The same C, where `sqrtf`, `expf` and `logf` need not set `errno`, and so may run in vectors. */
  cVectorMath(): Promise<Library> {
    this.#cVectorMath ??= build("gcc", ".c", C_FLAGS, ["-fno-math-errno", "-fno-trapping-math"]);
    return this.#cVectorMath;
  }

  /**
   * The same again, where sums may also be regrouped and `expf` comes from libmvec. Linked with this flag, the library
   * would turn on flush-to-zero as it loads, for every contestant.
   */
  cFastMath(): Promise<Library> {
    this.#cFastMath ??= build("gcc", ".c", C_FLAGS, ["-ffast-math"]);
    return this.#cFastMath;
  }

  async cuda(): Promise<Cuda> {
    if (this.#architecture === undefined) throw new Absent("there is no NVIDIA GPU");
    const flags = ["-O3", `-arch=${this.#architecture}`, "-Xcompiler", "-fPIC"];
    this.#cuda ??= build("nvcc", ".cu", flags).then((library) => new Cuda(library));
    return this.#cuda;
  }
}
