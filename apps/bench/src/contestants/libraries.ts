/** The JavaScript libraries of `peers/js`, which has its own packages. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Args } from "../benchmark.ts";
import type { Repeat } from "../measure.ts";
import { Absent, NO_TWIN, SOURCES } from "../peers.ts";
import { type Contestant, timeRuns, twinName } from "./contestant.ts";

interface Entry {
  readonly repeat: Repeat;
  /** Brings the outputs into the problem's arrays, and gives a reduction's value. */
  read(): Promise<number | undefined>;
  close(): unknown;
}

type Twins = Readonly<Record<string, ((args: Args) => Promise<Entry>) | undefined>>;

export async function openLibrary(file: string, backend: string): Promise<Contestant> {
  const library = await importIfThere<{ twins(backend: string): Twins }>(pathToFileURL(join(SOURCES, "js", file)).href);
  if (backend === "webgpu") await provideNavigator();
  const twins = library.twins(backend);
  return async ({ benchmark, problem, effort }) => {
    // The variants of a kernel on harder data would take these libraries minutes.
    const entry = benchmark.twin === undefined ? await twins[twinName(benchmark)]?.(problem.args) : undefined;
    if (entry === undefined) throw new Absent(NO_TWIN);
    try {
      return { ...(await timeRuns(entry.repeat, effort)), result: await entry.read() };
    } finally {
      await entry.close();
    }
  };
}

async function importIfThere<Module>(specifier: string): Promise<Module> {
  try {
    return await import(specifier);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Absent("it is not installed");
  }
}

let provided = false;

/** The libraries look for WebGPU where a browser has it. */
async function provideNavigator(): Promise<void> {
  if (provided) return;
  const dawn = await importIfThere<{ create(flags: string[]): unknown; globals: object }>("webgpu");
  const gpu = dawn.create(["disable-dawn-features=tiered_adapter_limits"]);
  Object.assign(globalThis, dawn.globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu }, configurable: true });
  provided = true;
}
