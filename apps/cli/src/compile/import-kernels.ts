/** Finds the kernels that a user's module exports. */
import { stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DEFINITION, type FunctionKernel } from "@offload-ts/core/internal";
import { OffloadError } from "offload-ts";
import { withFile } from "../files.ts";

type Exports = Record<string, unknown>;

/** By the code of Node's error. */
const TYPESCRIPT_ADVICE: Readonly<Record<string, string>> = {
  ERR_UNKNOWN_FILE_EXTENSION: " Install tsx in its project, or use Node 22.18 or later.",
  ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX: " Install tsx in its project.",
};

function definitionOf(value: unknown): FunctionKernel | undefined {
  return Object(value)[DEFINITION];
}

export async function importKernels(path: string): Promise<Map<string, FunctionKernel>> {
  const stats = await withFile(`read ${path}`, () => stat(path));
  if (!stats.isFile())
    throw new OffloadError("ARGUMENT", `${path} is not a file. Name the module that has the kernels.`);
  const { default: main, "module.exports": _, ...named } = await importQuietly(path);
  // CommonJS exports arrive as the default.
  const exported = { ...(definitionOf(main) ? { default: main } : typeof main === "object" && main), ...named };
  const kernels = new Map<string, FunctionKernel>();
  for (const [name, value] of Object.entries(exported)) {
    const definition = definitionOf(value);
    if (definition?.variants !== undefined) kernels.set(name, definition);
    else if (definition !== undefined) console.error(`offload: ${name} is left out, since it is already compiled`);
  }
  if (kernels.size > 0) return kernels;
  throw new OffloadError("ARGUMENT", `${path} exports no kernel. Write, for one: export const saxpy = kernel(...)`);
}

/** What the module prints as it loads goes to standard error, since standard output may be code or JSON. */
async function importQuietly(path: string): Promise<Exports> {
  const isTypeScript = /\.[cm]?tsx?$/.test(path);
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await (isTypeScript ? importTypeScript(path) : import(pathToFileURL(path).href));
  } catch (cause) {
    if (cause instanceof OffloadError) throw cause;
    const advice = isTypeScript ? (TYPESCRIPT_ADVICE[Object(cause).code] ?? "") : "";
    throw new OffloadError("ARGUMENT", `${path} could not be imported (${cause}).${advice}`, { cause });
  } finally {
    process.stdout.write = write;
  }
}

/** Through the project's own tsx, which reads more than Node does; without one, Node has to. */
async function importTypeScript(path: string): Promise<Exports> {
  const url = pathToFileURL(path).href;
  const require = createRequire(resolve(path));
  try {
    require.resolve("tsx");
  } catch {
    return import(url);
  }
  await import(pathToFileURL(require.resolve("tsx")).href);
  return path.endsWith(".cts") ? require(resolve(path)) : import(url);
}
