import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { spreadOf, timeOf } from "../measure.ts";
import { Absent, C_FLAGS, SOURCES } from "../peers.ts";
import type { Figures, Study } from "../session.ts";

export const GCC = "gcc -O3";
export const BARE_NODE = "a bare node";
export const FORMATS = ["PTX", "WGSL", "wasm"];
export const COMPILES = { first: "compile, first", later: "compile, later", warm: "compile, warm" };
export const FIRST_RESULT = "first result";

function runScript(name: string, ...args: string[]): string {
  const script = fileURLToPath(new URL(`../start-up/${name}.js`, import.meta.url));
  return execFileSync(process.execPath, [script, ...args], { encoding: "utf8" });
}

function runGcc(): void {
  try {
    execFileSync("gcc", [...C_FLAGS, "-c", join(SOURCES, "start-up", "spheres.c"), "-o", devNull]);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ENOENT" ? new Absent("gcc is not on the PATH") : error;
  }
}

/** The first run fills the caches, and is not counted. */
async function timeProcess(run: () => unknown, samples: number): Promise<Figures> {
  run();
  const times: number[] = [];
  while (times.length < samples) times.push(await timeOf(run));
  return { milliseconds: spreadOf(times) };
}

/**
 * Compiling a 30-line kernel: as the first of a process, as a later one, and once the engine has optimised the
 * compiler. Then a program's time to its first result. It runs with the CPU's devices.
 */
export const startUp: Study = {
  name: "start-up",
  async run(session) {
    if (!session.settings.devices.some(({ manifest }) => manifest.name === "cpu")) return;
    const [processes, kernels, warmUp] = session.settings.small ? [1, 2, 2] : [5, 21, 200];
    const compiles = (format: string, count: number): number[] => JSON.parse(runScript("compile", format, `${count}`));
    const timesOf: Record<string, (format: string) => number[]> = {
      [COMPILES.first]: (format) => Array.from({ length: processes }, () => compiles(format, 1)).flat(),
      [COMPILES.later]: (format) => compiles(format, kernels).slice(1),
      [COMPILES.warm]: (format) => compiles(format, warmUp + kernels).slice(warmUp),
    };
    let gcc: Promise<Figures> | undefined;
    for (const [benchmark, times] of Object.entries(timesOf)) {
      gcc ??= timeProcess(runGcc, processes);
      await session.add(benchmark, GCC, [], () => gcc!);
      for (const format of FORMATS) {
        await session.add(benchmark, format, [GCC], async () => ({ milliseconds: spreadOf(times(format)) }));
      }
    }
    const bare = (): unknown => execFileSync(process.execPath, ["--eval", ""]);
    await session.add(FIRST_RESULT, BARE_NODE, [], () => timeProcess(bare, processes));
    await session.add(FIRST_RESULT, "cpu", [BARE_NODE], () => timeProcess(() => runScript("first-result"), processes));
  },
};
