import { constants } from "node:fs";
import { access, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { OffloadError } from "offload-ts";

/** Gives a failure of the file system the words of the command that met it. */
export async function withFile<Result>(doing: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new OffloadError("ARGUMENT", `Could not ${doing}: ${(cause as Error).message}`, { cause });
  }
}

/** Long work should not end in finding that its result cannot be kept, or would replace one of its `inputs`. */
export function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  return withFile(`write ${path}`, async () => {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error("it is a directory. Give -o a file's name.");
    for (const input of existing?.isFile() ? inputs : []) {
      const other = await stat(input).catch(() => undefined);
      if (other?.ino === existing!.ino && other.dev === existing!.dev) {
        throw new Error("it is also an input. Give -o another file.");
      }
    }
    if (existing !== undefined) await access(path, constants.W_OK);
    if (existing?.isFile() !== false) await access(dirname(existing ? await realpath(path) : path), constants.W_OK);
  });
}

/** A failure leaves an earlier file as it was. A device or a pipe cannot be replaced, so it is written to. */
export function saveOutput(path: string, data: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
  return withFile(`write ${path}`, async () => {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isFile() === false) return writeFile(path, data);
    const target = existing ? await realpath(path) : path;
    const draft = `${target}.${process.pid}.tmp`;
    try {
      await writeFile(draft, data, { flag: "wx", ...(existing && { mode: existing.mode }) });
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
  });
}
