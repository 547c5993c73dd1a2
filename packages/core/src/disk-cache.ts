/**
 * Compiled kernels and the tuner's records, kept between runs. For Node only.
 *
 * An entry is two files: its bytes, and a checksum of its key and bytes together. Each appears whole, by a rename, and
 * a pair that does not match is built again, so processes need no lock. No failure of the cache is ever an error.
 */
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs/promises";
import { availableParallelism, homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Host } from "./abi/plugin.ts";
import { VERSION } from "./version.ts";

export { CompilerTimeout, runCompiler } from "./compiler-process.ts";

export interface CacheEntry {
  readonly bytes: Uint8Array;
  /** A file that has just these bytes, unless they were not stored. Another process may evict it at any time. */
  readonly path: string | undefined;
}

/** Its signal aborts when no caller waits for it any longer. A `degraded` result serves them, and is not stored. */
type Build = (signal: AbortSignal) => Promise<Uint8Array | { readonly degraded: Uint8Array }>;

type CacheHost = Pick<Host, "cacheDir" | "debug" | "threads">;

const MAX_BYTES = 128 * 2 ** 20;
/** What a file counts as at least, which bounds their number too. */
const MIN_FILE_BYTES = 32 * 2 ** 10;
/** Few enough that their callbacks hold up neither the event loop nor Node's thread pool. */
const FILES_AT_ONCE = 64;

function defaultRoot(): string {
  const xdg = process.env.XDG_CACHE_HOME;
  if (xdg && isAbsolute(xdg)) return join(xdg, "offload-ts");
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", "offload-ts");
}

/** Entries are run as code, so nobody else may be able to write them, even where the root is shared. */
async function privateDirectory(root: string | undefined): Promise<string> {
  const user = process.getuid?.();
  const directory = join(resolve(root || defaultRoot()), `kernels-${user ?? "all"}`);
  await fs.mkdir(directory, { recursive: true, mode: 0o700 });
  const stats = await fs.lstat(directory);
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || stats.mode & 0o022)) {
    throw new Error(`${directory} is not a directory that only this user can write`);
  }
  return directory;
}

