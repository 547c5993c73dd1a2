/** Builds C into a code object with the machine's clang. For Node only. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { cached } from "@offload-ts/core/disk-cache";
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

const execute = promisify(execFile);
const linkers = new Map<string, string>();

/** The lld that this clang would link with. */
async function linkerOf(clang: string): Promise<string> {
  if (!linkers.has(clang)) linkers.set(clang, (await execute(clang, ["-print-prog-name=ld.lld"])).stdout.trim());
  return linkers.get(clang)!;
}

async function run(clang: string, args: readonly string[], text: string): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), "offload-"));
  try {
    await writeFile(join(folder, "kernel.c"), text);
    // Asked to link as well, clang starts a second copy of itself, which for a small kernel is a quarter of the time.
    const [linker] = await Promise.all([linkerOf(clang), execute(clang, [...args, "-c", "kernel.c"], { cwd: folder })]);
    await execute(linker, ["--no-undefined", "-shared", "kernel.o", "-o", "kernel.hsaco"], { cwd: folder });
    return await readFile(join(folder, "kernel.hsaco"));
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    const said = (stderr || message).trim().split("\n").slice(0, 6).join("\n");
    throw new OffloadError("UNSUPPORTED", `${clang} could not build the kernel. ${ADVICE}\n${said}`, { cause });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

let found: { readonly search: string; readonly clang: string | undefined } | undefined;

/** `target` is a target ID. Throws `UNSUPPORTED` where there is no clang that can do it. */
export async function buildCodeObject(
  host: Pick<Host, "cacheDir" | "debug">,
  text: string,
  flags: readonly string[],
  target: string,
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
  const { bytes } = await cached(host, [realpathSync(clang), `${size} ${mtimeMs}`, ...args, text], () =>
    run(clang, args, text),
  );
  return bytes;
}
