/** The jobs that modules have registered, and the side of the compiler's thread that runs them. */
import { parentPort } from "node:worker_threads";
import { callerFiles } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Job } from "./job.ts";

export interface Request {
  readonly url: string;
  readonly name: string;
  readonly args: unknown[];
}

export type Reply =
  /** The thread has loaded the compiler. It says so once, unasked. */
  | { readonly kind: "started" }
  | { readonly kind: "done"; readonly value: unknown }
  /** A clone of an error loses its class and its code. */
  | { readonly kind: "threw"; readonly error: unknown; readonly code: OffloadError["code"] | undefined }
  | { readonly kind: "absent" };

/** How the path of this folder's modules ends, once they are built. */
export const OWN_FILE = "compiler/dist/thread/node.js";

const registry = new Map<string, Job>();

/**
 * The URL of the calling module, if it is that file of ours. In a bundle it is not, and importing it would run the
 * user's program again.
 */
export function urlOf(file: string): string | undefined {
  return callerFiles().find((url) => url.startsWith("file://") && url.endsWith(`/${file}`));
}

export function register<Args extends unknown[], Result>(
  name: string,
  run: (...args: Args) => Result,
  file: string,
): Job<Args, Result> {
  const job = { name, run, url: urlOf(file) };
  registry.set(`${job.url} ${name}`, job);
  return job;
}

async function answer({ url, name, args }: Request): Promise<Reply> {
  await import(/* @vite-ignore */ /* webpackIgnore: true */ url).catch(() => {});
  const job = registry.get(`${url} ${name}`);
  if (!job) return { kind: "absent" };
  try {
    return { kind: "done", value: job.run(...(args as never)) };
  } catch (error) {
    return { kind: "threw", error, code: error instanceof OffloadError ? error.code : undefined };
  }
}

export function serve(): void {
  const port = parentPort!;
  port.on("message", async (request: Request) => port.postMessage(await answer(request)));
  port.postMessage({ kind: "started" } satisfies Reply);
}