function digest(...parts: (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function read(path: string, name: string): Promise<Uint8Array | undefined> {
  const files = [path, `${path}.sum`].map((file) => fs.readFile(file).catch(ignoreMissing));
  const [bytes, sum] = await Promise.all(files);
  if (bytes && sum?.toString() !== digest(name, bytes)) throw new Error(`${path} is damaged`);
  return bytes;
}

async function writeWhole(path: string, data: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await fs.writeFile(draft, data, { mode: 0o600, flag: "wx" });
    await fs.rename(draft, path);
  } catch (error) {
    await fs.rm(draft, { force: true });
    throw error;
  }
}

function markUsed(path: string): Promise<unknown> {
  const now = new Date();
  return Promise.all([path, `${path}.sum`].map((file) => fs.utimes(file, now, now)));
}

/** Drops the least recently used files. */
async function evict(directory: string): Promise<void> {
  const files: { path: string; used: number; bytes: number }[] = [];
  const measure = async (name: string): Promise<void> => {
    const path = join(directory, name);
    const stats = await fs.lstat(path).catch(ignoreMissing);
    if (stats?.isFile()) files.push({ path, used: stats.mtimeMs, bytes: Math.max(stats.size, MIN_FILE_BYTES) });
  };
  for (const names = await fs.readdir(directory); names.length > 0; ) {
    await Promise.all(names.splice(-FILES_AT_ONCE).map(measure));
  }
  let total = 0;
  for (const { path, bytes } of files.sort((a, b) => b.used - a.used)) {
    total += bytes;
    if (total > MAX_BYTES) await fs.rm(path, { force: true });
  }
}

/** A counting semaphore: each build runs a compiler, which takes a core and hundreds of megabytes. */
const builds = { running: 0, waiting: [] as (() => void)[] };

async function limited<T>(limit: number, action: () => Promise<T>): Promise<T> {
  if (builds.running < limit) builds.running++;
  else await new Promise<void>((resume) => builds.waiting.push(resume));
  try {
    return await action();
  } finally {
    const next = builds.waiting.shift();
    if (next) next();
    else builds.running--;
  }
}

async function findOrBuild(host: CacheHost, name: string, build: Build, signal: AbortSignal): Promise<CacheEntry> {
  const note = (error: Error): undefined => void host.debug?.(`cache: ${error.message}`);
  const directory = await privateDirectory(host.cacheDir).catch(note);
  const path = directory && join(directory, name);
  const found = path && (await read(path, name).catch(note));
  if (path) host.debug?.(`cache: ${found ? "found" : "building"} ${path}`);
  if (found) {
    await markUsed(path).catch(note);
    return { bytes: found, path };
  }
  const bytes = await limited(host.threads ?? availableParallelism(), () => {
    signal.throwIfAborted();
    return build(signal);
  });
  if ("degraded" in bytes) return { bytes: bytes.degraded, path: undefined };
  if (!path) return { bytes, path };
  const written = await writeWhole(`${path}.sum`, digest(name, bytes))
    .then(() => writeWhole(path, bytes))
    .then(() => path, note);
  await evict(directory).catch(note);
  return { bytes, path: written };
}

/** Single flight: the look-up or build that all present callers of one key wait for. */
interface Flight {
  readonly entry: Promise<CacheEntry>;
  readonly controller: AbortController;
  callers: number;
}

const flights = new Map<string, Flight>();

/**
 * What `build` makes, from the cache if it is there. `key` must hold all that the result depends on: the source, the
 * compiler, its flags and the processor. What `build` throws passes through, and is not remembered. Callers of one key
 * share one build, and at most `host.threads` builds run at once. Once `signal` aborts, this rejects with its reason.
 */
export async function cached(
  host: CacheHost,
  key: readonly string[],
  build: Build,
  signal?: AbortSignal,
): Promise<CacheEntry> {
  signal?.throwIfAborted();
  const name = digest(JSON.stringify(key));
  const id = `${name} ${host.cacheDir}`;
  if (!flights.has(id)) {
    const controller = new AbortController();
    flights.set(id, { entry: findOrBuild(host, name, build, controller.signal), controller, callers: 0 });
  }
  const flight = flights.get(id)!;
  flight.callers++;
  let giveUp = (): void => {};
  try {
    return await new Promise((resolve, reject) => {
      giveUp = () => reject(signal!.reason);
      signal?.addEventListener("abort", giveUp);
      flight.entry.then(resolve, reject);
    });
  } finally {
    signal?.removeEventListener("abort", giveUp);
    if (--flight.callers === 0) {
      flights.delete(id);
      flight.controller.abort();
    }
  }
}

/** A record holds only for the release that made it. */
async function recordPath({ cacheDir }: CacheHost, key: readonly string[]): Promise<string> {
  return join(await privateDirectory(cacheDir), `${digest(JSON.stringify([VERSION, key]))}.record`);
}

/** Processes may write different text for one key, so a record and its checksum are a single file. */
function sealed(path: string, text: string): string {
  return `${digest(basename(path), text)} ${text}`;
}

/** The text that was last written for a key. Unlike `cached`, it throws where the cache is unusable or damaged. */
export async function readRecord(host: CacheHost, key: readonly string[]): Promise<string | undefined> {
  const path = await recordPath(host, key);
  const contents = await fs.readFile(path, "utf8").catch(ignoreMissing);
  if (contents === undefined) return undefined;
  const text = contents.slice(contents.indexOf(" ") + 1);
  if (contents !== sealed(path, text)) throw new Error(`${path} is damaged`);
  // A cache that cannot be written still serves.
  await fs.utimes(path, new Date(), new Date()).catch(() => {});
  return text;
}

export async function writeRecord(host: CacheHost, key: readonly string[], text: string): Promise<void> {
  const path = await recordPath(host, key);
  await writeWhole(path, sealed(path, text));
  await evict(dirname(path));
}
