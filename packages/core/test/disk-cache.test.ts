import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cached } from "../src/disk-cache.ts";

let root: string;
beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), "offload café "));
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(root, { recursive: true });
});

/** The entry as text, and whether it had to be built. */
async function fetch(key, text = key.join(), host = { cacheDir: root }) {
  const build = vi.fn(async () => Buffer.from(text));
  const { bytes, path } = await cached(host, key, build);
  return { text: Buffer.from(bytes).toString(), path, built: build.mock.calls.length > 0 };
}

test("an entry is built once, and its file holds just its bytes", async () => {
  expect(await fetch(["a"], "first")).toMatchObject({ text: "first", built: true });
  const again = await fetch(["a"], "second");
  expect(again).toMatchObject({ text: "first", built: false });
  expect(fs.readFileSync(again.path, "utf8")).toBe("first");
});

test("every part of a key counts, and so do the gaps between them", async () => {
  for (const key of [["ab", "c"], ["a", "bc"], ["abc"], ["ab", "d"]]) expect((await fetch(key)).built).toBe(true);
});

test.each([
  ["cut short", (path) => fs.truncateSync(path, 2)],
  ["changed", (path) => fs.writeFileSync(path, "wrong")],
  ["without its checksum", (path) => fs.rmSync(`${path}.sum`)],
  ["another entry's", (path, other) => ["", ".sum"].map((end) => fs.copyFileSync(other + end, path + end))],
])("an entry that is %s is built again", async (_, damage) => {
  damage((await fetch(["right"])).path, (await fetch(["other"])).path);
  expect(await fetch(["right"])).toMatchObject({ text: "right", built: true });
  expect((await fetch(["right"])).built).toBe(false);
});

test("a failed build is not remembered", async () => {
  await expect(cached({ cacheDir: root }, ["a"], () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  expect((await fetch(["a"])).built).toBe(true);
});

test("callers of one key share one build, and leave one entry", async () => {
  const results = await Promise.all(["x", "y", "z"].map((text) => fetch(["key"], text)));
  expect(results.map(({ text, built }) => [text, built])).toEqual([
    ["x", true],
    ["x", false],
    ["x", false],
  ]);
  expect(fs.readdirSync(dirname(results[0].path))).toHaveLength(2);
});

test("no more builds run at once than the host has threads, failed ones included", async () => {
  let [running, most] = [0, 0];
  const build = (key) => async () => {
    most = Math.max(most, ++running);
    await new Promise((resume) => setTimeout(resume, 20));
    running--;
    if (key % 2) throw new Error("no");
    return Buffer.from("made");
  };
  const host = { cacheDir: root, threads: 3 };
  const results = await Promise.allSettled(
    Array.from({ length: 12 }, (_, key) => cached(host, [`${key}`], build(key))),
  );
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(6);
  expect(most).toBe(3);
});

test("a degraded result is not stored", async () => {
  const entry = await cached({ cacheDir: root }, ["a"], async () => ({ degraded: Buffer.from("slow") }));
  expect(entry).toEqual({ bytes: Buffer.from("slow"), path: undefined });
  expect(await fetch(["a"], "fast")).toMatchObject({ text: "fast", built: true });
});

test("a build is aborted only when its last caller gives up", async () => {
  const build = vi.fn((signal) => new Promise((_, reject) => signal.addEventListener("abort", reject)));
  const callers = [new AbortController(), new AbortController()];
  const waits = callers.map(({ signal }) => cached({ cacheDir: root }, ["a"], build, signal));
  await vi.waitUntil(() => build.mock.calls.length > 0);
  for (const [at, caller] of callers.entries()) {
    caller.abort(`caller ${at}`);
    await expect(waits[at]).rejects.toBe(`caller ${at}`);
    expect(build.mock.calls[0][0].aborted).toBe(at === 1);
  }
  expect((await fetch(["a"])).built).toBe(true);
});

test("a cache that cannot be made is only slower, and the debug log says why", async () => {
  fs.writeFileSync(join(root, "file"), "");
  const host = { cacheDir: join(root, "file", "cache"), debug: vi.fn() };
  expect(await fetch(["a"], "made", host)).toEqual({ text: "made", path: undefined, built: true });
  expect(host.debug).toHaveBeenCalledWith(expect.stringContaining("ENOTDIR"));
});

test.runIf(process.getuid)("entries are private, and a directory that others can write is not trusted", async () => {
  const { path } = await fetch(["a"]);
  expect([dirname(path), path].map((each) => fs.statSync(each).mode & 0o077)).toEqual([0, 0]);
  fs.chmodSync(dirname(path), 0o777);
  expect(await fetch(["a"])).toMatchObject({ path: undefined, built: true });
});

test("the default place follows XDG_CACHE_HOME", async () => {
  vi.stubEnv("XDG_CACHE_HOME", root);
  expect((await fetch(["a"], "a", {})).path).toContain(join(root, "offload-ts"));
});

test("past its size, the cache drops what was used longest ago", async () => {
  const [old, used] = [(await fetch(["old"])).path, (await fetch(["used"])).path];
  const huge = join(dirname(old), "huge");
  fs.writeFileSync(huge, "");
  fs.truncateSync(huge, 2 ** 27);
  for (const path of [old, `${old}.sum`, used, `${used}.sum`]) fs.utimesSync(path, 1, 1);
  fs.utimesSync(huge, 2, 2);
  await fetch(["used"]);
  const { path: fresh } = await fetch(["fresh"]);
  expect([old, huge, used, fresh].map((path) => fs.existsSync(path))).toEqual([false, false, true, true]);
});
