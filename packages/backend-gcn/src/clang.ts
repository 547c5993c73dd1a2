/** Builds C into a code object with the machine's clang. For Node only. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { cached, runCompiler } from "@offload-ts/core/disk-cache";
import { allowManyListeners } from "@offload-ts/core/listeners";
import { type Host, OffloadError } from "@offload-ts/core/plugin";

const ADVICE =
  "Install ROCm's compiler (rocm-llvm), or clang and lld 17 or later. Images that are already built need neither.";

function numberedClangs(folder: string): [version: number, path: string][] {
  try {
    return readdirSync(folder).flatMap((name) =>
      /^clang-\d+$/.test(name) ? [[Number(name.slice(6)), join(folder, name)]] : [],
    );
  } catch {
    // A PATH often names folders that are missing or closed.
    return [];
  }
}

/** ROCm's own, which knows the newest GPUs; else the newest on the PATH. */
function findClang(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const numbered = folders.flatMap(numberedClangs).sort(([a], [b]) => b - a);
  return [
    join(process.env.ROCM_PATH || "/opt/rocm", "llvm/bin/clang"),
    ...folders.map((folder) => join(folder, "amdclang")),
    ...numbered.filter(([version]) => version >= 17).map(([, path]) => path),
    ...folders.map((folder) => join(folder, "clang")),
  ].find((path) => existsSync(path));
}

export const TIME_LIMIT = { milliseconds: 30_000, millisecondsPerLine: 10 };

/**
 * Given the linker and then clang's command, which ends in its output. Asked to link as well, clang would start a second
 * copy of itself, which for a small kernel is a quarter of the time.
 */
const COMPILE_AND_LINK = '"$@" && for out; do :; done && exec "$0" --no-undefined -shared "$out" -o "$out"';

const linkers = new Map<string, Promise<string>>();

/** The lld that this clang would link with. */
function linkerOf(clang: string): Promise<string> {
  if (!linkers.has(clang)) {
    const options = { timeout: TIME_LIMIT.milliseconds, killSignal: "SIGKILL" } as const;
    const asked = promisify(execFile)(clang, ["-print-prog-name=ld.lld"], options).then(({ stdout }) => stdout.trim());
    asked.catch(() => linkers.delete(clang));
    linkers.set(clang, asked);
  }
  return linkers.get(clang)!;
}

async function run(clang: string, args: readonly string[], source: string, signal: AbortSignal): Promise<Uint8Array> {
  const limitMilliseconds = TIME_LIMIT.milliseconds + TIME_LIMIT.millisecondsPerLine * source.split("\n").length;
  try {
    const command = ["/bin/sh", "-c", COMPILE_AND_LINK, await linkerOf(clang), clang, ...args, "-c", "-"];
    return await runCompiler({ command, source, limitMilliseconds, signal });
  } catch (cause) {
    const said = (cause as Error).message.trim().split("\n").slice(0, 6).join("\n");
    const unknown = /invalid target ID '(\w+)/.exec(said)?.[1];
    if (unknown !== undefined) {
      const advice = "Install the compiler of a ROCm release that supports it, or a later clang.";
      throw new OffloadError("UNSUPPORTED", `${clang} does not know the processor ${unknown}. ${advice}`, { cause });
    }
    throw new OffloadError("UNSUPPORTED", `${clang} could not build the kernel. ${ADVICE}\n${said}`, { cause });
  }
}

let found: { readonly search: string; readonly clang: string | undefined } | undefined;

/** `target` is a target ID. Throws `UNSUPPORTED` where there is no clang that can do it. */
export async function buildCodeObject(
  host: Pick<Host, "cacheDir" | "debug" | "threads">,
  text: string,
  flags: readonly string[],
  target: string,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const search = `${process.env.ROCM_PATH} ${process.env.PATH}`;
  if (found?.search !== search) found = { search, clang: findClang() };
  const { clang } = found;
  if (clang === undefined)
    throw new OffloadError(
      "UNSUPPORTED",
      `Compiling a kernel for an AMD GPU needs clang, and none was found. ${ADVICE}`,
    );
  const args = [
    "--target=amdgcn-amd-amdhsa",
    `-mcpu=${target}`,
    "-nogpulib",
    "-mcode-object-version=5",
    "-fdebug-compilation-dir=.",
    ...flags,
  ];
  const { size, mtimeMs } = statSync(clang);
  // Any number of builds may share it.
  if (signal !== undefined) allowManyListeners(signal);
  const key = [realpathSync(clang), `${size} ${mtimeMs}`, ...args, text];
  return (await cached(host, key, (wanted) => run(clang, args, text, wanted), signal)).bytes;
}
