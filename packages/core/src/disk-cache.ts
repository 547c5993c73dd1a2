/**
 * Compiled kernels, kept between runs. For Node only.
 *
 * An entry is two files: its bytes, and a checksum of its key and bytes together. Each appears whole, by a rename, and
 * a pair that does not match is built again, so processes need no lock. No failure of the cache is ever an error.
 */
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Host } from "./abi/plugin.ts";

export interface CacheEntry {
  readonly bytes: Uint8Array;
  /** A file that has just these bytes, unless the cache is unusable. Another process may evict it at any time. */
  readonly path: string | undefined;
}

const MAX_BYTES = 128 * 2 ** 20;
/** What a file counts as at least, which bounds their number too. */
const MIN_FILE_BYTES = 32 * 2 ** 10;

function defaultRoot(): string {
  const xdg = process.env.XDG_CACHE_HOME;
  if (xdg && isAbsolute(xdg)) return join(xdg, "offload-ts");
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", "offload-ts");
}

/** Entries are run as code, so nobody else may be able to write them, even where the root is shared. */
function privateDirectory(root: string | undefined): string {
  const user = process.getuid?.();
  const directory = join(resolve(root || defaultRoot()), `kernels-${user ?? "all"}`);
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(directory);
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || stats.mode & 0o022)) {
    throw new Error(`${directory} is not a directory that only this user can write`);
  }
  return directory;
}

function digest(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

function read(path: string, name: string): Uint8Array | undefined {
  if (!fs.existsSync(path)) return undefined;
  const bytes = fs.readFileSync(path);
  if (fs.readFileSync(`${path}.sum`, "utf8") !== digest(name, bytes)) throw new Error(`${path} is damaged`);
  return bytes;
}

function writeWhole(path: string, data: string | Uint8Array): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, data, { mode: 0o600, flag: "wx" });
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function markUsed(path: string): void {
  const now = new Date();
  for (const file of [path, `${path}.sum`]) fs.utimesSync(file, now, now);
}

/** Keeps the files that were used last. */
function evict(directory: string): void {
  const files = fs.readdirSync(directory).flatMap((name) => {
    const path = join(directory, name);
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? { path, used: stats.mtimeMs, bytes: Math.max(stats.size, MIN_FILE_BYTES) } : [];
  });
  let total = 0;
  for (const { path, bytes } of files.sort((a, b) => b.used - a.used)) {
    total += bytes;
    if (total > MAX_BYTES) fs.rmSync(path, { force: true });
  }
}

/**
 * What `build` makes, from the cache if it is there. `key` must hold all that the result depends on: the source, the
 * compiler, its flags and the processor. What `build` throws passes through, and is not remembered.
 */
export async function cached(
  host: Pick<Host, "cacheDir" | "debug">,
  key: readonly string[],
  build: () => Promise<Uint8Array>,
): Promise<CacheEntry> {
  const attempt = <T>(action: () => T): T | undefined => {
    try {
      return action();
    } catch (error) {
      host.debug?.(`cache: ${(error as Error).message}`);
      return undefined;
    }
  };
  const directory = attempt(() => privateDirectory(host.cacheDir));
  if (directory === undefined) return { bytes: await build(), path: undefined };
  const name = digest(JSON.stringify(key));
  const path = join(directory, name);
  const found = attempt(() => read(path, name));
  host.debug?.(`cache: ${found ? "found" : "building"} ${path}`);
  if (found) {
    attempt(() => markUsed(path));
    return { bytes: found, path };
  }
  const bytes = await build();
  const written = attempt(() => {
    writeWhole(`${path}.sum`, digest(name, bytes));
    writeWhole(path, bytes);
    return path;
  });
  attempt(() => evict(directory));
  return { bytes, path: written };
}
